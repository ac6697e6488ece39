import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import polyseme
from polyseme.encoders.fast.encoder import FastEncoder
from polyseme.encoders.space import TOPIC_WEIGHTS
from polyseme.errors import OptionError
from polyseme.kernels.cpu.topics import DECAY
from polyseme.kernels.network_shape import HEADS, REACH, TAPS
from polyseme.kernels.tables import unit
from polyseme.text.words import split_words

SENTENCE = (
    'Mr. Baker\'s well-known plant (a "glorptious" one, est. 1999) cost $5 - and it grew by the river bank! '
)


@pytest.fixture(scope="module")
def fast():
    return polyseme.encoder("fast")


def softmax(scores):
    powers = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e9))
    return powers / powers.sum(-1, keepdims=True)


def normalised(states):
    return states / np.sqrt((states**2).mean(1, keepdims=True) + 1e-6)


def reference(arrays, inputs, pull):
    """One passage through the network, in plain NumPy."""

    def table(name, rows):
        return arrays[name][rows] * arrays[f"{name}_scales"][rows][..., None].astype(float)

    words, count = inputs[:, 0], len(inputs)
    states = table("words", words) + table("features", inputs[:, 1:]).sum(1)
    distances = np.arange(count) - np.arange(count)[:, None] + REACH
    for layer, taps in enumerate(arrays["taps"]):
        padded = np.pad(normalised(states), ((TAPS // 2,) * 2, (0, 0)))
        states = states + sum(tap * padded[at : at + count] for at, tap in enumerate(taps))
        projected = normalised(states) @ arrays["attention_in"][layer]
        queries, keys, values = projected.reshape(count, 3, HEADS, -1).transpose(1, 2, 0, 3)
        scores = (
            queries @ keys.mT / np.sqrt(keys.shape[-1])
            + arrays["positions"][layer][:, distances % (2 * REACH)]
        )
        attended = softmax(np.where((distances >= 0) & (distances < 2 * REACH), scores, -1e9)) @ values
        states = states + attended.transpose(1, 0, 2).reshape(count, -1) @ arrays["attention_out"][layer]
        gates, signals = np.split(normalised(states) @ arrays["hidden_in"][layer], 2, 1)
        states = states + (gates.clip(0) * signals) @ arrays["hidden_out"][layer]
    states = normalised(states)
    vectors = states @ arrays["output"] + table("offsets", words)
    for word, state, vector in zip(words, states, vectors, strict=True):
        links = slice(*arrays["link_offsets"][word : word + 2])
        prototypes = arrays["link_prototypes"][links]
        scores = table("cues", prototypes) @ state / np.sqrt(len(state)) + arrays["link_biases"][links]
        vector += softmax(scores) @ table("prototypes", prototypes)
    vectors, classes = unit(vectors), softmax(states @ arrays["classes"].T)
    weights = DECAY ** np.abs(distances - REACH) * (distances != REACH) * (classes @ TOPIC_WEIGHTS)
    topics = weights @ (vectors - arrays["topic_mean"])
    return unit(vectors + pull * topics / np.sqrt((topics**2).sum(1, keepdims=True) + 1)), classes


@pytest.mark.parametrize("text", ["bank", SENTENCE, SENTENCE * 50])
def test_the_kernel_agrees_with_numpy(fast, text):
    words = split_words([text], False)
    for found, expected in zip(
        fast.read(words), reference(fast.arrays, fast.inputs(words), fast.description.topic_pull), strict=True
    ):
        np.testing.assert_allclose(found, expected, atol=2e-3)


@settings(deadline=None, max_examples=40, derandomize=True)
@given(st.lists(st.tuples(st.text('ab -("$\n.é', max_size=12), st.integers(0, 30)), max_size=5))
def test_a_passage_reads_the_same_to_the_bit_in_any_batch(fast, parts):
    texts = [signs + SENTENCE * repeats + signs for signs, repeats in parts]
    together = fast.read(split_words(texts, False))
    for number, table in enumerate(together):
        alone = [fast.read(split_words([text], False))[number] for text in texts]
        np.testing.assert_array_equal(table, np.concatenate([table[:0], *alone]))


@pytest.mark.parametrize("texts", [[], ["bank"], [SENTENCE * 30, "", "bank", SENTENCE, SENTENCE * 11]])
def test_a_gpu_reads_as_the_cpu_does(fast, texts):
    words, on_gpu = split_words(texts, False), polyseme.encoder("fast", device="cuda")
    assert pickle.loads(pickle.dumps(on_gpu)).gpu and not fast.gpu
    for found, expected in zip(on_gpu.read(words), fast.read(words), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_it_sees_word_order_case_and_punctuation(fast):
    texts = "bill paid him", "bill him paid", "Bill paid him", "bill, paid him"
    assert len(np.unique(fast.embed(texts, [(0, 4)] * 4), axis=0)) == 4


def test_spaces_around_punctuation_and_ready_made_tokens_change_nothing(fast):
    tokens = ["She", "sat", "on", "the", "bank", ",", "fishing", "."]
    plain = fast.read(split_words(["She sat on the bank, fishing."], False)).vectors
    np.testing.assert_array_equal(fast.read(split_words([" ".join(tokens)], False)).vectors, plain)
    given_tokens = fast.read(split_words([["Hello", "!"], [], tokens], False)).vectors
    np.testing.assert_allclose(given_tokens[[2, 3, 4, 5, 6, 8]], plain, atol=1e-6)


def test_uses_with_one_sense_are_likelier_to_be_the_same(fast):
    river, shore = (
        "We fished from the muddy bank of the river.",
        "Reeds grew on the south bank of the stream.",
    )
    money = "The central bank raised its interest rates on loans."

    def same(one, other):
        return fast.same_sense(
            *(part for text in (one, other) for part in (text, (text.index("bank"), text.index("bank") + 4)))
        )

    assert same(river, shore) > 0.5 > same(river, money)


def test_an_unknown_word_has_a_vector_that_follows_its_context(fast):
    texts = ["She drank a glass of zorblat", "He drank a bottle of quimfle", "They will zorblat"]
    one, other, verb = fast.embed(texts, [(len(text) - 7, len(text)) for text in texts])
    assert one @ other > one @ verb


@pytest.mark.parametrize(
    ("texts", "spans", "message"),
    [
        ("a bank", [(2, 6)], "list of strings"),
        (["a bank"], (2, 6), "list of strings"),
        (["a bank"], [], "list of strings"),
        (["a bank"], [(2, 7)], "6 characters"),
        (["a, bank"], [(1, 3)], "no word"),
        ([", "], [(0, 1)], "no word"),
    ],
)
def test_a_bad_span_is_named(fast, texts, spans, message):
    with pytest.raises(OptionError, match=message):
        fast.embed(texts, spans)


def test_no_uses_give_no_rows_and_an_encoder_can_be_pickled(fast):
    assert fast.embed([], []).shape == (0, 128)
    use = ["a river bank"], [(8, 12)]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fast)).embed(*use), fast.embed(*use))


@pytest.mark.parametrize(
    "name", ["words", "taps", "hidden_in", "link_offsets", "link_prototypes", "cues_scales"]
)
def test_weights_of_the_wrong_shape_never_reach_the_kernel(fast, name):
    with pytest.raises(ValueError, match="its"):
        FastEncoder(fast.description, fast.arrays | {name: fast.arrays[name][:-1]})
