"""The paper presets, and the single changes to them that `diagnosis.py` tries."""

from typing import Any, NamedTuple

from polyseme.kernels.tables import random_table


class Experiment(NamedTuple):
    """`patches` replaces objects of `polyseme.methods`, by their dotted names."""

    options: dict[str, Any]
    patches: dict[str, Any] | None = None


def _tiny_centroids(rows, size, limit, seed):
    """As small as in MSSG's code, so that the cluster of a word's first use wins most of its others."""
    return random_table(rows, size, limit / size, seed)


_CNN = {"method": "cnn-vmssg"}
_LONG_WORDS = {"vmssg.paper._word_scale": lambda vectors: 1.0}
EXPERIMENTS = {
    "muse": Experiment({"method": "muse"}),
    "mssg": Experiment({"method": "mssg"}),
    "np-mssg": Experiment({"method": "np-mssg"}),
    "cnn-vmssg": Experiment(_CNN),
    "cnn-vmssg-long-words": Experiment(_CNN, _LONG_WORDS),
    "cnn-vmssg-unscaled": Experiment(_CNN, _LONG_WORDS | {"vmssg.paper.unit": lambda features: features}),
    "cnn-vmssg-tiny-centroids": Experiment(_CNN, {"vmssg.paper.random_table": _tiny_centroids}),
    "cnn-vmssg-five-negatives": Experiment(_CNN | {"negative": 5}),
    "average-vmssg": Experiment(_CNN | {"composer": "average"}),
    "random-vmssg": Experiment(_CNN | {"composer": "random"}),
}
