"""Scores the paper presets pass by pass, with one thing changed at a time. Run it again to go on."""

import argparse
import json
import pickle
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import xxhash
from common import harness
from scipy.stats import spearmanr

import polyseme
from papers import scoring
from papers.experiments import EXPERIMENTS, Experiment
from polyseme.evaluation.tasks import scws
from polyseme.kernels.tables import padded, unit
from polyseme.methods.vmssg import gloss_cnn
from polyseme.support.outputs import replacing
from polyseme.training.loop import Trainer

_FREQUENT = 1000  # A pair is of frequent senses if both of those chosen have this many uses in the corpus.


def sharing_the_cnn(arguments: argparse.Namespace) -> Any:
    """A patch under which the gloss CNN is trained once for each inventory and file of word vectors."""
    compose, file = gloss_cnn.compose, _named(arguments, "cnn", arguments.inventory, arguments.init_vectors)

    def compose_once(*materials):
        if not file.exists():
            with replacing(file) as draft:
                draft.write_bytes(pickle.dumps(compose(*materials)))
        return pickle.loads(file.read_bytes())

    return mock.patch.object(gloss_cnn, "compose", compose_once)


def _named(arguments: argparse.Namespace, name: str, *settings: object) -> Path:
    return arguments.work / f"{name}-{xxhash.xxh32_hexdigest(repr(settings).encode())}"


def train_further(
    experiment: Experiment, corpus: list[Path], state: Path, passes: int, **options: Any
) -> polyseme.SenseModel:
    """Adds passes to the last stage, whose arrays `state` keeps. No preset has a schedule to restart."""
    stage_arrays, run_stage = Trainer.stage_arrays, Trainer.run_stage

    def restored(trainer, stage, initialise):
        if not state.exists():
            return stage_arrays(trainer, stage, initialise)
        arrays = pickle.loads(state.read_bytes()).items()
        return trainer.begin(stage, {key: padded(one) if one.ndim == 2 else one for key, one in arrays})

    def run_and_keep(trainer, arrays, step, epochs, **more):
        run_stage(trainer, arrays, step if passes else lambda *_: None, epochs, **more)
        with replacing(state) as draft, draft.open("wb") as file:
            pickle.dump(arrays, file)

    with ExitStack() as patches:
        patches.enter_context(mock.patch.multiple(Trainer, stage_arrays=restored, run_stage=run_and_keep))
        for target, replacement in (experiment.patches or {}).items():
            patches.enter_context(mock.patch(f"polyseme.methods.{target}", replacement))
        return polyseme.train(corpus, preset="paper", epochs=max(passes, 1), **options | experiment.options)


def measure(model: polyseme.SenseModel, sets: scoring.Sets) -> dict[str, float]:
    scores = polyseme.evaluate(model, *sets["SCWS"]).scores
    row = {name: scores[name].covered.value for name in ("globalSim", "avgSim", "AvgSimC", "MaxSimC")}
    # For each further column, pairs of a rating and a similarity.
    columns, unused, likeliest = defaultdict(list), [], []
    for pair in scws.read_pairs(sets["SCWS"][1]):
        tags = [model.disambiguate(use.text, span=use.span) for use in pair.uses]
        if not all(tag.sense for tag in tags):
            continue
        counts = [{sense.id: sense.count for sense in model.senses(tag.text)} for tag in tags]
        unused += [np.mean([not count for count in own.values()]) for own in counts]
        likeliest += [max(tag.probabilities.values()) for tag in tags]
        if model.provenance.method == "muse":
            # The authors' first script took both words' senses by the second word's probabilities.
            first = list(counts[0])[list(counts[1]).index(tags[1].sense)]
            columns["MaxSimC, their script"].append((pair.rating, model.similarity(first, tags[1].sense)))
        else:
            one, other = (_mean_sense(model, own) for own in counts)
            columns["avgSim, by counts"].append((pair.rating, one @ other))
            columns["commonest senses"].append((pair.rating, model.similarity(*map(next, map(iter, counts)))))
            is_frequent = min(own[tag.sense] for own, tag in zip(counts, tags, strict=True)) >= _FREQUENT
            kind, similarities = "frequent" if is_frequent else "rare", scws.similarities(model, *tags)
            for name in ("globalSim", "MaxSimC"):
                columns[f"{name}, {kind} senses"].append((pair.rating, similarities[name]))
    for name, pairs in sorted(columns.items()):
        row[name] = 100 * spearmanr(np.round(pairs, 5)).statistic if len(pairs) > 1 else np.nan
    if model.sense_table.labels and "effect" in sets:
        row["effect"] = polyseme.evaluate(model, *sets["effect"]).scores["accuracy"].covered.value
    row["pairs of frequent senses"] = len(columns["MaxSimC, frequent senses"])
    return row | {"unused senses, %": 100 * np.mean(unused), "top probability": np.mean(likeliest)}


def _mean_sense(model: polyseme.SenseModel, counts: dict[str, int]) -> np.ndarray:
    return np.average(unit(np.array([model[sense] for sense in counts])), 0, list(counts.values()))


def curve(name: str, arguments: argparse.Namespace) -> dict[str, dict[str, float]]:
    """A row for each number of passes that has been scored, in this run or before."""
    experiment, options = EXPERIMENTS[name], {"min_count": arguments.min_count, "workers": arguments.workers}
    if experiment.options["method"] == "cnn-vmssg":
        if not (arguments.inventory and arguments.init_vectors):
            sys.exit(f"{name} needs --inventory and --init-vectors")
        options |= {"inventory": arguments.inventory, "init_vectors": arguments.init_vectors}
    files = [(path.name, path.stat().st_size) for path in arguments.corpus]
    record = _named(arguments, name, files, options).with_suffix(".json")
    rows = json.loads(record.read_text()) if record.exists() else {}
    for passes in sorted(arguments.passes):
        done = max(map(int, rows), default=0)
        if passes > done or not rows:
            began, state = time.process_time(), record.with_suffix(".arrays")
            if not rows:
                state.unlink(missing_ok=True)
            # Each stretch has its own seed, or it would repeat the random draws of the last.
            model = train_further(
                experiment, arguments.corpus, state, passes - done, seed=1 + done, **options
            )
            seconds = round(time.process_time() - began)
            rows[str(passes)] = measure(model, scoring.locate_sets(arguments.sets)) | {"seconds": seconds}
            del model
            with replacing(record) as draft:
                draft.write_text(json.dumps(rows))
    return {f"{name}, {passes} passes": row for passes, row in rows.items()}


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.set_defaults(min_count=20, workers=1)
    parser.add_argument("--work", type=Path, required=True, help="a folder for the arrays and their scores")
    parser.add_argument("--only", nargs="+", required=True, choices=EXPERIMENTS)
    parser.add_argument("--passes", nargs="+", type=int, default=[1], help="0 scores the starting vectors")
    parser.add_argument("--init-vectors", type=Path, help="the word vectors that the VMSSGs start from")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    with sharing_the_cnn(arguments):
        for name in arguments.only:
            harness.print_table(curve(name, arguments))


if __name__ == "__main__":
    main()
