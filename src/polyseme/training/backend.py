"""What a device does for the methods: each function turns tables and settings into a step."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Protocol

from numpy.typing import NDArray

from polyseme.kernels.cpu.steps.mssg import Mssg
from polyseme.kernels.cpu.steps.muse import Muse
from polyseme.kernels.cpu.steps.skipgram import Embeddings, Objective
from polyseme.kernels.tables import Indices, Tokens
from polyseme.model.tagging.selector import Scorer

# Called with a run of the corpus, a seed, and the part of the stage that is still to come, from 1 to 0.
type Step = Callable[[Tokens, int, float], None]


class Backend(Protocol):
    """It may train copies of the arrays that it is given, and holds those until `release`."""

    device: str
    tokens_per_step: int  # At most, though a step always has one chunk.

    def skipgram(self, embeddings: Embeddings, objective: Objective, alpha: float) -> Step: ...

    def cbow(self, embeddings: Embeddings, objective: Objective, alpha: float) -> Step: ...

    def muse(self, muse: Muse, objective: Objective, alpha: float) -> Step: ...

    def mssg(self, mssg: Mssg, objective: Objective, alpha: float) -> Step:
        """Its tokens are entries."""

    def retraining(self, scorer: Scorer, embeddings: Embeddings, objective: Objective, alpha: float) -> Step:
        """Skip-gram over the senses that `scorer` picks for entries."""

    def choosing(self, scorer: Scorer) -> Callable[[Tokens], Indices]:
        """From entries to their likeliest senses."""

    def live(self, array: NDArray[Any]) -> Any:
        """What is being trained in the array's place: an array, or a tensor."""

    def fetch(self, array: NDArray[Any], rows: int | None = None) -> None:
        """Brings the array, or its first rows, up to date."""

    def release(self) -> None: ...

    def in_use(self) -> AbstractContextManager[None]:
        """Surrounds a run, and turns the device's own failures into ours."""
