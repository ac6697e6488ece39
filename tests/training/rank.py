"""One process of a distributed test: rank.py FOLDER OPTIONS_AS_JSON [STAGE_TO_DIE_IN]"""

import json
import os
import signal
import sys
from pathlib import Path

import numpy as np

import polyseme
from polyseme.training import checkpoints

folder, options, rank = Path(sys.argv[1]), json.loads(sys.argv[2]), os.environ["RANK"]
checkpoints._SHORTEST_INTERVAL, checkpoints._WORK_PER_SAVE = 0.02, 1
steps = []


def progress(stage, done, total):
    steps.append((stage, done / (total or np.inf)))
    if rank == "1" and stage in sys.argv[3:] and done > 0.6 * total:
        os.kill(os.getpid(), signal.SIGKILL)


try:
    model = polyseme.train(
        folder / f"corpus-{rank}.txt",
        output=folder / f"model-{rank}",
        resume=True,
        distributed=True,
        progress=progress,
        **options,
    )
except polyseme.PolysemeError as error:
    sys.exit(str(error))
np.save(folder / f"senses-{rank}.npy", model.sense_vectors)
print(json.dumps(next(step for step in steps if step[0] != "reading")))
