"""HTML, TEI, DOCX and PDF."""

import io
import subprocess
import sys

import docx
import pypdf
import pytest
from tiny_documents import PARAGRAPHS, SAMPLES, pdf_file, read, texts, word_file

from polyseme import InputError


@pytest.mark.parametrize(
    ("name", "unit"),
    [("a.html", "paragraph"), ("tei.xml", "paragraph"), ("a.docx", "paragraph"), ("a.pdf", "page")],
)
def test_a_file_is_one_document(tmp_path, name, unit):
    records = read(tmp_path, name, SAMPLES[name]())
    assert [(record.place, record.unit, record.continues) for record in records] == [
        (1, unit, False),
        (2, unit, True),
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>ri<b>v</b>er <i> bank</i>\n\t<a>AT&amp;T</a>", ["river bank AT&T"]),
        ("a<div>b<p>c</p>d</div>e<ul><li>f<li>g</ul><table><tr><td>h<td>i</table>", list("abcdefghi")),
        ("<p>a <br> b<img>c&nbsp;d go&shy;vern<wbr>ment<!-- x -->s", ["a\nb c\xa0d governments"]),
        ("<pre>a\n<b>b\nc</b></pre>d\ne", ["a\nb\nc", "d e"]),
        (
            "<title>x</title><style>x</style>a<nav>x</nav>b<script>x</script><template>x</template>",
            ["a", "b"],
        ),
        ('<p hidden>x<p style="display: none">x<div role="navigation">x</div><noscript>x</noscript>a', ["a"]),
        ('<head><title/><script src="a.js"/></head><body><p>a</p></body>', ["a"]),
        ("<font>" * 5000 + "a", ["a"]),
        ("", []),
    ],
    ids=range(9),
)
def test_html_reads_as_in_a_browser(tmp_path, source, expected):
    assert texts(tmp_path, "a.html", source) == expected


def test_html_fields(tmp_path):
    head = '<title> On\nbanks</title><meta name="Author" content="Ann"><meta name="date">'
    head += '<meta property="article:published_time" content="1987-03-14">'
    [record] = read(tmp_path, "a.htm", f"{head}<p>a")
    assert record.fields == {"title": "On banks", "author": "Ann", "date": "1987-03-14"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<div><head>A</head><p>ri<hi>v</hi>er\n  bank<!-- x -->s</p></div>", ["A", "river banks"]),
        ('<p>gov\n <lb break="no"/> ern-<lb break="no"/>ment<lb/>bank</p>', ["government bank"]),
        ('<p>govern-<lb/><fw>7</fw>\n<pb break="no"/><lb/>ment</p>', ["government"]),
        ("<p>govern-\n<lb/>ment Anglo-<lb/>Saxon</p>", ["government Anglo- Saxon"]),
        ("<p>b<choice>\n<sic>x</sic> <corr>an</corr>\n</choice>k</p>", ["bank"]),
        ("<p><choice><abbr>Dr</abbr><expan>Doctor</expan></choice></p>", ["Doctor"]),
        (
            "<p>a<note><p>x</p></note> <app><rdg>x</rdg><lem>b</lem></app><gap><desc>x</desc></gap>c</p>",
            ["a b c"],
        ),
        ("<p>b<subst>\n<del>x</del>\n<add>a</add>\n</subst>nk</p>", ["bank"]),
        (
            '<p><s><w>a</w><w>bank</w>\n<pc join="left">.</pc></s><s><w>It</w> <w>is</w></s></p>',
            ["a bank. It is"],
        ),
        ("<lg><l>a b</l><l>c</l></lg><lg><l>d</l></lg>", ["a b c", "d"]),
        (
            "<sp><speaker>X</speaker> <p>a</p> <stage>b</stage><l>c</l></sp><sp><p>d</p></sp>",
            ["a\nb\nc", "d"],
        ),
        ("<p>&own; &eacute;t&eacute; &amp;c</p>", ["a bank été &c"]),
    ],
)
def test_tei_gives_the_reading_text(tmp_path, body, expected):
    start = '<!DOCTYPE TEI.2 SYSTEM "absent.dtd" [<!ENTITY own "a <hi>bank</hi>">]>'
    source = f"{start}<TEI.2><teiHeader><p>x</p></teiHeader><text>{body}</text></TEI.2>"
    assert texts(tmp_path, "a.xml", source) == expected


def test_a_tei_corpus_holds_documents_with_their_own_fields(tmp_path):
    def document(title, source):
        author = "<author><forename>Ann</forename><surname>Lee</surname></author>"
        header = f"<titleStmt><title>{title}</title>{author}</titleStmt>"
        header += f"<publicationStmt><date>2020</date></publicationStmt><sourceDesc>{source}</sourceDesc>"
        return f"<TEI><teiHeader><fileDesc>{header}</fileDesc></teiHeader><text><p>a</p><p>b</p></text></TEI>"

    documents = document("A", '<bibl><date when="1790-01-08">Jan. 8</date></bibl>') + document("B", "")
    records = read(
        tmp_path, "a.tei", f'<teiCorpus xmlns="http://www.tei-c.org/ns/1.0">{documents}</teiCorpus>'
    )
    assert [record.continues for record in records] == [False, True, False, True]
    assert records[1].fields == {"title": "A", "author": "Ann Lee", "date": "1790-01-08"}
    assert records[2].fields == {"title": "B", "author": "Ann Lee", "date": "2020"}


def test_tei_opens_no_other_file(tmp_path):
    (tmp_path / "part.txt").write_text("elsewhere")
    start = f'<!DOCTYPE TEI [<!ENTITY other SYSTEM "{tmp_path / "part.txt"}">]>'
    with pytest.raises(InputError, match="needs an entity from another file"):
        read(tmp_path, "a.xml", f"{start}<TEI><text><p>&other;</p></text></TEI>")


def test_word_paragraphs_and_cells_come_in_order(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "x"
    document.add_heading("a")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "b"
    table.cell(1, 0).add_table(1, 1).cell(0, 0).text = "c"
    table.cell(1, 1).text = "d"
    document.add_paragraph("e\tf\ng").paragraph_format.tab_stops.add_tab_stop(100)
    document.save(content := io.BytesIO())
    assert texts(tmp_path, "a.docx", content.getvalue()) == ["a", "b", "c", "d", "e f\ng"]


def test_word_changes_are_accepted_and_links_are_text(tmp_path):
    def run(text, before=""):
        return f'<w:r>{before}<w:t xml:space="preserve">{text}</w:t></w:r>'

    box = f"<w:txbxContent><w:p>{run('box')}</w:p></w:txbxContent>"
    body = (
        f"<w:sdt><w:sdtContent><w:p>{run('ri')}<w:ins>{run('ver ')}</w:ins><w:del>{run('x')}</w:del>"
        f"<w:moveFrom>{run('x')}</w:moveFrom><w:hyperlink>{run('bank')}</w:hyperlink>"
        f"<w:r><w:instrText>PAGE</w:instrText></w:r>{run('x', '<w:rPr><w:vanish/></w:rPr>')}"
        f"{run('loan', '<w:br w:type="page"/>')}<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice>"
        f"<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p></w:sdtContent></w:sdt>"
    )
    assert texts(tmp_path, "a.docx", word_file(body.encode())) == ["river bank\nloan", "box"]


def test_pdf_pages_lose_their_margins_and_keep_their_words(tmp_path):
    pages = [
        ["On banks", "A loan in 1790 from", "the govern-", "- 7 -"],
        ["8 ANN LEE", "ment was large.", "It was paid."],
        ["On banks", "A loan in 1850 from", "a bank.", "ix"],
        ["10 ANN LEE"],
        None,
        ["The end.", "Page 12 of 12"],
    ]
    assert [(record.place, record.text) for record in read(tmp_path, "a.pdf", pdf_file(pages))] == [
        (1, "A loan in 1790 from\nthe govern-\nment"),
        (2, "was large.\nIt was paid."),
        (3, "A loan in 1850 from\na bank."),
        (6, "The end."),
    ]


def test_a_repeated_page_is_not_taken_for_margins(tmp_path):
    assert texts(tmp_path, "a.pdf", pdf_file([["a"], ["a"], ["b"]])) == ["a", "a", "b"]


@pytest.mark.parametrize("pages", [[None], [["Scanned by a library"], None, None, None, None]])
def test_a_scan_is_named(tmp_path, pages):
    with pytest.raises(InputError, match=r"a\.pdf has no text layer.*scan"):
        read(tmp_path, "a.pdf", pdf_file(pages))


def test_only_a_password_to_open_stops_reading(tmp_path):
    def encrypted(password):
        writer = pypdf.PdfWriter(clone_from=io.BytesIO(SAMPLES["a.pdf"]()))
        writer.encrypt(password, "owner", algorithm="RC4-128")
        writer.write(content := io.BytesIO())
        return content.getvalue()

    assert texts(tmp_path, "a.pdf", encrypted("")) == PARAGRAPHS
    with pytest.raises(InputError, match=r"a\.pdf needs a password"):
        read(tmp_path, "a.pdf", encrypted("secret"))


def test_a_flawed_pdf_is_read_quietly(tmp_path):
    (tmp_path / "a.pdf").write_bytes(SAMPLES["a.pdf"]().replace(b"startxref\n", b"startxref\n1"))
    script = "from polyseme.text.readers.reader import Reader; print(len(list(Reader().read('a.pdf'))))"
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("2\n", "")
