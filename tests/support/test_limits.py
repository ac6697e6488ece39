import pytest

import polyseme
from polyseme import InputError, OptionError
from polyseme.support import files
from polyseme.text import words
from polyseme.text.readers.reader import Reader


def test_an_endless_record_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LONGEST_RECORD", 20)
    (tmp_path / "c.jsonl").write_text('{"text": "short"}\n{"text": "' + "long " * 9)
    with pytest.raises(InputError, match=r"c\.jsonl, line 2, is over the limit of 20 characters"):
        list(Reader().read(tmp_path / "c.jsonl"))


def test_an_endless_text_is_refused(model, monkeypatch):
    monkeypatch.setattr(words, "LONGEST_RECORD", 20)
    assert len(model.tag("bank " * 4)) == 4
    with pytest.raises(InputError, match="over the limit"):
        model.tag("bank " * 5)


def test_a_lemma_with_endless_senses_is_refused_before_the_corpus_is_read(tmp_path):
    (tmp_path / "d.csv").write_text("lemma,id,gloss\n" + "".join(f"n,{n},a gloss\n" for n in range(1001)))
    with pytest.raises(InputError, match="'n' 1,001 senses"):
        polyseme.train([""], inventory=tmp_path / "d.csv")


@pytest.mark.parametrize("option", [{"vector_size": 10_001}, {"max_senses": 65}])
def test_options_have_limits(option):
    with pytest.raises(OptionError, match="cannot be"):
        polyseme.train([""], **option)
