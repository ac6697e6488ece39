"""The paper presets, and the single changes to them that `diagnosis.py` tries."""

from typing import Any, NamedTuple

from polyseme.methods.mssg.paper import untrained


class Experiment(NamedTuple):
    """`patches` replaces objects of `polyseme.methods`, by their dotted names."""

    options: dict[str, Any]
    patches: dict[str, Any] | None = None


def _never_shrunk(senses, outputs):
    """Marks every row as updated, so that its first update does not scale it down."""
    arrays = untrained(senses, outputs)
    arrays["senses_updated"][:] = arrays["outputs_updated"][:] = 1
    return arrays


def _with_sgd(options: dict[str, Any]) -> Experiment:
    """Where delta dwarfs the gradients' norm, dual averaging is SGD at the constant rate alpha / delta."""
    delta = 10_000
    patches = {"mssg.settings.DELTA": float(delta), "mssg.paper.untrained": _never_shrunk}
    return Experiment(options | {"alpha": 0.025 * delta}, patches)


_CNN = {"method": "cnn-vmssg"}
EXPERIMENTS = {
    "muse": Experiment({"method": "muse"}),
    "mssg": Experiment({"method": "mssg"}),
    "np-mssg": Experiment({"method": "np-mssg"}),
    "cnn-vmssg": Experiment(_CNN),
    "cnn-vmssg-sgd": _with_sgd(_CNN),
    "average-vmssg": Experiment(_CNN | {"composer": "average"}),
    "random-vmssg": Experiment(_CNN | {"composer": "random"}),
}
