"""Time and memory of one pass, by the size of the corpus and of the vocabulary."""

import argparse
import sys
import tempfile
from pathlib import Path

from common import harness


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="ten files of like size")
    parser.add_argument("--method", default="skipgram")
    parser.add_argument("--times", type=int, default=10, help="how often the largest run repeats the corpus")
    arguments = parser.parse_args()
    corpus, times, rows = arguments.corpus, arguments.times, {}
    # The repeated corpus keeps its vocabulary.
    runs = [(corpus[:1], 5), (corpus, 20), (corpus, 5), (corpus * times, 5 * times)]
    with tempfile.TemporaryDirectory() as folder:
        harness.compile_kernels(Path(folder))
        for files, min_count in runs:
            run = harness.train(
                files, Path(folder, "m.polyseme"), method=arguments.method, min_count=min_count, epochs=1
            )
            report = run.report
            rows[f"{report['tokens'] / 1e6:,.0f}M tokens, {report['words']:,} words"] = {
                "seconds": run.seconds,
                "outside the pass": run.seconds - report["tokens"] / report["tokens_per_second"],
                "M tokens/s": report["tokens_per_second"] / 1e6,
                "GB": run.gigabytes,
            }
            print(rows, file=sys.stderr)
    harness.print_table(rows)


if __name__ == "__main__":
    main()
