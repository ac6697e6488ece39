import sys

import pytest
import reproduce
from common import harness
from papers import claims, synonym_questions
from papers.results import Result
from papers.systems import System

from polyseme.evaluation.report import Estimate, Report, Score
from polyseme.lexicon.inventory import Inventory, ListedSense, Synset


def test_a_run_resumes_and_marks_what_it_lacks(corpus_file, wordnet, tmp_path, monkeypatch):
    def run(*more):
        paths = ["--sets", tmp_path, "--inventory", wordnet, "--work", tmp_path / "work", "--page", page]
        monkeypatch.setattr(sys, "argv", list(map(str, ["reproduce", corpus_file, *paths, "--only", *more])))
        reproduce.main()

    monkeypatch.setattr(harness, "compile_kernels", lambda folder: None)
    page, first = tmp_path / "page.md", tmp_path / "work/mssg-default.polyseme"
    (tmp_path / "rd300.txt").write_text("otter | river1 | money1 | farm1\n")
    run("mssg-default")
    saved = first.stat().st_mtime_ns
    run("crp-default", "mssg-default")
    run("crp-default")
    assert first.stat().st_mtime_ns == saved and len(list(first.parent.glob("*.stage"))) == 1
    assert "| CRP | our recipe | no data (50.00) | 100.0 ±0.0 (55.36) | no data (82.61) |" in page.read_text(
        "utf-8"
    )
    assert "| MSSG | paper | not run (57.14) |" in page.read_text("utf-8")
    assert "| MSSG | default | no data (57.14) | 100.0 " in page.read_text("utf-8")
    assert "| ESA | quoted |  | (75.0) |" in page.read_text("utf-8") and page.with_suffix(".png").exists()
    with pytest.raises(SystemExit, match="another min_count"):
        run("mssg-default", "--min-count", 3)


@pytest.mark.parametrize(
    ("value", "start"),
    [(75, "**holds**"), (71, "ahead, within"), (70, "**does not hold**, within"), (65, "**does not hold**:")],
)
def test_a_claim_is_judged_against_its_strongest_rival(value, start, tmp_path):
    results = []
    for label, figure in {
        "MUSE-Boltzmann": value,
        "MSSG": 70,
        "CRP": 10,
        "NP-MSSG": 10,
        "Huang et al.": 10,
    }.items():
        results.append(Result(System(label, {}), tmp_path))
        score = Score(None, Estimate(figure, figure - 2, figure + 2))
        results[-1].record("SCWS", Report(1, 1, 1.0, {"MaxSimC": score}, {}))
    assert claims.verdict(claims.MUSE[0], "paper", results).startswith(start)


def test_generated_questions_have_one_synonym_each():
    words = [a + b + "xyz" for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmnopqrst"]
    senses = [ListedSense(word, word, number // 2) for number, word in enumerate(words)]
    inventory = Inventory("test", [Synset(str(number), "n", "") for number in range(200)], senses, {})
    label, *lines = synonym_questions.generate(inventory, words)
    assert "Generated from WordNet" in label and len(lines) == 200
    for line in lines:
        word, *options = (words.index(cell) // 2 for cell in line.split(" | "))
        assert [option == word for option in options] == [True, False, False, False]
