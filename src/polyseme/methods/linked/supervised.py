"""Fine-tunes `linked`'s keys by logistic regression on tagged text, which the sense counts also include."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.kernels.cpu.supervision import Examples, fit_keys
from polyseme.kernels.tables import Floats, Indices
from polyseme.lexicon.annotated import AnnotatedText
from polyseme.lexicon.inventory import Inventory
from polyseme.methods.linked import settings
from polyseme.methods.linked.self_training import FittedKeys
from polyseme.methods.linking.link import Link
from polyseme.model.tagging.analysis import known_tokens
from polyseme.text.lookup import Lookup
from polyseme.text.marks import WORD
from polyseme.text.words import split_words
from polyseme.training.loop import Trainer


class _Example(NamedTuple):
    """A tagged use of an ambiguous form. `corrections` takes its own document's tags out of the priors."""

    context: Floats
    candidates: Indices
    corrections: Floats
    is_right: NDArray[np.bool_]


class Supervisor(NamedTuple):
    trainer: Trainer
    encoder: CorpusEncoder
    inventory: Inventory
    link: Link

    def sharpen(self, keys: FittedKeys, texts: list[AnnotatedText], prior_weight: float) -> None:
        found = list(self._examples(texts))
        if not found:
            return
        contexts, candidates, corrections, is_right = map(np.concatenate, zip(*found, strict=True))
        contexts = contexts.reshape(len(found), -1) - keys.mean
        sizes = [len(example.candidates) for example in found]
        senses = self.link.matcher.senses[candidates]
        biases = keys.intercepts[senses] + prior_weight * (np.log(self.link.priors[candidates]) + corrections)
        offsets, steps = np.cumsum([0, *sizes]), contexts * (settings.SUPERVISED_RATE / keys.variances)
        examples = Examples(contexts, steps, offsets, senses, biases, is_right)
        random = np.random.default_rng(self.trainer.seed_for("supervision"))
        for _ in range(settings.SUPERVISED_EPOCHS):
            fit_keys(examples, random.permutation(len(found)), keys.keys, np.empty(max(sizes), np.float32))

    def _examples(self, texts: list[AnnotatedText]) -> Iterator[_Example]:
        matcher, tokenizer, own = self.link.matcher, self.trainer.corpus.tokenizer, len(self.link.own_words)
        rows = {sense.id: row for row, sense in enumerate(self.inventory.senses, own)}
        counts = np.array([0] * own + [sense.count for sense in self.inventory.senses], np.float32)
        weights = counts + settings.UNTAGGED_WEIGHT
        lookup = Lookup(lambda spellings: matcher.find_many(spellings, tokenizer))
        for done, text in enumerate(texts, 1):
            words = split_words([text.text], tokenizer.pretokenized)
            tokens, known = known_tokens(lookup.entries(words), words)
            entries, firsts = matcher.match(tokens)
            positions = words.ends[known[firsts]].searchsorted([mark.start for mark in text.marks], "right")
            positions = positions[positions < len(entries)]
            answers = [[rows[key] for key in mark.keys if key in rows] for mark in text.marks]
            tagged = Counter(row for answer in answers for row in answer)
            contexts = self.encoder.encode_samples(matcher.as_words(entries), positions)
            marked = (entries[positions] & WORD).tolist()
            for entry, context, answer in zip(marked, contexts, answers, strict=False):
                senses = matcher.candidates(entry).tolist()
                if len(senses) > 1 and any(is_right := [sense in answer for sense in senses]):
                    # Leave one document out: a prior that has counted this tag would leak the label.
                    removed = np.array([-tagged[sense] for sense in senses], np.float32)
                    candidates = np.arange(*matcher.offsets[entry : entry + 2])
                    corrections = np.log1p(removed / weights[senses])
                    yield _Example(context, candidates, corrections, np.array(is_right))
            self.trainer.progress("reading tags", done, len(texts))
