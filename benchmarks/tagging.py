"""Tagging speed, beside the forward pass of a small transformer on the same text and cores."""

import argparse
import itertools
import tempfile
from pathlib import Path

import torch
from common import harness
from common.harness import seconds
from transformers import AutoModel, AutoTokenizer

import polyseme

_PEER, _PEER_BATCH = "sentence-transformers/all-MiniLM-L6-v2", 16
_PEER_TYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16}
_OBJECT_LINES, _SHORT_LINE = 20_000, 10
_FEW_WORDS = 200  # Too many for the kernels to be interpreted.


def peer_seconds(lines: list[str], dtype: torch.dtype) -> float:
    """Its tokenizing is free, and its batches are of like length."""
    torch.set_num_threads(harness.SETTINGS["workers"])
    tokenizer = AutoTokenizer.from_pretrained(_PEER)
    model = AutoModel.from_pretrained(_PEER, dtype=dtype).eval()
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


def measure_english(encoder: str, lines: list[str]) -> dict[str, dict[str, float]]:
    """Start-up is the time to tag a few words. It weighs far more on a slice than on a whole corpus."""
    with tempfile.TemporaryDirectory() as folder:
        few, text = Path(folder, "few.txt"), Path(folder, "text.txt")
        few.write_text("bank " * _FEW_WORDS, encoding="utf-8")
        text.write_text("\n".join(lines), encoding="utf-8")
        options = f"--encoder={encoder}", "--format=jsonl", f"--workers={harness.SETTINGS['workers']}"
        # The first run compiles the kernels, or downloads the transformer.
        _, start_up, run = (
            harness.run(*harness.POLYSEME, "tag", "en", file, *options) for file in (few, few, text)
        )
    words = count_words(lines)
    name = f"tag en --encoder {encoder}, {words:,} words"
    rows = {name: {"M words/s": words / run.seconds / 1e6, "GB": run.gigabytes}}
    if run.seconds > 2 * start_up.seconds:  # Otherwise the difference is mostly noise.
        rows[f"{name}, less start-up"] = {"M words/s": words / (run.seconds - start_up.seconds) / 1e6}
    return rows


def print_ratios(title: str, rows: dict[str, dict[str, float]], peers: dict[str, float]) -> None:
    for row in rows.values():
        row |= {f"x peer in {name}": 1e6 * row["M words/s"] / speed for name, speed in peers.items()}
    print(title)
    harness.print_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("models", type=Path, nargs="*", help="other models to time, in every output format")
    encoders = ["fast", "accurate"]
    parser.add_argument("--encoders", nargs="*", choices=encoders, default=encoders, help="of the model en")
    parser.add_argument(
        "--slice", type=int, default=1000, help="evenly spaced lines that the peer and accurate read"
    )
    arguments = parser.parse_args()
    lines = arguments.text.read_text(encoding="utf-8").splitlines()
    sample = list(itertools.islice(lines, 0, None, max(len(lines) // arguments.slice, 1)))
    # Which of the two is faster depends on the processor.
    peers = {name: count_words(sample) / peer_seconds(sample, dtype) for name, dtype in _PEER_TYPES.items()}
    for name, speed in peers.items():
        print(f"{_PEER} in {name}: {speed:,.0f} words/s\n")
    for encoder in arguments.encoders:
        print_ratios("en", measure_english(encoder, lines if encoder == "fast" else sample), peers)
    for path in arguments.models:
        print_ratios(path.name, measure(path, arguments.text, lines), peers)


if __name__ == "__main__":
    main()
