import planted
import pytest
import tiny_wordnet
from tiny_lexicons import TAB

import polyseme
from polyseme.lexicon.sources import read_inventory


@pytest.fixture(autouse=True)
def princeton(wordnet, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(wordnet))


def read(tmp_path, content, name="wn-data-fra.tab"):
    (tmp_path / name).write_text(content, "utf-8")
    return read_inventory(tmp_path / name)


@pytest.mark.parametrize(
    "content", [TAB, TAB.replace("fra:lemma", "lemma"), "\ufeff" + TAB.replace("\n", "\r\n")]
)
def test_a_tab_file_takes_order_relations_and_missing_glosses_from_wordnet(tmp_path, content):
    inventory = read(tmp_path, content)
    synsets = {sense.id: inventory.synsets[sense.synset] for sense in inventory.senses}
    assert [(key, synset.pos, synset.definition) for key, synset in synsets.items()] == [
        ("apte%00002800-a", "a", "apte"),
        ("berge%00001600-n", "n", "berge"),
        ("berge%00001000-n", "n", "berge"),
        ("berge%00001300-n", "n", "la côte"),
        ("bord_de_mer%00001300-n", "n", "la côte"),
    ]
    assert synsets["berge%00001000-n"].english_gloss == tiny_wordnet.about("river")
    assert synsets["berge%00001300-n"].examples == ["sur la berge"]
    assert (0, 1, "@") in zip(*inventory.relations, strict=True) and not inventory.is_english


def test_wn_lmf_that_requires_omws_english_does_the_same(tmp_path):
    content = """<LexicalResource><Lexicon id="omw-fr" language="fr"><Requires id="omw-en" version="1.4"/>
        <LexicalEntry id="e"><Lemma writtenForm="berge" partOfSpeech="n"/>
        <Sense id="s" synset="omw-fr-00001000-n"/></LexicalEntry><Synset id="omw-fr-00001000-n" ili=""/>
        </Lexicon></LexicalResource>"""
    assert read(tmp_path, content, "omw-fr.xml").synsets[0].english_gloss == tiny_wordnet.about("river")


def test_synonyms_alone_tell_senses_apart(lines, tmp_path):
    members = [("00001000", "bank"), ("00001300", "river1"), ("00001100", "bank"), ("00001100", "money1")]
    (tmp_path / "a.tab").write_text("".join(f"{offset}-n\tlemma\t{lemma}\n" for offset, lemma in members))
    model = polyseme.train(lines, inventory=tmp_path / "a.tab", **planted.QUICK, warm_epochs=3)
    glosses = {sense.id: sense.gloss for sense in model.senses("bank")}
    for topic in ("river", "money"):
        tag = model.disambiguate(f"{topic}5 {topic}6 {topic}7 bank {topic}8 {topic}9", "bank")
        assert glosses[tag.sense] == tiny_wordnet.about(topic)


def test_another_version_of_wordnet_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tiny_wordnet.write(tmp_path / "other", first_offset=7)))
    with pytest.raises(polyseme.InputError, match=r"WordNet 3\.0.*set WNSEARCHDIR"):
        read(tmp_path, TAB)


@pytest.mark.parametrize("content", [TAB.replace("\t", ";"), TAB.replace("00001000-n", "1000-n")])
def test_a_row_that_cannot_be_read_is_named(tmp_path, content):
    with pytest.raises(polyseme.InputError, match=r"line 2.*with tabs"):
        read(tmp_path, content)


def test_a_table_named_tab_is_still_a_table(tmp_path):
    assert read(tmp_path, "bank\tb1\ta slope\n").synsets[0].definition == "a slope"
