import gzip

import pytest

from polyseme import InputError
from polyseme.lexicon.inventory import Inventory, ListedSense, Synset
from polyseme.lexicon.morphology import Morphology
from polyseme.lexicon.sources import read_inventory

LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="oewn" label="Tiny" language="en" email="" license="" version="2024">
  <LexicalEntry id="goose"><Lemma writtenForm="goose" partOfSpeech="n"/><Form writtenForm="geese"/>
    <Sense id="oewn-goose__1.05.00.." synset="bird"><Count>4</Count></Sense>
    <Sense id="goose-2" synset="fool" dc:identifier="goose%1:18:00::">
      <SenseRelation relType="derivation" target="silly-1"/></Sense>
  </LexicalEntry>
  <LexicalEntry id="silly"><Lemma writtenForm="silly" partOfSpeech="s"/><Sense id="silly-1" synset="daft"/>
  </LexicalEntry>
  <Synset id="bird" ili="" partOfSpeech="n"><Definition>a big bird</Definition>
    <Example>it honks</Example></Synset>
  <Synset id="fool" ili="" partOfSpeech="n"><Definition>a fool</Definition>
    <SynsetRelation relType="also" target="bird"/></Synset>
  <Synset id="daft" ili=""/>
</Lexicon></LexicalResource>
"""


def read(tmp_path, content, name="dictionary.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_inventory(tmp_path / name)


def rows(inventory):
    synsets = [inventory.synsets[sense.synset] for sense in inventory.senses]
    return [(s.lemma, s.id, y.definition, y.pos) for s, y in zip(inventory.senses, synsets, strict=True)]


@pytest.mark.parametrize(
    "content",
    [
        "lemma\tid\tgloss\tpos\nBänk\tb1\ta seat, long\tn\nhot dog\th\tfood\t\n",
        "Bänk\tb1\ta seat, long\tNOUN\nhot  dog\th\tfood\n",
        'Bänk,b1,"a seat, long",n.\nhot dog,h,food,\n',
        "\ufeffMy words;;;\r\nPart of speech;Definition;Sense ID;Word\r\n"
        "noun;a seat, long;b1;Bänk\r\n;;;\r\n;food;h;hot dog",
        'lemma, id, gloss, pos, notes\n Bänk , b1, "a seat, long", n, x\nhot dog,h,food\nhot dog,h,food\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert rows(read(tmp_path, content)) == [
        ("Bänk", "b1", "a seat, long", "n"),
        ("hot dog", "h", "food", ""),
    ]


@pytest.mark.parametrize("start", ["", "# mine, v1, 2020\n", "Lemmas,Ids,Definitions\n"])
def test_the_first_row_is_data_only_if_it_is_no_header_or_comment(tmp_path, start):
    assert rows(read(tmp_path, start + "word,1,a; b; c\n")) == [("word", "1", "a; b; c", "")]


def test_examples_forms_and_counts(tmp_path):
    inventory = read(
        tmp_path, 'lemma,id,gloss,examples,forms,count\nBank,1,Sitz,"a, b | c","Bänke, Bänken",12\n'
    )
    assert (inventory.synsets[0].examples, inventory.senses[0].count) == (["a, b", "c"], 12)
    assert set(Morphology(inventory).forms("Bank", "")) == {"Bank", "Bänke", "Bänken"}


def test_ids_that_repeat_are_told_apart_by_lemma(tmp_path):
    inventory = read(tmp_path, "bank,1,slope\nbank,2,lender\nshore,1,slope\nbat,1,club\n")
    assert [(sense.id, sense.synset) for sense in inventory.senses] == [
        ("bank%1", 0),
        ("bank%2", 1),
        ("shore%1", 0),
        ("bat%1", 2),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column 'lemma'"),
        ("lemma,id,gloss\n", "no senses"),
        ("ID,Wort,Bedeutung\nb1,Bank,Geldhaus\n", "no column 'lemma'"),
        (
            "lemma,id,gloss,pos\nbank,1,land, beside water\n",
            "line 2, has 'beside water' for a part of speech",
        ),
        ("lemma,gloss\nbank,slope\n", "no column 'id'"),
        ("lemma,id,gloss\nbank,,slope\n", "line 2, has no id"),
        ("lemma,id,gloss\nbank,1,slope\nbank,1,lender\n", "line 3, gives 'bank' the id '1' again"),
        ("bank,1,slope\nbank,2,a firm, or its house\n", "line 2, has 4 cells.*quotes"),
        ("lemma,id,gloss,count\nbank,1,slope,1.234\n", "line 2, has the count"),
        ("lemma,id,gloss\nBänk,1,Sitz\n".encode("cp1252"), "--inventory-encoding"),
    ],
)
def test_a_bad_table_says_what_is_wrong(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("name", ["tiny.xml", "tiny.xml.gz"])
def test_wn_lmf(tmp_path, name):
    inventory = read(tmp_path, gzip.compress(LMF.encode()) if name.endswith("gz") else LMF, name)
    assert rows(inventory) == [
        ("goose", "goose%1:05:00::", "a big bird", "n"),
        ("goose", "goose%1:18:00::", "a fool", "n"),
        ("silly", "silly-1", "", "a"),
    ]
    assert (inventory.senses[0].count, inventory.synsets[0].examples) == (4, ["it honks"])
    assert list(zip(*inventory.relations, strict=True)) == [(1, 0, "also"), (1, 2, "derivation")]
    assert inventory.is_english and inventory.forms["goose", "n"] == ["geese"]


def test_wn_lmf_senses_follow_their_numbers(tmp_path):
    numbered = LMF.replace('synset="bird">', 'synset="bird" n="2">').replace('"goose-2"', '"goose-2" n="1"')
    inventory = read(tmp_path, numbered.replace("LMF-1.1", "LMF-1.4"), "a.xml")
    assert [gloss for _, _, gloss, _ in rows(inventory)] == ["a fool", "a big bird", ""]


@pytest.mark.parametrize("content", ["<html/>", LMF[:-40], LMF.replace('synset="daft"', 'synset="none"')])
def test_other_xml_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="WN-LMF"):
        read(tmp_path, gzip.compress(content.encode())[:-9], "cut.xml.gz")
    with pytest.raises(InputError, match="WN-LMF"):
        read(tmp_path, content, "tiny.xml")


@pytest.mark.parametrize(
    ("lemma", "pos", "wanted", "unwanted"),
    [
        ("city", "n", ["cities", "city's"], ["citys"]),
        ("woman", "n", ["women"], []),
        ("point of view", "n", ["points of view"], []),
        ("wild goose", "n", ["wild geese"], []),
        ("a", "n", [], ["as"]),
        ("gut", "v", ["guts", "gutted", "gutting"], []),
        ("hop", "v", ["hopped"], ["hoped", "hoping"]),
        ("hope", "v", ["hoped", "hoping"], ["hopped"]),
        ("be", "v", ["being", "was"], ["bed", "bing"]),
        ("be born", "v", ["was born"], []),
        ("travel", "v", ["traveled", "travelled"], []),
        ("big", "a", ["bigger", "biggest"], []),
        ("happy", "a", ["happier"], []),
    ],
)
def test_english_inflections(lemma, pos, wanted, unwanted):
    listed = {("goose", "n"): ["geese"], ("be", "v"): ["was"], ("bed", "v"): ["bed"]}
    inventory = Inventory("", [Synset("", "v", "")], [ListedSense("", "hope", 0)], listed, is_english=True)
    forms = set(Morphology(inventory).forms(lemma, pos))
    assert forms >= {lemma, *wanted} and forms.isdisjoint(unwanted)
