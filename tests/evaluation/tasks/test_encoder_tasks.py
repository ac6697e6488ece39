import json

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

import polyseme
from polyseme.cli import main
from polyseme.encoders.space import Reading, SpaceEncoder
from polyseme.evaluation.tasks import russe
from polyseme.kernels.network_shape import WIDTH
from polyseme.lexicon.universal import WORD_CLASSES
from polyseme.support.ragged import owners

RIVER, MONEY = "river1 bank", "money1 bank"


class ByFirstLetter(SpaceEncoder):
    """Two uses have cosine 1 if their texts start with the same letter, and otherwise 0."""

    def __init__(self):
        super().__init__(msgspec.structs.replace(polyseme.encoder("fast").description, topic_pull=0), {})
        self.texts_read = 0

    def _read_text(self, words):
        self.texts_read += len(words.offsets) - 1
        letters = words.points[words.spans.starts[words.offsets[:-1]]][owners(words.offsets)] % WIDTH
        return Reading(np.eye(WIDTH, dtype=np.float32)[letters], np.zeros((len(letters), len(WORD_CLASSES))))


def write_split(stem, pairs):
    stem.parent.mkdir(parents=True, exist_ok=True)
    common = {"lemma": "bank", "pos": "NOUN", "start1": "7", "end1": "11", "start2": "7", "end2": "11"}
    items = [
        common | {"id": str(at), "sentence1": RIVER, "sentence2": pair[0]} for at, pair in enumerate(pairs)
    ]
    answers = [{"id": str(at), "tag": pair[1]} for at, pair in enumerate(pairs)]
    stem.with_name(f"{stem.name}.data").write_text(json.dumps(items))
    stem.with_name(f"{stem.name}.gold").write_text(json.dumps(answers[::-1]))


@pytest.fixture
def mcl_wic(tmp_path):
    right = [(RIVER, "T"), (MONEY, "F")]
    write_split(tmp_path / "mcl/training/training.en-en", right * 3)
    write_split(tmp_path / "mcl/dev/multilingual/dev.en-en", right * 2)
    write_split(tmp_path / "mcl/dev/multilingual/dev.fr-fr", [(RIVER, "F"), (MONEY, "F")])
    return tmp_path / "mcl"


def accuracy(report):
    return report.scores["accuracy"].all.value


def test_mcl_wic_averages_languages_under_the_english_threshold(mcl_wic, induced):
    encoder = ByFirstLetter()
    for subject in encoder, induced:
        report = polyseme.evaluate(subject, "mcl-wic", mcl_wic)
        assert (report.items, accuracy(report)) == (6, 75)
        assert {name: accuracy(part) for name, part in report.parts.items()} == {"en": 100, "fr": 50}
    assert encoder.texts_read == 2 * 3  # Each of the three files has two distinct uses.
    report = polyseme.evaluate(encoder, "mcl-wic", mcl_wic, sample=2, languages="fr")
    assert (accuracy(report), report.notes["training_pairs"]) == (50, 2)
    with pytest.raises(polyseme.OptionError, match="choose from en, fr"):
        polyseme.evaluate(encoder, "mcl-wic", mcl_wic, languages="de")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"11"', '"99"', "item 0"), ('"7"', '"x"', "start1"), ('"id": "1"', '"id": "9"', "no answer for 9")],
)
def test_a_damaged_pair_is_named(mcl_wic, old, new, message):
    data = mcl_wic / "dev/multilingual/dev.fr-fr.data"
    data.write_text(data.read_text().replace(old, new))
    with pytest.raises(polyseme.InputError, match=message):
        polyseme.evaluate("fast", "mcl-wic", mcl_wic)


def test_a_model_in_the_sense_space_is_scored_through_its_encoder(mcl_wic):
    command = ["evaluate", "en", "mcl-wic", str(mcl_wic), "--encoder", "fast", "--json"]
    report = json.loads(CliRunner().invoke(main, command).stdout)
    assert report["notes"]["measure"] == "cosine"
    assert report["scores"]["accuracy"]["all"]["value"] == accuracy(
        polyseme.evaluate("fast", "mcl-wic", mcl_wic)
    )
    with pytest.raises(polyseme.OptionError, match="an encoder has none"):
        polyseme.evaluate("fast", "wsd", mcl_wic)
    with pytest.raises(polyseme.OptionError, match="--encoder is for"):
        polyseme.evaluate("fast", "mcl-wic", mcl_wic, encoder="fast")


def test_russe_and_mcl_wic_are_found_in_a_folder(mcl_wic, tmp_path, induced):
    rows = [
        "context_id\tword\tgold_sense_id\tpredict_sense_id\tpositions\tcontext",
        "1\tbank\t1\t\t0-6,7-11\triver1 bank",
        "2\tbank\t1\t\t8-12\t river2 bank",
        '3\tbank\t2\t\t9-13\t"money1 "" bank"',
    ]
    (tmp_path / "train.csv").write_text("\n".join(rows))
    (mcl_wic / "train.csv").write_text("text,label\n")
    assert [text[slice(*span)] for (text, span), _ in russe.read_uses(tmp_path)["bank"]] == ["bank"] * 3
    for subject in ByFirstLetter(), induced:
        reports = polyseme.evaluate_all(subject, tmp_path)
        assert list(reports) == ["mcl-wic: mcl", "russe: train.csv"]
        report = reports["russe: train.csv"]
        assert (report.scores["ARI"].all.value, report.baselines["ARI of one cluster"].all.value) == (1, 0)
