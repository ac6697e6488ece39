import gzip
import lzma
import shutil

import pytest
from tiny_lexicons import BODY, EXTENSION, LMF

from polyseme import InputError
from polyseme.lexicon.sources import read_inventory


def read(tmp_path, content, name="tiny.xml"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_inventory(tmp_path / name)


def glosses(inventory):
    return [inventory.synsets[sense.synset].definition for sense in inventory.senses]


def test_keys_glosses_counts_relations_and_forms(tmp_path):
    inventory = read(tmp_path, LMF)
    assert [(sense.lemma, sense.id, sense.count) for sense in inventory.senses] == [
        ("goose", "goose%1:05:00::", 4),
        ("goose", "goose%1:18:00::", 0),
        ("silly", "silly-1", 0),
    ]
    assert glosses(inventory) == ["a big bird", "a naïve person", ""]
    assert [synset.pos for synset in inventory.synsets] == ["n", "n", "a"]
    assert inventory.synsets[0].examples == ["it honks"]
    assert list(zip(*inventory.relations, strict=True)) == [(1, 0, "also"), (1, 2, "derivation")]
    assert inventory.is_english and inventory.forms["goose", "n"] == ["geese"]


SAVED = {
    "relaxed.xml": LMF.replace("WN-LMF-1.1", "WN-LMF-relaxed-1.1"),
    "lower.xml": LMF.replace("UTF-8", "utf-8"),
    "bom.xml": "\ufeff" + LMF.replace("\n", "\r\n"),
    "one-line.xml": LMF.replace("\n", " "),
    "bare.xml": BODY,
    "utf-16.xml": LMF.replace("UTF-8", "UTF-16").encode("utf-16"),
    "latin-1.xml": LMF.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "1.0.xml": LMF.replace("https://globalwordnet.github.io/schemas/dc/", "http://purl.org/dc/elements/1.1/"),
    "a.xml.gz": gzip.compress(LMF.encode()),
    "a.XML.xz": lzma.compress(LMF.encode()),
    "no-suffix": LMF,
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name):
    assert read(tmp_path, SAVED[name], name).fingerprint == read(tmp_path, LMF).fingerprint


@pytest.mark.parametrize("name", ["collection", "collection/tiny", "a.tgz", "a.tar.xz", "a.tar", "a.zip"])
def test_packages_and_archives(tmp_path, name):
    (package := tmp_path / "collection/tiny").mkdir(parents=True)
    (package / "README.md").write_text("The root is <LexicalResource>.")
    plain = read(package, LMF)
    if kind := {"a.tgz": "gztar", "a.tar.xz": "xztar", "a.tar": "tar", "a.zip": "zip"}.get(name):
        shutil.move(shutil.make_archive(tmp_path / "packed", kind, tmp_path, "collection"), tmp_path / name)
        whole = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=f"cut-{name}"):
            read(tmp_path, whole[:200], f"cut-{name}")
    assert read_inventory(tmp_path / name).fingerprint == plain.fingerprint


@pytest.mark.parametrize(
    ("bird", "fool", "first"),
    [
        ('n="2"', 'n="1"', "a naïve person"),
        ('n="1"', "", "a big bird"),
        ("", 'n="1"', "a naïve person"),
        ('n="0"', 'n="0"', "a big bird"),
        ('n=""', 'n="2"', "a big bird"),
    ],
)
def test_senses_follow_their_numbers_or_else_their_order(tmp_path, bird, fool, first):
    numbered = LMF.replace('synset="bird"', f'synset="bird" {bird}').replace('"goose-2"', f'"goose-2" {fool}')
    assert glosses(read(tmp_path, numbered))[0] == first


@pytest.mark.parametrize(
    ("lemma", "sense_id", "key"),
    [
        ("rock 'n' roll", "oewn-rock_-ap-n-ap-_roll__1.10.00..", "rock_'n'_roll%1:10:00::"),
        ("o'er-the-top", "oewn-o-apos-er--the--top__3.00.00..", "o'er-the-top%3:00:00::"),
        ("km/h", "other-km-sol-h__1.28.00..", "km/h%1:28:00::"),
        ("tonic-sol-fa", "oewn-tonic-sol-fa__1.10.00..", "tonic-sol-fa%1:10:00::"),
        ("Wont", "oewn-wont__5.00.00.used-sp-to.00", "wont%5:00:00:used_to:00"),
    ],
)
def test_escaped_sense_keys(tmp_path, lemma, sense_id, key):
    content = LMF.replace('writtenForm="silly"', f'writtenForm="{lemma}"').replace("silly-1", sense_id)
    assert read(tmp_path, content).senses[-1].id == key


def test_an_extension_joins_its_base(tmp_path):
    with pytest.raises(InputError, match="only extends the lexicon 'oewn'; put both in a folder"):
        read(tmp_path, EXTENSION, "more.xml")
    read(tmp_path, LMF)
    inventory = read_inventory(tmp_path)
    assert glosses(inventory) == ["a big bird", "a naïve person", "a tailor's iron", "foolish"]
    assert [sense.count for sense in inventory.senses] == [4, 2, 0, 0]


@pytest.mark.parametrize(
    "change", [('"2024"', '"2025"'), ('"oewn" label="Tiny" language="en"', '"b" language="de"')]
)
def test_two_wordnets_are_not_mixed(tmp_path, change):
    read(tmp_path, LMF)
    read(tmp_path, LMF.replace(*change), "other.xml")
    with pytest.raises(InputError, match=r"several languages or versions.*oewn:2024"):
        read_inventory(tmp_path)


@pytest.mark.parametrize(
    "content",
    ["<html/>", LMF[:-40], LMF.replace('"daft"/>', '"none"/>'), LMF.replace(' synset="bird"', "")],
)
def test_other_xml_is_refused(tmp_path, content):
    with pytest.raises(InputError, match=r"cut short|WN-LMF"):
        read(tmp_path, gzip.compress(content.encode())[:-9], "cut.xml.gz")
    with pytest.raises(InputError, match="WN-LMF"):
        read(tmp_path, content)
