"""Runs the docstrings' examples, each in an empty folder, with `polyseme`, `model` and `texts` defined."""

import importlib
import random
from pathlib import Path
from typing import Any

import pytest
from _pytest.doctest import DoctestModule

import polyseme

_TOPICS = [
    "money loan cash deposit account interest credit savings mortgage cheque teller debt",
    "river water shore stream boat fish mud reeds willow current bridge otter",
    "music song piano violin choir melody drum concert rhythm guitar singer chord",
    "sport team goal match coach player ball league score referee stadium season",
    "space star planet orbit moon rocket comet galaxy telescope crater sun gravity",
    "farm barn cow wheat tractor field harvest sheep plough hay orchard seed",
]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> DoctestModule | None:
    """Unlike --doctest-modules, this skips modules with no example, some of which need a GPU's libraries."""
    if file_path.suffix != ".py" or not any(
        line.lstrip().startswith(">>>") for line in file_path.read_text("utf-8").splitlines()
    ):
        return None
    # pytest reuses an imported module. Otherwise it would mix the checkout's with the installed package's.
    name = ".".join(file_path.relative_to(Path(__file__).parent).with_suffix("").parts)
    importlib.import_module(name.removesuffix(".__init__"))
    return DoctestModule.from_parent(parent, path=file_path)


@pytest.fixture(scope="session")
def example_names() -> dict[str, Any]:
    """Each text has one topic. "bank" is in those on money (bank#1) and half of those on rivers (bank#2)."""
    generator, texts = random.Random(0), []
    for number in range(3000):
        words = generator.choices([*_TOPICS[number % len(_TOPICS)].split(), "the", "of", "and"], k=10)
        if number % (2 * len(_TOPICS)) in (0, 1, len(_TOPICS)):
            words.insert(generator.randrange(len(words)), "bank")
        texts.append(" ".join(words))
    model = polyseme.train(texts, vector_size=32, sample=0, warm_epochs=3, epochs=2, workers=1)
    return {"polyseme": polyseme, "model": model, "texts": texts}


@pytest.fixture(autouse=True)
def example_setting(
    doctest_namespace: dict[str, Any],
    example_names: dict[str, Any],
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    doctest_namespace |= example_names
    monkeypatch.chdir(tmp_path)
