"""Finds the WordNet that `--inventory wordnet` means."""

import os
import tarfile
import zipfile
from pathlib import Path, PurePosixPath

lazy import pooch

from polyseme.errors import InputError
from polyseme.lexicon.fetching import downloaded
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

    cached = Path(pooch.os_cache("polyseme"), "wordnet-3.0.zip")
    if not cached.exists():
        with writing(cached):
            cached.parent.mkdir(parents=True, exist_ok=True)
        with downloaded(URL, SHA256, _REMEDY) as archive:
            _repack(archive, cached)
    return cached


def _repack(download: Path, cached: Path) -> None:
    """Keeps the database and its licence as one file, which unlike a folder is either whole or absent."""
    with (
        tarfile.open(download) as source,
        replacing(cached) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for member in source:
            path = PurePosixPath(member.name)
            if (path.parent.name == "dict" or path.name == "LICENSE") and (
                file := source.extractfile(member)
            ):
                target.writestr(str(path), file.read())
