"""Fetches a file whose checksum is known."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import pooch

from polyseme.errors import InputError


@contextmanager
def downloaded(url: str, sha256: str, remedy: str) -> Iterator[Path]:
    """Yields a temporary copy."""

    logger = pooch.get_logger()
    with tempfile.TemporaryDirectory() as folder:
        level = logger.level
        logger.setLevel(logging.WARNING)  # The library never prints.
        try:
            path = pooch.retrieve(url, f"sha256:{sha256}", url.rpartition("/")[2], folder)
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
            raise InputError(f"cannot download {url} ({cause}); {remedy}") from error
        finally:
            logger.setLevel(level)
        yield Path(path)
