"""SenseModel, the public interface to a trained model, and `load`, which opens a saved one."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
lazy from gensim.models import KeyedVectors

from polyseme.encoders import stored
from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.encoders.protocol import Encoder
from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import ModelFileError, OptionError
from polyseme.kernels.tables import Floats, Indices, new_table
from polyseme.model.headwords import Headwords, find_headwords
from polyseme.model.labels import Portrait
from polyseme.model.search.ambiguity import ambiguity
from polyseme.model.search.neighbours import Nearest, Neighbours, checked_topn
from polyseme.model.search.terms import TermResolver
from polyseme.model.search.top_k import top_rows
from polyseme.model.senses import Sense, SenseTable
from polyseme.model.storage.export import ExportFormat, ExportKeys, export_vectors, keyed_vectors
from polyseme.model.storage.hub import download, is_hub_name
from polyseme.model.storage.model_file import ModelParts, read_model, write_model
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.model.tagging.tags import Tag, TagArrays
from polyseme.support.files import PathLike
from polyseme.support.machine import checked_workers
from polyseme.support.parallel import map_in_order
from polyseme.text.readers.sources import batches, checked_document, require_not_a_table
from polyseme.text.tokenizer import Document
lazy from polyseme.model.tagging.analysis import Analyser, Analysis
lazy from polyseme.model.tagging.space.analysis import SpaceAnalyser
lazy from polyseme.model.tagging.space.targeting import SpaceDisambiguator
lazy from polyseme.model.tagging.tagger import Tagger
lazy from polyseme.model.tagging.targeting import Disambiguator
lazy from polyseme.text.corpus.passages import Block
lazy from polyseme.text.segmentation import SegmentationCheck

# In characters. Tags take far more memory than arrays do.
_TAG_BATCH, _ARRAY_BATCH = 1 << 15, 1 << 17
_MODELS_KEPT_OPEN = 4


class _Origin(NamedTuple):
    """The arguments of `load`, and the checksum of what it found."""

    path: PathLike
    encoder: str | None
    device: str
    checksum: str


class SenseModel:
    """Word vectors, sense vectors, and a selector that picks a word's sense in context.

    Get one from `train` or `load`. Queries take *terms*: a word ("bank") or a sense id ("bank#2"), normalised
    as the training text was; with an inventory, also an inflected form ("took place") or a sense key
    ("bank%1:14:00::"). `model[term]` is a read-only (vector_size,) array. A miss raises UnknownKeyError.

    >>> "Bank" in model, model["bank#2"].shape
    (True, (32,))
    """

    def __init__(self, parts: ModelParts, origin: _Origin | None = None) -> None:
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
        for table in parts.word_vectors, parts.senses.vectors:
            if isinstance(table, np.ndarray):
                table.flags.writeable = False

    @property
    def parts(self) -> ModelParts:
        self._require_unchanged()
        return self._parts

    @property
    def word_vectors(self) -> Floats:
        return np.asarray(self.parts.word_vectors)

    @property
    def sense_table(self) -> SenseTable:
        return self.parts.senses

    @property
    def sense_vectors(self) -> Floats:
        return np.asarray(self.parts.senses.vectors)

    @property
    def resolver(self) -> TermResolver:
        self._require_unchanged()
        return self._resolver

    def __repr__(self) -> str:
        return f"<SenseModel {self.provenance.method}: {len(self):,} words, {len(self.sense_table):,} senses>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A loaded model is pickled as its path, so that processes share one memory map of the file."""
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
        """The senses of `word`, the most frequent first. See `Sense` for an example."""
        entry = self.resolver.require_word(word)
        return self.sense_table.describe(entry.rows)

    def headword(self, key: str) -> str:
        """The word or lemma that the term `key` is listed under: with WordNet, "bank" for "Banked"."""
        meaning = self.resolver.require_word(key)
        spelling, headwords = self.tokenizer.normalise(key), self.headwords
        rows = meaning.rows if meaning.sense is None else np.array([meaning.sense])
        names = [headwords.names[word] for word in headwords.of_sense[rows]]
        return spelling if spelling in names else names[self.sense_table.counts[rows].argmax()]

    def most_ambiguous(self, topn: int = 20) -> list[tuple[str, float]]:
        """The `topn` most polysemous words, as (word, score) pairs.

        The score is the expected cosine distance between the senses of two uses, weighted by stability.

        >>> model.most_ambiguous(1)
        [('bank', ...)]
        """
        evidence = ambiguity(self.sense_table, self.headwords)
        return [
            (self.vocabulary.words[word], score)
            for word, score in top_rows(evidence, checked_topn(topn))
            if score > 0
        ]

    def similarity(self, one: str, other: str) -> float:
        """The cosine similarity of two terms' vectors.

        >>> model.similarity("bank#1", "loan") > model.similarity("bank#2", "loan")
        True
        """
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
        """The `topn` neighbours of sum(`positive`) - sum(`negative`), as (term, score) pairs, best first.

        Neighbours are senses if any term names a sense, and otherwise words; the query's words are left out.
        `by="collocation"` ranks senses by the dot product of their output vectors with the query instead.

        >>> model.most_similar("bank#2", topn=1)
        [('...#1', 0...)]
        """
        signed = [
            (sign, self.resolver.require(term))
            for sign, terms in ((1, positive), (-1, negative))
            for term in ([terms] if isinstance(terms, str) else terms)
        ]
        if not signed or by not in ("cosine", "collocation"):
            raise OptionError('most_similar needs a key, and by="cosine" or "collocation"')
        if by == "collocation":
            return self.neighbours.by_collocation(signed, topn)
        return self.neighbours.by_cosine([signed], topn)[0]

    def most_similar_many(self, keys: Iterable[str], topn: int = 10) -> list[Nearest]:
        """`most_similar` for each term in `keys`. Batching makes it many times faster than a call each."""
        if isinstance(keys, str):
            raise OptionError("this takes an iterable of keys; use most_similar for one")
        return self.neighbours.by_cosine([[(1, self.resolver.require(key))] for key in keys], topn)

    def telling_neighbours(self, sense: str, topn: int = 10) -> Nearest:
        """`topn` (word, score) pairs that characterise `sense`: near to it, and less near to its word."""
        return next(self.neighbours.telling([self.resolver.require(sense)], topn))

    def portrait(self, sense: str) -> Portrait:
        """The `substitutes` and `collocates` that induction found for one of a word's several senses.

        >>> "loan" in model.portrait("bank#2").collocates
        False
        """
        row = self.resolver.require(sense).sense
        if row is None:
            raise OptionError(
                f"{sense!r} is a word; name one of its senses, such as {self.senses(sense)[0].id}"
            )
        return self.sense_table.naming.portraits.get(row, Portrait())

    def disambiguate(
        self,
        text: Document,
        word: str | None = None,
        span: tuple[int, int] | None = None,
        pos: str | None = None,
        lemma: str | None = None,
    ) -> Tag:
        """Tags one target word or phrase in `text`, which is a string or a list of tokens.

        Name the target by `word`, or by `span=(start, end)` if it occurs twice. `pos` and `lemma` filter an
        inventory's senses. Induced senses have no part of speech, and match any.

        >>> model.disambiguate("a loan from the bank", word="bank").sense
        'bank#1'
        """
        self._require_unchanged()
        return self._disambiguator.disambiguate(checked_document(text), word, span, pos, lemma)

    def disambiguate_many(
        self, text: Document, spans: Sequence[tuple[int, int]], pos: Sequence[str], lemmas: Sequence[str]
    ) -> list[Tag]:
        """`disambiguate` for each span of one text, given its part of speech and lemma.

        In the sense space, the encoder reads the text once for all of them.

        >>> model.disambiguate_many("a loan from the bank", [(16, 20)], ["n"], ["bank"])[0].sense
        'bank#1'
        """
        if not (len(spans) == len(pos) == len(lemmas) and all(isinstance(s, str) for s in (*pos, *lemmas))):
            raise OptionError("give three lists of one length: spans, and strings for pos and for lemmas")
        self._require_unchanged()
        targets = zip(spans, pos, lemmas, strict=True)
        return self._disambiguator.disambiguate_many(checked_document(text), targets)

    def tag(self, text: Document, min_probability: float = 0) -> list[Tag]:
        """A Tag for each word or phrase of `text`, which is a string or a list of tokens.

        A tag's sense is None if the word is unknown, or its best sense is under `min_probability`.

        >>> [tag.sense for tag in model.tag("a muddy river bank")]
        [None, None, 'river#1', 'bank#2']
        """
        return next(self.tag_many([text], min_probability))

    def tag_many(self, texts: Iterable[Document], min_probability: float = 0) -> Iterator[list[Tag]]:
        """Yields `tag(text)` for each of `texts`. It reads them lazily, in batches, which is faster."""
        # One worker: creating the Tags takes nearly all the time, and holds the GIL.
        analyses = self._analyse(texts, min_probability, 1, _TAG_BATCH)
        return (tags for analysis in analyses for tags in self._tagger.tags(analysis))

    def tag_arrays(
        self, texts: Iterable[Document], min_probability: float = 0, workers: int | None = None
    ) -> Iterator[TagArrays]:
        """Yields TagArrays for each batch of `texts`, using `workers` threads. Far faster than tag_many."""
        return (analysis.tags for analysis in self._analyse(texts, min_probability, workers, _ARRAY_BATCH))

    def tag_parsed(
        self, tokens: Sequence[str], pos: Sequence[str], lemmas: Sequence[str], min_probability: float = 0
    ) -> list[Tag]:
        """`tag(tokens)`, trusting another tool's Universal part of speech and lemma for each token.

        Give "" for one that is not known. Only a model in the sense space makes use of them.

        >>> polyseme.load("en").tag_parsed(["I", "saw", "it"], ["", "VERB", ""], ["", "saw", ""])[1].lemma
        'saw'
        """
        if isinstance(tokens, str) or not len(tokens) == len(pos) == len(lemmas):
            raise OptionError("give three lists of one length: tokens, parts of speech and lemmas")
        if not isinstance(self.analyser, SpaceAnalyser) or not tokens:
            return self.tag(tokens, min_probability)
        batch, threshold = [checked_document(tokens)], _checked_probability(min_probability)
        return next(self._tagger.tags(self.analyser.analyse_parsed(batch, pos, lemmas, threshold)))

    def tag_blocks(
        self,
        blocks: Iterable[Block],
        min_probability: float = 0,
        workers: int | None = None,
        senses: Indices | None = None,
    ) -> Iterator[tuple[Block, TagArrays]]:
        """Yields each block of a corpus with its tags. An empty block flushes the pending ones.

        If only some `senses` are wanted, a passage that cannot have any is not encoded, and has no tags.
        """
        return (
            (block, found.tags)
            for block, found in self.analyse_blocks(blocks, min_probability, workers, senses)
        )

    def analyse_blocks(
        self,
        blocks: Iterable[Block],
        min_probability: float = 0,
        workers: int | None = None,
        senses: Indices | None = None,
    ) -> Iterator[tuple[Block, Analysis]]:
        """As `tag_blocks`, with all that the tagger found."""
        min_probability, workers = _checked_probability(min_probability), checked_workers(workers)
        wanted = None if senses is None else self.sense_table.matcher.entries_leading_to(senses)

        def analyse(block: Block) -> tuple[Block, Analysis]:
            self._require_unchanged()
            return block, analyser.analyse_block(block, min_probability, wanted)

        analyser, segmentation = self.analyser, SegmentationCheck()
        for has_passages, burst in itertools.groupby(blocks, bool):
            for block, analysis in map_in_order(analyse, burst, workers) if has_passages else ():
                segmentation.add(analysis.unspaced, f"{block[analysis.unspaced.passage].where()},")
                yield block, analysis

    def embed_uses(self, texts: Sequence[str], starts: Sequence[int]) -> Floats:
        """(len(texts), width) context vectors, of the word at character starts[i] of texts[i]."""
        return self.analyser.embed(self.encoder, texts, starts)

    @functools.cached_property
    def sense_ids(self) -> tuple[str, ...]:
        """The id of each row of `sense_vectors`."""
        return tuple(self.sense_table.all_ids())

    @functools.cached_property
    def headwords(self) -> Headwords:
        return find_headwords(self.sense_table, self.tokenizer)

    def save(self, path: PathLike) -> None:
        """Writes the model to one file, atomically. See `load` for an example."""
        write_model(path, self.parts)

    def export(
        self, path: PathLike, format: ExportFormat | None = None, keys: ExportKeys | None = None
    ) -> None:
        """Writes the vectors to `path`, as "word2vec" text, "word2vec-binary" (for .bin) or "projector" TSV.

        `keys` is "senses" or "words". The default is "senses", unless every word has just one.

        >>> model.export("words.bin", keys="words")
        """
        export_vectors(self.parts, path, format, keys)

    def to_gensim(self, keys: ExportKeys | None = None) -> KeyedVectors:
        """The vectors that `export` writes, as gensim KeyedVectors with counts, the most frequent first."""
        return keyed_vectors(self.parts, keys)

    def _analyse(
        self, texts: Iterable[Document], min_probability: float, workers: int | None, batch_size: int
    ) -> Iterator[Analysis]:
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise OptionError("this takes an iterable of texts, such as an open file; use tag for one")
        require_not_a_table(texts)
        analyser, threshold = self.analyser, _checked_probability(min_probability)

        def analyse(batch: list[Document]) -> Analysis:
            self._require_unchanged()
            return analyser.analyse(batch, threshold)

        documents = batches(map(checked_document, texts), batch_size)
        return _require_segmented(map_in_order(analyse, documents, checked_workers(workers)))

    @functools.cached_property
    def encoder(self) -> Encoder:
        """What makes a use's vector. In the sense space, it also has `embed` and `same_sense`.

        A model with one sense for each word has no selector, and pools its word vectors.
        """
        if self.parts.selector:
            return self.parts.selector.encoder
        features = new_table(len(self) + 1, self.word_vectors.shape[1])
        features[:-1, : self.word_vectors.shape[1]] = self.word_vectors
        return CorpusEncoder(ContextWindow(reach=20, decay=0.9), features)

    @functools.cached_property
    def analyser(self) -> Analyser:
        if isinstance(self.parts.selector, SpaceSelector):
            return SpaceAnalyser(self.tokenizer, self.sense_table, self.parts.selector)
        return Analyser(self.tokenizer, self.sense_table, self.parts.selector)

    @functools.cached_property
    def _tagger(self) -> Tagger:
        return Tagger(self.sense_table)

    @functools.cached_property
    def _disambiguator(self) -> Disambiguator:
        if isinstance(self.analyser, SpaceAnalyser):
            return SpaceDisambiguator(self.analyser, self._tagger)
        return Disambiguator(self.analyser)


def _checked_probability(min_probability: float) -> float:
    if not 0 <= min_probability <= 1:
        raise OptionError("--min-probability is from 0 to 1")
    return min_probability


def _require_segmented(analyses: Iterable[Analysis]) -> Iterator[Analysis]:
    """Passes the analyses on, until too much of the text proves not to be word-segmented."""
    segmentation = SegmentationCheck()
    for analysis in analyses:
        segmentation.add(analysis.unspaced)
        yield analysis


def load(path: PathLike, encoder: str | None = None, device: str = "cpu") -> SenseModel:
    """Opens the model at `path`: a file, hf://OWNER/REPOSITORY, or "en", which comes with polyseme.

    A file named "en" wins. A model in the sense space may be read by another `encoder`, such as "accurate",
    and on the `device` "cuda".

    >>> model.save("tiny.polyseme")
    >>> polyseme.load("tiny.polyseme").sense_ids == model.sense_ids
    True
    """
    if is_shipped_name(path):
        parts, checksum = _read_english()
    else:
        parts, checksum = read_model(download(str(path)) if is_hub_name(path) else path)
        path = path if is_hub_name(path) else Path(path).resolve()
    if parts.selector and isinstance(own := parts.selector.encoder, SpaceEncoder):
        reader = stored.replacement(own, encoder, device)
        parts = parts._replace(selector=dataclasses.replace(parts.selector, encoder=reader))
    elif encoder not in (None, "corpus"):
        raise OptionError(
            f"{path} is not in the sense space, so {encoder!r} cannot read it; leave --encoder out"
        )
    elif device != "cpu":
        raise OptionError(f"{path} has the corpus encoder, which tags on the CPU; leave --device out")
    return SenseModel(parts, _Origin(path, encoder, device, checksum))


def load_english() -> SenseModel:
    """The shipped `en`, even beside a file of that name."""
    return SenseModel(_read_english()[0])


def _read_english() -> tuple[ModelParts, str]:
    return read_model(stored.SHIPPED / "en.polyseme", stored.encoder("fast"))


def is_shipped_name(path: object) -> bool:
    return path == "en" and not Path("en").is_file()


@functools.lru_cache(_MODELS_KEPT_OPEN)  # A pool unpickles its model again for every task.
def _reload(path: PathLike, encoder: str | None, device: str, checksum: str) -> SenseModel:
    model = load(path, encoder, device)
    if model._origin and model._origin.checksum != checksum:
        raise ModelFileError(f"{path} was replaced after this model was loaded from it; load it again")
    return model
