"""SenseModel: what every method returns, and every query goes through."""

import difflib
import functools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from polyseme.errors import ModelFileError, OptionError, UnknownKeyError
from polyseme.files import PathLike
from polyseme.kernels.tables import Floats, Indices, read_only, unit
from polyseme.model.export import ExportFormat, ExportKeys, export_vectors
from polyseme.model.neighbours import Space, top_rows
from polyseme.model.senses import Sense
from polyseme.model.storage import ModelParts, read_model, write_model
from polyseme.model.tags import Tag
from polyseme.text.tokenizer import Document

if TYPE_CHECKING:
    from polyseme.model.tagging import Tagger

_WORDS_SEARCHED_FOR_SUGGESTIONS = 30_000
_SENSES_SUGGESTED = 6
_WORD_DISCOUNT = 0.5
_LIKE_SENSE_ID = re.compile(r"[#%](?=.)")


class _Entry(NamedTuple):
    """What a key means. `word` is None outside the vocabulary, and `rows` are all its word's senses."""

    word: int | None
    rows: Indices
    sense: int | None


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
        self.vocabulary = parts.senses.vocabulary
        self.tokenizer = parts.tokenizer
        self.provenance = parts.provenance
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
        return self._find(key) is not None

    def __getitem__(self, key: str) -> Floats:
        return self._vector(self._require(key))

    def senses(self, word: str) -> list[Sense]:
        """The senses of a word, the commonest first."""
        return self.sense_table.describe(self._require(word).rows)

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
            (sign, self._require(key))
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
            if all(entry.sense is None for _, entry in signed):
                nearest = top_rows(self._word_space.cosines(query), topn, words)
                return [(self.vocabulary.words[word], cosine) for word, cosine in nearest]
            scores = self._sense_space.cosines(query)
        own_senses = [row for _, entry in signed for row in entry.rows.tolist()]
        return [(table.id_of(row), score) for row, score in top_rows(scores, topn, own_senses)]

    def telling_neighbours(self, sense: str, topn: int = 10) -> list[tuple[str, float]]:
        """The words that tell a sense from its siblings: near to it, and less near to its word as a whole."""
        entry = self._require(sense)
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
        return self._tagger.disambiguate(text, word, span, pos, lemma)

    def tag(self, text: Document) -> list[Tag]:
        """A tag for each word of a string, or for each token of a list."""
        return next(self._tagger.tag_many([text]))

    def tag_many(self, texts: Iterable[Document]) -> Iterator[list[Tag]]:
        """The tags of each text in turn, lazily and faster than one call for each."""
        if isinstance(texts, str):
            raise OptionError("tag_many takes an iterable of texts; use tag for one")
        return self._tagger.tag_many(texts)

    def save(self, path: PathLike) -> None:
        """Writes one file. Whatever was at `path` stays whole until the new file is."""
        write_model(path, self._parts)

    def export(
        self, path: PathLike, format: ExportFormat = "word2vec", keys: ExportKeys | None = None
    ) -> None:
        """Writes the vectors for other tools: by default the senses', unless every word has just one."""
        export_vectors(self._parts, path, format, keys)

    @functools.cached_property
    def _tagger(self) -> "Tagger":
        from polyseme.model.tagging import Tagger  # Brings in Numba.

        return Tagger(self.tokenizer, self.sense_table, self._parts.selector)

    def _vector(self, entry: _Entry) -> Floats:
        table = self.sense_table
        if entry.sense is not None:
            return np.asarray(table.vectors[entry.sense])
        if entry.word is not None:
            return np.asarray(self.word_vectors[entry.word])
        weights = (table.counts[entry.rows] + 1).astype(np.float32)
        return read_only(np.asarray(weights / weights.sum() @ table.vectors[entry.rows]))

    def _find(self, key: object) -> _Entry | None:
        if not isinstance(key, str):
            return None
        table, spelling = self.sense_table, self.tokenizer.normalise(key)
        sense = table.find(key)
        if sense is None:
            sense = table.find(spelling)
        if sense is not None:
            spelling = self.tokenizer.normalise(table.word_of(sense))
        elif _LIKE_SENSE_ID.search(spelling) and spelling not in self.vocabulary.index:
            return None  # It must not be read as a phrase.
        entry = table.matcher.find(spelling, self.tokenizer)
        # A lemma that is all punctuation has senses, and no entry.
        rows = (
            table.matcher.candidates(entry) if entry >= 0 else np.array([] if sense is None else [sense], int)
        )
        return _Entry(entry if 0 <= entry < len(self) else None, rows, sense) if len(rows) else None

    def _require(self, key: str) -> _Entry:
        entry = self._find(key)
        if entry is not None:
            return entry
        if not isinstance(key, str):
            raise OptionError(f"a key is a word or a sense id, not {type(key).__name__}")
        spelling = self.tokenizer.normalise(key)
        stem = self._find(_LIKE_SENSE_ID.split(spelling)[0])
        if stem is None:
            near = difflib.get_close_matches(
                spelling, self.vocabulary.words[:_WORDS_SEARCHED_FOR_SUGGESTIONS]
            )
        else:
            near = [sense.id for sense in self.sense_table.describe(stem.rows)[:_SENSES_SUGGESTED]]
        advice = (
            f"did you mean {' or '.join(map(repr, near))}?"
            if near
            else "it was too rare in the training text"
        )
        raise UnknownKeyError(f"{key!r} is not in the model; {advice}")


def load(path: PathLike) -> SenseModel:
    """Opens a model file, after checking it whole. Its vectors are mapped, not copied."""
    parts, checksum = read_model(path)
    return SenseModel(parts, (Path(path).resolve(), checksum))


def _reload(path: Path, checksum: str) -> SenseModel:
    model = load(path)
    if model._origin != (path, checksum):
        raise ModelFileError(f"{path} was replaced after this model was loaded from it; load it again")
    return model
