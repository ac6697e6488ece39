"""Neighbour search and vector files, beside gensim on the same vectors."""

import argparse
import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path

import harness
import numpy as np
from gensim.models import KeyedVectors

import polyseme
from polyseme.model.vector_files import read_vectors

_SINGLES, _BATCH = 100, 1000


def compare(ours: Callable[[], object], gensims: Callable[[], object], tries: int = 3) -> dict[str, float]:
    best = np.min([(harness.seconds(ours), harness.seconds(gensims)) for _ in range(tries)], axis=0)
    return {"polyseme, ms": 1000 * best[0], "gensim, ms": 1000 * best[1], "ratio": best[1] / best[0]}


def files(model: polyseme.SenseModel, theirs: KeyedVectors, folder: Path, binary: bool) -> dict[str, dict]:
    format, tries = ("word2vec-binary", 3) if binary else ("word2vec", 1)
    ours, gensims = (folder / f"{name}.{format}" for name in ("ours", "gensims"))

    def save(new_names: bool) -> dict[str, float]:
        names = (f".{number}" * new_names for number in itertools.count())
        return compare(
            lambda: model.export(f"{ours}{next(names)}", format),
            lambda: theirs.save_word2vec_format(f"{gensims}{next(names)}", binary=binary),
            tries,
        )

    ours.touch()
    return {
        f"save {format}": save(new_names=True),
        f"save {format} over a file": save(new_names=False),
        f"load {format}": compare(
            lambda: list(read_vectors(gensims)),
            lambda: KeyedVectors.load_word2vec_format(gensims, binary=binary),
            tries,
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=polyseme.load)
    model = parser.parse_args().model
    theirs = model.to_gensim("senses")
    keys = np.random.default_rng(0).choice(model.sense_ids, _BATCH).tolist()
    singles = compare(
        lambda: list(map(model.most_similar, keys[:_SINGLES])),
        lambda: list(map(theirs.most_similar, keys[:_SINGLES])),
        tries=10,
    )
    rows = {
        f"{_SINGLES} queries, one by one": singles,
        f"{_BATCH:,} in a batch": compare(
            lambda: model.most_similar_many(keys), lambda: list(map(theirs.most_similar, keys))
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        for binary in (True, False):
            rows |= files(model, theirs, Path(folder), binary)
    harness.print_table(rows)


if __name__ == "__main__":
    main()
