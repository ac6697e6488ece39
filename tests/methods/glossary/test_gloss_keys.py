from pathlib import Path

import numpy as np
import pytest

import polyseme
from polyseme.kernels.tables import unit
from polyseme.methods.glossary.gloss_keys import gloss_keys, read_glosses

LEMMAS = "bank", "?", "hot dog", "a"
DEFINITIONS = "the sloping land beside a river or a lake", "", "a sausage", ""


def test_the_convolution_agrees_with_a_loop_over_windows():
    fast = polyseme.encoder("fast")
    filters, biases, output, offset = (
        fast.arrays[f"gloss.{name}"] for name in ("filters", "biases", "output", "offset")
    )
    keys = gloss_keys(fast, LEMMAS, DEFINITIONS)
    assert not keys[1].any()
    for number in 0, 2, 3:
        words = read_glosses(fast, [LEMMAS[number]], [DEFINITIONS[number]])[0]
        padded = np.pad(words, [(0, len(filters)), (0, 0)])
        windows = [np.tensordot(padded[at : at + len(filters)], filters) + biases for at in range(len(words))]
        expected = np.append(np.max(windows, 0).clip(0), words[0]) @ output + offset
        np.testing.assert_allclose(keys[number], unit(expected), atol=1e-4)


def test_the_convolution_agrees_with_the_network_that_trains_it(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.syspath_prepend(Path(__file__).parents[3])
    from pretraining.networks.gloss_cnn import Convolution, padded_glosses

    torch.manual_seed(0)
    fast, network = polyseme.encoder("fast"), Convolution()
    untrained = type(fast)(fast.description, {**fast.arrays, **network.arrays()})
    lemmas, definitions = LEMMAS[::2], DEFINITIONS[::2]
    expected = network(padded_glosses(*read_glosses(fast, lemmas, definitions))).detach().numpy()
    # Training may run in bfloat16.
    np.testing.assert_allclose(gloss_keys(untrained, lemmas, definitions), unit(expected), atol=0.01)
