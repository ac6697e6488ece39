import pytest

import polyseme
from polyseme.evaluation.tasks.treebank.sentences import read_sentences


def sentence(name, text, words):
    """Each word is "id form UPOS", and in CoNLL-U-Lex also "lemma supersense"."""
    lines = [f"# sent_id = {name}", f"# text = {text}"]
    for number, form, pos, *lexical in map(str.split, words.split(", ")):
        extra = ["_", "_", *lexical, *"_____"] if lexical else []
        lines.append("\t".join([number, form, "_", pos, *"______", *extra]))
    return "\n".join(lines) + "\n\n"


@pytest.fixture
def sets(tmp_path):
    (tmp_path / "en_ewt-ud-dev.conllu").write_text(
        sentence("a", "The hot dogs.", "1 The DET, 2 hot ADJ, 3 dogs NOUN, 4 . PUNCT")
        + sentence("b", "qwzx's geese", "1-2 qwzx's _, 1 qwzx PROPN, 2 's PART, 2.1 are VERB, 3 geese NOUN")
    )
    words = "1 river1 X _ _, 2 bank NOUN bank n.NATURALOBJECT, 3 of ADP of p.Whole, 4 qwzx PROPN qwzx n.GROUP"
    (tmp_path / "streusle.ud_dev.conllulex").write_text(sentence("b", "river1 bank of qwzx", words))
    return tmp_path


def figures(report):
    return report.items, report.covered, report.scores["accuracy"].all.value


def test_a_word_takes_the_part_of_speech_of_its_tag(linked, sets):
    report = polyseme.evaluate(linked, "ewt", sets)
    assert (figures(report), figures(report.parts["ADJ"])) == ((4, 3, 50), (1, 1, 0))
    assert figures(report.parts["in_longer_tags"]) == (2, 2, 50)
    report = polyseme.evaluate(linked, "ewt", sets, exclude=sets / "streusle.ud_dev.conllulex")
    assert (figures(report), report.notes["sentences_left_out"]) == ((2, 2, 50), 1)


def test_streusles_labels_are_read_as_wordnets(linked, sets):
    reports = polyseme.evaluate_all(linked, sets)
    assert list(reports) == ["ewt: en_ewt-ud-dev.conllu", "streusle: streusle.ud_dev.conllulex"]
    assert figures(reports["streusle: streusle.ud_dev.conllulex"]) == (2, 1, 50)
    with pytest.raises(polyseme.InputError, match="column 14"):
        polyseme.evaluate(linked, "streusle", sets / "en_ewt-ud-dev.conllu")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("# text = qwzx's geese", "", "no raw text"), ("\thot", "\tcold", "line 4"), ("\t", " ", "10 tab")],
)
def test_a_damaged_treebank_is_refused(sets, old, new, message):
    file = sets / "en_ewt-ud-dev.conllu"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(polyseme.InputError, match=message):
        read_sentences(file)
