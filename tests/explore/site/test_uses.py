import csv

import planted
import pytest
from playwright.sync_api import expect

import polyseme
from polyseme.explore.concordance.sheet import write_sheet
from polyseme.explore.site import listing


def read_sheet(path):
    assert path.read_bytes().startswith("\ufeffleft,".encode())
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def shown_sources(page):
    expect(page.locator("#lines")).to_have_attribute("aria-busy", "false")
    return page.locator("#lines summary cite").all_text_contents()


def assert_same_lines(sheet, rows, tmp_path):
    """The site's sheet against the command's."""
    write_sheet(tmp_path / "command.csv", rows)
    ours, theirs = read_sheet(sheet), read_sheet(tmp_path / "command.csv")
    columns = "left", "word", "right", "sense", "label", "source"
    assert [[row[name] for name in columns] for row in ours] == [
        [row[name] for name in columns] for row in theirs
    ]
    assert [float(row["probability"]) for row in ours] == pytest.approx(
        [float(row["probability"]) for row in theirs], abs=0.0011
    )


def test_the_pages_hold_every_use_in_date_order(open_word, linked, records):
    rows, page, found = polyseme.find_uses(linked, records, "bank", sort="year"), open_word(), []
    expect(page.locator("#shown")).to_have_text(f"1–25 of {len(rows)} uses")
    expect(page.get_by_role("button", name="Previous")).to_be_disabled()
    while found.extend(shown_sources(page)) or page.locator("#next").is_enabled():
        page.locator("#next").click()
    assert found == [use.source for use, _ in rows] and not page.locator("#limit").count()


@pytest.mark.parametrize(
    ("order", "sort"), [("corpus", None), ("date", "year"), ("left",) * 2, ("right",) * 2]
)
def test_a_download_is_the_commands_sheet(open_word, download, linked, records, tmp_path, order, sort):
    open_word().get_by_label("Order").select_option(order)
    sheet = download("Download these uses")
    assert_same_lines(sheet, polyseme.find_uses(linked, records, "bank", sort=sort), tmp_path)
    assert any(row["left"].startswith("'=SUM") for row in read_sheet(sheet))


def test_wrapped_text_long_lines_and_tokens_keep_their_lines(open_word, download, induced, tmp_path):
    wrapped = (
        "We walked a long way, and saw an otter\nby the edge of the water, and then one\nmore otter there.\n"
    )
    (tmp_path / "a.txt").write_text(f"Title\n\n{wrapped}\n{wrapped.replace('an', 'some')}")
    sentences = (f"River{at % 40} {at} {'mouse' if at % 50 else 'otter'}." for at in range(20_000))
    (tmp_path / "b.txt").write_text(" ".join(sentences))
    for corpus in [tmp_path / "a.txt", tmp_path / "b.txt"], [["river1", "otter", "river2"], ["an", "Otter"]]:
        open_word("otter", polyseme.build_site(induced, corpus, tmp_path / "site", 0, "otter"))
        assert_same_lines(download("these uses"), polyseme.find_uses(induced, corpus, "otter"), tmp_path)


def test_filters_narrow_the_list_and_its_download_and_outlive_a_reload(open_word, download, linked, records):
    page, sense = open_word(), planted.sense_for(linked, "money")
    page.locator("#filters").get_by_label("Sense").first.select_option(sense)
    page.get_by_label("Period").select_option("1960–1969")
    page.get_by_label("Order").select_option("latest")
    page.locator("#next").click()
    expect(page.locator("#shown")).to_contain_text("26–50 of")
    before = shown_sources(page)
    page.reload()
    assert shown_sources(page) == before
    rows = read_sheet(download("these uses"))
    assert [row["source"] for row in rows[25:50]] == before
    assert [row["date"] for row in rows] == sorted((row["date"] for row in rows), reverse=True)
    assert {row["group"] for row in rows} == {"1960–1969"} and {row["source"] for row in rows} == {
        use.source
        for use, fields in polyseme.find_uses(linked, records, "bank", senses=[sense])
        if fields.get("year", "").startswith("196")
    }
    page.get_by_label("Period").select_option("1900–1909")
    expect(page.locator("#shown")).to_have_text("No use passes these filters.")


def test_a_sense_and_a_period_link_to_their_uses(open_word):
    page = open_word()
    total, link = page.locator("#shown").inner_text(), page.locator(".sense a.to-uses").first
    link.click()
    expect(page.locator("#shown")).to_have_text(f"1–25 of {link.inner_text()}")
    expect(page.locator("#shown")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#shown")).to_have_text(total)
    page.get_by_text("The figures").click()
    page.get_by_role("row", name="1930–1939").get_by_role("link").click()
    expect(page.locator("#shown")).to_have_text("1–3 of 3 uses")


def test_a_click_gives_wider_context_and_the_source(open_word, hostile):
    page = open_word()
    page.get_by_label("Period").select_option("1980–1989")
    page.get_by_label("Order").select_option("right")
    line = page.locator("#lines li").filter(has=page.get_by_text("Bank", exact=True))
    while shown_sources(page) and not line.count():
        page.locator("#next").click()
    line.locator("summary").click()
    wider = "… " + "river1 " * 84 + "river2 Bank river3" + " river4" * 84 + " …"
    expect(line.locator(".wider .line")).to_have_text(wider)
    expect(line.locator(".wider cite")).to_contain_text(f"{hostile} 3 (record ")
    assert page.title() == f"bank · {hostile}" and not page.locator("img").count()


def test_teach_reads_a_download(open_word, download, linked, tmp_path):
    open_word()
    rows, money = read_sheet(download("these uses")), planted.sense_for(linked, "money")
    for row in rows[-40:]:
        row["label"] = "money" if row["sense"] == money else "river"
    with (tmp_path / "labelled.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([rows[0], *map(dict.values, rows)])
    assert planted.sense_for(polyseme.teach(linked, tmp_path / "labelled.csv"), "money") == "bank#money"


@pytest.mark.parametrize(("name", "limit"), [("_MAX_OF_A_SENSE", 200), ("_MAX_USES", 230)])
def test_a_limit_samples_the_commonest_senses_and_is_stated(
    open_word, download, induced, tmp_path, monkeypatch, name, limit
):
    monkeypatch.setattr(listing, name, limit)
    texts = [f"river1 river2 {at} bank river3" for at in range(20_000)]
    texts += [f"money1 money2 {at} bank money3" for at in range(30)]
    page = open_word("bank", polyseme.build_site(induced, texts, tmp_path / "site"))
    expect(page.locator("#limit")).to_contain_text("230 of the 20,030 uses")
    expect(page.locator("#limit")).to_contain_text("polyseme concordance MODEL CORPUS --word bank")
    numbers = [int(row["source"].split()[1]) for row in read_sheet(download("these uses"))]
    assert numbers[200:] == list(range(20_001, 20_031)) and 70 < sum(at < 10_000 for at in numbers) < 130


def test_a_site_holds_only_the_text_around_its_uses(induced, tmp_path):
    far = {"text": "remote " + "river1 " * 200 + "otter", "note": "private"}
    polyseme.build_site(induced, [far, {"text": "unrelated bank"}], tmp_path, 0, "otter")
    text = "".join(file.read_text("utf-8") for file in tmp_path.glob("words/*"))
    assert "river1 otter" in text and not any(word in text for word in ("remote", "private", "unrelated"))


def test_a_missing_file_is_named(open_word, induced, tmp_path):
    site = polyseme.build_site(induced, ["river1 bank"], tmp_path)
    for file in tmp_path.glob("words/data-*"):
        file.unlink()
    expect(open_word("bank", site).locator("#shown")).to_contain_text("is missing or damaged")
