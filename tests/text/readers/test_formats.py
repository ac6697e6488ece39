"""Each file is read as what it is, or refused by name."""

import gzip
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from tiny_documents import PARAGRAPHS, SAMPLES, read, texts, zipped

from polyseme import InputError, MissingExtraError
from polyseme.text.readers.reader import Reader

FORMATS = {name: name.partition(".")[2] for name in SAMPLES}
FORMATS |= {"tei.xml": "tei", "wiki.xml": "mediawiki", "a.vert": "vertical", "a.tsv": "csv"}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_is_read_by_its_name_or_the_option(tmp_path, name):
    content = SAMPLES[name]()
    assert texts(tmp_path, name, content) == PARAGRAPHS
    assert texts(tmp_path, f"{name.upper()}.gz", gzip.compress(content)) == PARAGRAPHS
    assert texts(tmp_path, "other.md", content, input_format=FORMATS[name]) == PARAGRAPHS


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"a.jsonl"}))
def test_a_certain_format_is_read_under_any_name_and_from_a_pipe(tmp_path, name):
    assert texts(tmp_path, "a.txt", SAMPLES[name]()) == PARAGRAPHS
    os.mkfifo(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        pool.submit((tmp_path / "pipe").write_bytes, SAMPLES[name]())
        assert [record.text for record in Reader().read(tmp_path / "pipe")] == PARAGRAPHS


@pytest.mark.parametrize(
    ("content", "options", "first"),
    [
        (b"a\n", {}, "a\n"),
        (b'{"text": "a"}\n', {"input_format": "jsonl"}, "a"),
        (b"id,text\r\n1,a\r\n", {"input_format": "csv"}, "a"),
        (b'id\ttext\n1\t"a" b\n', {}, '"a" b'),
        (b"1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n\n", {}, "a"),
        (b"<s>\na\nb\n</s>\n", {}, "a b"),
        (b"<mediawiki><page><revision><text>a</text></revision></page>", {}, "a"),
        (b"<teiCorpus><TEI><text><p>a</p></text></TEI>\n", {}, "a"),
    ],
)
def test_a_slow_pipe_gives_what_has_arrived(tmp_path, content, options, first):
    os.mkfifo(tmp_path / "pipe")
    items = Reader(**options).read(tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        arrived = pool.submit(next, items)
        with (tmp_path / "pipe").open("wb", buffering=0) as pipe:
            pipe.write(content)
            item = arrived.result(timeout=60)
    items.close()
    assert getattr(item, "text", item) == first


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (r"{\rtf1\ansi The bank.\par}", "RTF"),
        ("%!PS-Adobe-3.0\n(bank) show\n", "PostScript"),
        ('<?xml version="1.0"?>\n<rss><item>The bank</item></rss>', "XML"),
        ("<p>The <b>bank</b>.</p>\n<p>A loan.</p>\n", "HTML or XML"),
        ('<doc id="1" title="Bank">\nA bank\nlends money.\nIt is\nby a river.\n</doc>\n', "HTML or XML"),
        ("1\tThe river bank.\n2\tA loan from the bank.\n", "a table"),
        ("id\tbody\n1\tThe river bank.\n", "a table"),
        ("The\tDT\tthe\nbanks\tNNS\tbank\n\nA\tDT\ta\n", "a table.*--input-format vertical"),
        ("2 3\nbank 0.1 -0.2 3e-4\nloan 1 2.5 3\n", "word vectors"),
        ("bank 0.1 -0.2 0.3 \nloan 1.0 2.5 3.0 \n", "word vectors"),
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "export"])
def test_other_markup_is_refused_until_it_is_asked_for(tmp_path, name, content, kind):
    with pytest.raises(InputError, match=f"{name} looks like .*{kind}.*--input-format text"):
        read(tmp_path, name, content)
    assert "".join(read(tmp_path, name, content, input_format="text")) == content


@pytest.mark.parametrize(
    "content",
    [
        "",
        "\tThe river bank.\n\tA loan.\n\t\tA verse.\t\n",
        "1.\tThe river bank.\n2.\tA loan.\n•\tA point.\n",
        "# Banks\n\nA <b>bank</b> lends.\n\n| a | b |\n",
        '<p align="center">\n<img src="logo.png">\n</p>\n\n# Banks\n\nA bank lends.\n',
        "<!-- a comment -->\nA bank lends.\n",
        "<ann> hello\n<bob> which bank?\n<ann> the river's\n",
        "<html> is how a page starts\nand so on\n",
        "<b>look</b> at this\nwhich bank?\nthat one\nok\n",
        "<3 this bank\n#loan\n",
        "text, images and sound\nare, all three, media\n",
        "1 2\n",
        "Room 1 2\nFloor 3 4\n",
        "ID3 tags, RIFF chunks and PAR1 files\n",
        "%PDF-1.4 is how one starts\n",
        "bank\nloan\nriver\n",
    ],
)
def test_prose_is_not_refused(tmp_path, content):
    assert "".join(read(tmp_path, "a.txt", content)) == content


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "old Office file"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "needs a password"),
        ("a.xlsx", zipped({"xl/workbook.xml": ""}), "Excel workbook"),
        ("a.csv", zipped({"xl/workbook.xml": ""}), "Excel workbook"),
        ("a.odt", zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "OpenDocument"),
        ("a.epub", zipped({"mimetype": "application/epub+zip"}), "EPUB"),
        ("a.zip", zipped({"a.txt": "bank"}), "ZIP archive"),
        ("a.tar.gz", gzip.compress(b"a.txt".ljust(257, b"\0") + b"ustar"), "tar"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", "an image"),
        ("a.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF", "an image"),
        ("a.bin", b"1 2\nbank \0\0\x80?\0\0\0@", "word vectors"),
        ("a.dat", bytes(range(200, 0, -1)), "a binary file"),
        ("a.html", bytes(range(256)), "a binary file"),
        ("a.pdf", b"Not found", "not a PDF"),
        ("a.docx", zipped({"a.txt": "bank"}), "not a Word document"),
        ("a.parquet", b"id,text", "not Parquet"),
    ],
)
def test_a_binary_file_is_named_and_not_blamed_on_its_encoding(tmp_path, name, content, kind):
    with pytest.raises(InputError, match=f"{name} is .*{kind}") as caught:
        read(tmp_path, name, content)
    assert "--encoding" not in str(caught.value)


@pytest.mark.parametrize("name", ["a.html", "tei.xml", "a.docx", "a.pdf", "a.parquet", "a.conllu"])
def test_a_missing_extra_is_named_with_the_file(tmp_path, monkeypatch, name):
    for library in "selectolax", "lxml", "docx", "pypdf", "pyarrow", "conllu":
        monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(MissingExtraError, match=rf"\[formats\].*{name}"):
        read(tmp_path, name, SAMPLES[name]())
    assert texts(tmp_path, "a.vert", SAMPLES["a.vert"]()) == PARAGRAPHS
