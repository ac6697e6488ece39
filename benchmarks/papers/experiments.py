"""The paper presets, and the single changes to them that `diagnosis.py` tries."""

from typing import Any, NamedTuple


class Experiment(NamedTuple):
    """`patches` replaces objects of `polyseme.methods`, by their dotted names."""

    options: dict[str, Any]
    patches: dict[str, Any] | None = None


_CNN = {"method": "cnn-vmssg"}
_LONG_WORDS = {"vmssg.paper._word_scale": lambda vectors: 1.0}
EXPERIMENTS = {
    "muse": Experiment({"method": "muse"}),
    "mssg": Experiment({"method": "mssg"}),
    "np-mssg": Experiment({"method": "np-mssg"}),
    "cnn-vmssg": Experiment(_CNN),
    "cnn-vmssg-long-words": Experiment(_CNN, _LONG_WORDS),
    "cnn-vmssg-unscaled": Experiment(_CNN, _LONG_WORDS | {"vmssg.paper.unit": lambda features: features}),
    "average-vmssg": Experiment(_CNN | {"composer": "average"}),
    "random-vmssg": Experiment(_CNN | {"composer": "random"}),
}
