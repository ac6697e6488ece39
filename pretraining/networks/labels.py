"""The student's training text: the teacher's labels, mended by any gold ones, and varied in each batch."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from polyseme.encoders.fast.features import LOWER, SHAPES, SIGNS_AFTER, YEAR
from polyseme.encoders.transformer.network import Head
from polyseme.kernels.cuda.ragged import max_runs, runs
from polyseme.kernels.network_shape import WIDTH
from polyseme.lexicon.universal import PROPN, WORD_CLASSES
from pretraining.networks.states import States
from pretraining.networks.stream import DEVICE, FAST_FLOAT, PASSAGE, Prepared, Text, joined
from pretraining.networks.teacher import label

_GOLD_PULL = 0.5
_SUBSTITUTES, _SUBSTITUTED_SHARE, _SUBSTITUTE_PULL = 12, 0.12, 0.7
_LOWER_CASE_SHARE, _UNFINISHED_SHARE, _DROPPED_SHARE = 0.1, 0.25, 0.04
_IMPOSTOR_SHARE = 0.02
_WORDS_AT_ONCE = 1 << 15


class Batch(NamedTuple):
    """Rows of words. `words` is who each really is, where the input hides it."""

    inputs: Tensor
    is_start: Tensor
    words: Tensor
    vectors: Tensor
    classes: Tensor


def inputs(data: Prepared, text: Text) -> Tensor:
    """For each word: its number in the student's vocabulary, and its five rows of other features."""
    after, before = data["gap_features"][text.gaps].T
    return torch.cat([data["form_features"][text.forms], torch.stack([before.roll(1), after], 1)], 1)


class Labels:
    """`chosen` has the candidate that the teacher finds for each word, or -1."""

    def __init__(
        self, data: Prepared, head: Head, states: States, sources: dict[str, slice], keys: Tensor
    ) -> None:
        self._data, self._keys = data, keys
        self.candidate_words = torch.repeat_interleave(data["candidate_offsets"].diff())
        self.candidate_synsets = data["synset_of_sense"][data["candidate_senses"]]
        self._kinds = data["synset_classes"][self.candidate_synsets] * 8 + data["candidate_inflections"]
        texts, outputs = zip(*(label(head, states, *source) for source in sources.items()), strict=True)
        text, outputs = joined(list(texts)), torch.cat(outputs)
        self.inputs, self._is_start = inputs(data, text), text.openings == PASSAGE
        self.vectors, self.classes = functional.normalize(outputs[:, :WIDTH]), outputs[:, WIDTH:].softmax(1)
        words, marks = runs(text.marks[:, 0], text.marks[:, 1])
        pulls = _GOLD_PULL * keys[data["synset_of_sense"][text.marks[marks, 2]]]
        self.vectors[words] = functional.normalize(self.vectors[words] + pulls).to(outputs.dtype)
        is_gold = text.classes >= 0
        self.classes[is_gold] = functional.one_hot(text.classes[is_gold], len(WORD_CLASSES)).to(outputs.dtype)
        self.chosen = torch.cat(
            list(map(self._choose, torch.arange(len(outputs), device=DEVICE).split(_WORDS_AT_ONCE)))
        )
        self._substitutes = self._find_substitutes()

    def batch(self, firsts: Tensor, length: int) -> Batch:
        """The rows that start at `firsts`, with some words changed and some windows typed carelessly."""
        data, positions = (
            self._data,
            (firsts[:, None] + torch.arange(length, device=DEVICE)).flatten() % len(self.inputs),
        )
        rows, vectors, chosen, is_start = (
            self.inputs[positions],
            self.vectors[positions].float(),
            self.chosen[positions],
            self._is_start[positions],
        )
        # A word with a sense near the one in the text takes its place, so that rare senses get contexts.
        can_change = (
            (chosen >= 0) & (rows[:, 1] == SHAPES + LOWER) & (data["candidate_inflections"][chosen] >= 0)
        )
        changed = (can_change & (torch.rand(len(rows), device=DEVICE) < _SUBSTITUTED_SHARE)).nonzero()[:, 0]
        drawn = self._substitutes[chosen[changed], torch.randint(_SUBSTITUTES, changed.shape, device=DEVICE)]
        rows[changed, :4] = data["form_features"][data["form_of_word"][self.candidate_words[drawn]]]
        shifts = (
            self._keys[self.candidate_synsets[drawn]] - self._keys[self.candidate_synsets[chosen[changed]]]
        )
        vectors[changed] = functional.normalize(vectors[changed] + _SUBSTITUTE_PULL * shifts)
        chances, words = (
            torch.rand(2, len(rows) + 1, device=DEVICE)[:, is_start.cumsum(0)],
            rows[:, 0].clone(),
        )
        # Some words trade places with others of their kind, and keep their targets. So the student learns to
        # follow the context where a word fits none of its senses, which is how a new sense shows.
        impostors = (can_change & (torch.rand(len(rows), device=DEVICE) < _IMPOSTOR_SHARE)).nonzero()[:, 0]
        impostors = impostors[self._kinds[chosen[impostors]].argsort()]
        rows[impostors, :4] = rows[impostors.roll(1), :4]
        rows[(chances[0] < _LOWER_CASE_SHARE) & (rows[:, 1] < SHAPES + YEAR), 1] = SHAPES + LOWER
        rows[(chances[1] < _UNFINISHED_SHARE) & is_start.roll(-1), 5] = SIGNS_AFTER
        rows[:, 0] *= torch.rand(len(rows), device=DEVICE) > _DROPPED_SHARE
        return Batch(
            rows.view(len(firsts), length, -1),
            is_start.view(-1, length),
            words,
            vectors,
            self.classes[positions].float(),
        )

    def _choose(self, positions: Tensor) -> Tensor:
        data, words, classes = self._data, self.inputs[positions, 0], self.classes[positions].argmax(1)
        offsets = data["candidate_offsets"]
        candidates, owners = runs(offsets[words], (offsets[words + 1] - offsets[words]) * (classes <= PROPN))
        fits = (classes % PROPN)[owners] == data["synset_classes"][self.candidate_synsets[candidates]]
        candidates, owners = candidates[fits], owners[fits]
        scores = (self.vectors[positions][owners] * self._keys[self.candidate_synsets[candidates]]).sum(1)
        scores += 0.03 * data["candidate_priors"][candidates]
        is_best = scores == max_runs(scores, owners, len(words))[owners]
        return torch.full_like(words, -1).index_put((owners[is_best],), candidates[is_best])

    def _find_substitutes(self) -> Tensor:
        """For each candidate, those of like meaning, class and inflection. Ambiguous words are preferred."""
        data, words, kinds = self._data, self.candidate_words, self._kinds
        substitutes = torch.arange(len(kinds), device=DEVICE)[:, None].repeat(1, _SUBSTITUTES)
        bonuses = (
            0.04 * data["candidate_offsets"].diff()[words].clamp(max=8).log()
            - 0.03 * words.clamp(min=3000).log()
        )
        for kind in kinds[data["candidate_inflections"] >= 0].unique():
            members = (kinds == kind).nonzero()[:, 0]
            keys = self._keys[self.candidate_synsets[members]].to(FAST_FLOAT)
            for some in (
                torch.arange(len(members), device=DEVICE).split(512) if len(members) > _SUBSTITUTES else ()
            ):
                substitutes[members[some]] = members[
                    ((keys[some] @ keys.T) + bonuses[members]).topk(_SUBSTITUTES).indices
                ]
        return substitutes
