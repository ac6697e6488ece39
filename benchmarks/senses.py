"""A sense method from end to end: the whole command's cost, the senses' quality, and the speed of queries."""

import tempfile
from pathlib import Path
from statistics import median

from common import harness, quality

import polyseme


def query_costs(path: Path) -> dict[str, dict[str, float]]:
    commands = {
        "--help": ["--help"],
        "senses": ["senses", path, "bank"],
        "similar": ["similar", path, polyseme.load(path).senses("bank")[0].id],
        "senses, ranked": ["senses", path],
        "info": ["info", path],
    }
    return {
        name: {"seconds": median(harness.run(*harness.POLYSEME, *command).seconds for _ in range(5))}
        for name, command in commands.items()
    }


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--method", default="induced")
    parser.add_argument("--annotated", type=Path)
    parser.add_argument("--keep", type=Path, help="where to leave the model")
    parser.add_argument("--encoder")
    parser.add_argument("--learning")
    parser.add_argument("--epochs", type=int)
    arguments = parser.parse_args()
    options = {
        name: getattr(arguments, name)
        for name in (
            "method",
            "inventory",
            "annotated",
            "min_count",
            "workers",
            "epochs",
            "preset",
            "encoder",
            "learning",
        )
    }
    with tempfile.TemporaryDirectory() as folder:
        path = arguments.keep or Path(folder, "m.polyseme")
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
        harness.print_table(query_costs(path))


if __name__ == "__main__":
    main()
