"""The last stage of `induced` and `linked`: skip-gram over the corpus as their selector tags it."""

from polyseme.archive import Arrays
from polyseme.kernels.cpu.skipgram import Embeddings, new_objective
from polyseme.methods.config import Config, Negative, WarmStartConfig
from polyseme.model.matcher import Matcher
from polyseme.model.selector import Selector
from polyseme.training.backend import Step
from polyseme.training.loop import Trainer


class RetrainingConfig(WarmStartConfig, frozen=True, kw_only=True):
    negative: Negative = 25


def retraining_step(
    trainer: Trainer, config: Config, arrays: Arrays, selector: Selector, matcher: Matcher
) -> Step:
    """The arrays are the senses' "inputs" and "outputs", and their "counts", which may be rough."""
    objective = new_objective(config.window, config.negative, config.sample, arrays["counts"] + 1e-3)
    embeddings = Embeddings(arrays["inputs"], arrays["outputs"])
    train = trainer.backend.retraining(selector.among(matcher), embeddings, objective, config.alpha)
    return lambda tokens, seed, remaining: train(matcher.match(tokens)[0], seed, remaining)
