"""Copies over a model that busy and idle processes have loaded. This is a script, since a failure is a crash.

python tests/copying_over.py MODEL OTHER_MODEL
"""

import multiprocessing
import os
import shlex
import sys
from pathlib import Path

import numpy as np
import planted

import polyseme


def keep_tagging(model, ready, copied):
    lines = planted.corpus(40)
    expected = list(model.tag_many(lines))
    ready.wait()
    while not copied.is_set():
        assert list(model.tag_many(lines)) == expected
    assert list(model.tag_many(lines)) == expected


if __name__ == "__main__":
    path, other = sys.argv[1:]
    model, vector = polyseme.load(path), polyseme.load(path)["bank"]  # This vector outlives its model.
    vectors, nearest = model.sense_vectors.copy(), model.most_similar("bank#1")
    fork, spawn = map(multiprocessing.get_context, ("fork", "spawn"))
    ready, copied = spawn.Barrier(3, timeout=300), spawn.Event()
    workers = [
        context.Process(target=keep_tagging, args=[model, ready, copied], daemon=True)
        for context in (fork, spawn)
    ]
    for worker in workers:
        worker.start()
    ready.wait()
    assert os.system(shlex.join(["cp", other, path])) == 0  # It blocks the main thread, signals and all.
    copied.set()
    for worker in workers:
        worker.join()
        assert worker.exitcode == 0
    assert Path(path).read_bytes() == Path(other).read_bytes()
    assert np.array_equal(model.sense_vectors, vectors) and np.array_equal(vector, model["bank"])
    assert model.most_similar("bank#1") == nearest
