"""Tags a corpus in batches, keeping each tag's passage and document."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Indices
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.analysis import Basis
from polyseme.model.tagging.tags import FAR_FROM_KEYS, REASONS, TagArrays
from polyseme.support.progress import Progress, silent
from polyseme.support.ragged import owners
from polyseme.text.corpus.index import Index
from polyseme.text.corpus.passages import Block, Passage, are_repeated
from polyseme.text.corpus.reading import Corpus
from polyseme.text.readers.sources import Source


class Batch(NamedTuple):
    """For each tag: the position of its passage in the block, its document, and whether it is in a repeat.

    Documents are numbered from 0 among the blocks that were tagged.
    """

    passages: Block
    tags: TagArrays
    owners: Indices
    documents: Indices
    is_repeat: NDArray[np.bool_]
    basis: Basis | None

    def nearest_senses(self) -> Indices:
        """The tags' senses, or their lemma's nearest for uses that are far from all, as new senses are."""
        senses, grammar = self.tags.senses, self.tags.grammar
        if not grammar:
            return senses
        return np.where(grammar.reasons == REASONS.index(FAR_FROM_KEYS), grammar.lemma_senses, senses)


class Reading:
    """The corpus's index, with the options that concordances, change and the site share."""

    def __init__(
        self,
        corpus: Source,
        id_field: str = "id",
        workers: int | None = None,
        progress: Progress = silent,
        **options: Any,
    ) -> None:
        self.id_field, self.workers, self.progress = id_field, workers, progress
        self.corpus = Corpus(corpus, **options)

    @functools.cached_property
    def index(self) -> Index:
        """Built on first use, so that a bad option fails before the corpus is read."""
        return Index(self.corpus, self.workers, self.progress)

    def source(self, passage: Passage, offset: int) -> str:
        name, where = passage.value(self.id_field), passage.where(offset)
        return f"{name[:100]} ({where})" if name else where

    def tagged(
        self, model: SenseModel, stage: str | None, blocks: Iterable[Block], documents_before: int = 0
    ) -> Iterator[Batch]:
        document, tokens = documents_before - 1, 0
        for block, analysis in model.analyse_blocks(blocks, workers=self.workers):
            tags, passages = analysis.tags, owners(analysis.tags.cuts)
            documents = document + np.cumsum([passage.opens_document for passage in block])
            is_repeat = are_repeated(block, passages, tags.starts)
            yield Batch(block, tags, passages, documents[passages], is_repeat, analysis.basis)
            document, tokens = documents[-1], tokens + len(passages)
            if stage:
                self.progress(stage, tokens, None)
