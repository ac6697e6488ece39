"""Trains every system of both papers on a corpus, and writes the results page. Run it again to resume."""

import argparse
import json
import sys
from itertools import chain
from pathlib import Path

from common import harness
from papers import page, scoring, synonym_questions, training
from papers.results import Result
from papers.systems import SYSTEMS

import polyseme
from polyseme.evaluation.tasks.synonyms import read_questions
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
    parser.add_argument(
        "--epochs", type=int, default=10, help="the paper presets' passes; the papers read a billion tokens"
    )
    parser.add_argument("--about", default="", help="a sentence for the page on the corpus and its makers")
    parser.add_argument("--rescore", nargs="+", default=[], metavar="SET", help="sets that have changed")
    arguments = parser.parse_args()
    for path in (*arguments.corpus, arguments.sets, arguments.page.parent):
        if not path.exists():
            parser.error(f"{path} does not exist")
    if arguments.epochs < 1:
        parser.error("--epochs must be 1 or more")
    possible = [system.name for system in SYSTEMS if arguments.inventory or not system.reads]
    if impossible := [name for name in arguments.only or () if name not in possible]:
        parser.error(f"{impossible[0]} needs --inventory")
    arguments.only = arguments.only or possible
    return arguments


def claim_folder(arguments: argparse.Namespace) -> None:
    """Rows from different corpora or settings must never meet on one page."""
    settings = {
        "corpus": [[path.name, path.stat().st_size] for path in arguments.corpus],
        "inventory": arguments.inventory and read_inventory(arguments.inventory).fingerprint,
        "min_count": arguments.min_count,
        "workers": arguments.workers,
        "epochs": arguments.epochs,
    }
    file = arguments.work / "settings.json"
    arguments.work.mkdir(parents=True, exist_ok=True)
    saved = json.loads(file.read_text()) if file.exists() else settings
    # The rows that need a dictionary may be added to a run that had none, or left alone by a later one.
    for one, other in ((settings, saved), (saved, settings)):
        one["inventory"] = one["inventory"] or other["inventory"]
    changed = [name for name, value in settings.items() if saved.get(name) != value]
    if changed:
        sys.exit(f"{arguments.work} holds a run with another {changed[0]}; name another --work folder")
    with replacing(file) as draft:
        draft.write_text(json.dumps(settings))


def locate_sets(arguments: argparse.Namespace) -> scoring.Sets:
    sets = scoring.locate_sets(arguments.sets)
    print(*(f"{name}: {path}" for name, (_, path) in sets.items()), sep="\n", file=sys.stderr)
    return sets


def write_questions(file: Path, words: list[str], sets: scoring.Sets, arguments: argparse.Namespace) -> None:
    """Generates the synonym questions that the page reports, and beside them others to tune on."""
    inventory = read_inventory(arguments.inventory)
    lines = list(synonym_questions.generate(inventory, words))
    with replacing(file) as draft:
        draft.write_text("\n".join(lines), "utf-8")
    paths = [path for task, path in sets.values() if task == "synonyms"] + [file] * (len(lines) > 1)
    tuning = synonym_questions.for_tuning(inventory, words, chain.from_iterable(map(read_questions, paths)))
    with replacing(file.with_name("tuning-synonyms.txt")) as draft:
        draft.write_text("\n".join(tuning), "utf-8")


def complete(result: Result, sets: scoring.Sets, arguments: argparse.Namespace) -> polyseme.SenseModel:
    """Does whatever the system's record lacks."""
    if not result.is_trained:
        print(f"{result.system.name}: training", file=sys.stderr)
        options = {"min_count": arguments.min_count, "workers": arguments.workers}
        if result.system.reads:
            options["inventory"] = arguments.inventory
        if result.system.preset == "paper":
            options["epochs"] = arguments.epochs
        training.train(result, arguments.corpus, **options)
    model, questions = polyseme.load(result.model_path), arguments.work / "generated-synonyms.txt"
    if arguments.inventory and not questions.exists():
        write_questions(questions, list(model), sets, arguments)
    if questions.exists() and len(questions.read_text("utf-8").splitlines()) > 1:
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
    wanted = [result for result in results if result.system.name in arguments.only]
    if not all(result.is_trained for result in wanted):
        harness.compile_kernels(arguments.work)
    for result in wanted:
        model = complete(result, sets, arguments)
    page.write(results, model, arguments.page, about=arguments.about, epochs=arguments.epochs)


if __name__ == "__main__":
    try:
        main()
    except polyseme.PolysemeError as error:
        sys.exit(f"Error: {error}")
