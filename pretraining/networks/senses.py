"""Scores marked uses against the keys of their lemma's senses, in training and on the tuning sets."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from polyseme.kernels.cuda.ragged import max_runs, runs, sum_runs
from polyseme.kernels.network_shape import WIDTH
from pretraining.networks.stream import DEVICE, PASSAGE, Prepared, Text, marked_vectors

TUNING_SOURCES = "held_out", "semeval2007", "wic", "mcl_wic"
# A sense scores SCALE x cosine + PRIOR_WEIGHT x log prior. The prior is in the loss, so that the cosine need
# not learn how common a sense is (logit adjustment; Menon et al. 2021).
SCALE, PRIOR_WEIGHT = 18.0, 0.6


class Senses:
    def __init__(self, data: Prepared) -> None:
        self.synsets, self._offsets = data["synset_of_sense"], data["group_offsets"]
        self._groups = torch.repeat_interleave(self._offsets.diff())
        semcor = data.text("semcor")
        self.counts = semcor.marks[:, 2].bincount(minlength=len(self.synsets)).float()
        self._weights = self.counts + 1 / (
            torch.arange(len(self.synsets), device=DEVICE) - self._offsets[self._groups] + 1
        )
        self._tags, self._tag_counts = (
            self.documents(semcor) * len(self.synsets) + semcor.marks[:, 2]
        ).unique(return_counts=True)

    @staticmethod
    def documents(text: Text) -> Tensor:
        """The document of each mark, from 1."""
        return (text.openings == PASSAGE).cumsum(0)[text.marks[:, 0]]

    def candidates(self, senses: Tensor) -> tuple[Tensor, Tensor]:
        """All the senses of each one's lemma and part of speech, end to end, and which one each is for."""
        groups = self._groups[senses]
        return runs(self._offsets[groups], self._offsets[groups + 1] - self._offsets[groups])

    def log_priors(self, senses: Tensor, documents: Tensor) -> Tensor:
        """The tags of a use's own document are left out, as they would be for new text."""
        tags = documents * len(self.synsets) + senses
        found = torch.searchsorted(self._tags, tags).clamp(max=len(self._tags) - 1)
        return (self._weights[senses] - self._tag_counts[found] * (self._tags[found] == tags)).log()

    @torch.no_grad()
    def tuning_scores(
        self,
        read: Callable[[str], tuple[Text, Tensor]],
        keys: Tensor,
        sources: Sequence[str] = TUNING_SOURCES,
    ) -> dict[str, float]:
        """Accuracies. `read` gives a source's text and its words' outputs, which start with their vectors."""
        scores = {}
        for source in sources:
            text, outputs = read(source)
            vectors, answers = marked_vectors(outputs[:, :WIDTH], text.marks), text.marks[:, 2:]
            if source.endswith("wic"):
                is_same = answers[::2, 0][(vectors[::2] * vectors[1::2]).sum(1).argsort()]
                scores[source] = float((is_same.sum() + (1 - 2 * is_same).cumsum(0).max()) / len(is_same))
                continue
            senses, owners = self.candidates(answers[:, 0])
            cosines = (vectors[owners] * keys[self.synsets[senses]]).sum(1)
            values = SCALE * cosines + PRIOR_WEIGHT * self._weights[senses].log()
            is_hit = (values == max_runs(values, owners, len(vectors))[owners]) & (
                senses[:, None] == answers[owners]
            ).any(1)
            is_right = (sum_runs(is_hit.float(), owners, len(vectors)) > 0).float()
            scores[source] = float(is_right.mean())
            scores[f"{source}_unseen"] = float(is_right[self.counts[answers[:, 0]] == 0].mean())
        return {name: round(100 * score, 1) for name, score in scores.items()}
