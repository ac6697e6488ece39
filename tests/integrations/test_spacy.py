import cloudpickle
import planted
import pytest
import spacy
from spacy.tokens import DocBin, Token

import polyseme


def pipeline(path, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("polyseme", config={"model": str(path), **config})
    return nlp


def senses(doc):
    return [token._.sense for token in doc]


def test_tokens_get_the_models_tags_in_any_process(induced, induced_file, lines):
    nlp, texts = pipeline(induced_file), ["", *lines[:300]]
    expected = [[tag.sense for tag in tags] for tags in induced.tag_many(texts)]
    assert [senses(nlp(text)) for text in texts] == expected
    assert list(map(senses, nlp.pipe(texts, n_process=2, batch_size=50))) == expected
    assert nlp("money1 bank")[1]._.sense_probability == pytest.approx(
        induced.tag("money1 bank")[1].probability
    )


def test_phrases_signs_and_addresses(linked, tmp_path):
    linked.save(tmp_path / "m")
    doc = pipeline(tmp_path / "m")("😀  Hot dogs, qwzx @otter www.otter.com/dog")
    assert senses(doc) == [
        None,
        None,
        "hot_dog%1:13:00::",
        "hot_dog%1:13:00::",
        None,
        None,
        "otter%1:05:00::",
        None,
    ]


def test_senses_survive_docbin_and_slicing(induced_file):
    nlp = pipeline(induced_file)
    doc, stored = nlp("money1 money2, bank otter"), DocBin(store_user_data=True)
    stored.add(doc)
    (back,) = DocBin().from_bytes(stored.to_bytes()).get_docs(spacy.blank("en").vocab)
    assert senses(back) == senses(doc) == ["money1#1", "money2#1", None, "bank#1", "otter#1"]
    assert senses(doc[3:].as_doc(copy_user_data=True)) == ["bank#1", "otter#1"]


def test_a_pickled_pipeline_brings_its_attributes(induced_file):
    pickled = cloudpickle.dumps(pipeline(induced_file))
    Token.remove_extension("sense")
    assert senses(cloudpickle.loads(pickled)("otter")) == ["otter#1"]


def test_tagging_again_replaces_the_tags(induced_file):
    doc = pipeline(induced_file)("bank")
    assert senses(doc) != [None] == senses(pipeline(induced_file, min_probability=0.999)(doc))


def test_a_saved_pipeline_holds_its_model(induced, tmp_path):
    induced.save(tmp_path / "m")
    pipeline(tmp_path / "m").to_disk(tmp_path / "pipeline")
    (tmp_path / "m").unlink()
    assert senses(spacy.load(tmp_path / "pipeline")("otter")) == ["otter#1"]


def test_config_overrides_apply_on_load(induced_file, linked, tmp_path):
    other, saved = str(tmp_path / "other"), tmp_path / "pipeline"
    linked.save(other)
    pipeline(induced_file).to_disk(saved)
    for config, word, expected in [
        ({"components.polyseme.model": other}, "otter", "otter%1:05:00::"),
        ({"components": {"polyseme": {"model": other}}}, "otter", "otter%1:05:00::"),
        ({"components.polyseme.model": None}, "otter", "otter#1"),
        ({"components.polyseme.min_probability": 0.999}, "bank", None),
    ]:
        nlp = spacy.load(saved, config=config)
        nlp.to_disk(tmp_path / "again")
        assert senses(nlp(word)) == senses(spacy.load(tmp_path / "again")(word)) == [expected]
    with pytest.raises(polyseme.ModelFileError, match="missing"):
        spacy.load(saved, config={"components.polyseme.model": str(tmp_path / "missing")})


def test_so_do_those_of_a_variable_under_any_component_name(induced, linked, tmp_path):
    induced.save(tmp_path / "m")
    linked.save(tmp_path / "other")
    nlp = spacy.blank("en", config={"paths": {"senses": str(tmp_path / "m")}})
    nlp.add_pipe(
        "polyseme", "wsd", config={"model": str(tmp_path / "m")}, raw_config={"model": "${paths.senses}"}
    )
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "m").unlink()
    assert senses(spacy.load(tmp_path / "pipeline")("otter")) == ["otter#1"]
    nlp = spacy.load(tmp_path / "pipeline", config={"paths.senses": str(tmp_path / "other")})
    assert senses(nlp("otter")) == ["otter%1:05:00::"]


def test_a_pretokenized_model_reads_spacys_tokens(lines):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("polyseme")
    assert not hasattr(component, "model")  # spaCy probes for one, on some runs, before from_disk.
    with pytest.raises(polyseme.OptionError, match="name a model"):
        nlp("otter")
    component.sense_model = polyseme.train(lines[:500], "cbow", pretokenized=True, **planted.QUICK)
    assert list(map(senses, nlp.pipe(["(bank).", "otter"]))) == [[None, "bank#1", None, None], ["otter#1"]]


def test_en_reads_raw_text_or_trusts_the_pipelines_annotations():
    nlp = pipeline("en", encoder="fast")
    raw = nlp("I saw\nthe wood.")
    assert raw[1]._.sense.startswith("see%2") and raw[3]._.sense is None
    parsed = nlp.make_doc(raw.text)
    parsed[1].pos_, parsed[1].lemma_, parsed[4].pos_ = "VERB", "saw", "PRON"
    again, parsed = nlp.pipe([raw.text, nlp(parsed)])
    assert senses(again) == senses(raw) and raw[4]._.sense.startswith("wood%1")
    assert parsed[1]._.sense.startswith("saw%2") and senses(parsed)[2:] == [None] * 4


def test_the_encoder_setting_applies_to_a_saved_pipeline_too(tmp_path):
    with pytest.raises(polyseme.OptionError, match="no encoder 'slow'"):
        pipeline("en", encoder="slow")("bank")
    (tmp_path / "g.csv").write_text("lemma,id,gloss\nbank,shore,the land beside a river\n")
    polyseme.train(base="en", inventory=tmp_path / "g.csv", output=tmp_path / "m")
    pipeline(tmp_path / "m").to_disk(tmp_path / "pipeline")
    assert senses(spacy.load(tmp_path / "pipeline")("the river bank"))[2] == "shore"
    with pytest.raises(polyseme.OptionError, match="no encoder 'slow'"):
        spacy.load(tmp_path / "pipeline", config={"components.polyseme.encoder": "slow"})
