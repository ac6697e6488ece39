import json

import pytest
import xopen

from polyseme import InputError, OptionError
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.reading import Corpus
from polyseme.text.readers.reader import Reader
from polyseme.text.tokenizer import Tokenizer

TEXTS = ["Un été, à la banque; oui", 'the "river" bank']
PLAIN = "\n".join(TEXTS) + "\n"


def fingerprint(source, **options):
    return encode(Corpus(source, **options), Tokenizer(), 1).fingerprint


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    with xopen.xopen(path, "wb", threads=0) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.txt", "\ufeff" + PLAIN),
        ("CRLF.TXT", PLAIN.replace("\n", "\r\n")),
        ("blank-rows", "\n" + PLAIN.replace("\n", "\n \n")),
        ("unended.txt", PLAIN.strip()),
        *[(f"packed.txt.{suffix}", PLAIN) for suffix in ("gz", "bz2", "xz", "zst")],
        ("a.JSONL.gz", "\ufeff" + "\r\n\r\n".join(json.dumps({"id": 1, "Text": text}) for text in TEXTS)),
        ("a.csv", 'id,text\n1,"Un été, à la banque; oui"\n,\n2,"the ""river"" bank"\n'),
        ("semi.CSV", '\ufeffsep=;\r\nid; TEXT ;\r\n1;"Un été, à la banque; oui";\r\n\r\n2;the "river" bank;'),
        ("titled.csv", 'My notes\n\n"id","text"\n1,"Un été, à la banque; oui"\n2,the "river" bank\n'),
        ("bare.tsv", 'id\ttext\n1\t"Un été", à la banque; oui\n2\tthe "river" bank\n'),
        ("one-column.csv", "text\n" + PLAIN),
        ("a.tsv", "text\tid\n" + PLAIN.replace("\n", "\t7\n")),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    assert fingerprint(write(tmp_path / name, content)) == fingerprint(TEXTS)


def test_folders_and_lists_of_paths(tmp_path):
    files = [write(tmp_path / "a.txt", TEXTS[0]), write(tmp_path / "sub" / "b.txt.gz", TEXTS[1])]
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    write(tmp_path / ".DS_Store", b"\0")
    write(tmp_path / "old.polyseme", b"\0")
    sources = [tmp_path, str(tmp_path), files, list(map(str, files)), iter(files), map(str, files)]
    assert {fingerprint(source) for source in sources} == {fingerprint(TEXTS)}


def test_linked_folders_are_read(tmp_path):
    write(tmp_path / "elsewhere" / "b.txt", TEXTS[1])
    write(tmp_path / "corpus" / "a.txt", TEXTS[0]).with_name("link").symlink_to(tmp_path / "elsewhere")
    assert fingerprint(tmp_path / "corpus") == fingerprint(TEXTS)


def test_a_mistyped_path_is_not_taken_for_text(tmp_path):
    for source in (
        "missing.txt",
        ["missing.txt", "gone.txt"],
        [str(write(tmp_path / "a.txt", PLAIN)), "missing.txt"],
    ):
        with pytest.raises(InputError, match=r"missing\.txt: no such file"):
            fingerprint(source)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(tmp_path, encoding):
    path = write(tmp_path / "old.txt", PLAIN.encode(encoding))
    with pytest.raises(InputError, match=r"old\.txt.*--encoding"):
        fingerprint(path)
    assert fingerprint(path, encoding=encoding) == fingerprint(TEXTS)


@pytest.mark.parametrize(("content", "field"), [('{"text": "a"}\n', "text"), ("body\na\n", "body")])
def test_records_under_an_unknown_name_are_not_taken_for_plain_text(tmp_path, content, field):
    path = write(tmp_path / "export.log", content)
    with pytest.raises(OptionError, match="--input-format jsonl"):
        list(Reader(text_field=field).read(path))
    assert "".join(Reader(input_format="text").read(path)) == content


def test_an_unknown_encoding(tmp_path):
    with pytest.raises(OptionError, match="unknown encoding"):
        fingerprint(write(tmp_path / "a.txt", PLAIN), encoding="klingon")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("binary", bytes(range(128)), "is a binary file"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2, is not a JSON object"),
        ("a.jsonl", '{"body": "a"}', "only body; name one with --text-field"),
        ("a.jsonl", '{"text": 5}', "no string"),
        ("a.csv", "id,body\n1,a", "only id,body; name one with --text-field"),
        ("a.csv", "id,text\n1,a\n2,b, c", "line 3, has 3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b', "line 2, has a stray quote"),
        ("a.csv", "id,kind\n1,image\n2,text\n3,image", "only id,kind"),
        ("a.tsv", 'id\ttext\n1\t"a\n2\tb"', "line 2, has a stray quote"),
        ("a.xml", "<rss></rss>", "neither TEI nor a MediaWiki dump"),
        ("a.xml", "<mediawiki><page>", "cut short"),
    ],
)
def test_bad_files_are_explained(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        fingerprint(write(tmp_path / name, content))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:12] + bytes(range(255, 0, -1)) + data[12:]]
)
def test_damaged_archives(tmp_path, lines, suffix, damage):
    path = write(tmp_path / f"a.{suffix}", "\n".join(lines))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"a.{suffix}"):
        fingerprint(path)
