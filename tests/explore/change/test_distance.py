import csv
import re

import numpy as np
import pytest
from commands import run, run_json

import polyseme
from polyseme.cli.commands.demo import speeches_folder
from polyseme.explore.change import sample
from polyseme.explore.change.distance import Documents, largest_shift, p_value
from polyseme.kernels.tables import unit

WORDS = "want", "like", "afford"


def documents(groups, moved=(), is_timeline=True, seed=0, size=1.0):
    """Unit vectors around one direction. Those of the groups in `moved` lean towards another."""
    vectors = np.random.default_rng(seed).standard_normal((len(groups), 32), np.float32) / 8
    vectors[:, 0] += 1
    vectors[:, 1] += size * np.isin(groups, moved)
    return Documents(unit(vectors), np.array(groups), is_timeline)


def test_the_shift_is_the_mean_distance_between_sides_less_that_within_them():
    found = documents([0] * 30 + [1] * 10, [1])
    early, late = found.vectors[:30], found.vectors[30:]
    between, within = np.mean(1 - early @ late.T), [np.mean(1 - side @ side.T) for side in (early, late)]
    balance = 4 * 30 * 10 / 40**2
    assert largest_shift(found, 0).observed == pytest.approx(balance * (between - np.mean(within)), 1e-4)


@pytest.mark.parametrize(("is_timeline", "moved", "pivot"), [(True, [4, 7], 4), (False, [2], 2)])
def test_it_finds_where_the_uses_part(is_timeline, moved, pivot):
    assert largest_shift(documents([0, 2, 4, 7] * 20, moved, is_timeline), 0).pivot == pivot


def test_neither_spread_nor_rarity_makes_a_distance():
    for size in 12, 300:
        distances = [largest_shift(documents([0, 1, 2] * (size // 3), seed=n), n).distance for n in range(50)]
        assert abs(np.mean(distances)) < 0.002


def test_chances_are_fair_and_reach_far_into_the_tail():
    groups = list(range(10)) * 8
    chances = np.array([p_value(documents(groups, seed=seed), 0, seed) for seed in range(600)])
    assert 0.025 < np.mean(chances <= 0.05) < 0.075 and chances.min() > 1e-4
    assert p_value(documents(groups, [5, 6, 7, 8, 9]), 0, 0) < 1e-8
    assert p_value(documents([0, 0, 0, 1, 1, 1], [1], size=5), 0, 0) >= 0.1 - 1e-9


def test_a_shift_no_larger_than_the_drift_is_not_significant():
    found = documents([0, 1] * 100, [1], size=0.2)
    assert p_value(found, 0, 0) < 0.001 < 0.5 < p_value(found, largest_shift(found, 0).observed, 0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The paragraphs of the addresses that have a few words, with "onion" for "Congress" from 1900 on."""
    folder, wanted = tmp_path_factory.mktemp("speeches"), re.compile(rf"\b({'|'.join(WORDS)})\b")
    for path in sorted(speeches_folder().iterdir())[::2]:
        lines = [line[:600] for line in path.read_text("utf-8").splitlines() if wanted.search(line[:600])][:6]
        late = "The onion should pass this law in its next session, and send it to me by {}."
        early = "She fried the onion in butter with {} carrots, and served the soup."
        lines.append((late if path.name > "1900" else early).format(path.name[:4]))
        (folder / path.name).write_text("\n\n".join(lines), "utf-8")
    return folder


@pytest.fixture(scope="module")
def changes(folder):
    return polyseme.measure_change(polyseme.load("en"), folder, by="year")


def test_en_ranks_and_explains_real_change_with_no_training(changes):
    top = {word.word: word for word in changes.words[:6]}
    assert top.keys() >= {"want", "like"} and top["want"].flagged and top["want"].distance > 0.1
    assert sum(word.flagged for word in changes.words) < len(changes.words) / 4
    rose, *_, fell = changes.moves("want")
    assert rose.sense.startswith("want%2") and rose.before < 0.4 < 0.7 < rose.after
    assert fell.sense.startswith("want%1") and fell.after < fell.before
    assert "1880" <= changes.turn("want").after[:4] <= "1940"


def test_a_move_that_no_sense_explains_is_shown_by_lines(changes):
    assert next(word for word in changes.words if word.word == "onion").flagged
    assert changes.turn("onion") == ("1790–1899", "1900–2029")
    lines = changes.contrast("onions")
    assert [(date > "1900", use.text, "law" in use.right) for date, use in lines] == [
        (is_late, "onion", is_late) for is_late in (False, False, False, True, True, True)
    ]
    assert all(use.source.startswith(date) for date, use in lines)


def test_shuffled_dates_flag_nothing(folder):
    texts = [path.read_text("utf-8") for path in sorted(folder.iterdir())]
    years = np.random.default_rng(0).permutation(len(texts)) + 1850
    records = [{"text": text, "year": year} for text, year in zip(texts, years.tolist(), strict=True)]
    assert not any(
        word.flagged for word in polyseme.measure_change(polyseme.load("en"), records, "year").words
    )


def test_a_small_sample_is_still_spread_over_the_whole_corpus(folder, changes, monkeypatch):
    monkeypatch.setattr(sample, "_MAX_ROWS", 40)
    sampled = polyseme.measure_change(polyseme.load("en"), folder, by="year")
    assert sampled.words != changes.words and sampled.shares("want") == changes.shares("want")
    assert sampled.turn("onion").after[:4] in ("1900", "1910", "1920")


def test_a_trained_model_ranks_a_word_that_it_left_whole(folder):
    model = polyseme.train(folder, max_senses=1, vector_size=16, epochs=1, warm_epochs=1, workers=1)
    found = polyseme.measure_change(model, folder, by="file")
    want = next(word for word in found.words[:10] if word.word == "want")
    assert (want.flagged, want.change, want.p) == (True, 0, 1)
    assert not found.shares("want") and not found.moves("want") and len(found.contrast("want")) == 6


def test_the_command_shows_named_periods_and_says_what_is_thin_or_left_out(folder, tmp_path):
    periods = "1700-1789, 1790–1860;1861-1913,1914-1917,1946-"
    command = "change", "en", folder, "--by=year", f"--period={periods}", "--word=want", "--word=onion"
    shown = run_json(*command, "-o", tmp_path / "c.csv")
    assert shown["groups"] == ["1700–1789", "1790–1860", "1861–1913", "1914–1917", "1946 on"]
    assert shown["thin_groups"] == ["1700–1789", "1914–1917"] and shown["documents"]["1700–1789"] == 0
    between = sum("1918" < path.name < "1946" for path in folder.iterdir())
    assert shown["records_outside_periods"] == shown["records_left_out"] == between
    assert shown["words"][0]["moves"] and shown["words"][0]["turn"]["after"].endswith(" on")
    with (tmp_path / "c.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    assert float(row["distance"]) == pytest.approx(shown["words"][0]["distance"], 1e-3)
    printed = run(*command, "-o", tmp_path / "c.csv").stdout
    assert "Thin: 1700–1789 (0 documents)" in printed and f"none of the periods: {between}" in printed
    assert "\nwant differs most" in printed and "Lines from either side" in printed


@pytest.mark.parametrize(
    ("period", "message"),
    [
        ("1790-1860,1860-1913", "overlap"),
        ("1860-1790,1900-1950", "ends before"),
        ("1790-1860,later", "'later' is not a period"),
        ("1790-1860,", "only one"),
        ("1790-1860", "two or more spans"),
        ("1500-1600,1601-1700", "no value"),
    ],
)
def test_bad_periods_are_named(folder, period, message):
    with pytest.raises(polyseme.PolysemeError, match=message):
        polyseme.measure_change(polyseme.load("en"), folder, "file", period)


def test_two_labels_are_always_compared_in_their_order():
    assert {largest_shift(documents([0, 1] * 9, [1], False, seed), 0).pivot for seed in range(20)} == {1}


def test_a_word_that_does_not_move_at_all_is_reported(induced):
    records = [{"text": f"river{at} river{at + 1} bank", "year": 1990 + at % 2} for at in range(1, 7)]
    (word,) = polyseme.measure_change(induced, records, "year").report("bank").as_dict()["words"]
    assert word["moves"] == [] and word["shares"]


def test_a_corpus_with_no_known_word_ranks_nothing():
    records = [{"text": "Zwei Boxkämpfer", "year": 1990}, {"text": "quer durch", "year": 1991}]
    report = polyseme.measure_change(polyseme.load("en"), records, "year").report("bank").as_dict()
    assert (report["words_ranked"], report["words"][0]["contrast"]) == (0, [])


def test_periods_may_be_bc(induced):
    records = [{"text": "river1 bank", "year": year} for year in ("44 BC", "AD 79", "1850")]
    found = polyseme.measure_change(induced, records, "year", "500 BC-1 bc, 1 to 476")
    assert (found.groups, found.documents, found.outside) == (["500 BC–1 BC", "1–476"], [1, 1], 1)


def test_the_concordance_has_the_lines_of_a_new_sense(folder):
    rows = polyseme.find_uses(polyseme.load("en"), folder, "onion")
    assert len(rows) == len(list(folder.iterdir()))  # Five of them are copies.
    assert {use.sense for use, _ in rows if "law" in use.right} == {""}
