"""The Triton back end. Tables stay on the GPU, and text streams through."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from polyseme.encoders.corpus.encoder import as_corpus_encoder
from polyseme.kernels.cpu.steps.mssg import Mssg
from polyseme.kernels.cpu.steps.muse import SHARE_REWARDED, Muse
from polyseme.kernels.cpu.steps.skipgram import Embeddings, Objective
from polyseme.kernels.cuda import windows
from polyseme.kernels.cuda.device import reporting_full_memory
from polyseme.kernels.cuda.mssg import assign
from polyseme.kernels.cuda.muse import explore, reward
from polyseme.kernels.cuda.selection import choose, contexts_of, word_order_of
from polyseme.kernels.cuda.text import Text, subsample, uniform, unpack
from polyseme.kernels.tables import WORD_ORDER_SLOTS, Indices, Tokens
from polyseme.model.tagging.selector import Scorer
from polyseme.training.backend import Step

type _Work = Callable[[Text, torch.Generator, float], None]

# At most 256 MB of context vectors at once.
_BATCH_FLOATS = 1 << 26


class CudaBackend:
    """Workers prepare text in parallel, and take turns on the device."""

    tokens_per_step = 1 << 21

    def __init__(self, device: str) -> None:
        self.device = device
        self._tensors: dict[int, tuple[NDArray[Any], Tensor]] = {}
        self._turn = threading.Lock()

    def skipgram(self, embeddings: Embeddings, objective: Objective, alpha: float) -> Step:
        tables, objective = self._put(embeddings), self._put(objective)

        def work(text: Text, random: torch.Generator, remaining: float) -> None:
            windows.train_windows(text.entries, text, tables, objective, random, alpha * remaining)

        return self._step(work, objective)

    def cbow(self, embeddings: Embeddings, objective: Objective, alpha: float) -> Step:
        tables, objective = self._put(embeddings), self._put(objective)

        def work(text: Text, random: torch.Generator, remaining: float) -> None:
            windows.train_cbow(text, tables, objective, random, alpha * remaining)

        return self._step(work, objective)

    def muse(self, muse: Muse, objective: Objective, alpha: float) -> Step:
        muse, objective = self._put(muse), self._put(objective)

        def work(text: Text, random: torch.Generator, remaining: float) -> None:
            contexts = contexts_of(text, muse.pooling)
            senses = explore(text.entries, contexts, muse, random)
            now = muse._replace(learner=muse.learner._replace(rate=muse.learner.rate * remaining))
            reward(text, senses, contexts, uniform(senses, random) < SHARE_REWARDED, now, objective.window)
            text = text._replace(entries=senses.int())
            windows.train_windows(text.entries, text, muse.senses, objective, random, alpha * remaining)

        return self._step(_in_batches(work, muse.selector), objective)

    def mssg(self, mssg: Mssg, objective: Objective, alpha: float) -> Step:
        model, objective = self._put(mssg), self._put(objective)

        def work(text: Text, random: torch.Generator, remaining: float) -> None:
            words = text._replace(entries=model.heads[text.entries].int())
            senses = assign(text.entries, contexts_of(words, model.pooling), model.clusters)
            windows.train_windows(senses.int(), words, model.embeddings, objective, random, alpha * remaining)

        return self._step(_in_batches(work, model.clusters.selector), objective)

    def retraining(self, scorer: Scorer, embeddings: Embeddings, objective: Objective, alpha: float) -> Step:
        tables, objective = self._put(embeddings), self._put(objective)

        def work(text: Text, random: torch.Generator, remaining: float) -> None:
            windows.train_windows(text.entries, text, tables, objective, random, alpha * remaining)

        return self._step(work, objective, self._tagging(scorer))

    def choosing(self, scorer: Scorer) -> Callable[[Tokens], Indices]:
        tag = self._tagging(scorer)

        def senses(entries: Tokens) -> Indices:
            with self._on_device(entries) as text:
                return tag(text).entries.cpu().numpy().astype(np.int64)

        return senses

    def live(self, array: NDArray[Any]) -> Tensor:
        if id(array) not in self._tensors:
            self._tensors[id(array)] = array, torch.tensor(array, device=self.device)
        return self._tensors[id(array)][1]

    def fetch(self, array: NDArray[Any], rows: int | None = None) -> None:
        torch.from_numpy(array[:rows]).copy_(self.live(array)[:rows])

    def release(self) -> None:
        self._tensors.clear()

    def in_use(self) -> contextlib.AbstractContextManager[None]:
        return reporting_full_memory("raise --min-count, lower --vector-size, or use the CPU")

    def _put(self, value: Any) -> Any:
        """The same nest of named tuples, with tensors for its arrays."""
        if isinstance(value, np.ndarray):
            return self.live(value)
        return type(value)(*map(self._put, value)) if isinstance(value, tuple) else value

    def _tagging(self, scorer: Scorer) -> Callable[[Text], Text]:
        pooling, word_order = map(self._put, as_corpus_encoder(scorer.encoder, "--device cuda").tables)
        selector = self._put(scorer.candidates)
        heads = self.live(scorer.matcher.heads)
        margin = max(pooling.reach, WORD_ORDER_SLOTS // 2)

        def senses_of(text: Text) -> Tensor:
            words = text._replace(entries=heads[text.entries].int())
            contexts = contexts_of(words, pooling)
            if len(word_order):
                contexts = torch.cat([contexts, word_order_of(words, word_order)], 1)
            senses: Tensor = selector.senses[choose(text.entries, contexts, selector)]
            return senses

        def tag(text: Text) -> Text:
            senses = torch.empty_like(text.entries)
            for start, end in _batches(text, selector):
                first = max(start - margin, 0)
                batch = text.between(first, end + margin)
                senses[start:end] = senses_of(batch)[start - first : end - first]
            return text._replace(entries=senses)

        return tag

    def _step(
        self, work: _Work, objective: Objective, tag: Callable[[Text], Text] = lambda text: text
    ) -> Step:
        def step(tokens: Tokens, seed: int, remaining: float) -> None:
            with self._on_device(tokens) as text:
                random = torch.Generator(self.device).manual_seed(seed)
                work(subsample(tag(text), objective.sampler, random), random, remaining)

        return step

    @contextlib.contextmanager
    def _on_device(self, tokens: Tokens) -> Iterator[Text]:
        is_real = self.device != "cpu"  # Triton's interpreter works in the host's memory.
        with torch.cuda.device(self.device) if is_real else contextlib.nullcontext():
            staged = torch.empty(len(tokens), dtype=torch.int32, device="cpu", pin_memory=is_real)
            staged.numpy()[:] = tokens.view(np.int32)
            with self._turn:
                yield unpack(staged.to(self.device, non_blocking=True))


def _batches(text: Text, selector: Any) -> Iterator[tuple[int, int]]:
    """An empty text has one batch, which compiles the kernels."""
    tokens = len(text.entries)
    count = tokens * selector.keys.shape[1] // _BATCH_FLOATS + 1
    return itertools.pairwise(tokens * batch // count for batch in range(count + 1))


def _in_batches(work: _Work, selector: Any) -> _Work:
    def batched(text: Text, random: torch.Generator, remaining: float) -> None:
        for start, end in _batches(text, selector):
            work(text.between(start, end), random, remaining)

    return batched
