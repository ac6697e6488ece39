import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.evaluation.same_sense import best_threshold


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1))
def test_the_threshold_is_the_best_of_all(rows):
    scores, truths = map(np.array, zip(*rows, strict=True))
    threshold, right = best_threshold(scores, truths)
    assert (
        right
        == np.sum((scores > threshold) == truths)
        == max(np.sum((scores > cut) == truths) for cut in scores)
    )


def test_wic_takes_its_threshold_from_the_training_split(induced, tmp_path):
    same, different = (
        "bank\tN\t1-0\triver1 banks .\tBank river2\n",
        "bank\tN\t1-1\triver1 bank\tmoney1 bank\n",
    )
    unknown = "qwzx\tN\t0-0\tqwzx\tqwzx\n"
    for split, lines, answers in [
        ("train", [same, different], "TF"),
        ("dev", [same, different, same, unknown], "TFFT"),
    ]:
        (tmp_path / f"{split}.data.txt").write_text("".join(lines))
        (tmp_path / f"{split}.gold.txt").write_text("\n".join(answers))
    report = polyseme.evaluate(induced, "wic", tmp_path)
    assert (report.items, report.covered, report.scores["accuracy"].all.value) == (4, 3, 75)
    assert report.scores["accuracy"].covered.value == pytest.approx(200 / 3)
    (tmp_path / "dev.gold.txt").write_text("T\nF\nF\nmaybe")
    with pytest.raises(polyseme.InputError, match="line 4"):
        polyseme.evaluate(induced, "wic", tmp_path)


def test_wsi_on_a_worked_example(induced, tmp_path):
    (tmp_path / "dataset.txt").write_text("bank.n 4\nriver1\triver2\nriver3\t\n\tmoney1\nmoney2\tmoney3\n")
    classes = {3: "a", 1: "a", 2: "a", 4: "b"}
    (tmp_path / "key.txt").write_text(
        "".join(f"bank.n bank.n.{number} {name}\n" for number, name in classes.items())
    )
    report = polyseme.evaluate(induced, "wsi", tmp_path)
    # Of two pairs that share a sense, one shares a class, and the classes have three pairs.
    values = {name: score.all.value for name, score in (report.scores | report.baselines).items()}
    assert (values["paired_F"], values["ARI"], report.notes["senses_used"]) == (40, 0, 2)
    assert values["V-measure"] == pytest.approx(34.37, abs=0.01)
    assert values["paired_F of one cluster"] == pytest.approx(200 / 3)
    assert values["V-measure of one cluster"] == values["paired_F of singletons"] == 0
