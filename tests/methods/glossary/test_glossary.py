import pytest

import polyseme
from polyseme.errors import OptionError

GLOSSARY = """lemma,id,gloss
mouse,rodent,a small furry animal with a long tail that eats grain
mouse,device,a device that moves the pointer on a computer screen
zorb,zorb,a large plastic ball that people roll down hills in
help desk,desk,an office that answers questions about computers
"""


@pytest.fixture(scope="module")
def glossary(tmp_path_factory):
    path = tmp_path_factory.mktemp("glossary") / "glossary.csv"
    path.write_text(GLOSSARY)
    return path


def senses(model, text):
    return [tag.sense for tag in model.tag(text) if tag.sense]


def test_a_glossary_needs_no_corpus(glossary, tmp_path):
    model = polyseme.train(base="en", inventory=glossary, output=tmp_path / "model")
    for found in model, polyseme.load(tmp_path / "model"):
        assert senses(found, "The owl caught and ate a mouse in the field.") == ["rodent"]
        assert senses(found, "Ask the help desks why your computer's mouse and keyboard fail.") == [
            "desk",
            "device",
        ]
        assert senses(found, "Two zorbs rolled down the hill.") == ["zorb"]
        assert found.disambiguate("two zorbs", word="zorb").gloss.startswith("a large plastic ball")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inventory": None}, "needs a corpus"),
        ({"vector_size": 50}, "no option --vector-size"),
        ({"base": "tests/fixtures/format-1/plain.polyseme"}, "in the sense space"),
        ({"base": None}, "give a corpus"),
    ],
)
def test_options_that_would_be_ignored_are_refused(glossary, arguments, message):
    with pytest.raises(OptionError, match=message):
        polyseme.train(**{"base": "en", "inventory": glossary} | arguments)
