"""A sense method from end to end: the whole command's cost, the senses' quality, and the speed of queries."""

import itertools
import tempfile
import time
from pathlib import Path
from statistics import median

import harness
import quality

import polyseme

_LINES_TAGGED = 20_000


def query_costs(path: Path, text: Path) -> dict[str, dict[str, float]]:
    commands = {
        "--help": ["--help"],
        "senses": ["senses", path, "bank"],
        "similar": ["similar", path, polyseme.load(path).senses("bank")[0].id],
        "info": ["info", path],
    }
    costs = {
        name: {"seconds": median(harness.run(*harness.POLYSEME, *command).seconds for _ in range(5))}
        for name, command in commands.items()
    }
    with text.open(encoding="utf-8") as file:
        lines = list(itertools.islice(file, _LINES_TAGGED))
    sample = path.with_name("sample.txt")
    sample.write_text("".join(lines), encoding="utf-8")
    model = polyseme.load(path)
    model.tag("warm up")
    began = time.perf_counter()
    words = sum(map(len, model.tag_many(lines)))
    timings = {
        "tag_many": time.perf_counter() - began,
        "tag": harness.run(*harness.POLYSEME, "tag", path, sample).seconds,
    }
    return costs | {
        name: {"seconds": seconds, "M words/s": words / seconds / 1e6} for name, seconds in timings.items()
    }


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--method", default="muse")
    parser.add_argument("--learning")
    parser.add_argument("--epochs", type=int)
    arguments = parser.parse_args()
    options = {
        name: getattr(arguments, name)
        for name in ("method", "inventory", "min_count", "epochs", "preset", "learning")
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "m.polyseme")
        harness.compile_kernels(Path(folder))
        run = harness.train(arguments.corpus, path, **options)
        model = polyseme.load(path)
        print(model, model.provenance.stages, sep="\n", end="\n\n")
        stages = {
            stage.name: {"seconds": stage.seconds, "M tokens/s": stage.tokens_per_second / 1e6}
            for stage in model.provenance.stages
        }
        whole = {"seconds": run.seconds, "GB": run.gigabytes, "file GB": path.stat().st_size / 1e9}
        harness.print_table(stages | {"whole command": whole})
        harness.print_table({"": quality.sense_scores(model, arguments.sets)})
        harness.print_table(query_costs(path, arguments.corpus[0]))


if __name__ == "__main__":
    main()
