"""Whether results depend on how books are wrapped, or on which of two folders they were dealt into."""

import argparse
import re
import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import harness

import polyseme
from polyseme.text.corpus.reading import Corpus

_DEALS = 10
_LAYOUTS: dict[str, Callable[[list[str], int], str]] = {
    "wrapped at spaces": lambda paragraphs, width: "\n\n".join(
        textwrap.fill(text, width, break_on_hyphens=False) for text in paragraphs
    ),
    "and at hyphens": lambda paragraphs, width: "\n\n".join(
        textwrap.fill(text, width) for text in paragraphs
    ),
    "and with no blank lines": lambda paragraphs, width: "\n".join(
        textwrap.fill(text, width) for text in paragraphs
    ),
}


def write(folder: Path, books: list[str]) -> Path:
    folder.mkdir(parents=True)
    for number, book in enumerate(books):
        (folder / f"{number:04}.txt").write_text(book + "\n", "utf-8")
    return folder


def senses(model: polyseme.SenseModel, folder: Path) -> dict[int, str]:
    """The sense of each known word, by how many visible characters of the books come before it."""
    found, done = {}, 0
    for block, tags in model.tag_blocks(Corpus(folder).blocks()):
        for passage, first, last in zip(block, tags.cuts, tags.cuts[1:], strict=False):
            visible = np.cumsum([0, *(not character.isspace() for character in passage.text)])
            positions, rows = done + visible[tags.starts[first:last]], tags.senses[first:last]
            found |= {
                place: model.sense_ids[row]
                for place, row in zip(positions.tolist(), rows.tolist(), strict=True)
                if row >= 0
            }
            done += int(visible[-1])
    return found


def agreement(expected: dict[int, str], found: dict[int, str]) -> float:
    return 100 * sum(found.get(place) == sense for place, sense in expected.items()) / len(expected)


def split_words(model: polyseme.SenseModel) -> set[str]:
    return {word for word in model if len(model.senses(word)) > 1}


def compare_wrappings(model: polyseme.SenseModel, books: list[list[str]], plain: Path) -> None:
    expected, split, rows = senses(model, plain), split_words(model), {}
    for name, layout in _LAYOUTS.items():
        folder = write(plain.with_name(name), [layout(book, 60 + at % 21) for at, book in enumerate(books)])
        own = polyseme.train(folder, encoder="corpus", workers=1, vector_size=100)
        rows[name] = {
            "same sense, one model, %": agreement(expected, senses(model, folder)),
            "same sense, trained on each, %": agreement(expected, senses(own, folder)),
            "words split": len(split_words(own)),
            f"of the unwrapped {len(split)}": len(split & split_words(own)),
        }
    harness.print_table(rows)


def flagged_in_deals(model: polyseme.SenseModel, books: list[str], folder: Path) -> list[int]:
    counts = []
    for deal in range(_DEALS):
        order = np.random.default_rng(deal).permutation(len(books))
        for side, numbers in zip("ab", np.array_split(order, 2), strict=True):
            write(folder / str(deal) / side, [books[number] for number in numbers])
        changes = polyseme.measure_change(model, folder / str(deal), by="folder")
        counts.append(sum(word.flagged for word in changes.words))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books", type=Path, nargs="+", help="text files with blank lines between paragraphs")
    parser.add_argument("--encoding", default="utf-8")
    arguments = parser.parse_args()
    originals = [path.read_text(arguments.encoding) for path in arguments.books]
    books = [
        [" ".join(text.split()) for text in re.split(r"\n\s*\n", book) if text.strip()] for book in originals
    ]
    with tempfile.TemporaryDirectory() as name:
        plain = write(Path(name, "unwrapped"), ["\n\n".join(book) for book in books])
        model = polyseme.train(plain, encoder="corpus", workers=1, vector_size=100)
        compare_wrappings(model, books, plain)
        with_copies = originals + originals[::9]
        print("Flagged in each deal:", flagged_in_deals(model, originals, Path(name, "deals")))
        print("With a tenth as copies:", flagged_in_deals(model, with_copies, Path(name, "copies")))


if __name__ == "__main__":
    main()
