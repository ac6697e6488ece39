import json
import sys

import numpy as np
import pytest
from papers import diagnosis, gloss_trial
from papers.experiments import EXPERIMENTS

import polyseme
from polyseme.lexicon.sources import read_inventory
from polyseme.methods.linking.link import link_inventory
from polyseme.methods.vmssg.composers import Materials
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.reading import Corpus
from polyseme.text.tokenizer import Tokenizer


def test_a_curve_goes_on_from_its_last_pass(corpus_file, tmp_path, monkeypatch):
    def run(*passes):
        options = ["--sets", tmp_path, "--work", tmp_path / "work", "--only", "mssg", "--passes", *passes]
        monkeypatch.setattr(sys, "argv", list(map(str, ["diagnosis", corpus_file, *options])))
        diagnosis.main()
        return json.loads(next(tmp_path.glob("work/*.json")).read_text())

    pairs = [
        (f"music{one}", f"{topic}9", topic == "music") for one in range(9) for topic in ("music", "farm")
    ]
    lines = [
        f"1\t{a}\tn\t{b}\tn\t<b> {a} </b>\t<b> {b} </b>\t{9 * same}" + "\t1" * 10 for a, b, same in pairs
    ]
    (tmp_path / "scws").mkdir()
    (tmp_path / "scws/ratings.txt").write_text("\n".join(lines))
    start, rows = run(0), run(0, 6)
    assert list(rows) == ["0", "6"] and rows["0"] == start["0"]
    assert rows["0"]["MaxSimC"] < 60 < 80 < rows["6"]["MaxSimC"]


def test_further_passes_start_from_the_kept_arrays(corpus_file, tmp_path):
    options = {"vector_size": 16, "workers": 1}
    first, kept = (
        diagnosis.train_further(EXPERIMENTS["mssg"], [corpus_file], tmp_path / "state", passes, **options)
        for passes in (1, 0)
    )
    plain = polyseme.train(corpus_file, "mssg", preset="paper", **options)
    assert np.array_equal(first.sense_vectors, plain.sense_vectors)
    assert np.array_equal(kept.sense_vectors, plain.sense_vectors)


def test_the_cnns_features_start_at_unit_length_unless_the_switch_is_on(corpus_file, wordnet, tmp_path):
    options = {"inventory": wordnet, "gloss_epochs": 1, "warm_epochs": 1, "workers": 1}
    scaled, unscaled = (
        diagnosis.train_further(EXPERIMENTS[name], [corpus_file], tmp_path / name, 0, **options)["bank#1"]
        for name in ("cnn-vmssg", "cnn-vmssg-unscaled")
    )
    length = np.linalg.norm(unscaled)
    assert abs(length - 1) > 0.1 and scaled == pytest.approx(unscaled / length, abs=0.005)


@pytest.mark.parametrize("is_informative", [True, False])
def test_held_out_words_are_found_only_from_features_that_tell_of_them(is_informative, tmp_path):
    random, words = np.random.default_rng(0), [f"w{number}" for number in range(500)]
    (tmp_path / "d.csv").write_text("".join(f"{word},{word}.1,w0 {word}\n" for word in words))
    inventory, corpus = read_inventory(tmp_path / "d.csv"), encode(Corpus([" ".join(words)]), Tokenizer(), 1)
    vectors, link = random.standard_normal((500, 20), np.float32), link_inventory(inventory, corpus)
    # With a feature for each gloss, a regression that saw the answers would find them all.
    features = vectors[link.lemma_words] if is_informative else np.eye(500, dtype=np.float32)
    row = gloss_trial.find_words(features, Materials(inventory, link, vectors))
    assert row["glosses"] == 50
    assert row["in the top 10, %"] == 100 if is_informative else row["in the top 10, %"] < 20
