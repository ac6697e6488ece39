"""`linked` with Open English WordNet against Princeton's 3.1: shared tags, and WSD on shared senses."""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
from common import harness

import polyseme
from polyseme.lexicon.annotated import AnnotatedText, Mark, read_annotated
from polyseme.lexicon.inventory import Inventory
from polyseme.lexicon.sources import read_inventory

_LINES_TAGGED = 10_000
_CONTEXT_CHARACTERS = 1000


def senses_at(model: polyseme.SenseModel, text: str, offsets: list[int]) -> list[str | None]:
    """The sense of the word or phrase that covers each character offset."""
    covering = {at: tag.sense for tag in model.tag(text) for at in range(tag.start, tag.end)}
    return [covering.get(offset) for offset in offsets]


def token_senses(model: polyseme.SenseModel, lines: list[str]) -> list[str | None]:
    return [
        sense
        for line in lines
        for sense in senses_at(model, line, [word.start() for word in re.finditer(r"\w+", line)])
    ]


def agreement(
    princeton: Inventory, other: Inventory, expected: list[str | None], found: list[str | None]
) -> dict[str, float]:
    """Two synsets are the same if they share a sense key. Two tokens with no synset agree."""
    ours, theirs = ({sense.id: sense.synset for sense in each.senses} for each in (princeton, other))
    same = {(ours[key], theirs[key]) for key in ours.keys() & theirs.keys()} | {(None, None)}
    pairs = [(ours.get(one), theirs.get(another)) for one, another in zip(expected, found, strict=True)]
    return {
        "same synset, % of tokens": 100 * np.mean([pair in same for pair in pairs]),
        "of those with one": 100 * np.mean([pair in same for pair in pairs if pair != (None, None)]),
    }


def with_lemma_and_pos(model: polyseme.SenseModel, text: str, mark: Mark) -> str | None:
    left = max(mark.start - _CONTEXT_CHARACTERS, 0)
    nearby, span = text[left : mark.end + _CONTEXT_CHARACTERS], (mark.start - left, mark.end - left)
    return model.disambiguate(nearby, span=span, pos=mark.pos, lemma=mark.lemma).sense


def wsd(model: polyseme.SenseModel, texts: list[AnnotatedText], shared: set[str]) -> dict[str, float]:
    """Accuracy on the instances that have an answer in both wordnets."""
    given, raw = [], []
    for text, marks in texts:
        marks = [mark for mark in marks if not shared.isdisjoint(mark.keys)]
        running = senses_at(model, text, [mark.start for mark in marks])
        given += [with_lemma_and_pos(model, text, mark) in mark.keys for mark in marks]
        raw += [sense in mark.keys for sense, mark in zip(running, marks, strict=True)]
    return {"WSD instances": len(given), "WSD": 100 * np.mean(given), "on raw text": 100 * np.mean(raw)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="plain text files")
    parser.add_argument("--text", type=Path, required=True, help="other text, to compare tags on")
    parser.add_argument("--sets", type=Path, required=True, help="the folder of evaluation sets")
    parser.add_argument("--princeton", type=Path, required=True, help="WordNet 3.1's folder")
    parser.add_argument("--open", type=Path, required=True, help="Open English WordNet's WNDB folder")
    parser.add_argument("--warm-epochs", type=int)
    parser.add_argument("--epochs", type=int)
    arguments = parser.parse_args()
    lines = arguments.text.read_text("utf-8").splitlines()[:_LINES_TAGGED]
    texts = read_annotated(arguments.sets / "wsd_unified/ALL")
    princeton, open_english = read_inventory(arguments.princeton), read_inventory(arguments.open)
    shared = {sense.id for sense in princeton.senses} & {sense.id for sense in open_english.senses}
    rows, expected = {}, []
    with tempfile.TemporaryDirectory() as folder:
        # The WN-LMF release has no counts at all, and nor has this copy.
        uncounted = Path(folder, "uncounted")
        shutil.copytree(arguments.open, uncounted, ignore=shutil.ignore_patterns("cntlist*"))
        for name, source, inventory in (
            ("Princeton 3.1", arguments.princeton, princeton),
            ("Open English, with cntlist.rev", arguments.open, open_english),
            ("Open English, sense order only", uncounted, open_english),
        ):
            path = Path(folder, f"{len(rows)}.polyseme")
            passes = {"warm_epochs": arguments.warm_epochs, "epochs": arguments.epochs}
            harness.train(arguments.corpus, path, inventory=source, **passes)
            model = polyseme.load(path)
            found = token_senses(model, lines)
            expected = expected or found
            rows[name] = agreement(princeton, inventory, expected, found) | wsd(model, texts, shared)
    harness.print_table(rows)


if __name__ == "__main__":
    main()
