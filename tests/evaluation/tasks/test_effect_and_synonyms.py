import numpy as np
import pytest

import polyseme
from polyseme.evaluation.tasks import effect, synonyms


@pytest.fixture
def effect_set(tmp_path):
    """Each verb has a sense in every class, so only senses can tell them apart."""
    random, items, entries, rows = np.random.default_rng(0), [], [], []
    for number in range(90):
        verb, label = f"verb{number // 3}", number % 3
        items.append(
            f'{number:08}\t{effect.CLASSES[label]}\t{verb},qwzx\t meaning {number}; "an example"  \n'
        )
        entries.append(f"{verb}\t{verb}%2:30:{label:02}::\tmeaning {number}\n")
        rows.append(
            f"{verb}%2:30:{label:02}:: {' '.join(map(str, np.eye(3)[label] + random.normal(0, 0.1, 3)))}\n"
        )
    (tmp_path / "goldStandard.tff").write_text("".join([*items, "1\t+Effect\tverb0\tanother meaning\n"]))
    (tmp_path / "dictionary.tsv").write_text("word\tid\tgloss\n" + "".join(entries))
    (tmp_path / "vectors.txt").write_text("".join(rows))
    return tmp_path


def test_effects_are_told_by_the_senses_of_the_right_synset(effect_set):
    vectors = effect_set / "vectors.txt"
    report = polyseme.evaluate(vectors, "effect", effect_set, inventory=effect_set / "dictionary.tsv")
    assert (report.items, report.covered, report.scores["accuracy"].covered.value) == (91, 90, 100)
    assert report.baselines["word_vectors"].covered.value < 40
    by_words = polyseme.evaluate(vectors, "effect", effect_set)
    assert (by_words.notes["vectors"], by_words.scores["accuracy"].all) == (
        "words",
        report.baselines["word_vectors"].all,
    )


def test_splits_are_stratified_halves_with_440_null_senses():
    labels = np.repeat([0, 1, 2], [258, 487, 880])
    splits = effect.draw_splits(labels, np.random.default_rng(0))
    for training, test in splits:
        assert not set(training) & set(test)
        assert (np.bincount(labels[training]).tolist(), np.bincount(labels[test]).tolist()) == (
            [129, 244, 220],
            [129, 243, 220],
        )
    assert len({tuple(training) for training, _ in splits}) == len(splits) > 1


def test_both_forms_of_synonym_file_give_the_same_questions(tmp_path):
    (tmp_path / "esl.txt").write_bytes(
        b"\xef\xbb\xbfbank | river side | b | c \r\n\r\n2. d | e | f | g | h | i |\r\n"
    )
    (tmp_path / "toefl.qst").write_text("1.\tbank\na.\tb\nb.\triver side \nc.\tc\n\n2.\td\na.\te\nb.\tf\n")
    (tmp_path / "toefl.ans").write_text("c2\t(a note)\t2\ta\n\nc1\t(a note)\t1\tB\n")
    assert synonyms.read_questions(tmp_path / "esl.txt") == [
        ("bank", ["river side", "b", "c"], 0),
        ("d", list("efghi"), 0),
    ]
    with pytest.raises(polyseme.InputError, match=r"esl\.txt, toefl\.qst"):
        synonyms.read_questions(tmp_path)
    (tmp_path / "esl.txt").unlink()
    assert synonyms.read_questions(tmp_path) == [("bank", ["b", "river side", "c"], 1), ("d", ["e", "f"], 0)]
    (tmp_path / "toefl.ans").write_text("c1\tx\t1\td\n")
    with pytest.raises(polyseme.InputError, match=r"line 1.*toefl\.ans"):
        synonyms.read_questions(tmp_path / "toefl.qst")


@pytest.mark.parametrize(
    "content",
    [
        "bank\triver side\tb\tc\n",
        "sep=;\r\nbank;river side;b;c\r\n;;;\r\n",
        'My quiz,,,\n\nWord,Answer,Other 1,Other 2\nbank,"river side",b,c\n',
        ",a,b,c,answer,word,Remarks\n0,b,river side,c,river side,bank,checked\n",
    ],
)
def test_synonym_files_as_spreadsheets_save_them(tmp_path, content):
    (tmp_path / "quiz").write_bytes(content.encode())
    assert synonyms.read_questions(tmp_path / "quiz") == [("bank", ["river side", "b", "c"], 0)]


def test_a_missing_answer_does_not_promote_the_next_option(tmp_path):
    (tmp_path / "quiz").write_text("a,b,c,d\ne,,f,g\n")
    with pytest.raises(polyseme.InputError, match="line 2"):
        synonyms.read_questions(tmp_path / "quiz")


def test_synonyms_on_a_worked_example(model_of, tmp_path):
    table = {
        "bank": [[1, 0], [0, 1]],
        "shore": [[0, 1]],
        "coast": [[0, 1]],
        "blend": [[1, 1]],
        "far": [[-1, 0]],
    }
    questions = [
        "bank | shore | blend | far",  # Right by senses, and wrong by word vectors.
        "bank | shore | coast | far",  # A tie.
        "coast | shore shore | far | blend",
        "far | qwzx | shore | bank",
        "qwzx | shore | coast | far | blend",
    ]
    (tmp_path / "questions").write_text("\n".join(questions))
    report = polyseme.evaluate(model_of(table), "synonyms", tmp_path / "questions")
    best, plain = report.scores["maxSim"], report.scores["globalSim"]
    assert (report.covered, best.covered.value, plain.covered.value) == pytest.approx((3, 250 / 3, 50))
    assert (best.all.value, report.baselines["chance"].covered.value) == pytest.approx((275 / 5, 100 / 3))
