"""Kills training at random moments. A whole model must remain, and the next run must clear the litter.

python tests/killing.py KILLS
"""

import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import planted

import polyseme
from polyseme.training import checkpoints

OPTIONS = planted.QUICK | {"warm_epochs": 2}


def kill_and_resume(folder, lines, delay, expected):
    """Returns what the killed run left."""
    path = folder / "m.polyseme"
    if not (child := os.fork()):
        # Saving all the time puts many of the kills inside a save.
        checkpoints._SHORTEST_INTERVAL, checkpoints._WORK_PER_SAVE = 0, 1
        try:
            model = polyseme.train(lines, output=path, **OPTIONS)
            while True:
                model.save(path)
        finally:
            os._exit(1)
    time.sleep(delay)
    os.kill(child, signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
    left = {"draft" if file.is_dir() else file.suffix[1:] for file in folder.iterdir()}
    assert np.array_equal(polyseme.load(path).sense_vectors, expected)
    assert np.array_equal(polyseme.train(lines, output=path, resume=True, **OPTIONS).sense_vectors, expected)
    assert list(folder.iterdir()) == [path]
    return " and ".join(sorted(left))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, lines = Path(name), planted.corpus()
        for _ in range(2):  # The first run compiles.
            began = time.perf_counter()
            expected = polyseme.train(lines, output=folder / "m.polyseme", **OPTIONS).sense_vectors
        longest, draw = 1.5 * (time.perf_counter() - began), random.Random(0)
        delays = [draw.uniform(0, longest) for _ in range(int(sys.argv[1]))]
        print(Counter(kill_and_resume(folder, lines, delay, expected) for delay in delays))
