"""Every failure that a caller can act on. A message gives the cause and the remedy."""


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
    """Training blew up."""


class RankError(PolysemeError):
    """Another process of a distributed run has stopped."""


class UnknownKeyError(PolysemeError, KeyError):
    """The model has no such word or sense."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would wrap the message in quotes.


class MissingExtraError(PolysemeError, ImportError):
    """A feature needs an optional dependency."""

    def __init__(self, extra: str, alternative: str = "") -> None:
        super().__init__(
            f"this needs the '{extra}' extra: in polyseme's folder, run pip install '.[{extra}]'{alternative}"
        )
