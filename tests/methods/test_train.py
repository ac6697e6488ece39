import numpy as np
import planted
import pytest

import polyseme
from polyseme import DivergenceError, InputError, OptionError, OutputError


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize("options", [{}, {"workers": 3}, {"vector_size": 17, "window": 20, "negative": 30}])
def test_word2vec_groups_words_by_topic(lines, method, options):
    model = polyseme.train(lines, method, **planted.QUICK | options)
    assert len(model.sense_table) == len(model)
    for topic in ("music", "sport", "farm"):
        assert all(word.startswith(topic) for word, _ in model.most_similar(f"{topic}1"))


@pytest.mark.parametrize("method", ["skipgram", "cbow", "muse"])
def test_the_smallest_corpus_trains_with_the_defaults(method):
    model = polyseme.train(["the bank", "a river"], method, min_count=1)
    assert sorted(model) == ["a", "bank", "river", "the"]
    assert np.isfinite(model.sense_table.vectors).all()


@pytest.mark.parametrize("method", ["skipgram", "cbow", "muse"])
@pytest.mark.parametrize(("words", "window"), [(2, 5), (10, 5), (10, 20), (60, 20)])
def test_a_tiny_vocabulary_does_not_diverge(method, words, window):
    texts = np.random.default_rng(0).zipf(1.3, (500, 30)) % words
    model = polyseme.train(texts.astype(str).tolist(), method, window=window, negative=25, **planted.QUICK)
    assert abs(model.word_vectors).max() < 10


def test_the_end_of_a_long_line_is_trained():
    line = "a b c d " * 5000 + "last"
    frozen, trained = (
        polyseme.train([line], "skipgram", min_count=1, alpha=alpha, **planted.QUICK)["last"]
        for alpha in (1e-30, 0.01)
    )
    assert not np.allclose(frozen, trained)


def test_a_sample_of_one_or_more_is_a_count():
    texts = ["a b c d"] * 256
    one, other = (polyseme.train(texts, "cbow", sample=sample, workers=1)["a"] for sample in (8, 8 / 1024))
    assert np.array_equal(one, other)


def test_a_table_is_not_read_as_its_names_nor_records_as_text(model):
    for call in polyseme.train, model.tag_many, lambda table: polyseme.concordance(model, table, "bank"):
        with pytest.raises(polyseme.InputError, match=r'table\["text"\]'):
            call({"text": ["a bank"]})
    with pytest.raises(polyseme.OptionError, match="for files"):
        polyseme.train(iter(['{"text": "a bank"}']), input_format="jsonl")
    assert list(model.tag_many([float("nan")])) == [[]]


def test_the_seed_decides_the_result(lines):
    one, same, other = (
        polyseme.train(lines, "cbow", seed=seed, **planted.QUICK)["bank"] for seed in (1, 1, 2)
    )
    assert np.array_equal(one, same) and not np.allclose(one, other)


@pytest.mark.parametrize("method", ["skipgram", "cbow", "muse"])
def test_divergence_stops_early_and_saves_nothing(lines, method, tmp_path):
    reached = []
    options = planted.QUICK | {"epochs": 5000} | ({"warm_epochs": 1} if method == "muse" else {})
    with pytest.raises(DivergenceError, match="--alpha"):
        polyseme.train(
            lines,
            method,
            alpha=50,
            output=tmp_path / "m",
            progress=lambda *step: reached.append(step),
            **options,
        )
    assert reached[-1][1] < reached[-1][2] / 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "glove"}, "choose from induced"),
        ({"method": "cbow", "preset": "paper"}, "no preset"),
        ({"method": "skipgram", "learning": "greedy"}, "skipgram has no option --learning"),
        ({"method": "muse", "preset": "paper", "warm_epochs": 1}, "no option --warm-epochs"),
        ({"window": 0}, "--window cannot be 0"),
        ({"alpha": float("nan")}, "--alpha cannot be nan"),
        ({"method": "muse", "learning": "sarsa"}, "--learning cannot be 'sarsa'"),
        ({"annotated": "semcor"}, "no option --annotated"),
        ({"resume": True}, "needs the output path"),
    ],
)
def test_bad_options_fail_before_any_text_is_read(options, message):
    texts = iter(["untouched"])
    with pytest.raises(OptionError, match=message):
        polyseme.train(texts, **options)
    assert list(texts) == ["untouched"]


def test_a_bad_output_fails_before_any_text_is_read(tmp_path, corpus_file):
    for output in (tmp_path / "missing" / "m", tmp_path):
        with pytest.raises(OutputError):
            polyseme.train(iter([None]), output=output)
    with pytest.raises(OutputError, match="would be lost"):
        polyseme.train(corpus_file, output=corpus_file)


def test_a_model_too_big_for_the_machine_is_refused():
    with pytest.raises(OptionError, match=r"needs about .* GB"):
        polyseme.train(
            [[f"w{n}" for n in range(500_000)]], min_count=1, split_count=1, max_senses=64, vector_size=10_000
        )


def test_training_starts_from_given_vectors(lines, tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("BANK 9 9 9\nbank 1 2 3\nOtter 4 5 6\nOTTER 9 9 9\nunseen 7 8 9\n")
    model = polyseme.train(lines, "skipgram", init_vectors=path, alpha=1e-30, epochs=1)
    assert [*model["bank"], *model["otter"]] == pytest.approx([1, 2, 3, 4, 5, 6], abs=0.03)
    with pytest.raises(OptionError, match="size 3"):
        polyseme.train(lines, init_vectors=path, vector_size=4)
    with pytest.raises(InputError, match="no word of the corpus"):
        polyseme.train(["x y"] * 9, init_vectors=path)
