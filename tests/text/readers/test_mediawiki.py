import bz2

import pytest
from tiny_documents import dump, read, texts, wiki_page


def prose(folder, markup):
    [text] = texts(folder, "wiki.xml", dump(wiki_page(markup)))
    return " ".join(text.split())


def test_a_dump_gives_the_prose_of_its_articles(tmp_path):
    markup = "{{Infobox|a=b}}A '''[[bank]]''' [[Loan|lends]]<ref>x</ref>."
    markup += "[[Datei:a.png|mini]][[fr:Banque]][[Bild:b.JPG|rechts]]__KEIN_INHALT__"
    markup += "<graph>{}</graph><li>x</li><li>y</li>"
    others = wiki_page("chat", extra="<ns>1</ns>"), wiki_page("#REDIRECT [[x]]", extra="<redirect/>")
    content = bz2.compress(dump(wiki_page(markup), *others).encode())
    assert texts(tmp_path, "wiki.xml-p1p9.bz2", content) == ["A bank lends. x y"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("1{{nbsp}}km a{{snd}}b c{{Mdash}}d e{{unknown|x}}f", "1 km a – b c—d e f"),
        ("''Bank''{{'s}} go{{shy}}vern{{cn}}, a<br>b<ref name=x/>c", "Bank’s govern, a b c"),
        ("ba<b>n</b>k<!-- <ref> -->s, 1 < 2 <nowiki>[[a]]</nowiki>", "banks, 1 < 2 [[a]]"),
        ("a\n{| class=x\n| x {{x|}}\n|}\n* b\n== x ==\n[//example.org c]", "a b c"),
        ("a\n{| class=x\n|-\n! x\n| x\n{{end}}\nb", "a b"),
        ("a [[x|b {{x|c", "a b c"),
        ("a<ref>{{cite|x</ref> b <!-- x", "a b"),
    ],
)
def test_words_stay_apart_and_no_markup_leaks(tmp_path, markup, expected):
    assert prose(tmp_path, markup) == expected


@pytest.mark.parametrize(
    "opening",
    ["<div>", '<span class="x">', "</b>", "<ref>", "<nowiki>", "{{", "[[", "]]", "\n{|\n", "[//example.org "],
)
def test_thousands_of_things_that_are_never_closed(tmp_path, opening):
    assert prose(tmp_path, f"{opening}a " * 20_000).split() == ["a"] * 20_000


def test_export_schema_0_3(tmp_path):
    pages = {"Bank": "a", "Talk:Bank": "x", "Banks": "#redirect [[Bank]]", "Banks: A History": "b"}
    content = dump(*(wiki_page(markup, title, extra="") for title, markup in pages.items()))
    records = read(tmp_path, "wiki.xml", content)
    assert [(record.place, record.text) for record in records] == [("Bank", "a"), ("Banks: A History", "b")]
