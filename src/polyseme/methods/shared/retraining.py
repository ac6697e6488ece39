"""The last stage of `induced` and `linked`: skip-gram over the corpus as their selector tags it."""

from polyseme.kernels.cpu.steps.skipgram import Embeddings, new_objective
from polyseme.methods.config import Config, Negative, WarmStartConfig
from polyseme.model.matcher import Matcher
from polyseme.model.tagging.selector import Scorer
from polyseme.support.archive import Arrays
from polyseme.training.backend import Step
from polyseme.training.loop import Trainer


class RetrainingConfig(WarmStartConfig, frozen=True, kw_only=True):
    negative: Negative = 25


def retrain(trainer: Trainer, config: Config, arrays: Arrays, scorer: Scorer, epochs: int | None) -> None:
    """Trains the senses' "inputs" and "outputs" in `arrays`. Their rough "counts" drive the sampling."""
    objective = new_objective(config.window, config.negative, config.sample, arrays["counts"] + 1e-3)
    embeddings = Embeddings(arrays["inputs"], arrays["outputs"])
    step = trainer.backend.retraining(scorer, embeddings, objective, config.alpha)
    trainer.run_stage(arrays, over_entries(step, scorer.matcher), epochs)


def over_entries(step: Step, matcher: Matcher) -> Step:
    """The same step, with the corpus's phrases joined first."""
    return lambda tokens, seed, remaining: step(matcher.match(tokens)[0], seed, remaining)
