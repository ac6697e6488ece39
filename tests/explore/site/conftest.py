import random
import shutil

import planted
import pytest
from playwright.sync_api import sync_playwright

import polyseme
from polyseme.explore.site.folder import page_name

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def hostile():
    return '"></script><script>document.title="ran"</script><img src=x onerror="document.title=1"><!--'


@pytest.fixture(scope="session")
def records(hostile):
    """Out of date order. The 1920s have no record, and the 1930s three. One of the 884 uses has no date."""
    dated = planted.dated_records(1130)
    kept = [record for record in dated if not 1920 <= record["year"] < 1940][:873] + dated[30:33]
    awkward = [
        f"{hostile} river1 bank river2",
        '=SUM(1,2) "river1" bank -river2, river3',
        "river1 😀 \x1b[31m \u202e river39 river38 river37\tbank\n\nriver3 é \ud800",
        "river1 " * 200 + "river2 Bank river3" + " river4" * 200,
        "money1 " * 700 + "money2 bank money3 money4 bank money5 " + "x" * 300,
        "an otter by river5 banks, and a banking river6",
    ]
    kept += [{"id": f"{hostile} {at}", "year": 1985, "text": text} for at, text in enumerate(awkward)]
    kept.append({"text": "river7 river8 bank river9"})
    return random.Random(0).sample(kept, len(kept))


@pytest.fixture(scope="session")
def site(linked, records, hostile, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "a #1 é"
    options = {"words": ["otter", "river12"], "by": "year", "period": "decade", "title": hostile}
    return polyseme.build_site(linked, records, folder, topn=1, **options)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def page(browser, site):
    """At the front page. An error, a breach of the security policy or a network request fails it."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "ERR_FILE_NOT_FOUND" in message.text or faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    page.goto(site.as_uri())
    yield page
    page.close()
    assert not faults


@pytest.fixture
def open_word(page, site):
    def open_word(word="bank", site=site):
        page.goto((site.parent / "words" / page_name(word)).as_uri())
        page.wait_for_selector("#shown:not(:empty)")
        return page

    return open_word


@pytest.fixture
def download(page, tmp_path):
    def download(button):
        with page.expect_download() as started:
            page.get_by_role("button", name=button).click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    return download
