"""The commands with `en`, and with a model made from a glossary."""

import json

import conllu
import pytest
from commands import run, run_json

import polyseme
from polyseme.encoders.fast.encoder import FastEncoder
from polyseme.lexicon import download

RIVER = "We fished from the muddy bank of the river."
MONEY = "The bank lent money to its customers, as other banks had."
TEXT = f'{MONEY} Zoë Qwzx said "I was there!"'
GLOSSARY = """lemma,id,gloss
bank,shore,the sloping land beside a river or a lake
bank,lender,a financial institution that keeps deposits and lends money
river,stream,a large natural stream of water
"""


@pytest.fixture(autouse=True)
def without_wordnet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setattr(download, "_cached", lambda: tmp_path / "wordnet.zip")
    monkeypatch.setattr(download, "_download", lambda _: pytest.fail("WordNet was fetched"))


@pytest.fixture(scope="module")
def en():
    return polyseme.load("en")


@pytest.fixture(scope="module")
def glossary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("glossary")
    (folder / "g.csv").write_text(GLOSSARY)
    printed = run("train", "--base", "en", "--inventory", folder / "g.csv", "-o", folder / "m").stdout
    assert "3 senses from their glosses, by the fast encoder" in printed
    return folder / "m"


@pytest.fixture(params=["en", "glossary"])
def name(request, glossary):
    return "en" if request.param == "en" else glossary


@pytest.fixture
def tag(tmp_path):
    def tag(model, text, *options):
        (tmp_path / "a.txt").write_text(text, "utf-8")
        return run("tag", model, "a.txt", *options).stdout

    return tag


@pytest.mark.parametrize("least", [0, 0.999])
def test_json_lines_have_the_values_of_to_dict(tag, name, least):
    written = json.loads(tag(name, TEXT, "--min-probability", least))["tags"]
    for found, expected in zip(written, polyseme.load(name).tag(TEXT, least), strict=True):
        values = expected.to_dict() | {"probability": pytest.approx(expected.probability, abs=1e-6)}
        assert {"reason": None, "probabilities": expected.probabilities} | found == values
    assert (written[0]["sense"], written[0]["pos"], written[0]["reason"]) == (None, "DET", "a function word")


def test_each_line_of_a_wrapped_phrase_has_its_lemma(tag):
    text = (
        "After a long day of work in the city we all ate a hot\ndog with mustard and onions at the stand.\n"
    )
    first, second = (json.loads(line)["tags"] for line in tag("en", text).splitlines())
    assert (first[-1]["lemma"], second[0]["lemma"], second[0]["continues"]) == ("hot dog", "hot dog", True)
    assert second[1]["lemma"] == "with"


def test_conllu_has_every_lemma_and_part_of_speech(tag, en):
    tokens = [token for sentence in conllu.parse(tag("en", TEXT, "--format", "conllu")) for token in sentence]
    words = [token for token in tokens if token["upos"] != "PUNCT"]
    assert [(word["lemma"], word["upos"], word["misc"].get("Sense")) for word in words] == [
        (each.lemma, each.pos, each.sense) for each in en.tag(TEXT)
    ]
    assert "".join(token["lemma"] for token in tokens if token not in words) == ',."!"'


@pytest.mark.parametrize("least", [0, 1])
def test_word_keeps_every_inflection_with_or_without_a_sense(tag, name, least):
    lines = tag(name, f"{TEXT}\n\nA river.\n", "--word", "Bank", "--min-probability", least).splitlines()
    assert [[each["text"] for each in json.loads(line)["tags"]] for line in lines] == [
        ["bank", "banks"],
        [],
        [],
    ]


@pytest.mark.parametrize("word", ["turn down", "goose", "New York City"])
def test_word_finds_what_tagging_everything_does_and_encodes_no_other_passage(tag, monkeypatch, word):
    passages = "She turned the offer down.", "Wild geese flew over New York City.", "We love New_York City."
    text = "\n\n".join([*passages, *["Nothing at all happened on that day."] * 8, "这是一个没有分词的句子"])
    everything = [json.loads(line)["tags"] for line in tag("en", text).splitlines()]
    read, inputs = [], FastEncoder.inputs
    monkeypatch.setattr(
        FastEncoder, "inputs", lambda self, words: read.extend(words.texts()) or inputs(self, words)
    )
    found = [json.loads(line)["tags"] for line in tag("en", text, "--word", word).splitlines()]
    expected = [[each for each in tags if each["lemma"].replace("_", " ") == word] for tags in everything]
    assert any(found) and found == expected
    assert read and "Nothing" not in read


def test_word_works_in_every_format_with_a_corpus_model(tag, linked):
    linked.save("m")
    text, words = "Geese, otter and hot dogs qwzx\n", ("--word", "goose", "--word", "hot dog")
    assert [each["text"] for each in json.loads(tag("m", text, *words))["tags"]] == ["Geese", "hot dogs"]
    assert tag("m", text, *words, "--format=inline") == "goose%1:05:00::, otter and hot_dog%1:13:00:: qwzx\n"
    (sentence,) = conllu.parse(tag("m", text, *words, "--format=conllu"))
    assert [token["form"] for token in sentence if "Sense" in token["misc"]] == ["Geese", "hot dogs"]
    assert sentence[2]["lemma"] == "otter"
    (unsure,) = json.loads(tag("m", "otter bank", "--word=bank", "--min-probability=1"))["tags"]
    assert (unsure["text"], unsure["sense"]) == ("bank", None)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tag en --word bnak", "did you mean"),
        ("tag en --encoder slow", "choose fast"),
        ("change en a.txt --by file --encoder slow", "choose fast"),
        ("explore en a.txt -o site --encoder slow", "choose fast"),
        ("senses en bank --examples a.txt --encoder slow", "choose fast"),
        ("senses en bank --encoder fast", "without --examples"),
        ("similar en bank --by collocation", "only rank by cosine"),
        ("train -o m", "Missing argument 'CORPUS...'"),
        ("train -o m --base en", "needs a corpus"),
        ("train -o m --base en --inventory g.csv --preset paper", "without a corpus"),
        ("train -o m --base en --inventory g.csv --window 3", "no option --window"),
        ("train a.txt -o m --encoder fast --method muse", "leave --encoder out"),
    ],
)
def test_a_failure_is_one_line(command, message):
    result = run(*command.split())
    assert result.exit_code and message in result.stderr and result.stderr.count("\n") == 1


def test_queries(name, model_file):
    assert [run_json("info", model)["encoder"] for model in (name, model_file)] == ["fast", "corpus"]
    assert all(sense["gloss"] for sense in run_json("senses", name, "bank"))
    assert run_json("senses", name, "--topn", 1)[0]["senses"] > 1
    assert run_json("similar", name, "bank")


def test_examples_change_and_the_site(name, tmp_path):
    records = [
        {"text": f"{text[:-1]} on day {day}.", "year": year}
        for year, text in [(1900, RIVER), (2000, MONEY)]
        for day in range(20)
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    senses = run_json("senses", name, "bank", "--examples", "a.jsonl")
    assert sum(sense["examples"]["uses"] > 0 for sense in senses) > 1
    assert "bank" in [
        word["word"]
        for word in run_json("change", name, "a.jsonl", "--by", "year", "--min-count", 2)["words"]
    ]
    run("explore", name, "a.jsonl", "-o", "site")
    assert "muddy" in next(tmp_path.glob("site/words/bank-*.html")).read_text("utf-8")


def test_a_glossary_is_curated_exported_and_aligned_with_en(glossary, en, tmp_path):
    (tmp_path / "edits").write_text("name shore side\ndrop lender\n")
    assert run_json("curate", glossary, "edits", "-o", "new")["senses"] == 2
    assert run("export", "new", "-").stdout.splitlines()[1].startswith("bank#side ")
    assert run_json("align", glossary, "new")["matches"][0]["similarity"] == pytest.approx(1, abs=1e-4)
    mapping = polyseme.align(polyseme.load(glossary), en).mapping
    assert mapping["shore"].startswith("bank%1:17:") and not mapping["lender"].startswith("bank%1:17:")


def test_gaps_need_wordnets_glosses_and_never_fetch_them(en, model_of, wordnet, monkeypatch):
    induced = model_of({"bank": [[1, 0], [0, 1]], "river": [[1, 0]], "money": [[0, 1]]})
    without = polyseme.align(induced, en)
    assert without.lacks_glosses and without.gaps is None
    monkeypatch.setenv("WNSEARCHDIR", str(wordnet))
    assert polyseme.align(induced, en).gaps is not None


def test_a_glossary_may_have_phrases_alone(tmp_path):
    (tmp_path / "g.csv").write_text("lemma,id,gloss\nhot dog,food,a sausage in a bun\n")
    assert run_json("train", "--base", "en", "--inventory", "g.csv", "-o", "m")["senses"] == 1
    assert run_json("senses", "m") == run_json("similar", "m", "hot dog") == []
