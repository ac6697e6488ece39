"""CNN-VMSSG's three composers, with and without the frequency prior, all from the same starting vectors."""

import contextlib
import copy
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import harness
import quality

import polyseme
from polyseme.methods import gloss_cnn, vmssg


@contextlib.contextmanager
def run_once(module: object, stage: str) -> Iterator[None]:
    """Later runs get a copy of the first run's result for this stage."""
    results, original = [], getattr(module, stage)

    def remembered(*arguments: object) -> object:
        if not results:
            results.append(original(*arguments))
        return copy.deepcopy(results[0])

    with mock.patch.object(module, stage, remembered):
        yield


def main() -> None:
    arguments = harness.argument_parser(__doc__).parse_args()
    options = harness.SETTINGS | {
        "method": "cnn-vmssg",
        "min_count": arguments.min_count,
        "inventory": arguments.inventory,
    }
    rows: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        harness.compile_kernels(Path(folder))
    began = time.perf_counter()
    with run_once(vmssg, "warm_start"), run_once(gloss_cnn, "compose"):
        for composer, prior_weight in [("cnn", 1), ("average", 1), ("random", 1), ("cnn", 0), ("random", 0)]:
            name = composer + ("" if prior_weight else ", no prior")
            model = polyseme.train(arguments.corpus, composer=composer, prior_weight=prior_weight, **options)
            if not rows:  # Only the first run goes through every stage.
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
                print(model, *model.provenance.stages, sep="\n")
                print(f"{time.perf_counter() - began:.0f} s, {peak:.1f} GB resident at most\n", flush=True)
            rows[name] = quality.sense_scores(model, arguments.sets)
            print(name, rows[name], file=sys.stderr)
    harness.print_table(rows)


if __name__ == "__main__":
    main()
