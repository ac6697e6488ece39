"""Other people's methods from the papers' tables, as short recipes on polyseme's parts."""

from comparisons import crp, huang, retrofit, unified
from polyseme.methods.catalogue import Method
from polyseme.methods.mssg.recipe import ClusteringConfig, MssgConfig

COMPARISONS = {
    "huang": Method((ClusteringConfig, huang.train), is_sequential=True),
    "crp": Method((MssgConfig, crp.train), is_sequential=True),
    "unified-wsr": Method((ClusteringConfig, unified.train), is_sequential=True, needs_inventory=True),
    "retro-skipgram": Method((ClusteringConfig, retrofit.train), is_sequential=True, needs_inventory=True),
}
