import functools

import planted
import pytest

import polyseme

RULES = ["policy", "greedy", "epsilon-greedy", "boltzmann"]
FROM_NOTHING = {
    **planted.QUICK,
    "selector_start": "zero",
    "warm_epochs": 3,
    "epochs": 8,
    "selector_alpha": 1.0,
}

train = functools.partial(polyseme.train, method="muse")


@pytest.mark.parametrize("learning", RULES)
def test_reinforcement_alone_recovers_a_planted_word(lines, learning):
    assert planted.agreement(train(lines, learning=learning, **FROM_NOTHING)) > 0.95


@pytest.mark.parametrize("learning", RULES)
def test_nothing_is_recovered_when_the_selector_does_not_learn(lines, learning):
    assert planted.agreement(train(lines, learning=learning, **FROM_NOTHING | {"selector_alpha": 0})) < 0.2


@pytest.mark.parametrize("learning", RULES)
def test_the_default_finds_two_senses_or_one(lines, learning):
    model = train(lines, learning=learning, warm_epochs=3, **planted.QUICK)
    assert planted.agreement(model) > 0.99
    assert [round(sense.share, 1) for sense in model.senses("bank")] == [0.7, 0.3]
    assert len(model.senses("otter")) == 1


@pytest.mark.parametrize(("length", "sample"), [(3, 1e-4), (6, 1e-4), (10, 0), (40, 1e-4)])
def test_lines_of_any_length_split_only_what_is_ambiguous(length, sample):
    model = train(planted.corpus(length=length), sample=sample, workers=1)
    assert planted.agreement(model) > 0.95
    assert len(model.senses("bank")) == 2
    topical = [word for word in model if word.startswith(planted.TOPICS)]
    assert sum(len(model.senses(word)) > 1 for word in ["otter", *topical]) <= 0.05 * len(topical)


def test_each_sense_lies_among_its_own_topic(model):
    for sense, topic in (("bank#1", "money"), ("bank#2", "river")):
        for nearest in (
            model.most_similar(sense),
            model.most_similar(sense, by="collocation"),
            model.telling_neighbours(sense),
        ):
            assert sum(key.startswith(topic) for key, _ in nearest) >= 8


def test_counts_are_what_tagging_the_corpus_gives(model, lines):
    tags = [tag.sense for tags in model.tag_many(lines) for tag in tags]
    for word in ("bank", "the", "otter"):
        assert [sense.count for sense in model.senses(word)] == [
            tags.count(sense.id) for sense in model.senses(word)
        ]
    assert model.sense_table.counts.min() > 0


def test_rare_words_get_one_sense(lines):
    model = train(lines, split_count=10**6, warm_epochs=1, **planted.QUICK)
    assert len(model.sense_table) == len(model)
    assert model.disambiguate("money1 bank", word="bank").probabilities == {"bank#1": 1}


def test_the_paper_preset_has_the_published_settings_and_learns_topics(lines):
    model = train(lines, preset="paper", **planted.QUICK)
    config = model.provenance.config
    assert (config["max_senses"], config["negative"], config["alpha"]) == (3, 25, 0.025)
    assert config["selector_alpha"] == pytest.approx(1.22e-5, rel=0.01)
    assert len(model.sense_table) == 3 * len(model)
    assert all(word.startswith("music") for word, _ in model.most_similar("music1", topn=5))


def test_the_paper_preset_says_when_all_sentences_are_too_short():
    with pytest.raises(polyseme.InputError, match="under 11 words"):
        train(["a b c"] * 9, preset="paper")
