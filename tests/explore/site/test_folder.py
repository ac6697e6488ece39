import itertools
import shutil
import signal
import subprocess
import sys

import planted
import pytest
from commands import run_json

import polyseme
from polyseme import InputError, OutputError
from polyseme.explore.site import folder as site_folder
from polyseme.explore.site.folder import page_name

SHORT = ["river1 bank river2", "river3 otter"]


@pytest.mark.parametrize("word", ["../x", "CON", "a/b", "é" * 300, "\ud800"])
def test_file_names_are_plain(word):
    assert page_name(word).replace("-", "", 1).removesuffix(".html").isalnum() and len(page_name(word)) < 50
    assert page_name(word).lower() != page_name(word.swapcase() + " ").lower()


def test_a_rebuild_replaces_the_site_and_nothing_else(induced, induced_file, corpus_file, tmp_path):
    run_json("explore", induced_file, corpus_file, "-o", tmp_path, "--word", "otter")
    (tmp_path / "words" / "notes.html").write_text("mine")
    polyseme.build_site(induced, corpus_file, tmp_path, topn=1)
    polyseme.build_site(induced, corpus_file, tmp_path / "fresh", topn=1)
    names, fresh = (
        {file.name for file in (site / "words").iterdir()} for site in (tmp_path, tmp_path / "fresh")
    )
    assert names == fresh | {"notes.html"} and page_name("bank") in fresh and page_name("otter") not in fresh
    with pytest.raises(OutputError, match="other files"):
        polyseme.build_site(induced, corpus_file, tmp_path / "words")
    with pytest.raises(InputError, match="none of the words"):
        polyseme.build_site(induced, ["nothing known"], tmp_path)
    assert (tmp_path / "words" / page_name("bank")).exists()


def test_a_rebuild_spares_its_corpus_and_files_that_are_named_like_pages(induced, corpus_file, tmp_path):
    index = polyseme.build_site(induced, corpus_file, tmp_path)
    for page in index, tmp_path / "words" / page_name("bank"):
        with pytest.raises(OutputError, match="is read as input"):
            polyseme.build_site(induced, [corpus_file, page], tmp_path)
    (notes := tmp_path / "words" / "notes-202401011200.html").write_text("mine")
    polyseme.build_site(induced, corpus_file, tmp_path)
    assert notes.read_text() == "mine"
    for page in tmp_path / "change.html", tmp_path / "words" / page_name("bank"):
        page.write_text("<!doctype html>mine")
        with pytest.raises(OutputError, match="would be lost"):
            polyseme.build_site(induced, corpus_file, tmp_path)
        page.unlink()


# Rebuilds a site, and sends itself a signal just before its nth change to the file system.
STOPPED_BUILD = """
import itertools, os, sys
from signal import SIGINT, default_int_handler, signal as handle
from pathlib import Path
from polyseme.explore.site.folder import SiteFolder

folder, source, stop_at, signal = sys.argv[1:3] + list(map(int, sys.argv[3:]))
steps, changes = itertools.count(), {"os.mkdir", "os.link", "os.symlink", "os.rename", "os.remove"}
handle(SIGINT, default_int_handler)  # A background shell ignores it.
site = SiteFolder(folder, [])
sys.addaudithook(lambda name, _: name in changes and next(steps) == stop_at and os.kill(os.getpid(), signal))
with site:
    for page in Path(source, "index.html"), *Path(source).glob("words/*-*"):
        site.write(str(page.relative_to(source)), page.read_text("utf-8"))
"""


def visible_files(folder):
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {name: (folder / name).read_bytes() for name in names if "/." not in f"/{name.as_posix()}"}


@pytest.fixture
def two_sites(induced, tmp_path):
    """Each has a page that the other lacks, and both have the user's files."""
    old, new = tmp_path / "old", tmp_path / "new"
    polyseme.build_site(induced, planted.dated_records(90), old, by="year", title="Old")
    polyseme.build_site(induced, SHORT, new, words="otter", title="New")
    for site in old, new:
        (site / "words" / "mine").mkdir()
        for name in "CNAME", "words/notes.html", "words/mine/a.txt":
            (site / name).write_text("mine")
    return old, new


@pytest.mark.skipif(sys.platform != "linux", reason="needs an atomic exchange")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_rebuild_leaves_the_old_site_or_the_new(induced, two_sites, tmp_path, name):
    (old, new), outcomes = two_sites, set()
    versions = list(map(visible_files, two_sites))
    for step in itertools.count():
        site = shutil.copytree(old, tmp_path / str(step))
        command = [sys.executable, "-B", "-c", STOPPED_BUILD, site, new, str(step), str(signal.Signals[name])]
        code = subprocess.run(command, capture_output=True).returncode
        if code == 0:
            break
        assert code == -signal.Signals[name]
        outcomes.add(versions.index(visible_files(site)))
        polyseme.build_site(induced, SHORT, site, words="otter", title="New")
        assert visible_files(site) == versions[1]
        assert not any(file.is_symlink() or file.name.startswith(".") for file in site.rglob("*"))
    assert outcomes == {0, 1}


def test_a_drive_without_an_atomic_exchange_takes_a_rebuild(induced, two_sites, monkeypatch):
    def refuse(*_):
        raise OSError

    monkeypatch.setattr(site_folder, "_exchange", refuse)
    old, new = two_sites
    polyseme.build_site(induced, SHORT, old, words="otter", title="New")
    assert visible_files(old) == visible_files(new)
    assert not any(file.is_symlink() or file.name.startswith(".") for file in old.rglob("*"))


def test_a_site_inside_its_corpus_is_not_read_as_text(induced, tmp_path):
    (tmp_path / "a.txt").write_text("river1 bank river2")
    pages = [polyseme.build_site(induced, tmp_path, tmp_path / "site").read_text("utf-8") for _ in range(2)]
    assert pages[0] == pages[1]


def test_a_site_of_0_1_0_is_replaced(induced, tmp_path):
    page = (
        '<!doctype html>\n<html lang="en">\n<meta http-equiv="Content-Security-Policy" content="default-src '
        """'none'; style-src 'self' file:;">\n<link rel="stylesheet" href="polyseme.css">old page"""
    )
    (tmp_path / "words").mkdir()
    for name in "index.html", "change.html", "polyseme.css", "polyseme.js", "words/mole-0123456789ab.html":
        (tmp_path / name).write_text(page)
    polyseme.build_site(induced, SHORT, tmp_path)
    assert not any(b"old page" in content for content in visible_files(tmp_path).values())
