"""Kills training and indexing at random. A whole file must remain, and the next run must clear the litter.

python tests/killing.py KILLS
"""

import functools
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import planted

import polyseme
from polyseme.training import checkpoints

OPTIONS = planted.QUICK | {"warm_epochs": 2}


def train(lines, path, resume=False):
    return polyseme.train(lines, output=path, resume=resume, **OPTIONS)


def train_and_save(lines, path):
    # Saving all the time puts many of the kills inside a save.
    checkpoints._SHORTEST_INTERVAL, checkpoints._WORK_PER_SAVE = 0, 1
    model = train(lines, path)
    while True:
        model.save(path)


def keep_indexing(lines, path):
    while True:
        polyseme.index(lines, path)


def kill(work, lines, path, delay):
    """Returns what the killed run left."""
    if not (child := os.fork()):
        try:
            work(lines, path)
        finally:
            os._exit(1)
    time.sleep(delay)
    os.kill(child, signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
    return " and ".join(
        sorted({"draft" if file.is_dir() else file.suffix[1:] for file in path.parent.iterdir()})
    )


def kill_often(name, work, finish, read):
    with tempfile.TemporaryDirectory() as folder:
        path, lines, left = Path(folder, name), planted.corpus(), Counter()
        for _ in range(2):  # The first run compiles.
            began = time.perf_counter()
            finish(lines, path)
        longest, draw, expected = 1.5 * (time.perf_counter() - began), random.Random(0), read(path)
        for _ in range(int(sys.argv[1])):
            left[kill(work, lines, path, draw.uniform(0, longest))] += 1
            assert read(path) == expected
            finish(lines, path)
            assert read(path) == expected and list(path.parent.iterdir()) == [path]
        print(left)


if __name__ == "__main__":
    kill_often(
        "m.polyseme",
        train_and_save,
        functools.partial(train, resume=True),
        lambda path: polyseme.load(path).sense_vectors.tobytes(),
    )
    kill_often("a.corpus", keep_indexing, polyseme.index, Path.read_bytes)
