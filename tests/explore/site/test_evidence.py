import planted
import pytest

import polyseme
from polyseme.explore.reading import Reading
from polyseme.explore.site import evidence
from polyseme.explore.site.evidence import rank_by_evidence


def ranking(model, texts):
    return rank_by_evidence(model, Reading(texts))


def test_words_rank_by_their_senses_in_the_corpus_shown():
    frames = [
        "They fished from the muddy bank of the river on day {}.",
        "The bank lent money at high interest on day {}.",
        "Nothing was said of the nation on day {}.",
    ]
    texts = [frame.format(day) for frame in frames for day in range(30)]
    texts += ["The bass swam away.", "She sang the bass part."]
    scores = ranking(polyseme.load("en"), texts)
    assert next(iter(scores)) == "bank" and scores["bass"] == scores["nation"] == 0 and "crane" not in scores


def test_a_name_scores_nothing_unless_the_language_has_many_capitals(induced, lines):
    score = ranking(induced, lines)["bank"]
    assert ranking(induced, [line.replace("bank", "Bank") for line in lines])["bank"] == 0 < score
    assert ranking(induced, [line.title() for line in lines])["bank"] == pytest.approx(score)


def test_a_long_corpus_is_surveyed_from_end_to_end(induced, monkeypatch):
    texts, tagged = sorted(planted.corpus(12_000), key=lambda line: "river" in line), []
    whole = ranking(induced, texts)["bank"]
    monkeypatch.setattr(evidence, "_TOKENS_SURVEYED", 90_000)
    reading = Reading(texts, progress=lambda stage, done, total: tagged.append(done))
    assert rank_by_evidence(induced, reading)["bank"] > whole / 2 and tagged[-1] < 110_000
