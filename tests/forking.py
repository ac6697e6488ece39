"""Checks on forked children. This is a script, since pytest's own process has PyTorch's threads."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from operator import attrgetter

import planted
import psutil

import polyseme


def require_same_tags(pool, model):
    lines = planted.corpus(40)
    assert list(pool.map(model.tag, lines)) == list(model.tag_many(lines))


def require_shared_vectors(pool, path):
    """The pool has one process."""
    address = pool.submit(
        attrgetter("sense_table.vectors.pool.values.ctypes.data"), polyseme.load(path)
    ).result()
    parts = psutil.Process(pool.submit(os.getpid).result()).memory_maps(grouped=False)
    home = [part for part in parts if int(part.addr.split("-")[0], 16) <= address][-1]
    assert (home.path, home.anonymous) == (str(path), 0)


if __name__ == "__main__":
    path, context = sys.argv[1], multiprocessing.get_context("fork")
    model = polyseme.load(path)
    list(model.tag_arrays(planted.corpus(3000), workers=2))  # Its threads must be gone by the fork.
    child = context.Process(target=model.tag, args=["bank"], daemon=True)
    with model.analyser._lookup._lock:
        child.start()
    child.join(60)
    assert child.exitcode == 0
    with ProcessPoolExecutor(1, context) as pool:
        require_same_tags(pool, model)
        require_shared_vectors(pool, path)
