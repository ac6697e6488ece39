"""SenseModel: what every method returns, and every query goes through."""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
lazy from gensim.models import KeyedVectors

from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.encoders.protocol import Encoder
from polyseme.errors import ModelFileError, OptionError
from polyseme.kernels.tables import Floats, new_table
from polyseme.model.headwords import Headwords, find_headwords
from polyseme.model.search.ambiguity import ambiguity
from polyseme.model.search.neighbours import Nearest, Neighbours, checked_topn
from polyseme.model.search.terms import TermResolver
from polyseme.model.search.top_k import top_rows
from polyseme.model.senses import Sense, SenseTable
from polyseme.model.storage.export import ExportFormat, ExportKeys, export_vectors, keyed_vectors
from polyseme.model.storage.hub import download, is_hub_name
from polyseme.model.storage.model_file import ModelParts, read_model, write_model
from polyseme.model.tagging.tags import Tag, TagArrays
from polyseme.support.files import PathLike
from polyseme.support.machine import checked_workers
from polyseme.support.parallel import map_in_order
from polyseme.text.readers.sources import batches, checked_document, require_not_a_table
from polyseme.text.tokenizer import Document
lazy from polyseme.model.tagging.analysis import Analyser, Analysis
lazy from polyseme.model.tagging.tagger import Tagger
lazy from polyseme.model.tagging.targeting import Disambiguator
lazy from polyseme.text.corpus.passages import Block
lazy from polyseme.text.segmentation import SegmentationCheck

# In characters. Tags take far more memory than arrays do.
_TAG_BATCH, _ARRAY_BATCH = 1 << 15, 1 << 17
_MODELS_KEPT_OPEN = 4


class SenseModel:
    """Words, their senses, and a selector that picks a sense in context.

    A key is a word ("bank") or a sense id ("bank#2"), spelled as freely as the training text was.
    With an inventory, it may also be any form of a lemma ("took place") or a sense key ("bank%1:14:00::").
    """

    def __init__(self, parts: ModelParts, origin: tuple[PathLike, str] | None = None) -> None:
        self._parts = parts
        self._origin = origin
        # Every query calls this before it reads the mapped tables.
        self._require_unchanged = parts.file.require_unchanged if parts.file else lambda: None
        self.vocabulary = parts.senses.vocabulary
        self.tokenizer = parts.tokenizer
        self.provenance = parts.provenance
        self._resolver = TermResolver(parts.senses, parts.tokenizer)
        self.neighbours = Neighbours(parts.word_vectors, parts.senses)
        # Queries hand out views of these, which must not be a way to change the model.
        parts.word_vectors.flags.writeable = parts.senses.vectors.flags.writeable = False

    @property
    def parts(self) -> ModelParts:
        self._require_unchanged()
        return self._parts

    @property
    def word_vectors(self) -> Floats:
        return self.parts.word_vectors

    @property
    def sense_table(self) -> SenseTable:
        return self.parts.senses

    @property
    def sense_vectors(self) -> Floats:
        return self.parts.senses.vectors

    @property
    def resolver(self) -> TermResolver:
        self._require_unchanged()
        return self._resolver

    def __repr__(self) -> str:
        return f"<SenseModel {self.provenance.method}: {len(self):,} words, {len(self.sense_table):,} senses>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A loaded model travels as its path, so that processes share one mapping of the file."""
        return (_reload, self._origin) if self._origin else (SenseModel, (self.parts._replace(file=None),))

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocabulary.words)

    def __contains__(self, key: object) -> bool:
        return self.resolver.find(key) is not None

    def __getitem__(self, key: str) -> Floats:
        self._require_unchanged()
        return self.neighbours.vector(self._resolver.require(key))

    def senses(self, word: str) -> list[Sense]:
        """The senses of a word, the commonest first."""
        # A dictionary's id may be spelled like a word.
        entry = self.resolver.find(word, may_be_id=False) or self.resolver.require(word)
        return self.sense_table.describe(entry.rows)

    def headword(self, key: str) -> str:
        """The word or lemma that a key's senses are listed under: with WordNet, "bank" for "Banked"."""
        meaning = self.resolver.find(key, may_be_id=False) or self.resolver.require(key)
        spelling, headwords = self.tokenizer.normalise(key), self.headwords
        rows = meaning.rows if meaning.sense is None else np.array([meaning.sense])
        names = [headwords.names[word] for word in headwords.of_sense[rows]]
        return spelling if spelling in names else names[self.sense_table.counts[rows].argmax()]

    def most_ambiguous(self, topn: int = 20) -> list[tuple[str, float]]:
        """Words by their evidence of several senses.

        That is the mean cosine distance between the senses of two uses, weighted by their stabilities.
        """
        evidence = ambiguity(self.sense_table, self.headwords)
        return [
            (self.vocabulary.words[word], score)
            for word, score in top_rows(evidence, checked_topn(topn))
            if score > 0
        ]

    def similarity(self, one: str, other: str) -> float:
        """The cosine of two keys' vectors."""
        left, right = self[one], self[other]
        cosine = float(left @ right) / math.sqrt(float(left @ left) * float(right @ right) or 1)
        return max(min(cosine, 1.0), -1.0)

    def most_similar(
        self,
        positive: str | Iterable[str] = (),
        negative: str | Iterable[str] = (),
        topn: int = 10,
        by: Literal["cosine", "collocation"] = "cosine",
    ) -> Nearest:
        """The nearest keys to the sum of `positive` less `negative`, leaving out the query's own words.

        The answers are senses if any key is one, and otherwise words.
        By "collocation" they are the senses that the query predicts best, with their dot products.
        """
        signed = [
            (sign, self.resolver.require(key))
            for sign, keys in ((1, positive), (-1, negative))
            for key in ([keys] if isinstance(keys, str) else keys)
        ]
        if not signed or by not in ("cosine", "collocation"):
            raise OptionError('most_similar needs a key, and by="cosine" or "collocation"')
        if by == "collocation":
            return self.neighbours.by_collocation(signed, topn)
        return self.neighbours.by_cosine([signed], topn)[0]

    def most_similar_many(self, keys: Iterable[str], topn: int = 10) -> list[Nearest]:
        """`most_similar` of each key alone, many times faster than one call for each."""
        if isinstance(keys, str):
            raise OptionError("this takes an iterable of keys; use most_similar for one")
        return self.neighbours.by_cosine([[(1, self.resolver.require(key))] for key in keys], topn)

    def telling_neighbours(self, sense: str, topn: int = 10) -> Nearest:
        """The words that tell a sense from its siblings: near to it, and less near to its word as a whole."""
        return next(self.neighbours.telling([self.resolver.require(sense)], topn))

    def disambiguate(
        self,
        text: Document,
        word: str | None = None,
        span: tuple[int, int] | None = None,
        pos: str | None = None,
        lemma: str | None = None,
    ) -> Tag:
        """The tag of one word or phrase of `text`, named by its spelling or, if it occurs twice, by its span.

        `pos` and `lemma` narrow an inventory's senses. Induced senses have no part of speech, and fit any.
        """
        self._require_unchanged()
        return self._disambiguator.disambiguate(checked_document(text), word, span, pos, lemma)

    def tag(self, text: Document, min_probability: float = 0) -> list[Tag]:
        """A tag for each word or phrase of a string, or of a list of tokens.

        One whose likeliest sense is under `min_probability` gets none.
        """
        return next(self.tag_many([text], min_probability))

    def tag_many(self, texts: Iterable[Document], min_probability: float = 0) -> Iterator[list[Tag]]:
        """The tags of each text in turn, lazily and faster than one call for each."""
        # Making the objects takes nearly all the time, and threads cannot share that.
        analyses = self._analyse(texts, min_probability, 1, _TAG_BATCH)
        return (tags for analysis in analyses for tags in self._tagger.tags(analysis))

    def tag_arrays(
        self, texts: Iterable[Document], min_probability: float = 0, workers: int | None = None
    ) -> Iterator[TagArrays]:
        """The same tags as arrays, for a batch of texts at a time. It is far faster than tag_many."""
        return (analysis.tags for analysis in self._analyse(texts, min_probability, workers, _ARRAY_BATCH))

    def tag_blocks(
        self, blocks: Iterable[Block], min_probability: float = 0, workers: int | None = None
    ) -> Iterator[tuple[Block, TagArrays]]:
        """Each block of a corpus with its tags. An empty block brings out those before it at once."""
        min_probability, workers, segmentation = (
            _checked_probability(min_probability),
            checked_workers(workers),
            SegmentationCheck(),
        )

        def analyse(block: Block) -> tuple[Block, Analysis]:
            self._require_unchanged()
            return block, analyser.analyse_block(block, min_probability)

        analyser = self._analyser
        for has_passages, burst in itertools.groupby(blocks, bool):
            for block, analysis in map_in_order(analyse, burst, workers) if has_passages else ():
                segmentation.add(analysis.unspaced, f"{block[analysis.unspaced.passage].where()},")
                yield block, analysis.tags

    def embed_uses(self, texts: Sequence[str], starts: Sequence[int]) -> Floats:
        """The encoder's vector for the use at each text's `start`."""
        return self._analyser.embed(self._encoder, texts, starts)

    @functools.cached_property
    def sense_ids(self) -> tuple[str, ...]:
        """The id of each row of `sense_vectors`."""
        return tuple(self.sense_table.all_ids())

    @functools.cached_property
    def headwords(self) -> Headwords:
        return find_headwords(self.sense_table, self.tokenizer)

    def save(self, path: PathLike) -> None:
        """Writes one file. Whatever was at `path` stays whole until the new file is."""
        write_model(path, self.parts)

    def export(
        self, path: PathLike, format: ExportFormat | None = None, keys: ExportKeys | None = None
    ) -> None:
        """Writes the vectors for other tools: by default the senses', unless every word has just one."""
        export_vectors(self.parts, path, format, keys)

    def to_gensim(self, keys: ExportKeys | None = None) -> KeyedVectors:
        """A copy of the same vectors as `export` writes, the commonest first, with their counts."""
        return keyed_vectors(self.parts, keys)

    def _analyse(
        self, texts: Iterable[Document], min_probability: float, workers: int | None, batch_size: int
    ) -> Iterator[Analysis]:
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise OptionError("this takes an iterable of texts, such as an open file; use tag for one")
        require_not_a_table(texts)
        analyser, least = self._analyser, _checked_probability(min_probability)

        def analyse(batch: list[Document]) -> Analysis:
            self._require_unchanged()
            return analyser.analyse(batch, least)

        documents = batches(map(checked_document, texts), batch_size)
        return _segmented(map_in_order(analyse, documents, checked_workers(workers)))

    @functools.cached_property
    def _encoder(self) -> Encoder:
        """A model with one sense for each word has no selector, and pools its word vectors."""
        if self.parts.selector:
            return self.parts.selector.encoder
        features = new_table(len(self) + 1, self.word_vectors.shape[1])
        features[:-1, : self.word_vectors.shape[1]] = self.word_vectors
        return CorpusEncoder(ContextWindow(reach=20, decay=0.9), features)

    @functools.cached_property
    def _analyser(self) -> Analyser:

        return Analyser(self.tokenizer, self.sense_table, self.parts.selector)

    @functools.cached_property
    def _tagger(self) -> Tagger:

        return Tagger(self.sense_table)

    @functools.cached_property
    def _disambiguator(self) -> Disambiguator:

        return Disambiguator(self._analyser)


def _checked_probability(min_probability: float) -> float:
    if not 0 <= min_probability <= 1:
        raise OptionError("--min-probability is from 0 to 1")
    return min_probability


def _segmented(analyses: Iterable[Analysis]) -> Iterator[Analysis]:
    segmentation = SegmentationCheck()
    for analysis in analyses:
        segmentation.add(analysis.unspaced)
        yield analysis


def load(path: PathLike) -> SenseModel:
    """Opens a model file, or hf://OWNER/REPOSITORY, after checking it whole. Its vectors are mapped."""
    parts, checksum = read_model(download(str(path)) if is_hub_name(path) else path)
    return SenseModel(parts, (path if is_hub_name(path) else Path(path).resolve(), checksum))


@functools.lru_cache(_MODELS_KEPT_OPEN)  # A pool unpickles its model again for every task.
def _reload(path: PathLike, checksum: str) -> SenseModel:
    model = load(path)
    if model._origin and model._origin[1] != checksum:
        raise ModelFileError(f"{path} was replaced after this model was loaded from it; load it again")
    return model
