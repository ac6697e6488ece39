import csv
import io
import re
from xml.etree import ElementTree

import planted
import pypdf
import pytest
from playwright.sync_api import expect

import polyseme
from polyseme.explore.rendering import percent

DECADES = [f"{year}–{year + 9}" for year in range(1900, 1990, 10)]
TICKS = [*DECADES[:2], "no texts", *DECADES[3:]]


def test_a_sense_is_labelled_by_its_gloss(page):
    page.get_by_text("By change").click()
    page.locator("#words a").first.click()
    card = page.locator(".sense").first
    expect(card.locator("h2")).to_contain_text("the river0 river1")
    for text in ("bank%1:17:01::", "Neighbours", "Collocates", "record "):
        expect(card).to_contain_text(text)
    expect(page.get_by_text("bank%1:06:00::")).to_be_visible()


def test_a_sense_with_no_gloss_is_labelled_by_its_collocates_in_this_corpus(open_word, induced, tmp_path):
    texts = [f"{at} farm1 of the {topic}1 bank {topic}2" for at in range(9) for topic in ("river", "money")]
    page = open_word("bank", polyseme.build_site(induced, texts, tmp_path))
    labels = {label.strip() for label in page.locator(".sense h2").all_inner_texts()}
    assert {frozenset(label.removeprefix("near ").split(", ")) for label in labels} == {
        frozenset({f"{topic}1", f"{topic}2"}) for topic in ("river", "money")
    }
    assert set(", ".join(page.locator("dt:has-text('Neighbours') + dd").all_inner_texts()).split(", ")) <= {
        "",
        *" ".join(texts).split(),
    }
    expect(page.locator("dt", has_text="Stability").first).to_contain_text(
        "how well this sense is found again"
    )


def test_the_earliest_uses_are_the_first_confident_ones(open_word, tmp_path):
    en = polyseme.load("en")
    texts = ["They sat on the bank of the river.", "The bank lent them money.", "It was a bank.", "A bank."]
    texts += ["Reeds grew on the muddy bank.", "She paid her wages into the bank.", "They passed the bank."]
    records = [
        {"text": f"{text[:-1]} on day {at}.", "date": f"{1990 - 7 * at % 90}-0{1 + at % 9}-11"}
        for at, text in enumerate(texts * 5)
    ]
    records.append({"text": "They walked to the bank on day 8.", "date": "1850-01-01"})
    rows = polyseme.find_uses(en, records, "bank", sort="date")
    page = open_word("bank", polyseme.build_site(en, records, tmp_path, 0, "bank", by="date"))
    skipped = 0
    for card in page.locator(".sense").all():
        sense = card.locator("p bdi").first.inner_text()
        own = [(fields["date"], use.probability >= 0.8) for use, fields in rows if use.sense == sense]
        assert card.locator(".earliest .date").all_text_contents() == [date for date, sure in own if sure][:3]
        skipped += sum(not sure for _, sure in own[:3])
    assert skipped


def test_the_plot_shows_every_period_with_its_count(open_word, download):
    page = open_word()
    for plot in page.locator("#plot"), page.locator("#phone-plot"):
        counts = plot.locator(".counts text").all_text_contents()
        assert plot.locator(".ticks text").all_text_contents() == TICKS and counts[2:4] == ["0", "3"]
        expect(plot.locator(".thin")).to_have_count(2)
    with download("its figures").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [sum(int(row["uses"]) for row in rows if row["group"] == name) for name in DECADES] == [
        *map(int, counts)
    ]
    page.get_by_text("The figures").click()
    expect(page.get_by_role("row", name="1930–1939")).to_contain_text("thin")


def test_a_saved_plot_stands_alone(open_word, download):
    open_word()
    path = download("the plot")
    root = ElementTree.parse(path).getroot()
    text = " ".join(root.itertext())
    assert (path.name, root.tag) == ("bank-shares.svg", "{http://www.w3.org/2000/svg}svg")
    assert all(part in text for part in (*TICKS, "the river0 river1", "[bank%1:17:01::]", "thin evidence"))


def test_a_long_timeline_goes_on_in_further_panels(induced, tmp_path):
    changes = polyseme.measure_change(induced, planted.dated_records(), "year", period="year")
    changes.report(["bank", "otter"]).write(tmp_path / "plot.svg")
    plot = ElementTree.parse(tmp_path / "plot.svg").getroot().find("{*}g")
    ticks, counts = (plot.findall(f".//*[@class='{name}']/{{*}}text") for name in ("ticks", "counts"))
    assert [tick.text for tick in ticks] == list(map(str, range(1900, 1990)))
    assert [count.text for count in counts] == ["10"] * 90 and len(plot.findall(".//*[@class='ticks']")) == 2


def test_labels_are_groups_too(open_word, download, induced, tmp_path, hostile):
    records = [
        record | {"author": f"=a{at % 30}" if at % 2 else hostile}
        for at, record in enumerate(planted.dated_records())
    ]
    page = open_word("bank", polyseme.build_site(induced, records, tmp_path / "site", by="author"))
    page.get_by_label("author").first.select_option(hostile)
    expect(page.locator("#shown")).to_have_text("1–25 of 450 uses")
    assert "'=a1," in download("its figures").read_text("utf-8")
    assert hostile[:19] in "".join(ElementTree.parse(download("the plot")).getroot().itertext())


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (1e-9, "<1%"), (0.01, "1%"), (0.99, "99%"), (0.999, ">99%"), (1, "100%")]
)
def test_no_share_is_rounded_to_none_or_all(share, text):
    assert percent(share) == text


def test_a_click_on_the_map_gives_that_points_line(open_word):
    page = open_word()
    dots = page.eval_on_selector_all(
        "#map path", "dots => dots.map(dot => [dot.getBBox().x, dot.dataset.right + dot.dataset.left])"
    )
    assert {(x > 200, "money" in text) for x, text in dots} in (
        {(True, True), (False, False)},
        {(True, False), (False, True)},
    )
    dot = page.locator("#map path").nth(dots.index(min(dots)))
    dot.click(force=True)
    page.mouse.move(*(page.locator("#map").bounding_box()[side] + 300 for side in "xy"))
    expect(page.locator("#reading cite")).to_have_text(dot.get_attribute("data-source"))
    expect(page.locator("#reading .line")).to_contain_text(dot.get_attribute("data-right"))
    expect(page.locator("#reading")).to_be_in_viewport(ratio=1)


def test_a_page_prints_whole(open_word):
    page = open_word()
    page.emulate_media(color_scheme="dark")
    sheets = pypdf.PdfReader(io.BytesIO(page.pdf())).pages
    text = "".join("".join(sheet.extract_text() for sheet in sheets).split())
    selectors = ".legend a", "#plot .key text", ".wide [scope]", ".sense .line", "#lines cite"
    parts = [part for selector in selectors for part in page.locator(selector).all_text_contents()]
    assert not [part for part in parts if part.isascii() and "".join(part.split()) not in text]
    assert len(parts) > 60 and "Download" not in text
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator(".legend .swatch").first).to_be_visible()


def test_a_phone_shows_whole_lines_and_a_plot_with_legible_text(page, open_word, site):
    page.set_viewport_size({"width": 320, "height": 600})
    for file in site.parent.rglob("*.html"):
        page.goto(file.as_uri())
        page.eval_on_selector_all("details", "all => all.forEach(one => one.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.set_viewport_size({"width": 375, "height": 600})
    open_word()
    expect(page.locator("#plot")).to_be_hidden()
    assert page.eval_on_selector("#phone-plot .ticks text", "text => 11 * text.getScreenCTM().c") > 10
    assert page.eval_on_selector_all(
        "#lines bdi", "all => all.every(side => side.getBoundingClientRect().right < 375)"
    )


def test_change_is_told_in_plain_words(page, open_word):
    page.get_by_text("By change").click()
    expect(page.locator("p:has(dfn)")).to_contain_text("Change is how much the shares")
    expect(page.locator("#words .moves").first).to_contain_text("1950–1989:")
    verdict = open_word().locator("#verdict")
    for text in "is more than chance", "between 1900–1949 and 1950–1989", "Rose from 0% to", "1 document.":
        expect(verdict).to_contain_text(text)
    expect(verdict.locator("dfn")).to_have_text(["Change", "more than chance"])


def test_distance_is_told_with_lines_and_named_periods_are_all_shown(open_word, tmp_path):
    frames = "They fished from the muddy bank of the river on day {}.", "The bank lent them money on day {}."
    records = [{"text": frames[at >= 40].format(at), "year": 1900 + at} for at in range(80)]
    # This sense is the commonest, and no period has it.
    records += [
        {"text": f"The pilot had to bank the plane sharply on day {at}.", "year": 2000} for at in range(50)
    ]
    periods = "1800-1899,1900-1939,1940-1979"
    site = polyseme.build_site(polyseme.load("en"), records, tmp_path, 0, "bank", by="year", period=periods)
    page = open_word("bank", site)
    expect(page.locator("#verdict")).to_contain_text("Distance is how much the word’s meaning")
    expect(page.locator("#verdict li").first).to_contain_text("bank%1:14:00:: Rose from 0% to 100%")
    expect(page.locator("#contrast .line")).to_contain_text(["river"] * 3 + ["money"] * 3)
    expect(page.locator("#plot .ticks text")).to_have_text(periods.replace("-", "–").split(","))
    expect(page.locator("#plot .counts text")).to_have_text(["0", "40", "40"])
    ids, key = page.locator(".legend .id").all_inner_texts(), page.locator("#plot .key").text_content()
    assert re.findall(r"\[(.+?)]", key) == ids and len(ids) == 3
