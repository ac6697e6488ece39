"""What a method is given, and what it gives back."""

from collections.abc import Callable
from typing import Any, NamedTuple

from polyseme.kernels.tables import Floats
from polyseme.methods.start_vectors import StartVectors
from polyseme.model.selector import Selector
from polyseme.model.senses import SenseTable
from polyseme.training.loop import Trainer


class Learned(NamedTuple):
    word_vectors: Floats
    senses: SenseTable
    selector: Selector | None


# Called with the trainer and the method's own config.
Recipe = Callable[[Trainer, Any, StartVectors | None], Learned]
