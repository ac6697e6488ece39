import numpy as np
import planted
import pytest

import polyseme
from polyseme.evaluation.tasks import pairs, scws


@pytest.fixture
def vectors(model, tmp_path):
    model.export(tmp_path / "words.bin", keys="words")
    return tmp_path / "words.bin"


def test_pairs_agree_with_gensim(model, gensim, vectors, tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "pairs.tsv"
    rows = [
        f"{one}\t{other.upper()}\t{random.random():.2f}"
        for one, other in random.permutation(list(model))[:80].reshape(-1, 2)
    ]
    path.write_text("\n".join([*rows, "qwzx\tbank\t5"]))
    report = polyseme.evaluate(model, "pairs", path)
    assert report.scores["globalSim"].covered.value == pytest.approx(
        100 * gensim("score_pairs", vectors=vectors, pairs=path), abs=0.01
    )
    assert (report.items, report.covered) == (41, 40)


def test_an_unknown_pair_counts_among_all_with_the_mean_similarity(model_of, tmp_path):
    model = model_of({"a": [[1, 0]], "b": [[1, 0]], "c": [[0.8, 0.6]], "d": [[0, 1]]})
    (tmp_path / "pairs").write_text("a b 4\na c 3\na d 2\na qwzx 1\n")
    score = polyseme.evaluate(model, "pairs", tmp_path / "pairs").scores["globalSim"]
    assert (score.covered.value, score.all.value) == pytest.approx((100, 80))


@pytest.mark.parametrize(
    "content",
    [
        "a b 1.5",
        "\ufeffWord 1,Word 2,Mean\r\na,b,1.5\r\n,,\r\n",
        '# notes\n"a";"b";1,5\n',
        "w1\tw2\tPOS\tx\ty\na\tb\tN\t1.5\t9\n",
        ",word1,word2,score\n0,a,b,1.5\n",
        "id,word1,word2,score\n7,a,b,1.5\n",
        "score,word1,word2\n1.5,a,b\n",
        "word1,,word2,score\na,,b,1.5\n",
        "2024 word ratings\na b 1.5\n",
    ],
)
def test_pair_files_in_their_usual_forms(tmp_path, content):
    (tmp_path / "pairs").write_bytes(content.encode())
    assert pairs.read_pairs(tmp_path / "pairs") == [("a", "b", 1.5)]


def test_analogies_agree_with_gensim(model, gensim, vectors, tmp_path):
    random, rows = np.random.default_rng(0), [": made-up", "qwzx a b c"]
    for number in range(60):
        a, b, c = random.choice(list(model), 3, replace=False).tolist()
        rows.append(f"{a.upper()} {b} {c} {model.most_similar([b, c], [a])[number % 3][0]}")
    (tmp_path / "questions-words.txt").write_text("\n".join(rows))
    report = polyseme.evaluate(model, "analogies", tmp_path)
    accuracy = report.scores["accuracy"]
    assert accuracy.covered.value == pytest.approx(
        100 * gensim("score_analogies", vectors=vectors, questions=tmp_path / "questions-words.txt")
    )
    assert (report.items, report.covered, accuracy.all.value) == (61, 60, pytest.approx(2000 / 61))
    assert report.parts["made-up"].scores["accuracy"] == accuracy


def test_the_four_scws_measures_on_a_worked_example(model_of):
    # Beside "loan", bank's scores are 1 and 0, which this temperature turns into 3/4 and 1/4.
    model = model_of({"bank": [[1, 0], [0, 1]], "loan": [[1, 0]], "cash": [[0.8, 0.6]]}, 1 / np.log(3))
    scores = scws.similarities(
        model, model.disambiguate("bank loan", "bank"), model.disambiguate("cash", "cash")
    )
    assert scores == pytest.approx(
        {
            "globalSim": 1.4 / 2**0.5,
            "avgSim": 0.7,
            "weightedSim": 0.7,
            "maxSim": 0.8,
            "AvgSimC": 0.75,
            "MaxSimC": 0.8,
        }
    )


def test_scws_rewards_senses_and_reports_what_it_left_out(model, tmp_path):
    def row(one, one_topic, other, other_topic):
        uses = [
            f'" {topic}1 {topic}2 <b> {word} </b> {topic}3'
            for word, topic in ((one, one_topic), (other, other_topic))
        ]
        return "\t".join(["1", one, "n", other, "n", *uses, str(9 * (one_topic == other_topic)), "0"])

    topics = ("money", "river")
    rows = [
        row("Bank", one, word, other) for one in topics for other in topics for word in ("bank", f"{other}9")
    ]
    (tmp_path / "ratings.txt").write_text("\n".join([*rows, row("qwzx", "money", "bank", "money")]))
    report = polyseme.evaluate(model, "scws", tmp_path)
    different = report.parts["different_words"]
    assert (report.items, report.covered, different.covered) == (9, 8, 4)
    assert different.scores["globalSim"].covered.value == pytest.approx(0)
    assert different.scores["MaxSimC"].covered.value > 85
    assert report.scores["MaxSimC"].covered.value > report.scores["globalSim"].covered.value + 50
    assert report.baselines["control"].covered.value > 20


def test_coarsewsd_averages_over_words_including_unknown_ones(model, tmp_path):
    random = np.random.default_rng(0)
    for word in ("bank", "qwzx"):
        (tmp_path / word).mkdir()
        rows = [f"1\t( {word} ) {planted.sentence(random, topic)}\n" for topic in ("money", "river") * 10]
        (tmp_path / word / "train.data.txt").write_text("".join(rows))
        (tmp_path / word / "train.gold.txt").write_text("1\n0\n" * 10)
    report = polyseme.evaluate(model, "coarsewsd", tmp_path, split="train")
    score = report.scores["ARI"]
    assert (score.covered.value, score.all.value, report.coverage) == (1, 0.5, 0.5)
    assert (report.notes["ARI of qwzx"], report.baselines["ARI of one cluster"].all.value) == (0, 0)


@pytest.mark.parametrize("task", ["scws", "pairs", "analogies", "coarsewsd", "wordrep", "effect", "synonyms"])
def test_the_wrong_file_is_an_error(model, corpus_file, task):
    with pytest.raises(polyseme.InputError, match=r"corpus\.txt"):
        polyseme.evaluate(model, task, corpus_file)


@pytest.mark.parametrize(
    ("task", "options"),
    [("pairs", {"seed": 1}), ("wordrep", {"sample": 0}), ("pairs", {"inventory": "x"}), ("x", {})],
)
def test_options_that_do_not_fit_are_refused(model, corpus_file, task, options):
    with pytest.raises(polyseme.OptionError):
        polyseme.evaluate(model, task, corpus_file, **options)
