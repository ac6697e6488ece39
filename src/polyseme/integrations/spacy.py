"""The spaCy component: `nlp.add_pipe("polyseme", config={"model": "en"})`, then `token._.sense`."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.errors import MissingExtraError, OptionError
from polyseme.support.ragged import owners, ranks
lazy from polyseme.model.sense_model import SenseModel, load
lazy from polyseme.model.tagging.space.selector import SpaceSelector
lazy from polyseme.model.tagging.tags import TagArrays

try:
    from spacy.attrs import IDX, LENGTH
    from spacy.language import Language
    from spacy.tokens import Doc, Token
    from spacy.util import load_config, minibatch
except ImportError:
    raise MissingExtraError("spacy") from None


_ATTRIBUTES = "sense", "sense_probability"
_FILE = "model.polyseme"


class SenseTagger:
    """Sets `token._.sense` and `token._.sense_probability` from the word or phrase that covers the token.

    A model in the sense space trusts any parts of speech and lemmas that earlier components have set.
    """

    def __init__(self, path: str | None, min_probability: float, encoder: str | None = None) -> None:
        self._path, self._encoder = path, encoder
        self._min_probability = min_probability
        _register_attributes()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        _register_attributes()

    @functools.cached_property
    def sense_model(self) -> SenseModel:
        """Loaded on first use, as a saved pipeline has its own copy. spaCy reserves the name `model`."""
        if self._path is None:
            raise OptionError('name a model: nlp.add_pipe("polyseme", config={"model": "en"})')
        return load(self._path, self._encoder)

    def __call__(self, doc: Doc) -> Doc:
        self._tag([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            self._tag(batch)
            yield from batch

    def to_disk(self, path: Path, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        self.sense_model.save(Path(path, _FILE))

    def from_disk(self, path: Path, exclude: Iterable[str] = ()) -> SenseTagger:
        """Opens the pipeline's own copy, unless `spacy.load(config=...)` has named another model.

        The copy holds the encoder that it was saved with.
        """
        saved = _saved_settings(Path(path))
        if self._path and self._path != saved.get("model", self._path):
            self.sense_model = load(self._path, self._encoder)
        else:
            encoder = None if self._encoder == saved.get("encoder") else self._encoder
            self.sense_model = load(Path(path, _FILE), encoder)
        return self

    def _tag(self, docs: list[Doc]) -> None:
        is_in_space = isinstance(self.sense_model.parts.selector, SpaceSelector)
        for is_parsed, run in itertools.groupby(docs, lambda doc: is_in_space and _is_parsed(doc)):
            (self._tag_parsed if is_parsed else self._tag_text)(list(run))

    def _tag_parsed(self, docs: list[Doc]) -> None:
        for doc in docs:
            _clear(doc)
            tokens = [token for token in doc if not token.is_space]
            columns = ([getattr(token, name) for token in tokens] for name in ("text", "pos_", "lemma_"))
            words, parts_of_speech, lemmas = columns
            for tag in self.sense_model.tag_parsed(words, parts_of_speech, lemmas, self._min_probability):
                for token in tokens[tag.start : tag.end] if tag.sense else ():
                    token._.sense, token._.sense_probability = tag.sense, tag.probability

    def _tag_text(self, docs: list[Doc]) -> None:
        model, waiting = self.sense_model, iter(docs)
        by_tokens = model.tokenizer.pretokenized
        texts = [[token.text for token in doc] if by_tokens else doc.text for doc in docs]
        for tags in model.tag_arrays(texts, self._min_probability, workers=1):
            _annotate(list(itertools.islice(waiting, len(tags.documents))), tags, model.sense_ids, by_tokens)


def _register_attributes() -> None:
    for name in _ATTRIBUTES:
        Token.set_extension(name, default=None, force=True)


def _is_parsed(doc: Doc) -> bool:
    return bool(doc.has_annotation("POS") or doc.has_annotation("LEMMA"))


def _clear(doc: Doc) -> None:
    for key in list(filter(_is_our_key, doc.user_data)):
        del doc.user_data[key]


def _is_our_key(key: object) -> bool:
    match key:
        case ("._.", name, int(), None):
            return name in _ATTRIBUTES
    return False


def _saved_settings(component: Path) -> dict[str, Any]:
    """spaCy tells a component nothing of overrides, so its settings are compared with the saved config's."""
    config = component.parent / "config.cfg"
    components = load_config(config, interpolate=True).get("components", {}) if config.is_file() else {}
    return dict(components.get(component.name, {}))


def _annotate(docs: list[Doc], tags: TagArrays, ids: tuple[str, ...], by_tokens: bool) -> None:
    cuts = np.array([0, *itertools.accumulate(map(len, docs))])
    offsets, lengths = np.concatenate([doc.to_array([IDX, LENGTH]) for doc in docs]).view(np.int64).T
    starts = _batch_positions(ranks(cuts) if by_tokens else offsets, cuts)
    first = _batch_positions(tags.ends, tags.cuts).searchsorted(starts, "right")
    last = _batch_positions(tags.starts, tags.cuts).searchsorted(starts + (1 if by_tokens else lengths))
    # A token of several words, such as a web address, has no one sense.
    tokens = (last - first == 1).nonzero()[0]
    tokens = tokens[tags.senses[first[tokens]] >= 0]
    senses, probabilities = tags.senses[first[tokens]].tolist(), tags.probabilities[first[tokens]].tolist()
    columns: tuple[list[Any], ...] = list(map(ids.__getitem__, senses)), probabilities
    where = offsets[tokens].tolist()
    for doc, (start, end) in zip(docs, itertools.pairwise(tokens.searchsorted(cuts).tolist()), strict=True):
        _clear(doc)
        # This is where `token._` keeps values. Setting them through it would make objects for each token.
        for name, values in zip(_ATTRIBUTES, columns, strict=True):
            keys = itertools.product(["._."], [name], where[start:end], [None])
            doc.user_data.update(zip(keys, values[start:end], strict=True))


def _batch_positions(positions: NDArray[np.int64], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Puts the document's number in the high bits, so that positions are sorted across the whole batch."""
    return positions if len(offsets) == 2 else positions + (owners(offsets) << 32)


@Language.factory(  # type: ignore[untyped-decorator]
    "polyseme",
    default_config={"model": None, "encoder": None, "min_probability": 0.0},
    assigns=[f"token._.{name}" for name in _ATTRIBUTES],
)
def make_component(
    nlp: Language, name: str, model: str | Path | None, encoder: str | None, min_probability: float
) -> SenseTagger:
    return SenseTagger(None if model is None else str(model), min_probability, encoder)
