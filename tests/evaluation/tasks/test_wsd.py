from unittest.mock import Mock

import numpy as np
import pytest

import polyseme
from polyseme.evaluation.bootstrap import calibration_error

RIVER, MONEY = "bank%1:17:01::", "bank%1:14:00::"


def write_set(folder, instances):
    """Each instance is a document: (context, spelling, lemma, keys)."""
    texts = [
        f'<text><sentence><wf>{context}</wf><wf>,</wf></sentence><sentence><instance id="d{number}.s0.t0" '
        f'lemma="{lemma}" pos="NOUN">{spelling}</instance></sentence></text>'
        for number, (context, spelling, lemma, _) in enumerate(instances)
    ]
    (folder / "tiny.data.xml").write_text(f"<corpus>{''.join(texts)}</corpus>")
    keys = [f"d{number}.s0.t0 {instance[3]}\n" for number, instance in enumerate(instances)]
    (folder / "tiny.gold.key.txt").write_text("".join(keys))
    return folder


def f1(report):
    return report.scores["F1"].all.value


def test_f1_on_a_worked_example(linked, tmp_path):
    instances = [
        ("river1", "banks", "bank", RIVER),
        ("money1", "Bank", "bank", MONEY),
        ("money2", "bank.", "bank", f"bank%1:06:00:: {MONEY}"),
        ("river2", "bank", "bank", MONEY),
        ("sport1", "hot dogs", "hot_dog", "hot_dog%1:13:00::"),
        ("sport1", "qwzx", "qwzx", "qwzx%1:00:00::"),
    ]
    report = polyseme.evaluate(linked, "wsd", write_set(tmp_path, instances))
    assert (report.items, report.covered, report.notes["answers_not_in_inventory"]) == (6, 5, 1)
    assert (f1(report), report.scores["F1"].covered.value) == pytest.approx((100 * 2 / (5 / 4 + 6 / 4), 80))
    assert report.baselines["first_sense"].all.value == pytest.approx(100 * 2 / (5 / 2 + 6 / 2))
    rest = report.parts["not_first_sense"]
    assert (rest.items, f1(rest)) == (4, pytest.approx(100 * 2 / (3 / 2 + 4 / 2)))


def test_what_cannot_be_scored_is_refused(linked, model, tmp_path):
    write_set(tmp_path, [("river1", "bank", "bank", RIVER)])
    with pytest.raises(polyseme.OptionError, match="--inventory"):
        polyseme.evaluate(model, "wsd", tmp_path)
    (tmp_path / "tiny.gold.key.txt").write_text(f"other {RIVER}\n")
    with pytest.raises(polyseme.InputError, match="no answer for d0"):
        polyseme.evaluate(linked, "wsd", tmp_path / "tiny.data.xml")
    (tmp_path / "tiny.data.xml").write_text("<corpus><text>")
    with pytest.raises(polyseme.InputError, match="should be XML"):
        polyseme.evaluate(linked, "wsd", tmp_path)


def test_raw_text_gets_no_help(linked, tmp_path):
    instances = [
        ("farm1", "geese", "goose", "goose%1:05:00::"),
        ("farm1", "gooze", "goose", "goose%1:05:00::"),
    ]
    folder = write_set(tmp_path, instances)
    assert f1(polyseme.evaluate(linked, "wsd", folder)) == 100
    report = polyseme.evaluate(linked, "wsd", folder, raw=True)
    assert (report.covered, f1(report), report.baselines["first_sense"].all.value) == (
        1,
        pytest.approx(200 / 3),
        100,
    )


def test_calibration_error_on_a_worked_example():
    probabilities, is_right = np.array([1, 0.9, 0.25, 0.25, np.nan]), np.array([1, 0, 1, 0, 0])
    # The top bin is 0.45 too sure, and the other 0.25 too unsure.
    assert calibration_error(np.ones((1, 5)), probabilities, is_right) == pytest.approx([0.35])


@pytest.mark.parametrize("raw", [False, True])
def test_a_model_in_the_sense_space_reads_a_document_once(tmp_path, monkeypatch, raw):
    en, bank = polyseme.load("en"), '<instance id="{}" lemma="bank" pos="NOUN">bank</instance>'
    words = f"<wf>The</wf>{bank.format('a')}<wf>lent money to the</wf>{bank.format('b')}"
    (tmp_path / "tiny.data.xml").write_text(f"<corpus><text>{words}</text></corpus>")
    (tmp_path / "tiny.gold.key.txt").write_text(f"a {MONEY}\nb {RIVER}\n")
    tags = [en.disambiguate("The bank lent money to the bank", span=(at, at + 4), pos="n") for at in (4, 27)]
    monkeypatch.setattr(en.encoder, "read_in_full", read := Mock(wraps=en.encoder.read_in_full))
    report = polyseme.evaluate(en, "wsd", tmp_path, raw=raw)
    assert read.call_count == 1 and report.baselines["first_sense"].all.value == 50
    assert f1(report) == 50 * ((tags[0].sense == MONEY) + (tags[1].sense == RIVER))
    assert 0 < report.scores["calibration_error"].all.value < 1
