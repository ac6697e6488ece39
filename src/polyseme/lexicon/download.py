"""Finds the WordNet that `--inventory wordnet` means, and downloads it on first use."""

import logging
import os
import tarfile
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

lazy import pooch

from polyseme.errors import InputError
from polyseme.support.outputs import replacing, writing

URL = "https://wordnetcode.princeton.edu/3.0/WordNet-3.0.tar.bz2"
SHA256 = "6c492d0c7b4a40e7674d088191d3aa11f373bb1da60762e098b8ee2dda96ef22"
_REMEDY = (
    "run 'sudo apt install wordnet-base' and pass --inventory /usr/share/wordnet, or any other copy's folder"
)


def default_wordnet() -> Path:
    """The folder in WNSEARCHDIR, or else a copy of WordNet 3.0 in the user's cache, fetched if need be."""
    if named := os.environ.get("WNSEARCHDIR"):
        if not Path(named).is_dir():
            raise InputError(f"WNSEARCHDIR names {named}, which is not a folder; correct it or unset it")
        return Path(named)

    cached = _cached()
    if not cached.exists():
        with writing(cached):
            cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            _repack(_download(folder), cached)
    return cached


def is_wordnet_at_hand() -> bool:
    """Whether `default_wordnet` needs no download."""
    return bool(os.environ.get("WNSEARCHDIR")) or _cached().exists()


def _cached() -> Path:
    return Path(pooch.os_cache("polyseme"), "wordnet-3.0.zip")


def _download(folder: str) -> Path:
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.WARNING)  # The library never prints.
    try:
        return Path(pooch.retrieve(URL, f"sha256:{SHA256}", URL.rpartition("/")[2], folder))
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
        raise InputError(f"cannot download {URL} ({cause}); {_REMEDY}") from error
    finally:
        logger.setLevel(level)


def _repack(download: Path, cached: Path) -> None:
    """Keeps the database and its licence as one file, which unlike a folder is either whole or absent."""
    with (
        tarfile.open(download) as source,
        replacing(cached) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for member in source:
            path = PurePosixPath(member.name)
            is_wanted = path.parent.name == "dict" or path.name == "LICENSE"
            if is_wanted and (file := source.extractfile(member)):
                target.writestr(str(path), file.read())
