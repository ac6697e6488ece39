"""Trains every system of both papers on a corpus, and writes the results page. Run it again to resume."""

import argparse
import json
import sys
from pathlib import Path

from common import harness
from papers import page, scoring, synonym_questions, training
from papers.results import Result
from papers.systems import SYSTEMS

import polyseme
from polyseme.lexicon.sources import read_inventory
from polyseme.support.outputs import replacing


def parse_arguments() -> argparse.Namespace:
    parser = harness.argument_parser(__doc__)
    parser.set_defaults(min_count=20)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the models and their scores")
    parser.add_argument("--page", type=Path, default=Path("results.md"))
    parser.add_argument(
        "--only", nargs="+", metavar="SYSTEM", help="%(choices)s", choices=[system.name for system in SYSTEMS]
    )
    parser.add_argument("--about", default="", help="a sentence for the page on the corpus and its makers")
    parser.add_argument("--rescore", nargs="+", default=[], metavar="SET", help="sets that have changed")
    arguments = parser.parse_args()
    for path in (*arguments.corpus, arguments.sets, arguments.page.parent):
        if not path.exists():
            parser.error(f"{path} does not exist")
    if arguments.inventory is None:
        parser.error("--inventory is required")
    return arguments


def claim_folder(arguments: argparse.Namespace) -> None:
    """Rows from different corpora or settings must never meet on one page."""
    settings = {
        "corpus": [[path.name, path.stat().st_size] for path in arguments.corpus],
        "inventory": read_inventory(arguments.inventory).fingerprint,
        "min_count": arguments.min_count,
        "workers": arguments.workers,
    }
    file = arguments.work / "settings.json"
    arguments.work.mkdir(parents=True, exist_ok=True)
    if not file.exists():
        file.write_text(json.dumps(settings))
    changed = [name for name, value in json.loads(file.read_text()).items() if settings[name] != value]
    if changed:
        sys.exit(f"{arguments.work} holds a run with another {changed[0]}; name another --work folder")


def locate_sets(arguments: argparse.Namespace) -> scoring.Sets:
    sets = scoring.locate_sets(arguments.sets)
    print(*(f"{name}: {path}" for name, (_, path) in sets.items()), sep="\n", file=sys.stderr)
    return sets


def complete(result: Result, sets: scoring.Sets, arguments: argparse.Namespace) -> polyseme.SenseModel:
    """Does whatever the system's record lacks."""
    if not result.is_trained:
        print(f"{result.system.name}: training", file=sys.stderr)
        options = {"min_count": arguments.min_count, "workers": arguments.workers}
        result.facts.clear()
        seconds = training.train(
            result.system, arguments.corpus, arguments.inventory, result.model_path, **options
        )
        result.record("cpu_seconds", seconds)
    model, questions = polyseme.load(result.model_path), arguments.work / "generated-synonyms.txt"
    if not questions.exists():
        lines = synonym_questions.generate(read_inventory(arguments.inventory), list(model))
        with replacing(questions) as draft:
            draft.write_text("\n".join(lines), "utf-8")
    if len(questions.read_text("utf-8").splitlines()) > 1:
        sets = sets | {"generated": ("synonyms", questions)}
    for name, measure in scoring.measurements(result.system, sets).items():
        if name not in result.facts or name in arguments.rescore:
            print(f"{result.system.name}: {name}", file=sys.stderr)
            result.record(name, measure(model))
    return model


def main() -> None:
    arguments = parse_arguments()
    claim_folder(arguments)
    sets, results = locate_sets(arguments), [Result(system, arguments.work) for system in SYSTEMS]
    wanted = [result for result in results if not arguments.only or result.system.name in arguments.only]
    if not all(result.is_trained for result in wanted):
        harness.compile_kernels(arguments.work)
    for result in wanted:
        model = complete(result, sets, arguments)
    page.write(results, model, arguments.about, arguments.page)


if __name__ == "__main__":
    try:
        main()
    except polyseme.PolysemeError as error:
        sys.exit(f"Error: {error}")
