import numpy as np
import planted
import pytest

import polyseme
from polyseme.lexicon.inventory import Inventory, ListedSense, Synset
from polyseme.methods import train

RIVER, MONEY, UNSEEN, VERB = "bank%1:17:01::", "bank%1:14:00::", "bank%1:06:00::", "bank%2:40:00::"
QUICK = planted.QUICK | {"warm_epochs": 3}


def tags(model, topic, **narrowing):
    random = np.random.default_rng(5)
    return {
        model.disambiguate(planted.sentence(random, topic, "bank"), "bank", **narrowing).sense
        for _ in range(40)
    }


def test_seen_and_unseen_senses_are_found_and_have_vectors(linked):
    assert linked.provenance.method == "linked"
    for sense, topic in ((RIVER, "river"), (MONEY, "money"), (UNSEEN, "space")):
        assert tags(linked, topic, pos="n") == {sense}
        others = {RIVER, MONEY, UNSEEN} - {sense}
        assert linked.similarity(sense, f"{topic}20") > max(
            linked.similarity(other, f"{topic}20") for other in others
        )
    assert {sense.id: sense.count for sense in linked.senses("bank")}[UNSEEN] == 0
    assert [word for word, _ in linked.most_ambiguous()] == ["bank"]


def test_word_order_tells_noun_from_verb(tmp_path):
    """The two senses of "duck" have one gloss, so only other nouns and verbs can teach the difference."""
    random, words = np.random.default_rng(0), [f"{pos}{number}" for pos in "nv" for number in range(8)]
    uses = [f"{'my' if word[0] == 'n' else 'will'} {word}" for word in words]
    text = [planted.sentence(random, random.choice(planted.TOPICS), use) for use in uses * 200]
    rows = [f"{word}\t{word}-1\tfarm1\t{word[0]}" for word in words] + [
        "duck\tbird\tfarm1\tn",
        "duck\tdodge\tfarm1\tv",
    ]
    (tmp_path / "d.tsv").write_text("\n".join(rows))
    model = polyseme.train(text, inventory=tmp_path / "d.tsv", **QUICK)
    assert [model.tag(f"farm2 {word} duck farm3")[2].sense for word in ("my", "will")] == ["bird", "dodge"]


def test_a_wordnet_with_no_counts_goes_by_sense_order(monkeypatch):
    """All the glosses are the same, so the priors decide."""
    entries = [("be", "n"), *[("be", "v")] * 8, ("city", "n"), ("live", "v")]
    entries += [("the City", "n"), ("live in", "v"), ("for example", "r"), ("hot dog", "n")]
    entries += [("hot", "a"), ("dog", "n")]
    # Estimates are on the scale of a whole wordnet's counts.
    entries += [(f"filler{number // 30}", "n") for number in range(3000)]
    synsets = [Synset(str(number), pos, "farm1") for number, (_, pos) in enumerate(entries)]
    senses = [ListedSense(f"{lemma}%{number}", lemma, number) for number, (lemma, _) in enumerate(entries)]
    inventory = Inventory("", synsets, senses, {}, is_english=True)
    monkeypatch.setattr(train, "read_inventory", lambda *_: inventory)
    random, uses = np.random.default_rng(0), ["the city", "live in", "for example", "hot dog", "be"]
    text = [planted.sentence(random, "farm", use) for use in uses * 100]
    model = polyseme.train(text, inventory="mock", **QUICK)
    found = [[tag.sense for tag in model.tag(use)] for use in uses]
    assert found == [["the#1", "city%9"], ["live%10", "in#1"], ["for example%13"], ["hot dog%14"], ["be%1"]]
    verbs = list(model.tag("be")[0].probabilities.values())[1:]
    assert verbs == sorted(verbs, reverse=True) and verbs[0] > 2 * verbs[1]


def write_annotated(folder, form, uses):
    """Each use is a document: its topic and its sense."""
    random, documents, keys = np.random.default_rng(1), [], []
    for number, (topic, sense) in enumerate(uses):
        words = "".join(f"<wf>{word}</wf>" for word in planted.sentence(random, topic).split())
        if form == "semcor":
            tagged = f'<wf lemma="bank" pos="NN" lexsn="{sense.split("%")[1]}(a)">banks</wf>'
            documents.append(f"<context><s>{words}{tagged}<punc>.</punc></s></context>")
        else:
            tagged = f'<instance id="d{number}" lemma="bank" pos="NOUN">banks</instance>'
            documents.append(f"<text><sentence>{words}{tagged}</sentence></text>")
            keys.append(f"d{number} {sense}\n")
    root = "contextfile" if form == "semcor" else "corpus"
    (folder / "Tags.data.xml").write_text(f"<{root}>{''.join(documents)}</{root}>")
    (folder / "Tags.gold.key.txt").write_text("".join(keys))
    return folder


@pytest.mark.parametrize("form", ["semcor", "unified"])
def test_tagged_text_teaches_what_no_gloss_says(lines, wordnet, tmp_path, form):
    annotated = write_annotated(tmp_path, form, [("music", RIVER), ("farm", MONEY), ("sport", UNSEEN)] * 300)
    model = polyseme.train(lines, inventory=wordnet, annotated=annotated, **QUICK)
    assert [tags(model, topic) for topic in ("music", "farm", "sport")] == [{RIVER}, {MONEY}, {UNSEEN}]


def test_tags_from_another_inventory_are_refused(lines, wordnet, tmp_path):
    with pytest.raises(polyseme.InputError, match="no sense-tagged words"):
        polyseme.train(lines, inventory=wordnet, annotated=wordnet)
    with pytest.raises(polyseme.InputError, match="no key in --annotated"):
        polyseme.train(
            lines, inventory=wordnet, annotated=write_annotated(tmp_path, "unified", [("farm", "b%1")])
        )


def test_glosses_in_another_language_are_refused(lines, tmp_path):
    (tmp_path / "d.tsv").write_text("bank\t1\tGeldhaus\n")
    with pytest.raises(polyseme.InputError, match="one language"):
        polyseme.train(lines, inventory=tmp_path / "d.tsv")
