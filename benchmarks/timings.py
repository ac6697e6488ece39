"""Every command, start-up included, and every public call, on corpora from small to large."""

import argparse
import contextlib
import itertools
import subprocess
import timeit
from collections.abc import Callable
from pathlib import Path

from common import harness

import polyseme

_WORDS = {"50,000 words": 50_000, "2M": 2_000_000, "10M": 10_000_000, "100M": 100_000_000}
_PARTS = 10
_SENTENCE = "We sat on the bank of the river and watched the boats go slowly by in the sun."
_WORD, _WORDS_IN_A_STREAM = "river", 50_000
# Anything quicker is run three times, and the best counts.
_SECONDS_TO_TRUST = 5


def write_corpus(sources: list[Path], words: int, folder: Path) -> None:
    """The first words of the sources, in files of like size for `change` to compare."""
    lines = (line for source in sources for line in source.read_text("utf-8").splitlines(keepends=True))
    folder.mkdir(parents=True)
    for part in range(_PARTS):
        with (folder / f"{part}.txt").open("w", encoding="utf-8") as file:
            written = 0
            while written < words // _PARTS and (line := next(lines, "")):
                file.write(line)
                written += len(line.split())


def best_seconds(work: Callable[[], object]) -> float:
    first = harness.seconds(work)
    return first if first > _SECONDS_TO_TRUST else min(first, harness.seconds(work), harness.seconds(work))


def commands(folder: Path, sets: Path) -> dict[str, list[object]]:
    model, corpus, edits, line = (folder / name for name in ("m.polyseme", "corpus", "edits", "line.txt"))
    edits.write_text(f"name {_WORD}#1 water\n")
    line.write_text(_SENTENCE)
    return {
        "train": ["train", corpus, "-o", model],
        "--help": ["--help"],
        "info": ["info", model],
        "senses": ["senses", model],
        "senses WORD": ["senses", model, _WORD],
        "senses WORD --examples": ["senses", model, _WORD, "--examples", corpus],
        "index": ["index", corpus, "-o", folder / "text.corpus"],
        "the same with the index": ["senses", model, _WORD, "--examples", folder / "text.corpus"],
        "similar": ["similar", model, _WORD],
        "tag, one sentence": ["tag", model, line],
        **{
            f"tag --format {name}": ["tag", model, corpus, "--format", name]
            for name in ("jsonl", "inline", "conllu")
        },
        **{
            f"export --format {name}": ["export", model, folder / name, "--format", name]
            for name in ("word2vec", "word2vec-binary", "projector")
        },
        "evaluate all": ["evaluate", model, "all", sets],
        "explore": ["explore", model, corpus, "-o", folder / "site", "--word", _WORD],
        "change": ["change", model, corpus, "--by", "file"],
        "curate": ["curate", model, edits, "-o", folder / "curated.polyseme"],
        "align": ["align", model, folder / "curated.polyseme"],
    }


def calls(folder: Path) -> dict[str, Callable[[], object]]:
    """Those that no command above stands for."""
    model = polyseme.load(folder / "m.polyseme")
    words = (folder / "corpus" / "0.txt").read_text("utf-8").split()
    tokens = itertools.islice(itertools.cycle(words), _WORDS_IN_A_STREAM)
    texts = list(map(" ".join, zip(*[tokens] * 100, strict=True)))

    def misspelt() -> None:
        with contextlib.suppress(KeyError):
            model["rivver"]

    return {
        "load": lambda: polyseme.load(folder / "m.polyseme"),
        "save": lambda: model.save(folder / "saved.polyseme"),
        "model[word]": lambda: model[_WORD],
        "model[misspelt word]": misspelt,
        "senses": lambda: model.senses(_WORD),
        "headword": lambda: model.headword(_WORD),
        "similarity": lambda: model.similarity(_WORD, "the"),
        "most_similar": lambda: model.most_similar(_WORD),
        "most_similar_many, 1,000 keys": lambda: model.most_similar_many(model.sense_ids[:1000]),
        "telling_neighbours": lambda: model.telling_neighbours(f"{_WORD}#1"),
        "most_ambiguous": model.most_ambiguous,
        "disambiguate": lambda: model.disambiguate(_SENTENCE, "bank"),
        "tag, one sentence": lambda: model.tag(_SENTENCE),
        "tag_many, 50,000 words": lambda: sum(map(len, model.tag_many(texts))),
        "tag_arrays, 50,000 words": lambda: list(model.tag_arrays(texts)),
    }


def time_command(arguments: list[object]) -> float:
    command = list(map(str, [*harness.POLYSEME, *arguments]))
    return best_seconds(
        lambda: subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    )


def time_call(call: Callable[[], object]) -> float:
    call()
    times, seconds = timeit.Timer(call).autorange()
    return 1000 * min(seconds, *timeit.repeat(call, number=times, repeat=2)) / times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="plain text files")
    parser.add_argument("--sets", type=Path, required=True, help="the folder of evaluation sets")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the corpora and models")
    parser.add_argument("--sizes", nargs="+", choices=_WORDS, default=list(_WORDS))
    parser.add_argument("--skip", nargs="+", default=[], metavar="ROW", help="such as train, on a second run")
    arguments = parser.parse_args()
    seconds: dict[str, dict[str, float]] = {}
    milliseconds: dict[str, dict[str, float]] = {}
    for size in arguments.sizes:
        folder = arguments.work / str(_WORDS[size])
        if not folder.exists():
            write_corpus(arguments.corpus, _WORDS[size], folder / "corpus")
        for name, command in commands(folder, arguments.sets).items():
            if name not in arguments.skip:
                seconds.setdefault(name, {})[size] = time_command(command)
        for name, call in calls(folder).items():
            milliseconds.setdefault(name, {})[size] = time_call(call)
    for unit, rows in (("Seconds", seconds), ("Milliseconds", milliseconds)):
        print(unit)
        harness.print_table(rows)


if __name__ == "__main__":
    main()
