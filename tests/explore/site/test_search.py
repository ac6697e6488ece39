import pytest
from playwright.sync_api import expect

import polyseme


def test_search_and_reading_by_keyboard_alone(page):
    page.keyboard.press("/")
    page.keyboard.type("ÓTT")
    expect(page.locator("#words a").first).to_have_text("otter")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("otter")
    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("Bank\n")
    expect(page.locator("h1")).to_have_text("bank")
    page.wait_for_load_state()
    for _ in range(20):
        if page.evaluate("document.activeElement.id") != "map":
            page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#reading mark")).to_contain_text("bank", ignore_case=True)
    page.go_back()
    expect(page.locator("h1")).to_have_text("otter")


@pytest.mark.parametrize(
    ("typed", "reason", "links"),
    [
        ("ott", "This corpus lacks it", []),
        ("otetr", "Near spellings", ["otter"]),
        ("banks", "It is listed under", ["bank", "bank"]),
        ("river1", "only one sense", ["river12"]),
        ("<b>", "“<b>” has no page", []),
    ],
)
def test_only_an_exact_match_opens(page, typed, reason, links):
    page.get_by_role("searchbox").fill(typed)
    page.keyboard.press("Enter")
    expect(page.locator("#reason")).to_contain_text(reason)
    expect(page.locator("#reason a")).to_have_text(links)
    assert "index.html" in page.url


def test_a_search_from_a_words_page_is_explained_too(open_word):
    page = open_word()
    page.get_by_role("searchbox").fill("otte")
    page.keyboard.press("Enter")
    page.locator("#reason").get_by_role("link", name="otter").click()
    expect(page.locator("h1")).to_have_text("otter")


def test_words_of_grammar_and_words_past_the_limit_have_their_reasons(page, tmp_path):
    texts = ["They sat on the bank of the river.", "The bank lent money to the theatre.", "They had a right."]
    texts += ["Turn right at the corner.", "The answer is right."]
    page.goto(polyseme.build_site(polyseme.load("en"), texts, tmp_path, 0, ["bank", "theatre"]).as_uri())
    for typed, reason in ("the", "words of grammar"), ("right", "Other words have more evidence"):
        page.get_by_role("searchbox").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#reason")).to_contain_text(reason)


def test_back_and_the_other_ranking_keep_the_search(page):
    page.get_by_role("searchbox").fill("ott")
    for link in "By change", "otter":
        page.get_by_role("link", name=link).click()
    expect(page.locator("h1")).to_have_text("otter")
    for address in "change.html", "index.html":
        page.go_back()
        expect(page.get_by_role("searchbox")).to_have_value("ott")
        expect(page.locator("#words a")).to_have_text(["otter"])
        assert address in page.url
