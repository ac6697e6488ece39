"""Times whole commands, start-up included, and prints tables."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import psutil

POLYSEME = [sys.executable, "-m", "polyseme"]
# The settings that polyseme and gensim share in every comparison.
SETTINGS = {"workers": 2, "vector_size": 300, "window": 5, "sample": 1e-4}


class Run(NamedTuple):
    """Memory is the peak of what is resident, less mapped files such as the corpus."""

    seconds: float
    gigabytes: float
    output: str

    @property
    def report(self) -> Any:
        return json.loads(self.output)


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def run(*command: object) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output)
        while process.poll() is None:
            memory = process.memory_info()
            peak = max(peak, memory.rss - getattr(memory, "shared", 0))
            time.sleep(0.01)
        seconds = time.perf_counter() - began
        if process.returncode:
            sys.exit(f"failed: {command}")
        output.seek(0)
        return Run(seconds, peak / 1e9, output.read())


def train(corpus: list[Path], model: Path, ranks: int = 1, **options: object) -> Run:
    flags = [
        f"--{name.replace('_', '-')}={value}"
        for name, value in (SETTINGS | options).items()
        if value is not None
    ]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        f"--nproc-per-node={ranks}",
    ]
    return run(
        sys.executable,
        *launcher * (ranks > 1),
        *POLYSEME[1:],
        "train",
        *corpus,
        "-o",
        model,
        *flags,
        "--json",
    )


def compile_kernels(folder: Path) -> None:
    """Compiling happens once after installing, so it is kept out of the timings."""
    text = folder / "tiny.txt"
    text.write_text("a b c d\ne f g a\n" * 200)
    for method in ("cbow", "muse", "mssg", "induced"):
        train([text], folder / "tiny.polyseme", method=method, epochs=1)
    english = folder / "english.txt"
    english.write_text(
        "".join(f"The {n} boats of the bank were on the river, and it had {n} loans.\n" for n in range(300))
    )
    train([english], folder / "tiny.polyseme", encoder="fast", epochs=1)
    (folder / "tiny.tsv").write_text("a\t1\tb\na\t2\te\nb c\t3\td\n")
    train([text], folder / "tiny.polyseme", inventory=folder / "tiny.tsv", epochs=1)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, nargs="+", help="plain text files")
    parser.add_argument("--min-count", type=int, default=5)
    parser.add_argument("--workers", type=int, default=SETTINGS["workers"])
    parser.add_argument("--inventory", type=Path, help="WordNet 3.0's folder")
    parser.add_argument("--sets", type=Path, required=True, help="the folder of evaluation sets")
    return parser


def print_table(rows: dict[str, dict[str, float]]) -> None:
    """As Markdown."""
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    print("|", *(f"| {column}" for column in columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name, row in rows.items():
        print("|", name, *(f"| {_figure(row[column])}" if column in row else "|" for column in columns), "|")
    print(flush=True)


def _figure(value: float) -> str:
    return f"{value:.2g}" if abs(value) < 0.1 else f"{round(value, 2):g}"
