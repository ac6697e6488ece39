import functools
import sys

import pytest
import reproduce
from common import harness
from papers import claims, synonym_questions
from papers.results import Result
from papers.systems import SYSTEMS, System

import polyseme
from polyseme.evaluation.report import Estimate, Report, Score
from polyseme.evaluation.tasks.synonyms import Question
from polyseme.lexicon.inventory import Inventory, ListedSense, Synset
from polyseme.training.loop import Trainer


@pytest.fixture
def reproduce_with(corpus_file, tmp_path, monkeypatch):
    def run(*more):
        paths = ["--sets", tmp_path, "--work", tmp_path / "work", "--page", tmp_path / "page.md"]
        monkeypatch.setattr(sys, "argv", list(map(str, ["reproduce", corpus_file, *paths, *more])))
        reproduce.main()

    monkeypatch.setattr(harness, "compile_kernels", lambda folder: None)
    return run


def test_a_run_resumes_and_marks_what_it_lacks(reproduce_with, wordnet, tmp_path):
    run = functools.partial(reproduce_with, "--inventory", wordnet, "--only")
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


def test_the_rows_that_need_a_dictionary_wait_for_one(reproduce_with, wordnet, tmp_path, monkeypatch, capsys):
    def trained():
        return {path.stem for path in (tmp_path / "work").glob("*.polyseme")}

    systems = [system for system in SYSTEMS if system.label in ("CBOW", "Retro-SkipGram")]
    monkeypatch.setattr(reproduce, "SYSTEMS", systems)
    monkeypatch.setattr(claims, "verdict", lambda *_: "")  # Their claimants are left out.
    with pytest.raises(SystemExit):
        reproduce_with("--only", "retro-skipgram-default")
    assert "retro-skipgram-default needs --inventory" in capsys.readouterr().err
    reproduce_with()
    assert trained() == {"cbow-default"}
    assert "| not run (56.25) |" in (tmp_path / "page.md").read_text("utf-8")
    reproduce_with("--inventory", wordnet)
    reproduce_with()
    assert trained() == {"cbow-default", "retro-skipgram-default"}
    assert "| no data (56.25) |" in (tmp_path / "page.md").read_text("utf-8")
    (tmp_path / "other.tsv").write_text("bank\t1\tmoney1\n")
    with pytest.raises(SystemExit, match="another inventory"):
        reproduce_with("--inventory", tmp_path / "other.tsv")


def test_a_stopped_paper_preset_goes_on_to_its_epochs(reproduce_with, tmp_path, monkeypatch):
    def stopping(trainer, arrays, step, *rest, **more):
        def watched(tokens, seed, remaining):
            step(tokens, seed, remaining)
            seeds.extend([seed] * bool(len(tokens)))
            if len(tokens) and len(seeds) == 5:
                raise KeyboardInterrupt

        run_stage(trainer, arrays, watched, *rest, **more)

    run_stage, seeds, options = Trainer.run_stage, [], ["--workers", 1, "--only", "mssg-paper", "--epochs"]
    monkeypatch.setattr(Trainer, "run_stage", stopping)
    with pytest.raises(KeyboardInterrupt):
        reproduce_with(*options, 2)
    reproduce_with(*options, 2)
    assert len(set(seeds)) == len(seeds) > 5
    assert polyseme.load(tmp_path / "work/mssg-paper.polyseme").provenance.config["epochs"] == 2
    assert "`--epochs 2`" in (tmp_path / "page.md").read_text("utf-8")
    with pytest.raises(SystemExit, match="another epochs"):
        reproduce_with(*options, 3)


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


def test_generated_questions_have_one_synonym_each_and_can_avoid_reported_words():
    words = [a + b + "xyz" for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmnopqrst"]
    senses = [ListedSense(word, word, number // 2) for number, word in enumerate(words)]
    inventory = Inventory("test", [Synset(str(number), "n", "") for number in range(200)], senses, {})
    label, *lines = synonym_questions.generate(inventory, words)
    assert "Generated from WordNet" in label and len(lines) == 200
    for line in lines:
        word, *options = (words.index(cell) // 2 for cell in line.split(" | "))
        assert [option == word for option in options] == [True, False, False, False]

    reported = [Question(words[200].upper(), [f"{words[202]} {words[204]}", words[206]], 0)]
    _, *tuning = synonym_questions.for_tuning(inventory, words, reported)
    used = {word for line in tuning for word in line.split(" | ")}
    assert len(tuning) == 192 and not used & set(words[200:208:2])
