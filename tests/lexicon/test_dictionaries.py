import pytest

from polyseme import InputError
from polyseme.lexicon.inventory import Inventory, ListedSense, Synset
from polyseme.lexicon.morphology import Morphology, stored_spelling
from polyseme.lexicon.sources import read_inventory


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


def test_counts_as_spreadsheets_and_r_write_them(tmp_path):
    inventory = read(tmp_path, "lemma,id,gloss,count\na,1,x,1.200E+03\nb,2,y,NA\nc,3,z,7.0\n")
    assert [sense.count for sense in inventory.senses] == [1200, 0, 7]


def test_a_lemma_is_the_same_however_its_accents_are_encoded(tmp_path):
    inventory = read(tmp_path, "caf\u00e9,1,a drink\ncafe\u0301,2,a bar\n")
    assert [sense.lemma for sense in inventory.senses] == ["caf\u00e9"] * 2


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
        ("lemma,id,gloss,pos\nbank,1,land, a steep slope\n", "'a steep slope' for a part of speech"),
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


@pytest.mark.parametrize(
    ("pos", "labels"),
    [
        (
            "n",
            "noun, masculine|n. m.|n.f.|nm|n m|Noun (plural)|(n.)|masculine noun|pl. n.|noun/adj.",
        ),
        ("v", "verb, transitive|v. tr.|v.t.|vi|tr. v.|phrasal verb|verb [with object]|Verb 2"),
        ("a", "adj.|a.|adjective, comparative|adj. & n.|s"),
        ("r", "adv.|adverb (informal)"),
        ("pronoun", "pronoun, personal|relative pronoun"),
    ],
)
def test_labels_of_parts_of_speech(tmp_path, pos, labels):
    content = "".join(f"bank\t{label}\ta seat\t{label}\n" for label in labels.split("|"))
    assert [row[3] for row in rows(read(tmp_path, content))] == [pos] * len(labels.split("|"))


@pytest.mark.parametrize(
    ("lemma", "pos", "wanted", "unwanted"),
    [
        ("city", "n", ["cities"], ["citys"]),
        ("woman", "n", ["women"], []),
        ("point of view", "n", ["points of view"], []),
        ("wild goose", "n", ["wild geese"], []),
        ("a", "n", [], ["as"]),
        ("u", "n", [], ["us"]),
        ("wa", "n", [], ["was"]),
        ("WA", "n", [], ["WAs"]),
        ("TV", "n", ["TVs"], []),
        ("hi", "n", [], ["his"]),
        ("Ga", "n", [], ["Gas"]),
        ("ad", "n", ["ads"], []),
        ("want ad", "n", ["want ads"], []),
        ("lb", "n", ["lbs"], []),
        ("soliloquy", "n", ["soliloquies"], ["soliloquys"]),
        ("attorney general", "n", ["attorneys general", "attorney generals"], []),
        ("president-elect", "n", ["presidents-elect"], []),
        ("runner-up", "n", ["runners-up"], []),
        ("take-off", "n", ["take-offs"], ["takes-off"]),
        ("age", "v", ["ageing", "aging"], []),
        ("eye", "v", ["eyeing", "eying"], []),
        ("dye", "v", ["dyeing"], ["dying"]),
        ("untie", "v", ["untying"], ["untiing"]),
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


def test_spellings_that_format_1_tables_have():
    forms = "ads soliloquies bingeing eying its banks"
    assert " ".join(map(stored_spelling, forms.split())) == "ad's soliloquys binging eyeing its banks"
