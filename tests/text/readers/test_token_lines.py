"""CoNLL-U and vertical files."""

import os
from pathlib import Path

import pytest
from tiny_documents import conllu_lines, read, texts

from polyseme import InputError
from polyseme.text.readers import token_lines
from polyseme.text.readers.reader import Reader


def layout(records):
    return [(record.text, record.place, record.continues, record.fields) for record in records]


def test_conllu_gives_the_words_as_written(tmp_path):
    content = conllu_lines("1 près", "2-3 du SpaceAfter=No", "2 de", "3 le", "3.1 x", "4 !", "5 _")
    assert texts(tmp_path, "a.conllu", content) == ["près du! _"]


def test_conllu_documents_and_paragraphs(tmp_path):
    sentences = [
        ("# newdoc id = a", "# meta::date = 1790", "# newpar", "1 a"),
        ("# sent_id = 2", "1 b"),
        ("# newpar id = 2", "1 c"),
        ("# newdoc", "1 d"),
        ("1 e",),
    ]
    fields = {"id": "a", "date": "1790"}
    assert layout(read(tmp_path, "a.conllu", "".join(conllu_lines(*lines) for lines in sentences))) == [
        ("a\nb", 1, False, fields),
        ("c", 9, True, fields),
        ("d", 12, False, {}),
        ("e", 15, True, {}),
    ]


def test_conllu_plus_names_its_columns(tmp_path):
    assert texts(tmp_path, "a.conllu", "# global.columns = ID UPOS FORM\n1\tX\ta\n\n1\tX\tb\n") == ["a", "b"]


def test_a_damaged_sentence_is_placed(tmp_path):
    with pytest.raises(InputError, match=r"a\.conllu, line 3, starts a sentence that is not CoNLL-U"):
        read(tmp_path, "a.conllu", conllu_lines("1 a") + "some prose\n")


@pytest.mark.skipif("POLYSEME_TEST_SETS" not in os.environ, reason="needs the published benchmark files")
def test_a_treebank_gives_its_own_text_comments():
    path = Path(os.environ["POLYSEME_TEST_SETS"], "ud_ewt/en_ewt-ud-dev.conllu")
    lines = path.read_text(encoding="utf-8").splitlines()
    expected = [line.split()[3:] for line in lines if line.startswith("# text = ")]
    assert [line.split() for record in Reader().read(path) for line in record.text.split("\n")] == expected


def test_vertical_documents_and_paragraphs(tmp_path):
    lines = [
        "<!-- #vrt positional-attributes: word pos -->",
        "<doc id=\"a\" title='R&amp;D > all'>",
        *('<text year="1790">', "<p>", "<s>", "AT&amp;T\tNP", "<g/>", ",\t,", "</s>"),
        *("<s>", "<name>", "New York\tNP", "</name>", "<\tSYM", "</s>", "</p>", "</text>", "</doc>"),
        *('<text id="b">', "<s>", "a", "</s>", "b", "", "c", "</text>"),
    ]
    assert layout(read(tmp_path, "a.vrt", "\n".join(lines))) == [
        ("AT&T,\nNew York <", 6, False, {"id": "a", "title": "R&D > all", "year": "1790"}),
        ("a", 21, False, {"id": "b"}),
        ("b", 23, True, {"id": "b"}),
        ("c", 25, True, {"id": "b"}),
    ]


def test_a_file_with_no_structure_comes_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(token_lines, "_MAX_RECORD_TOKENS", 2)
    assert texts(tmp_path, "a.vert", "a\nb\nc\n") == ["a b", "c"]
