"""Speed, memory and word-level quality of each trainer, beside gensim's in the same run."""

import dataclasses
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

import numpy as np
from common import harness, peer

import polyseme
from polyseme.model.storage.model_file import write_model
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.reading import Corpus
from polyseme.text.marks import STARTS_PASSAGE, WORD
from polyseme.text.tokenizer import Tokenizer


def tokenize_for_gensim(corpus: list[Path], path: Path) -> None:
    """gensim gets the same tokens, a paragraph to a line, and is not charged for making them."""
    encoded = encode(Corpus(corpus), Tokenizer(), min_count=1)
    words = np.array(encoded.vocabulary.words, object)
    with path.open("w", encoding="utf-8") as file:
        for paragraph in np.split(encoded.tokens, np.flatnonzero(encoded.tokens & STARTS_PASSAGE)[1:]):
            print(" ".join(words[paragraph & WORD]), file=file)


def encoding_rate(corpus: list[Path], min_count: int, workers: int) -> float:
    began = time.perf_counter()
    return encode(Corpus(corpus), Tokenizer(), min_count, workers=workers).tokens_read / (
        time.perf_counter() - began
    )


def quality(vectors: Path, sets: Path) -> dict[str, float]:
    """Both libraries' vectors go through the same scorers, which the tests check against gensim's."""
    tasks = {
        "WS-353": ("pairs", "wordsim353", "globalSim"),
        "SimLex": ("pairs", "simlex999", "globalSim"),
        "analogies": ("analogies", "google_analogies", "accuracy"),
    }
    return {
        name: polyseme.evaluate(vectors, task, sets / source).scores[measure].covered.value
        for name, (task, source, measure) in tasks.items()
    }


def file_sizes(model: Path) -> dict[str, float]:
    """As it is saved, and with float32 vectors, as in format 1."""
    parts, floats = polyseme.load(model).parts, model.with_name("floats.polyseme")
    senses = dataclasses.replace(parts.senses, vectors=np.asarray(parts.senses.vectors))
    if selector := parts.selector:
        parts = parts._replace(selector=dataclasses.replace(selector, keys=np.asarray(selector.keys)))
    write_model(floats, parts._replace(word_vectors=np.asarray(parts.word_vectors), senses=senses))
    return {"MB": model.stat().st_size / 1e6, "MB in float32": floats.stat().st_size / 1e6}


def measure(
    system: str, corpus: list[Path], vectors: Path, options: dict[str, int], inventory: Path | None
) -> dict[str, float]:
    """Trains one system, and writes its word vectors to `vectors`."""
    if system.startswith("gensim"):
        settings = harness.SETTINGS | options | {"sg": int(system.endswith("skipgram"))}
        text = vectors.with_name("tokens.txt")
        run = harness.run(*peer.command("train", text=text, vectors=vectors, options=settings))
        seconds, sizes = run.report["seconds"], {}
    else:
        # A sense method's rate is that of its own stage, so a long start would only prolong the benchmark.
        start: dict[str, object] = {} if system in ("skipgram", "cbow") else {"warm_epochs": 1}
        if system in ("linked", "cnn-vmssg"):
            start |= {"inventory": inventory, "gloss_epochs": 1 if system == "cnn-vmssg" else None}
        chosen = options | ({"epochs": None} if system == "default" else {"method": system} | start)
        model = vectors.with_name("m.polyseme")
        run = harness.train(corpus, model, **chosen)
        seconds, sizes = run.seconds, file_sizes(model)
        polyseme.load(model).export(vectors, keys="words")
    rate = run.report["tokens_per_second"] / 1e6
    return {"M tokens/s": rate, "seconds": seconds, "GB": run.gigabytes} | sizes


def main() -> None:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--systems",
        nargs="+",
        default=["skipgram", "gensim-cbow", "cbow", "muse"],
        help="methods, gensim-cbow, or default: the default method with its own number of passes",
    )
    arguments = parser.parse_args()
    results: dict[str, list[dict[str, float]]] = {
        name: [] for name in ("gensim-skipgram", *arguments.systems)
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        harness.compile_kernels(folder)
        tokenize_for_gensim(arguments.corpus, folder / "tokens.txt")
        rate = encoding_rate(arguments.corpus, arguments.min_count, arguments.workers)
        print(f"Encoding: {rate / 1e6:.1f}M tokens/s\n")
        for seed in range(1, arguments.seeds + 1):
            options = {
                "min_count": arguments.min_count,
                "epochs": arguments.epochs,
                "seed": seed,
                "workers": arguments.workers,
            }
            for system, runs in results.items():
                vectors = folder / f"{system}.bin"
                cost = measure(system, arguments.corpus, vectors, options, arguments.inventory)
                runs.append(cost | quality(vectors, arguments.sets))
                print(system, runs[-1], file=sys.stderr)
    means = {
        system: {key: fmean(run[key] for run in runs) for key in runs[0]} for system, runs in results.items()
    }
    for system, row in means.items():
        theirs = means.get(f"gensim-{system.removeprefix('gensim-')}", means["gensim-skipgram"])
        row["x tokens/s"] = row["M tokens/s"] / theirs["M tokens/s"]
        row["x seconds"] = theirs["seconds"] / row["seconds"]
    harness.print_table(means)


if __name__ == "__main__":
    main()
