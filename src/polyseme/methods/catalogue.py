"""The methods by name, each with its presets."""

from polyseme.errors import OptionError
from polyseme.methods import induced, linked, mssg, mssg_paper, muse, muse_paper, vmssg, vmssg_paper, word2vec
from polyseme.methods.config import Config
from polyseme.methods.recipe import Recipe

_METHODS: dict[str, dict[str, tuple[type[Config], Recipe]]] = {
    "induced": {"default": (induced.InducedConfig, induced.train)},
    "linked": {"default": (linked.LinkedConfig, linked.train)},
    "muse": {"default": (muse.MuseConfig, muse.train), "paper": (muse_paper.PaperConfig, muse_paper.train)},
    "cnn-vmssg": {
        "default": (vmssg.VmssgConfig, vmssg.train),
        "paper": (vmssg_paper.PaperConfig, vmssg_paper.train),
    },
    "mssg": {"default": (mssg.MssgConfig, mssg.train), "paper": (mssg_paper.MssgConfig, mssg_paper.train)},
    "np-mssg": {
        "default": (mssg.NpMssgConfig, mssg.train),
        "paper": (mssg_paper.NpMssgConfig, mssg_paper.train),
    },
    "skipgram": {"default": (Config, word2vec.skipgram)},
    "cbow": {"default": (word2vec.CbowConfig, word2vec.cbow)},
}
_WITH_INVENTORY = ("linked", "cnn-vmssg")
_WITH_ANNOTATED = ("linked",)


def look_up(
    method: str, preset: str, has_inventory: bool, has_annotated: bool
) -> tuple[type[Config], Recipe]:
    if method not in _METHODS:
        raise OptionError(f"unknown method {method!r}; choose from {', '.join(_METHODS)}")
    if preset not in _METHODS[method]:
        raise OptionError(f"{method} has no preset {preset!r}; choose from {', '.join(_METHODS[method])}")
    if has_inventory and method not in _WITH_INVENTORY:
        raise OptionError(f"{method} has no option --inventory; leave it out, or use {_WITH_INVENTORY[0]}")
    if method in _WITH_INVENTORY and not has_inventory:
        raise OptionError(f"{method} needs --inventory: 'wordnet', a WordNet folder, or a dictionary file")
    if has_annotated and method not in _WITH_ANNOTATED:
        raise OptionError(
            f"{method} has no option --annotated; leave it out, or use {_WITH_ANNOTATED[0]} with --inventory"
        )
    return _METHODS[method][preset]
