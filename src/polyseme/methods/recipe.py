"""What a method is given, and what it gives back."""

from collections.abc import Callable
from typing import NamedTuple

from polyseme.kernels.tables import Floats
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.selector import Selector


class Learned(NamedTuple):
    word_vectors: Floats
    senses: SenseTable
    selector: Selector | None


# Called with the trainer, the method's own config, any start vectors and, if it takes one, an `inventory`.
type Recipe = Callable[..., Learned]
