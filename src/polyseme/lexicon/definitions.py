"""Looks up WordNet's definitions for a model that holds none, as `en` does."""

import functools
from pathlib import Path

from polyseme.errors import PolysemeError
from polyseme.lexicon.download import default_wordnet, is_wordnet_at_hand
from polyseme.lexicon.sources import read_inventory


def wordnet_definition(sense_key: str, may_fetch: bool) -> str | None:
    """None if WordNet cannot be had, or lacks the key."""
    has_wordnet = is_wordnet_at_hand() or (may_fetch and _fetch())
    return _definitions(default_wordnet()).get(sense_key) if has_wordnet else None


@functools.cache
def _fetch() -> bool:
    """Tried once, so that a machine with no network does not wait for every gloss."""
    try:
        default_wordnet()
    except PolysemeError:
        return False
    return True


@functools.lru_cache(1)
def _definitions(path: Path) -> dict[str, str]:
    wordnet = read_inventory(path)
    return {sense.id: wordnet.synsets[sense.synset].definition for sense in wordnet.senses}
