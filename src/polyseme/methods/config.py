"""The options that all methods share, and the one place that checks any method's options."""

import re
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta

from polyseme.errors import OptionError
from polyseme.support.limits import LARGEST_VECTOR_SIZE, MAX_INDUCED_SENSES
from polyseme.support.machine import usable_cores

type Epochs = Annotated[int, Meta(ge=1, le=10_000)]
type Negative = Annotated[int, Meta(ge=1, le=1_000)]
type MinCount = Annotated[int, Meta(ge=0)]
type Sample = Annotated[float, Meta(ge=0, le=1e15)]
type SenseCount = Annotated[int, Meta(ge=1, le=MAX_INDUCED_SENSES)]
type SplitCount = Annotated[int, Meta(ge=1)]
type Workers = Annotated[int, Meta(ge=1, le=1_024)]
type Seed = Annotated[int, Meta(ge=0, le=2**63 - 1)]
type PriorWeight = Annotated[float, Meta(ge=0, le=10)]
type Rate = Annotated[float, Meta(gt=0, le=1_000)]


class Config(msgspec.Struct, frozen=True, kw_only=True):
    vector_size: Annotated[int, Meta(ge=1, le=LARGEST_VECTOR_SIZE)] = 300
    window: Annotated[int, Meta(ge=1, le=1_000)] = 5
    negative: Negative = 5
    min_count: MinCount = 5
    sample: Sample = 1e-4  # word2vec's threshold for subsampling frequent words.
    alpha: Rate = 0.035  # The initial learning rate, which falls linearly to 0.
    epochs: Epochs | None = None
    workers: Workers = msgspec.field(default_factory=usable_cores)
    seed: Seed = 1


class WarmStartConfig(Config, frozen=True, kw_only=True):
    """For a method that fine-tunes skip-gram's vectors, trained first for `warm_epochs`."""

    alpha: Rate = 0.01
    warm_epochs: Epochs | None = None


def make_config[AnyConfig: msgspec.Struct](
    kind: type[AnyConfig], options: dict[str, Any], method: str
) -> AnyConfig:
    """Validates the options and builds a config. Constructing one directly would skip these checks."""
    for name in options:
        if name not in kind.__struct_fields__:
            raise OptionError(f"{method} has no option {_flag(name)}; leave it out")
    plain = {
        name: value.item() if isinstance(value, np.generic) else value for name, value in options.items()
    }
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        if isinstance(error.__cause__, OptionError):  # The config itself found options that clash.
            raise error.__cause__ from None
        problem, name = re.split(r" - at `\$\.", str(error).removesuffix("`"))
        raise OptionError(f"{_flag(name)} cannot be {options[name]!r}: {problem.replace('`', '')}") from None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
