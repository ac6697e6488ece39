"""Code above `encoders` must work with any encoder."""

import dataclasses

import numpy as np
import planted
import pytest
import reference

import polyseme
from polyseme.encoders.corpus import encoder as corpus_encoder
from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.encoders.protocol import Uses
from polyseme.kernels.tables import new_table, random_table


class CaseEncoder:
    """Sees only whether a use is capitalised, which no encoder of token ids could."""

    width = 16

    def encode(self, uses):
        for word in uses.first_words[uses.positions]:
            vector = new_table(1, self.width)
            vector[0, int(uses.text.spelling(word, word).istitle())] = 1
            yield vector


@pytest.fixture
def by_case(induced):
    selector = induced.parts.selector
    keys, first = new_table(len(selector.keys), 16), induced.sense_ids.index("bank#1")
    keys[first, 0] = keys[first + 1, 1] = 10
    selector = dataclasses.replace(selector, encoder=CaseEncoder(), keys=keys)
    return polyseme.SenseModel(induced.parts._replace(selector=selector))


def test_another_encoder_tags_and_disambiguates(by_case):
    text = "qwzx bank, river1 Bank"
    assert [tag.sense for tag in by_case.tag(text)] == [None, "bank#1", "river1#1", "bank#2"]
    assert by_case.disambiguate(text, span=(18, 22)).sense == "bank#2"


def test_another_encoder_serves_change_and_the_site(by_case, tmp_path):
    records = [
        record | {"text": record["text"].replace("bank", "Bank", record["year"] >= 1950)}
        for record in planted.dated_records(200)
    ]
    assert polyseme.measure_change(by_case, records, by="year").words[0].change > 0.8
    assert polyseme.build_site(by_case, records, tmp_path / "site").exists()
    with pytest.raises(polyseme.OptionError, match="corpus encoder"):
        by_case.save(tmp_path / "m")


def test_a_vector_depends_on_neither_the_batch_nor_the_other_uses(monkeypatch):
    tokens = reference.random_tokens(np.random.default_rng(0), 3000, 5, 0.003)
    encoder = CorpusEncoder(ContextWindow(9, 0.9), random_table(6, 16, 1, 1), random_table(20, 16, 1, 2))

    def encode(positions):
        return np.concatenate(list(map(np.copy, encoder.encode(Uses(tokens, positions)))))

    whole = encode(np.arange(3000))
    monkeypatch.setattr(corpus_encoder, "_USES_PER_BATCH", 7)
    assert np.array_equal(encode(np.arange(0, 3000, 11)), whole[::11])
