"""Tagging speed, beside the forward pass of a small transformer on the same text and cores."""

import argparse
import itertools
import tempfile
from pathlib import Path

import torch
from common import harness
from harness import seconds
from transformers import AutoModel, AutoTokenizer

import polyseme

_PEER, _PEER_LINES, _PEER_BATCH = "sentence-transformers/all-MiniLM-L6-v2", 1000, 16
_OBJECT_LINES, _SHORT_LINE = 20_000, 10


def peer_seconds(lines: list[str]) -> float:
    """Its tokenizing is free, and its batches are of like length."""
    torch.set_num_threads(harness.SETTINGS["workers"])
    tokenizer, model = AutoTokenizer.from_pretrained(_PEER), AutoModel.from_pretrained(_PEER).eval()
    lines = sorted(filter(str.strip, lines), key=len)
    batches = [
        tokenizer(lines[start : start + _PEER_BATCH], padding=True, truncation=True, return_tensors="pt")
        for start in range(0, len(lines), _PEER_BATCH)
    ]
    with torch.inference_mode():
        model(**batches[0])
        return seconds(lambda: [model(**batch).pooler_output for batch in batches])


def count_words(lines: list[str]) -> int:
    return sum(len(line.split()) for line in lines)


def measure(path: Path, text: Path, lines: list[str]) -> dict[str, dict[str, float]]:
    model, workers = polyseme.load(path), harness.SETTINGS["workers"]
    model.tag(" ".join(lines[:10]))  # Loads the kernels.
    work = {
        "tag_arrays": (
            lines,
            lambda: sum(len(tags.senses) for tags in model.tag_arrays(lines, workers=workers)),
        ),
        "tag_many": (
            lines[:_OBJECT_LINES],
            lambda: sum(map(len, model.tag_many(lines[:_OBJECT_LINES]))),
        ),
    }
    rows = {
        name: {"M words/s": count_words(part) / seconds(call) / 1e6} for name, (part, call) in work.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        short = Path(folder, "short.txt")
        words = itertools.chain.from_iterable(map(str.split, lines))
        short.write_text(
            "\n".join(map(" ".join, zip(*[words] * _SHORT_LINE, strict=False))), encoding="utf-8"
        )
        for output, file, note in [
            ("jsonl", text, ""),
            ("jsonl", short, f", {_SHORT_LINE} words a line"),
            ("inline", text, ""),
            ("conllu", text, ""),
        ]:
            run = harness.run(
                *harness.POLYSEME, "tag", path, file, f"--format={output}", f"--workers={workers}"
            )
            rows[f"tag --format {output}{note}"] = {
                "M words/s": count_words(lines) / run.seconds / 1e6,
                "GB": run.gigabytes,
            }
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    arguments = parser.parse_args()
    lines = arguments.text.read_text(encoding="utf-8").splitlines()
    sample = list(itertools.islice(lines, 0, None, max(len(lines) // _PEER_LINES, 1)))
    peer = count_words(sample) / peer_seconds(sample)
    print(f"{_PEER}: {peer:,.0f} words/s\n")
    for path in arguments.models:
        rows = measure(path, arguments.text, lines)
        for row in rows.values():
            row |= {"x peer": 1e6 * row["M words/s"] / peer}
        print(path.name)
        harness.print_table(rows)


if __name__ == "__main__":
    main()
