"""The methods by name, each with its presets."""

from typing import NamedTuple

from polyseme.errors import OptionError
from polyseme.methods.config import Config
from polyseme.methods.induced import recipe as induced
from polyseme.methods.linked import recipe as linked
from polyseme.methods.mssg import paper as mssg_paper
from polyseme.methods.mssg import recipe as mssg
from polyseme.methods.muse import paper as muse_paper
from polyseme.methods.muse import recipe as muse
from polyseme.methods.recipe import Recipe
from polyseme.methods.vmssg import paper as vmssg_paper
from polyseme.methods.vmssg import recipe as vmssg
from polyseme.methods.word2vec import recipe as word2vec

type Preset = tuple[type[Config], Recipe]


class Method(NamedTuple):
    """A method's presets and needs. If `is_sequential`, it runs only on the CPU and in one process."""

    default: Preset
    paper: Preset | None = None
    needs_inventory: bool = False
    takes_annotated: bool = False
    is_sequential: bool = False


METHODS = {
    "induced": Method((induced.InducedConfig, induced.train)),
    "linked": Method((linked.LinkedConfig, linked.train), needs_inventory=True, takes_annotated=True),
    "muse": Method((muse.MuseConfig, muse.train), (muse_paper.PaperConfig, muse_paper.train)),
    "cnn-vmssg": Method(
        (vmssg.VmssgConfig, vmssg.train), (vmssg_paper.PaperConfig, vmssg_paper.train), needs_inventory=True
    ),
    "mssg": Method((mssg.MssgConfig, mssg.train), (mssg_paper.MssgConfig, mssg_paper.train)),
    "np-mssg": Method(
        (mssg.NpMssgConfig, mssg.train), (mssg_paper.NpMssgConfig, mssg_paper.train), is_sequential=True
    ),
    "skipgram": Method((Config, word2vec.skipgram)),
    "cbow": Method((word2vec.CbowConfig, word2vec.cbow)),
}


def look_up(name: str, preset: str, has_inventory: bool, has_annotated: bool) -> Preset:
    if name not in METHODS:
        raise OptionError(f"unknown method {name!r}; choose from {', '.join(METHODS)}")
    method = METHODS[name]
    presets = {"default": method.default} | ({"paper": method.paper} if method.paper else {})
    if preset not in presets:
        raise OptionError(f"{name} has no preset {preset!r}; choose from {', '.join(presets)}")
    if has_inventory and not method.needs_inventory:
        raise OptionError(f"{name} has no option --inventory; leave it out, or use linked")
    if method.needs_inventory and not has_inventory:
        raise OptionError(f"{name} needs --inventory: 'wordnet', a WordNet folder, or a dictionary file")
    if has_annotated and not method.takes_annotated:
        raise OptionError(f"{name} has no option --annotated; leave it out, or use linked with --inventory")
    return presets[preset]


def require_parallel(name: str, preset: str) -> None:
    if preset == "paper" or METHODS[name].is_sequential:
        raise OptionError(
            f"{name}'s {preset} preset runs only on the CPU and in one process; "
            "use muse, mssg, cnn-vmssg or the default method, with no --preset"
        )
