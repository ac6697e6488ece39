"""Runs every block of each guide on the planted language, and checks the manual's links and paths."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import planted
import pytest

from polyseme.cli.commands.demo import speeches_folder

ROOT = Path(__file__).parents[1]
GUIDES = ROOT / "docs" / "guides"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
@pytest.mark.parametrize(
    ("guide", "file", "text"),
    [
        ("english.md", "english.jsonl", '"harbour"'),
        ("your-corpus.md", "tagged.txt", "bank#river"),
        ("dictionary.md", "tags.jsonl", '"bank.shore"'),
        ("sense-change.md", "want.csv", "1946 on"),
    ],
)
def test_a_guide_works_as_written(guide, file, text, lines, wordnet, tmp_path):
    # Some of the words are real, so that a gloss in English means something.
    english = {"river1": "river", "river2": "lake", "money1": "money", "money2": "interest"}
    corpus = [" ".join(english.get(word, word) for word in line.split()) for line in lines]
    (tmp_path / "corpus.txt").write_text("\n".join(corpus))
    records = [{"text": line} for line in lines] + [
        record | {"date": f"3 May {record['year']}", "author": record["topic"]}
        for record in planted.dated_records()
    ]
    (tmp_path / "letters.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "speeches").mkdir()
    for speech in sorted(speeches_folder().iterdir())[::5]:
        shutil.copy(speech, tmp_path / "speeches")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "WNSEARCHDIR": str(wordnet)}
    for language, name, block in BLOCK.findall((GUIDES / guide).read_text("utf-8")):
        if name:
            (tmp_path / name).write_text(block)
        elif language in ("sh", "python"):
            shell = ["sh", "-e"] if language == "sh" else [sys.executable]
            result = subprocess.run(
                [*shell, "-c", block], cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert result.returncode == 0, result.stderr
    assert text in (tmp_path / file).read_text("utf-8")


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_and_anchors_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_paths_to_the_source_exist(page):
    modules = re.findall(r"[\w/]+/\w+\.py\b", page.read_text("utf-8"))
    for path in modules + re.findall(r"`([\w/]+/)`", prose(page)):
        assert (ROOT / path).exists() or (ROOT / "src" / "polyseme" / path).exists(), path
