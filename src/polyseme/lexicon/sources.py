"""Picks the reader for what `--inventory` names."""

from collections import Counter
from pathlib import Path

from polyseme.errors import InputError
from polyseme.files import PathLike, format_suffix
from polyseme.lexicon.download import default_wordnet
from polyseme.lexicon.inventory import Inventory
from polyseme.lexicon.lmf import read_lmf
from polyseme.lexicon.table import read_table
from polyseme.lexicon.wordnet import read_wordnet
from polyseme.limits import MOST_LISTED_SENSES


def read_inventory(source: PathLike, encoding: str = "utf-8") -> Inventory:
    """The string "wordnet" is a name. Anything else is a path."""
    path = default_wordnet() if source == "wordnet" else Path(source)
    if not path.exists():
        raise InputError(
            f"there is no {path}; --inventory takes 'wordnet', a WordNet folder, or a dictionary"
        )
    suffix = format_suffix(path)
    if path.is_dir() or suffix == ".zip":
        inventory = read_wordnet(path)
    else:
        inventory = read_lmf(path) if suffix in (".xml", ".tar") else read_table(path, encoding)
    if not any(synset.definition for synset in inventory.synsets) or not inventory.senses:
        raise InputError(f"{path} has no senses with glosses; give a dictionary that defines its senses")
    if len({sense.id for sense in inventory.senses}) < len(inventory.senses):
        raise InputError(f"{path} uses one id for several senses; give each sense its own")
    ((lemma, senses),) = Counter(sense.lemma for sense in inventory.senses).most_common(1)
    if senses > MOST_LISTED_SENSES:
        raise InputError(
            f"{path} gives {lemma!r:.60} {senses:,} senses, and the limit is {MOST_LISTED_SENSES:,}; "
            "check that the right column holds the lemmas"
        )
    return inventory
