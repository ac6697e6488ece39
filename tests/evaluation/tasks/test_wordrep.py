import itertools

import numpy as np
import pytest
from papers import published

import polyseme
from polyseme.evaluation import solver
from polyseme.evaluation.tasks import wordrep


def best_word(vectors, owners, question, excluded):
    """By trying every choice of senses."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    queries = np.array(
        [b - a + c for a, b, c in itertools.product(*(units[owners == word] for word in question))]
    )
    cosines = (queries / np.linalg.norm(queries, axis=1, keepdims=True) @ units.T).max(axis=0)
    return owners[np.where(np.isin(owners, excluded), -2, cosines).argmax()]


@pytest.mark.parametrize("max_senses", [1, 5])
def test_the_solver_agrees_with_trying_everything(max_senses, monkeypatch):
    monkeypatch.setattr(solver, "_BARS_AT_ONCE", 200)
    random = np.random.default_rng(1)
    sizes = random.integers(1, max_senses + 1, 300)
    owners, vectors = np.arange(300).repeat(sizes), random.normal(size=(sizes.sum(), 6)).astype(np.float32)
    terms = np.array([random.choice(300, 3, replace=False) for _ in range(150)])
    best = [best_word(vectors, owners, three, three) for three in terms]
    second = [
        best_word(vectors, owners, three, [*three, first]) for three, first in zip(terms, best, strict=True)
    ]
    under_test = solver.Solver(vectors, np.cumulative_sum(sizes, include_initial=True))
    assert under_test.is_right(np.column_stack([terms, best]), terms).all()
    assert not under_test.is_right(np.column_stack([terms, second]), terms).any()
    assert not under_test.is_right(terms[:, [0, 1, 2, 2]], terms).any()


def test_a_tie_is_wrong():
    vectors, question = np.eye(4, dtype=np.float32)[[0, 1, 2, 1, 1]], np.array([[0, 1, 2, 3]])
    assert solver.Solver(vectors[:4], np.arange(5)).is_right(question, question[:, :3]).all()
    assert not solver.Solver(vectors, np.arange(6)).is_right(question, question[:, :3]).any()


def test_table_6s_own_column_gives_its_weighted_average():
    column = np.array(published.WORDREP_SUBTASKS["CNN-VMSSG"])
    assert round(wordrep.weighted_average(list(published.WORDREP_PAIRS.values()), column).item(), 2) == 0.67


@pytest.mark.parametrize(("pairs", "questions"), [(0, 0), (1, 0), (26, 650), (2000, 8000)])
def test_small_subtasks_are_whole_and_large_ones_sampled_evenly(pairs, questions):
    asked = wordrep.draw_questions(np.arange(2 * pairs).reshape(-1, 2), 4, np.random.default_rng(0)).reshape(
        -1, 4
    )
    assert len(np.unique(asked, axis=0)) == len(asked) == questions
    assert np.all(asked[:, 0] != asked[:, 2]) and sorted(asked[:, 0]) == sorted(asked[:, 2])


def test_senses_answer_what_word_vectors_cannot(model_of, tmp_path):
    man, king, woman, queen = [1, 0, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0, 1, 1, 0]
    table = {"man": [man], "king": [king], "woman": [woman], "queen": [queen, [0, 0, 0, 9]]}
    model = model_of(table | {"lady": [[0, 1, 0.1, 0]], "lord": [[1, 0, 0.1, 0]]})
    (tmp_path / "01-Royal.txt").write_bytes(b'man\tking\r\n"Woman"\t"queen"\r\nqwzx\tking\r\n')
    (tmp_path / "02-Unknown.txt").write_text("qwzx\tman\n\nman\tqwzx\n")
    report = polyseme.evaluate(model, "wordrep", tmp_path)
    assert (report.items, report.covered, list(report.parts)) == (8, 2, ["Royal", "Unknown"])
    assert report.scores["senses"].covered.value == 100
    assert report.scores["senses"].all.value == pytest.approx(100 * (2 / 6) * 9 / (9 + 4))
    assert report.scores["word_vectors"].covered.value == report.baselines["nearest_to_c"].covered.value == 0


def test_a_tied_sense_answers_with_its_lemma(linked):
    bank, otter, shore = solver.find_words(linked, ["Bank", "otter", "shore"])
    over_senses = solver.Solver.over_senses(linked)
    assert (over_senses._sizes[bank], over_senses._sizes[otter], shore) == (4, 1, -1)
