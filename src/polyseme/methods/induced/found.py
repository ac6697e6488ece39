"""What either splitter finds for one word."""

from typing import NamedTuple

from polyseme.kernels.tables import Floats


class Found(NamedTuple):
    """A row for each sense. `keys` are the `corpus` encoder's, and `space_keys` the sense space's."""

    shares: Floats
    stabilities: Floats
    keys: Floats
    collocates: list[list[str]]
    space_keys: Floats | None = None
