import prose

import polyseme
from polyseme.text.corpus import repeats
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.reading import Corpus
from polyseme.text.tokenizer import Tokenizer

LICENCE = "You may copy this work under the licence below. No warranty. All other rights in it are reserved."


def encoded(source):
    return encode(Corpus(source), Tokenizer(), 1)


def count(corpus, word):
    return corpus.vocabulary.counts[corpus.vocabulary.index[word]]


def test_a_licence_counts_once_however_it_is_wrapped(tmp_path):
    for number in range(30):
        (tmp_path / f"{number}.txt").write_text(
            prose.wrapped([*prose.paragraphs(5, number), LICENCE], 50 + number)
        )
    corpus = encoded(tmp_path)
    assert (count(corpus, "licence"), count(corpus, "warranty")) == (1, 1)
    assert corpus.tokens_repeated == 29 * len(LICENCE.split())


def test_copies_change_nothing_and_are_reported():
    texts = prose.paragraphs()
    assert encoded(texts + texts[10:30]).fingerprint == encoded(texts).fingerprint
    model = polyseme.train(texts * 2, "skipgram", vector_size=2, epochs=1)
    assert model.provenance.repeated_tokens == model.provenance.tokens == len(" ".join(texts).split())


def test_short_sentences_recur_by_chance():
    assert count(encoded([f"{text} Yes, sir." for text in prose.paragraphs()]), "sir") == 60


def test_a_toy_corpus_keeps_its_repeats():
    assert count(encoded([LICENCE] * 50), "licence") == 50


def test_the_set_grows_and_then_stays_bounded(monkeypatch):
    texts = [f"this is sentence number {number} here" for number in range(100_000)]
    assert encoded(texts + texts[:9]).tokens_repeated == 54
    monkeypatch.setattr(repeats, "MAX_SENTENCES_REMEMBERED", 1 << 15)
    assert encoded(texts + texts[:9] + texts[-1:]).tokens_repeated == 6
