import numpy as np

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
