"""The ranks (processes) of a run. `Ranks` is the single-process case, and `distributed.py` overrides it."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from numpy.typing import NDArray

from polyseme.errors import OptionError
from polyseme.support.archive import Arrays
from polyseme.support.parallel import map_in_order

# Called after each round with whether every row must be brought up to date.
type Exchange = Callable[[bool], None]


class Ranks:
    """Rank 0 is the leader: its values are broadcast to the others, and it alone writes files."""

    rank, size = 0, 1

    def from_leader[Value](self, value: Value) -> Value:
        return value

    def require_same(self, settings: dict[str, Any]) -> None:
        for name, value in self.from_leader(settings).items():
            if settings.get(name) != value:
                raise OptionError(
                    f"rank {self.rank} has another {name} than rank 0; give all the same files and options"
                )

    def leaders_arrays(self, arrays: Arrays) -> Arrays:
        return arrays

    def agree_on(self, *arrays: NDArray[Any]) -> None:
        """Overwrites each array with the leader's. Another processor may flip an eigenvector's sign."""

    def add_up(self, *arrays: NDArray[Any]) -> None:
        """Replaces each array with its sum over the ranks."""

    def gathered[Value](self, value: Value) -> list[Value]:
        """Each rank's `value`, in the order of the ranks."""
        return [value]

    def map_in_order[Item, Result](
        self, job: Callable[[Item], Result], items: Iterable[Item], workers: int
    ) -> Iterator[Result]:
        """Every rank gives the same items and gets all the results, but works only on its share."""
        return map_in_order(job, items, workers)

    def exchange(self, tables: Sequence[Any], rounds: int) -> Exchange:
        return lambda everything: None


def launched_rank() -> int | None:
    """This process's rank, if it was started as one of several in torchrun's way."""
    is_one_of_several = "MASTER_ADDR" in os.environ and os.environ.get("WORLD_SIZE", "1") != "1"
    return int(os.environ["RANK"]) if is_one_of_several and "RANK" in os.environ else None


def place_on_machine() -> tuple[int, int]:
    """This process's local rank, and the number of ranks on its machine."""
    return int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
