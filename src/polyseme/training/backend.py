"""The interface of a device, CPU or GPU: it turns a method's tables and settings into a training step."""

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
    """A backend may train its own copies of the arrays that it is given, and holds those until `release`."""

    device: str
    tokens_per_step: int  # At most, though a step always has one chunk.

    def skipgram(self, embeddings: Embeddings, objective: Objective, alpha: float) -> Step: ...

    def cbow(self, embeddings: Embeddings, objective: Objective, alpha: float) -> Step: ...

    def muse(self, muse: Muse, objective: Objective, alpha: float) -> Step: ...

    def mssg(self, mssg: Mssg, objective: Objective, alpha: float) -> Step:
        """The step takes entries (words and phrases), not words."""

    def retraining(self, scorer: Scorer, embeddings: Embeddings, objective: Objective, alpha: float) -> Step:
        """Skip-gram over the senses that `scorer` picks for entries."""

    def choosing(self, scorer: Scorer) -> Callable[[Tokens], Indices]:
        """A function from entries to their likeliest senses."""

    def live(self, array: NDArray[Any]) -> Any:
        """The array or tensor that training really updates: `array` itself, or the backend's copy."""

    def fetch(self, array: NDArray[Any], rows: int | None = None) -> None:
        """Copies the trained values back into the array, or into its first `rows`."""

    def release(self) -> None: ...

    def in_use(self) -> AbstractContextManager[None]:
        """Wraps a run, and turns the device's failures, such as a lack of memory, into PolysemeErrors."""
