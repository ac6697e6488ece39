"""These run a real small transformer from the hub, under a random head."""

import importlib.util

import msgspec
import numpy as np
import pytest
import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError

import polyseme
from polyseme.encoders import stored
from polyseme.encoders.transformer.encoder import TransformerEncoder
from polyseme.encoders.transformer.network import Head
from polyseme.errors import MissingExtraError, ModelFileError, OptionError
from polyseme.kernels.cuda.device import torch_device
from polyseme.lexicon.sources import read_inventory
from polyseme.methods.glossary.model import glossary_model
from polyseme.support.progress import silent
from polyseme.text.words import split_words

# transformers imports the package `kernels`, whose extension module does this on Python 3.15.
pytestmark = pytest.mark.filterwarnings("ignore:type builtins.*multiple Py_tp_repr:DeprecationWarning")

BASE = "sentence-transformers/all-MiniLM-L6-v2"


def small_encoder(base=BASE):
    torch.manual_seed(0)
    arrays = {name: tensor.half().numpy() for name, tensor in Head(2 * 384, 32, 144).state_dict().items()}
    description = msgspec.structs.replace(
        polyseme.encoder("fast").description, name="small", base=base, layers=(1, 2), topic_pull=0
    )
    return TransformerEncoder(description, arrays)


@pytest.fixture(scope="module")
def small():
    try:
        hf_hub_download(BASE, "model.safetensors")
    except LocalEntryNotFoundError:
        pytest.skip("the hub cannot be reached")
    return small_encoder()


def test_a_vector_never_depends_on_the_batch(small):
    texts = ["The bank was shut.", "", "?", "She sat on the bank of a slow river " * 5, "bank"]
    alone = [small.read(split_words([text], False)).vectors for text in texts]
    np.testing.assert_array_equal(small.read(split_words(texts, False)).vectors, np.concatenate(alone))


def test_a_gpus_padded_batches_read_as_lone_windows_do(small):
    texts = ["She sat on the bank of a slow river. " * repeats for repeats in (90, 1, 0, 7, 2)] + [
        "?",
        "bank",
    ]
    words = split_words(texts, False)
    for found, expected in zip(small.on(torch_device("cuda")).read(words), small.read(words), strict=True):
        np.testing.assert_allclose(found, expected, atol=0.02)  # Either may round to bfloat16.


def test_text_past_the_window_is_read_with_its_context(small):
    opening = "Nothing much happened on that day. " * 120
    texts = [f"{opening}{words} bank" for words in ("the muddy river", "the money lending")]
    vectors = small.read(split_words(texts[:1], False)).vectors
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    river, money = small.embed(texts, [(len(text) - 4, len(text)) for text in texts])
    assert 0.3 < river @ money < 0.999


def test_a_span_may_lie_inside_a_run_of_chinese(small):
    whole, first, last = small.embed(["日本大学"] * 3, [(0, 4), (0, 2), (2, 4)])
    assert first @ last < min(whole @ first, whole @ last) < 0.999


def test_odd_characters_keep_their_places(small):
    plain, odd = small.embed(["a river bank", "a\triver \ud800\u00a0 bank"], [(8, 12), (11, 15)])
    assert plain @ odd > 0.99


def test_a_saved_model_keeps_its_own_head(small, tmp_path):
    (tmp_path / "glossary.tsv").write_text(
        "lemma\tid\tgloss\nbank\t1\tthe side of a river\nbank\t2\ta lender of money\n"
    )
    inventory = read_inventory(tmp_path / "glossary.tsv")
    model = glossary_model(small, inventory, silent)
    model.save(tmp_path / "model")
    loaded = polyseme.load(tmp_path / "model")
    assert loaded.encoder.description.base == BASE
    assert loaded.tag("by the bank") == model.tag("by the bank")
    np.testing.assert_array_equal(*(one.tag("by the bank")[2].context_vector for one in (loaded, model)))


def test_a_base_that_cannot_be_had_fails_in_one_line(tmp_path):
    with pytest.raises(ModelFileError, match=r"^[^\n]*connect once[^\n]*$"):
        small_encoder(str(tmp_path)).load()


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match="transformers"):
        stored.read_encoder(stored.SHIPPED / "accurate.encoder").load()


def test_the_shipped_heads_pin_their_bases():
    for name in "accurate", "multilingual":
        assert len(stored.read_encoder(stored.SHIPPED / f"{name}.encoder").description.revision) == 40
    with pytest.raises(OptionError, match="choose fast, accurate, multilingual"):
        polyseme.encoder("corpus")
