"""Neighbour search and vector files, beside gensim on the same vectors."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import harness, peer

import polyseme
from polyseme.model.storage.vector_files import read_vectors

_SINGLES, _BATCH = 100, 1000


def compare(ours: Callable[[], object], tries: int, gensims: float) -> dict[str, float]:
    best = min(harness.seconds(ours) for _ in range(tries))
    return {"polyseme, ms": 1000 * best, "gensim, ms": 1000 * gensims, "ratio": gensims / best}


def files(model: polyseme.SenseModel, vectors: Path, binary: bool) -> dict[str, dict[str, float]]:
    format, tries = ("word2vec-binary", 3) if binary else ("word2vec", 1)

    def save(numbers: list[int]) -> dict[str, float]:
        ours = (vectors.with_name(f"ours.{format}.{number}") for number in numbers)
        theirs = [vectors.with_name(f"gensims.{format}.{number}") for number in numbers]
        seconds = peer.call("time_saving", vectors=vectors, outputs=theirs, binary=binary)
        return compare(lambda: model.export(next(ours), format), tries, seconds)

    saved = vectors.with_name(f"gensims.{format}.0")
    return {
        f"save {format}": save(list(range(tries))),
        f"save {format} over a file": save([0] * tries),
        f"load {format}": compare(
            lambda: list(read_vectors(saved)),
            tries,
            peer.call("time_loading", vectors=saved, binary=binary, tries=tries),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=polyseme.load)
    model = parser.parse_args().model
    keys = np.random.default_rng(0).choice(model.sense_ids, _BATCH).tolist()
    with tempfile.TemporaryDirectory() as folder:
        vectors = Path(folder, "senses.bin")
        model.export(vectors, keys="senses")
        singles = peer.call("time_queries", vectors=vectors, keys=keys[:_SINGLES], tries=10)
        batch = peer.call("time_queries", vectors=vectors, keys=keys, tries=3)
        rows = {
            f"{_SINGLES} queries, one by one": compare(
                lambda: list(map(model.most_similar, keys[:_SINGLES])), 10, singles
            ),
            f"{_BATCH:,} in a batch": compare(lambda: model.most_similar_many(keys), 3, batch),
        }
        for binary in (True, False):
            rows |= files(model, vectors, binary)
    harness.print_table(rows)


if __name__ == "__main__":
    main()
