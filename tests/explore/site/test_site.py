import itertools
import shutil
import signal
import subprocess
import sys

import planted
import pytest
from commands import run_json
from playwright.sync_api import expect, sync_playwright

import polyseme
from polyseme import InputError, OutputError
from polyseme.explore.site import folder as site_folder
from polyseme.explore.site.folder import page_name

HOSTILE = '"><script>document.title="ran"</script><img src=x onerror="document.title=1">'
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def site(linked, tmp_path_factory):
    records = [
        record | {"id": HOSTILE, "text": HOSTILE + record["text"]} for record in planted.dated_records()
    ]
    records.append({"year": 1900, "text": "an otter, " + "x" * 100})
    folder = tmp_path_factory.mktemp("site") / "a #1 é"
    return polyseme.build_site(linked, records, folder, words=["otter"], by="year", title=HOSTILE)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def page(browser, site):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    page.goto(site.as_uri())
    yield page
    page.close()
    assert not faults


def test_search_and_reading_by_keyboard_alone(page):
    page.keyboard.press("/")
    page.keyboard.type("ÓTT")
    expect(page.locator("#words a").first).to_have_text("otter")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("otter")
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("bank\n")
    expect(page.locator("#found")).to_contain_text("word")
    page.wait_for_load_state()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("bank")
    page.wait_for_load_state()
    for _ in range(12):
        if page.evaluate("document.activeElement.id") != "map":
            page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#reading mark")).to_have_text("bank")
    expect(page.locator("#reading cite")).to_contain_text(HOSTILE)


def test_a_words_page_has_its_senses_and_their_change(page, site):
    page.get_by_text("By change").click()
    page.locator("#words a").first.click()
    card = page.locator(".sense").first
    for text in ("bank%1:17:01::", "the river0 river1", "Neighbours", "Collocates", "record "):
        expect(card).to_contain_text(text)
    card.get_by_text("Earliest uses").click()
    expect(card.locator("cite b").first).to_have_text("1900")
    expect(page.locator(".plot polyline")).to_have_count(page.locator(".sense").count())
    expect(page.get_by_text("bank%1:06:00::")).to_be_visible()
    assert page.title() == f"bank · {HOSTILE}" and page.locator("script, img").count() == 1


def test_the_map_parts_the_senses(page, site):
    page.goto((site.parent / "words" / page_name("bank")).as_uri())
    dots = page.eval_on_selector_all(
        "#map path", "dots => dots.map(dot => [dot.getBBox().x, dot.dataset.right + dot.dataset.left])"
    )
    assert {(x > 200, "money" in text) for x, text in dots} in (
        {(True, True), (False, False)},
        {(True, False), (False, True)},
    )


def test_no_page_is_wider_than_a_phone(page, site):
    page.set_viewport_size({"width": 320, "height": 600})
    for file in site.parent.rglob("*.html"):
        page.goto(file.as_uri())
        page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("word", ["../x", "CON", "a/b", "é" * 300, "\ud800"])
def test_file_names_are_plain(word):
    assert page_name(word).replace("-", "", 1).removesuffix(".html").isalnum() and len(page_name(word)) < 50
    assert page_name(word).lower() != page_name(word.swapcase() + " ").lower()


def test_a_rebuild_replaces_the_site_and_nothing_else(induced, induced_file, corpus_file, tmp_path):
    run_json("explore", induced_file, corpus_file, "-o", tmp_path, "--word", "otter")
    (tmp_path / "words" / "notes.html").write_text("mine")
    polyseme.build_site(induced, corpus_file, tmp_path, topn=1)
    assert {file.name for file in (tmp_path / "words").iterdir()} == {"notes.html", page_name("bank")}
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
    for page in Path(source, "index.html"), *Path(source).glob("words/*-*.html"):
        site.write(str(page.relative_to(source)), page.read_text("utf-8"))
"""


def visible_files(folder):
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {name: (folder / name).read_bytes() for name in names if "/." not in f"/{name.as_posix()}"}


@pytest.fixture
def two_sites(induced, corpus_file, tmp_path):
    """Each has a page that the other lacks, and both have the user's files."""
    old, new = tmp_path / "old", tmp_path / "new"
    polyseme.build_site(induced, planted.dated_records(), old, by="year", title="Old")
    polyseme.build_site(induced, corpus_file, new, words="otter", title="New")
    for site in old, new:
        (site / "words" / "mine").mkdir()
        for name in "CNAME", "words/notes.html", "words/mine/a.txt":
            (site / name).write_text("mine")
    return old, new


@pytest.mark.skipif(sys.platform != "linux", reason="needs an atomic exchange")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_rebuild_leaves_the_old_site_or_the_new(induced, corpus_file, two_sites, tmp_path, name):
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
        polyseme.build_site(induced, corpus_file, site, words="otter", title="New")
        assert visible_files(site) == versions[1]
        assert not any(file.is_symlink() or file.name.startswith(".") for file in site.rglob("*"))
    assert outcomes == {0, 1}


def test_a_drive_without_an_atomic_exchange_takes_a_rebuild(induced, corpus_file, two_sites, monkeypatch):
    def refuse(*_):
        raise OSError

    monkeypatch.setattr(site_folder, "_exchange", refuse)
    old, new = two_sites
    polyseme.build_site(induced, corpus_file, old, words="otter", title="New")
    assert visible_files(old) == visible_files(new)
    assert not any(file.is_symlink() or file.name.startswith(".") for file in old.rglob("*"))


def test_a_site_inside_its_corpus_is_not_read_as_text(induced, tmp_path):
    (tmp_path / "a.txt").write_text("river1 bank river2")
    pages = [polyseme.build_site(induced, tmp_path, tmp_path / "site").read_text("utf-8") for _ in range(2)]
    assert pages[0] == pages[1]
