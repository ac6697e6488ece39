"""The cost of building and opening the site, and of the spaCy component beside spaCy's tokenizer."""

import argparse
import shutil
import tempfile
from pathlib import Path

import spacy
from common import harness
from common.harness import seconds
from playwright.sync_api import sync_playwright

_LINES = 10_000


def site(model: Path, corpus: list[Path]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        run = harness.run(*harness.POLYSEME, "explore", model, *corpus, "-o", folder)
        pages = sorted(Path(folder, "words").glob("*.html"), key=lambda page: page.stat().st_size)
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def list_uses(query: str) -> None:
            tab.goto(pages[-1].as_uri() + query)
            tab.wait_for_selector("#lines li", timeout=0)

        return {
            "pages": len(pages),
            "seconds": run.seconds,
            "GB": run.gigabytes,
            "MB written": sum(file.stat().st_size for file in Path(folder, "words").iterdir()) / 1e6,
            "seconds to open the largest": seconds(lambda: list_uses("")),
            "to sort its uses by context": seconds(lambda: list_uses("?sort=left")),
            "the list": seconds(lambda: tab.goto(Path(folder, "index.html").as_uri())),
        }


def component(model: Path, text: Path) -> dict[str, float]:
    """Both have seen as much other text before, so that their caches are warm."""
    lines = list(filter(None, text.read_text("utf-8").splitlines()))
    earlier, lines = lines[:_LINES], lines[_LINES : 2 * _LINES]
    nlp, docs = spacy.blank("en"), []
    tagger = nlp.add_pipe("polyseme", config={"model": str(model)})
    list(nlp.pipe(earlier))
    tokenizing = seconds(lambda: docs.extend(nlp.tokenizer.pipe(lines)))
    copies = [doc.copy() for doc in docs]
    return {
        "tokenizer's M tokens/s": sum(map(len, docs)) / tokenizing / 1e6,
        "time added, in batches": seconds(lambda: list(tagger.pipe(docs, nlp.batch_size))) / tokenizing,
        "one by one": seconds(lambda: list(map(tagger, copies))) / tokenizing,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("--models", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()
    harness.print_table({model.name: component(model, arguments.corpus[0]) for model in arguments.models})
    harness.print_table({model.name: site(model, arguments.corpus) for model in arguments.models})


if __name__ == "__main__":
    main()
