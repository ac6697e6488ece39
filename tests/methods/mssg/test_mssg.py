import planted
import pytest

import polyseme


@pytest.mark.parametrize("method", ["mssg", "np-mssg"])
def test_the_defaults_recover_a_planted_word(lines, method):
    model = polyseme.train(lines, method, warm_epochs=3, **planted.QUICK)
    assert planted.agreement(model) > 0.95
    sense = model.disambiguate("river1 river2 bank river3", word="bank").sense
    assert sum(key.startswith(("river", "otter")) for key, _ in model.most_similar(sense)) >= 8


def test_mssg_splits_only_frequent_words_whose_clusters_differ(lines):
    for split_count, banks in ((100, 2), (5000, 1)):
        model = polyseme.train(lines, "mssg", split_count=split_count, warm_epochs=3, **planted.QUICK)
        assert (len(model.senses("bank")), len(model.senses("otter"))) == (banks, 1)


@pytest.mark.parametrize(("threshold", "banks", "otters"), [(-1, 1, 1), (0.3, 2, 1), (1, 5, 5)])
def test_np_mssg_opens_senses_by_its_threshold(lines, threshold, banks, otters):
    model = polyseme.train(lines, "np-mssg", new_sense_below=threshold, warm_epochs=3, **planted.QUICK)
    assert (len(model.senses("bank")), len(model.senses("otter"))) == (banks, otters)


@pytest.mark.parametrize("method", ["mssg", "np-mssg"])
def test_the_paper_presets_have_the_published_settings_and_learn_topics(lines, method, tmp_path):
    polyseme.train(lines, method, preset="paper", output=tmp_path / "m", vector_size=32, epochs=6, workers=1)
    model = polyseme.load(tmp_path / "m")
    config = model.provenance.config
    assert (config["negative"], config["min_count"], config["sample"], config["alpha"]) == (
        1,
        20,
        1e-3,
        0.025,
    )
    assert all(word.startswith("music") for word, _ in model.most_similar("music1", topn=5))
    if method == "mssg":
        assert planted.agreement(model) > 0.9
