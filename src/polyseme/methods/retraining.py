"""The last stage of `induced` and `linked`: skip-gram over the corpus as their selector tags it."""

import functools

import numpy as np

from polyseme.kernels.cpu.skipgram import Embeddings, new_objective
from polyseme.kernels.tables import Tokens, read_only
from polyseme.methods.config import Config, Negative, WarmStartConfig
from polyseme.methods.word2vec import skipgram_step
from polyseme.model.archive import Arrays
from polyseme.model.matcher import Matcher
from polyseme.model.selector import Selector
from polyseme.text.marks import BOUNDS
from polyseme.training.loop import Step


class RetrainingConfig(WarmStartConfig, frozen=True, kw_only=True):
    negative: Negative = 25


def retraining_step(config: Config, arrays: Arrays, selector: Selector, matcher: Matcher) -> Step:
    """The arrays are the senses' "inputs" and "outputs", and their "counts", which may be rough."""
    objective = new_objective(config.window, config.negative, config.sample, arrays["counts"] + 1e-3)
    train = functools.partial(
        skipgram_step, config, Embeddings(arrays["inputs"], arrays["outputs"]), objective
    )
    chooser = selector.among(matcher)

    def step(tokens: Tokens, seed: int, remaining: float) -> None:
        entries = matcher.match(tokens)[0]
        train(read_only((chooser.senses(entries) | (entries & BOUNDS)).astype(np.uint32)), seed, remaining)

    return step
