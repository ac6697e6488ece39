"""The optional dependencies. Modules import them lazily, and check here before the first use."""

import importlib.util

from polyseme.errors import MissingExtraError


def require_extra(extra: str, module: str, alternative: str = "") -> None:
    """Raises MissingExtraError unless `module`, which `extra` installs, can be imported."""
    if importlib.util.find_spec(module) is None:
        raise MissingExtraError(extra, alternative)
