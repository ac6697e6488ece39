"""Every failure that a caller can act on. A message gives the cause and the remedy."""

from collections.abc import Callable
from typing import Any


class PolysemeError(Exception):
    """The base of all of polyseme's errors."""


class OptionError(PolysemeError, ValueError):
    """An option or argument is unknown, out of range or does not apply."""


class InputError(PolysemeError):
    """Text, vectors or a benchmark cannot be read, or hold nothing to learn from."""


class OutputError(PolysemeError):
    """A file cannot be written."""


class ModelFileError(PolysemeError):
    """A model or checkpoint is missing, damaged or from a newer release."""


class DivergenceError(PolysemeError):
    """Training diverged: its vectors grew without bound."""


class RankError(PolysemeError):
    """Another process of a distributed run has stopped."""


class UnknownKeyError(PolysemeError, KeyError):
    """The model has no such word or sense. Spelling suggestions are slow, so they are made on display."""

    def __init__(self, key: str, advise: Callable[[str], str]) -> None:
        super().__init__(key)
        self._advise = advise

    def __str__(self) -> str:
        return f"{self.args[0]!r} is not in the model; {self._advise(self.args[0])}"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the finished advice, so that the error does not carry its model to another process."""
        key = self.args[0]
        return type(self), (key, {key: self._advise(key)}.get)


class MissingExtraError(PolysemeError, ImportError):
    """A feature needs an optional dependency."""

    def __init__(self, extra: str, alternative: str = "") -> None:
        super().__init__(extra, alternative)

    def __str__(self) -> str:
        extra, alternative = self.args
        remedy = f"in polyseme's folder, run pip install '.[{extra}]'{alternative}"
        return f"this needs the '{extra}' extra: {remedy}"
