"""A GPU, or several ranks, beside one process on the CPU: speed and quality on the same text."""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

from common import harness

import polyseme

_QUALITY = {
    "WS-353": ("pairs", "wordsim353", "globalSim"),
    "SimLex": ("pairs", "simlex999", "globalSim"),
    "analogies": ("analogies", "google_analogies", "accuracy"),
    "SCWS MaxSimC": ("scws", "scws", "MaxSimC"),
    "ARI": ("coarsewsd", "coarsewsd20", "ARI"),
}


def measure(corpus: list[Path], path: Path, sets: Path, **options: object) -> dict[str, float]:
    run = harness.train(corpus, path, **options)
    model = polyseme.load(path)
    return {"M tokens/s": run.report["tokens_per_second"] / 1e6, "seconds": run.seconds} | {
        name: polyseme.evaluate(model, task, sets / folder).scores[measure].covered.value
        for name, (task, folder, measure) in _QUALITY.items()
    }


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--ranks", type=int, default=1)
    parser.add_argument("--methods", nargs="+", default=["skipgram", "muse", "cnn-vmssg"])
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    setups = {
        "one process": {},
        f"{arguments.ranks} on {arguments.device}": {"device": arguments.device, "ranks": arguments.ranks},
    }
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder, "m.polyseme"), Path(folder, "start.txt")
        harness.compile_kernels(Path(folder))
        with arguments.corpus[0].open(encoding="utf-8") as file:
            start.write_text(file.read(200_000), "utf-8")
        for method in arguments.methods:
            options = {"method": method, "min_count": arguments.min_count, "workers": arguments.workers}
            options["inventory"] = arguments.inventory if method in ("cnn-vmssg", "linked") else None
            if arguments.device != "cpu":  # Triton compiles for each shape of table.
                composer = "average" if method == "cnn-vmssg" else None
                harness.train([start], path, device=arguments.device, epochs=1, composer=composer, **options)
            for name, setup in setups.items():
                seeds = range(1, arguments.seeds + 1)
                runs = [
                    measure(arguments.corpus, path, arguments.sets, seed=seed, **options | setup)
                    for seed in seeds
                ]
                rows[f"{method}, {name}"] = row = {key: fmean(run[key] for run in runs) for key in runs[0]}
                row["x tokens/s"] = row["M tokens/s"] / rows[f"{method}, one process"]["M tokens/s"]
                print(method, name, row, file=sys.stderr)
    harness.print_table(rows)


if __name__ == "__main__":
    main()
