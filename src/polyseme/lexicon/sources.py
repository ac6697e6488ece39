"""Picks the reader for what `--inventory` names."""

import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections import Counter
from pathlib import Path

from polyseme.errors import InputError
from polyseme.lexicon.download import default_wordnet
from polyseme.lexicon.inventory import Inventory
from polyseme.lexicon.lmf import is_lmf, read_lmf
from polyseme.lexicon.omw import is_omw, read_omw
from polyseme.lexicon.table import read_table
from polyseme.lexicon.wordnet import holds_wordnet, read_wordnet
from polyseme.support.files import PathLike, format_suffix, lines_of, open_bytes, open_text
from polyseme.support.limits import MAX_LISTED_SENSES

_TAR_SUFFIXES = (".tar", ".tgz", ".txz", ".tbz", ".tbz2")
# A package of WN-LMF is a folder, a collection is a folder of those, and an archive holds either.
_LMF_PATTERNS = ("*", "*/*", "*/*/*")


def read_inventory(source: PathLike, encoding: str = "utf-8") -> Inventory:
    """The string "wordnet" is a name. Anything else is a path."""
    path = default_wordnet() if source == "wordnet" else Path(source)
    if not path.exists():
        raise InputError(
            f"there is no {path}; --inventory takes 'wordnet', a WordNet folder, or a dictionary"
        )
    inventory = _read(path, encoding)
    if not any(synset.definition for synset in inventory.synsets) or not inventory.senses:
        raise InputError(f"{path} has no senses with glosses; give a dictionary that defines its senses")
    if len({sense.id for sense in inventory.senses}) < len(inventory.senses):
        raise InputError(f"{path} uses one id for several senses; give each sense its own")
    ((lemma, senses),) = Counter(sense.lemma for sense in inventory.senses).most_common(1)
    if senses > MAX_LISTED_SENSES:
        raise InputError(
            f"{path} gives {lemma!r:.60} {senses:,} senses, and the limit is {MAX_LISTED_SENSES:,}; "
            "check that the right column holds the lemmas"
        )
    return inventory


def _read(path: Path, encoding: str) -> Inventory:
    suffix = format_suffix(path)
    if (path.is_dir() or suffix == ".zip") and holds_wordnet(path):
        return read_wordnet(path)
    if path.is_dir():
        return _read_lmf_package(path)
    if suffix == ".zip" or suffix in _TAR_SUFFIXES:
        return _read_archive(path, encoding)
    if suffix == ".xml" or (path.is_file() and is_lmf(path)):  # A pipe can be read only once.
        return read_lmf([path], path)
    with open_text(path, encoding, "--inventory-encoding") as stream:
        lines = [unicodedata.normalize("NFC", line) for line in lines_of(stream, path)]
    return read_omw(lines, path) if is_omw(lines) else read_table(lines, path)


def _read_lmf_package(folder: Path) -> Inventory:
    for pattern in _LMF_PATTERNS:
        if files := [file for file in sorted(folder.glob(pattern)) if file.is_file() and is_lmf(file)]:
            return read_lmf(files, folder)
    raise InputError(
        f"{folder} has neither WordNet's data.noun nor a WN-LMF file; "
        "name a wordnet's folder or archive, or a dictionary file"
    )


def _read_archive(path: Path, encoding: str) -> Inventory:
    with tempfile.TemporaryDirectory() as folder:
        try:
            if format_suffix(path) == ".zip":
                with zipfile.ZipFile(path) as zipped:
                    zipped.extractall(folder)
            else:
                with open_bytes(path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
                    tar.extractall(folder, filter="data")
        except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"cannot unpack {path}: {error}; give a whole copy") from error
        try:
            return _read(Path(folder), encoding)
        except InputError as error:
            raise InputError(str(error).replace(folder, str(path))) from error
