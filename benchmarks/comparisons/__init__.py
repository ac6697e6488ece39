"""Other people's methods from the papers' tables, as short recipes on polyseme's parts."""

from comparisons import crp, huang, retrofit, unified
from polyseme.methods.catalogue import Method
from polyseme.methods.mssg import ClusteringConfig, MssgConfig

COMPARISONS = {
    "huang": Method((ClusteringConfig, huang.train)),
    "crp": Method((MssgConfig, crp.train)),
    "unified-wsr": Method((ClusteringConfig, unified.train), needs_inventory=True),
    "retro-skipgram": Method((ClusteringConfig, retrofit.train), needs_inventory=True),
}
