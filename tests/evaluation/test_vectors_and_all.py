import json
import os

import pytest
from click.testing import CliRunner

import polyseme
from polyseme.cli import main
from polyseme.evaluation.vectors import model_of_vectors


@pytest.fixture
def sets(tmp_path):
    folder = tmp_path / "sets"
    pairs = "bank,river1,9\nbank,money1,8\nbank,sport1,1\notter,river2,7\notter,music1,2\n"
    files = {
        "ws/combined.tab": pairs.replace(",", "\t"),
        "ws/combined.csv": pairs,
        "ESL-50.txt": "otter | river1 | money1 | farm1\n",
        "scws/ratings.txt": "1\tbank\tn\totter\tn\ta <b> bank </b>\tan <b> otter </b>\t5\n",
        "coarse/bank/classes_map.txt": "{}",
        "coarse/bank/test.data.txt": "0\tbank river1\n0\tbank money1\n",
        "coarse/bank/test.gold.txt": "0\n1\n",
        "dataset.txt": "not a set",
        "toefl_readme.txt": "not a set",
        "._toefl.qst": "not a set",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary"])
def test_exported_senses_score_as_the_model_does(model, sets, tmp_path, format):
    model.export(tmp_path / "senses.gz", format)
    theirs, ours = (
        polyseme.evaluate(subject, "pairs", sets / "ws") for subject in (tmp_path / "senses.gz", model)
    )
    assert [theirs.scores[name] for name in ("avgSim", "maxSim")] == [
        ours.scores["avgSim"],
        ours.scores["maxSim"],
    ]


def test_all_runs_what_it_finds_and_says_what_it_skips(model, sets, tmp_path):
    names = ["scws: scws/ratings.txt", "pairs: ws/combined.tab", "synonyms: ESL-50.txt", "coarsewsd: coarse"]
    results = polyseme.evaluate_all(model, sets)
    assert list(results) == names and [report.coverage for report in results.values()] == [1] * 4
    model.export(tmp_path / "senses.txt")
    results = polyseme.evaluate_all(tmp_path / "senses.txt", sets)
    assert "AvgSimC" not in results[names[0]].scores and "in context" in str(results[names[3]])
    with pytest.raises(polyseme.InputError, match="not a folder"):
        polyseme.evaluate_all(model, tmp_path / "nowhere")


def test_a_sets_own_folder_will_do(model, sets, monkeypatch):
    monkeypatch.chdir(sets / "coarse/bank")
    assert polyseme.evaluate_all(model, ".")["coarsewsd: ."].scores["ARI"].all.value == 1


def test_only_the_first_spelling_of_a_word_gives_it_senses(tmp_path):
    (tmp_path / "vectors").write_text("Bank#1 1 0\nbank#1 0 1\nBank#2 1 1\nbank.n.01 1 2\nc# 0 1\n")
    model = model_of_vectors(tmp_path / "vectors", None)
    assert [sense.vector.tolist() for sense in model.senses("bank")] == [[1, 0], [1, 1]] and "c#" in model


def test_a_damaged_set_fails_the_command_and_spares_the_others(model_file, sets):
    command = ["evaluate", str(model_file), "all", str(sets)]
    assert "baseline: chance" in CliRunner().invoke(main, command).stdout
    (sets / "ESL-50.txt").write_text("no bars")
    result = CliRunner().invoke(main, [*command, "--json"])
    reports = json.loads(result.stdout)
    assert result.exit_code and "line 1" in reports["synonyms: ESL-50.txt"]["skipped"]
    assert reports["pairs: ws/combined.tab"]["scores"]["maxSim"]["all"]["value"] > 50


@pytest.mark.skipif("POLYSEME_TEST_SETS" not in os.environ, reason="needs the real sets and WordNet 3.0")
def test_the_real_sets_give_their_published_baselines():
    options = {"inventory": os.environ["POLYSEME_TEST_WORDNET"], "composer": "random", "vector_size": 16}
    model = polyseme.train(["the bank of the river"] * 50, "cnn-vmssg", epochs=1, warm_epochs=1, **options)
    sets = os.environ["POLYSEME_TEST_SETS"]
    wsd = polyseme.evaluate(model, "wsd", f"{sets}/wsd_unified")
    assert (wsd.items, round(wsd.baselines["first_sense"].all.value, 1)) == (7253, 65.2)
    assert polyseme.evaluate(model, "wordrep", f"{sets}/wordrep").notes["pairs"] == 25_583
