"""SenseModel: what every method returns, and every query goes through."""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from polyseme.errors import ModelFileError, OptionError
from polyseme.files import PathLike
from polyseme.kernels.tables import Floats, read_only, unit
from polyseme.model.ambiguity import ambiguity
from polyseme.model.export import ExportFormat, ExportKeys, export_vectors
from polyseme.model.keys import KeyResolver, Meaning
from polyseme.model.neighbours import Space, top_rows
from polyseme.model.senses import Sense
from polyseme.model.storage import ModelParts, read_model, write_model
from polyseme.model.tags import Tag, TagArrays
from polyseme.parallel import map_in_order, usable_cores
from polyseme.text.sources import batches, checked_document
from polyseme.text.tokenizer import Document

if TYPE_CHECKING:
    from polyseme.model.analysis import Analyser, Analysis
    from polyseme.model.tagging import Tagger
    from polyseme.model.targeting import Disambiguator

# In characters. Tags take far more memory than arrays do.
_TAG_BATCH, _ARRAY_BATCH = 1 << 15, 1 << 17
_WORD_DISCOUNT = 0.5


class SenseModel:
    """Words, their senses, and a selector that picks a sense in context.

    A key is a word ("bank") or a sense id ("bank#2"), spelled as freely as the training text was.
    With an inventory, it may also be any form of a lemma ("took place") or a sense key ("bank%1:14:00::").
    """

    def __init__(self, parts: ModelParts, origin: tuple[Path, str] | None = None) -> None:
        self._parts = parts
        self._origin = origin
        self.word_vectors = parts.word_vectors
        self.sense_table = parts.senses
        self.sense_vectors = parts.senses.vectors
        self.vocabulary = parts.senses.vocabulary
        self.tokenizer = parts.tokenizer
        self.provenance = parts.provenance
        self._keys = KeyResolver(parts.senses, parts.tokenizer)
        self._word_space = Space(parts.word_vectors)
        self._sense_space = Space(parts.senses.vectors)
        # Queries hand out views of these, which must not be a way to change the model.
        parts.word_vectors.flags.writeable = parts.senses.vectors.flags.writeable = False

    def __repr__(self) -> str:
        return f"<SenseModel {self.provenance.method}: {len(self):,} words, {len(self.sense_table):,} senses>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A loaded model travels as its path, so that processes share one mapping of the file."""
        return (_reload, self._origin) if self._origin else (SenseModel, (self._parts,))

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocabulary.words)

    def __contains__(self, key: object) -> bool:
        return self._keys.find(key) is not None

    def __getitem__(self, key: str) -> Floats:
        return self._vector(self._keys.require(key))

    def senses(self, word: str) -> list[Sense]:
        """The senses of a word, the commonest first."""
        # A dictionary's id may be spelled like a word.
        entry = self._keys.find(word, may_be_id=False) or self._keys.require(word)
        return self.sense_table.describe(entry.rows)

    def most_ambiguous(self, topn: int = 20) -> list[tuple[str, float]]:
        """Words by their evidence of several senses.

        That is the mean cosine distance between the senses of two uses, weighted by their stabilities.
        """
        if topn < 1:
            raise OptionError("topn must be 1 or more")
        evidence = ambiguity(self.sense_table, self.tokenizer)
        return [
            (self.vocabulary.words[word], score) for word, score in top_rows(evidence, topn, ()) if score > 0
        ]

    def similarity(self, one: str, other: str) -> float:
        """The cosine of two keys' vectors."""
        return float(np.clip(unit(self[one]) @ unit(self[other]), -1, 1))

    def most_similar(
        self,
        positive: str | Iterable[str] = (),
        negative: str | Iterable[str] = (),
        topn: int = 10,
        by: Literal["cosine", "collocation"] = "cosine",
    ) -> list[tuple[str, float]]:
        """The nearest keys to the sum of `positive` less `negative`, leaving out the query's own words.

        The answers are senses if any key is one, and otherwise words.
        By "collocation" they are the senses that the query predicts best, with their dot products.
        """
        signed = [
            (sign, self._keys.require(key))
            for sign, keys in ((1, positive), (-1, negative))
            for key in ([keys] if isinstance(keys, str) else keys)
        ]
        if not signed or topn < 1 or by not in ("cosine", "collocation"):
            raise OptionError(
                'most_similar needs a key, a topn of 1 or more, and by="cosine" or "collocation"'
            )
        table, words = self.sense_table, [entry.word for _, entry in signed if entry.word is not None]
        if by == "collocation":
            if table.output_vectors is None:
                raise OptionError("this model keeps no output vectors, so it can only rank by cosine")
            scores = table.output_vectors @ sum(sign * self._vector(entry) for sign, entry in signed)
        else:
            query = np.sum([sign * unit(self._vector(entry)) for sign, entry in signed], axis=0)
            if not query.any():
                return []  # Nothing is near a sense whose lemma and gloss are all unknown words.
            if all(entry.sense is None for _, entry in signed):
                nearest = top_rows(self._word_space.cosines(query), topn, words)
                return [(self.vocabulary.words[word], cosine) for word, cosine in nearest]
            scores = self._sense_space.cosines(query)
        own_senses = [row for _, entry in signed for row in entry.rows.tolist()]
        return [(table.id_of(row), score) for row, score in top_rows(scores, topn, own_senses)]

    def telling_neighbours(self, sense: str, topn: int = 10) -> list[tuple[str, float]]:
        """The words that tell a sense from its siblings: near to it, and less near to its word as a whole."""
        entry = self._keys.require(sense)
        if topn < 1:
            raise OptionError("topn must be 1 or more")
        table = self.sense_table
        query = unit(self._vector(entry)) - _WORD_DISCOUNT * unit(self._vector(entry._replace(sense=None)))
        scores = np.where(table.counts > 0, self._sense_space.cosines(query), -np.inf)
        # Enough senses for `topn` words, even if each word brings all of its own.
        enough = topn * int(np.diff(table.matcher.offsets).max())
        nearest: dict[str, float] = {}
        for row, score in top_rows(scores, enough, entry.rows.tolist()):
            if len(nearest) < topn and score > -np.inf:
                nearest.setdefault(table.word_of(row), score)
        return list(nearest.items())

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

    @functools.cached_property
    def sense_ids(self) -> tuple[str, ...]:
        """The id of each row of `sense_vectors`."""
        return tuple(self.sense_table.all_ids())

    def save(self, path: PathLike) -> None:
        """Writes one file. Whatever was at `path` stays whole until the new file is."""
        write_model(path, self._parts)

    def export(
        self, path: PathLike, format: ExportFormat = "word2vec", keys: ExportKeys | None = None
    ) -> None:
        """Writes the vectors for other tools: by default the senses', unless every word has just one."""
        export_vectors(self._parts, path, format, keys)

    def _analyse(
        self, texts: Iterable[Document], min_probability: float, workers: int | None, batch_size: int
    ) -> "Iterator[Analysis]":
        if isinstance(texts, str):
            raise OptionError("this takes an iterable of texts; use tag for one")
        if not 0 <= min_probability <= 1 or (workers is not None and workers < 1):
            raise OptionError("--min-probability is from 0 to 1, and --workers is 1 or more")
        analyse = functools.partial(self._analyser.analyse, min_probability=min_probability)
        return map_in_order(
            analyse, batches(map(checked_document, texts), batch_size), workers or usable_cores()
        )

    @functools.cached_property
    def _analyser(self) -> "Analyser":
        from polyseme.model.analysis import Analyser  # Brings in Numba.

        return Analyser(self.tokenizer, self.sense_table, self._parts.selector)

    @functools.cached_property
    def _tagger(self) -> "Tagger":
        from polyseme.model.tagging import Tagger

        return Tagger(self.sense_table)

    @functools.cached_property
    def _disambiguator(self) -> "Disambiguator":
        from polyseme.model.targeting import Disambiguator

        return Disambiguator(self._analyser, self._tagger)

    def _vector(self, entry: Meaning) -> Floats:
        table = self.sense_table
        if entry.sense is not None:
            return np.asarray(table.vectors[entry.sense])
        if entry.word is not None:
            return np.asarray(self.word_vectors[entry.word])
        weights = (table.counts[entry.rows] + 1).astype(np.float32)
        return read_only(np.asarray(weights / weights.sum() @ table.vectors[entry.rows]))


def load(path: PathLike) -> SenseModel:
    """Opens a model file, after checking it whole. Its vectors are mapped, not copied."""
    parts, checksum = read_model(path)
    return SenseModel(parts, (Path(path).resolve(), checksum))


def _reload(path: Path, checksum: str) -> SenseModel:
    model = load(path)
    if model._origin != (path, checksum):
        raise ModelFileError(f"{path} was replaced after this model was loaded from it; load it again")
    return model
