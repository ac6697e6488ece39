"""Trains the student to give the teacher's vectors, choices among senses, and word classes."""

import time
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from polyseme.kernels.cuda.ragged import log_softmax_runs, runs, sum_runs
from polyseme.kernels.network_shape import WIDTH
from polyseme.lexicon.universal import PROPN
from pretraining.networks.keys import principal_components
from pretraining.networks.labels import Batch, Labels, inputs
from pretraining.networks.senses import Senses
from pretraining.networks.stream import DEVICE, PASSAGE, Prepared, Text
from pretraining.networks.student import Layer, Student

# Softer than the teacher's own choices, which say little about the senses that lose.
_SCALE, _PRIOR_WEIGHT, _CLASS_WEIGHT = 15.0, 0.45, 0.3
_VECTOR_WEIGHT, _CLASS_LOSS_WEIGHT = 3.0, 0.3
_COMMON_FREQUENCY = 2e-4
_ROW, _LINKS_PER_WORD, _PROTOTYPES = 64, 12, 40_000
_STEPS_PER_CHECKPOINT = 500


@dataclass(frozen=True)
class Settings:
    """The layers' matrices train by Muon (Jordan et al. 2024), tables by Adagrad, and the rest by Adam."""

    layers: int = 3
    attention: int = 64
    hidden: int = 128
    steps: int = 11_000
    rows: int = 96
    matrix_rate: float = 0.015
    table_rate: float = 0.1
    rate: float = 3e-3


def train_student(
    data: Prepared, labels: Labels, keys: Tensor, base: str, settings: Settings, checkpoint: Path
) -> dict[str, Tensor]:
    """Returns the kernel's weights. It goes on from `checkpoint`, if there is one."""
    torch.manual_seed(0)
    student, senses = _start(data, labels, keys, base, settings).to(DEVICE), Senses(data)
    student.mix = torch.compile(student.mix, dynamic=False)  # type: ignore[method-assign]
    counts = labels.inputs[:, 0].bincount(minlength=len(data["form_of_word"]))
    word_weights = (_COMMON_FREQUENCY * counts.sum() / counts).clamp(max=1).sqrt().clamp(min=0.15)
    optimisers, done, started = _optimisers(student, settings), 0, time.monotonic()
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for part, state in zip((student, *optimisers), states, strict=True):
            part.load_state_dict(state)
        torch.manual_seed(done)
    for step in range(done, settings.steps):
        batch = labels.batch(torch.randint(len(labels.inputs), (settings.rows,), device=DEVICE), _ROW)
        outputs = student.train()(batch.inputs, batch.is_start)
        vectors = functional.normalize(outputs[:, :WIDTH])
        # Function words need no vector, and names hardly one.
        weights = word_weights[batch.words] * (
            batch.classes[:, :PROPN].sum(1) + 0.4 * batch.classes[:, PROPN] + 0.03
        )
        distances, choices = (
            1 - (vectors * batch.vectors).sum(1),
            _choice_divergences(data, labels, keys, batch, vectors),
        )
        class_loss = functional.cross_entropy(outputs[:, WIDTH:], batch.classes)
        (
            (weights * (_VECTOR_WEIGHT * distances + choices)).mean() + _CLASS_LOSS_WEIGHT * class_loss
        ).backward()
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min((step + 1) / 50, 1, 1.5 * (1 - step / settings.steps))
            optimiser.step()
            optimiser.zero_grad()
        if (step + 1) % _STEPS_PER_CHECKPOINT == 0 or step + 1 == settings.steps:
            losses = [
                round(float((weights * part.detach()).sum() / weights.sum()), 3)
                for part in (distances, choices)
            ]
            scores = senses.tuning_scores(lambda source: _read(student, data, source), keys)
            print(
                step + 1,
                f"{time.monotonic() - started:.0f} s",
                losses,
                f"{class_loss.item():.3f}",
                scores,
                flush=True,
            )
            torch.save(
                [step + 1, *(part.state_dict() for part in (student, *optimisers))],
                draft := checkpoint.with_suffix(".draft"),
            )
            draft.replace(checkpoint)
    return student.weights()


@torch.no_grad()
@torch.compiler.set_stance("force_eager")
def _read(student: Student, data: Prepared, source: str) -> tuple[Text, Tensor]:
    """The outputs for every word, from overlapping rows."""
    text, kept, margin = data.text(source), _ROW, _ROW // 4
    positions = (torch.arange(0, len(text.forms), kept)[:, None] + torch.arange(-margin, kept + margin)).to(
        DEVICE
    ) % len(text.forms)
    rows, is_start = inputs(data, text), text.openings == PASSAGE
    outputs = torch.cat([student.eval()(rows[some], is_start[some]) for some in positions.split(64)])
    return text, outputs.unflatten(0, positions.shape)[:, margin:-margin].flatten(0, 1)[: len(text.forms)]


def _choice_divergences(
    data: Prepared, labels: Labels, keys: Tensor, batch: Batch, vectors: Tensor
) -> Tensor:
    """For each word, the KL divergence between the teacher's and the student's choice among its senses."""
    offsets, words = data["candidate_offsets"], batch.words
    candidates, owners = runs(offsets[words], offsets[words + 1] - offsets[words])
    fits = batch.classes[owners, data["synset_classes"][labels.candidate_synsets[candidates]]]
    candidates, owners, fits = (column[fits > 0.02] for column in (candidates, owners, fits))
    biases = _PRIOR_WEIGHT * data["candidate_priors"][candidates] + _CLASS_WEIGHT * fits.log()
    chosen = keys.index_select(0, labels.candidate_synsets[candidates])
    wanted, given = (
        log_softmax_runs(_SCALE * (side.index_select(0, owners) * chosen).sum(1) + biases, owners, len(words))
        for side in (batch.vectors, vectors)
    )
    return sum_runs(wanted.exp() * (wanted - given), owners, len(words))


def _start(data: Prepared, labels: Labels, keys: Tensor, base: str, settings: Settings) -> Student:
    """A word starts from the teacher's input embedding and its keys, and links to its likeliest senses."""
    count, words, synsets = len(data["form_of_word"]), labels.candidate_words, labels.candidate_synsets
    uses, priors = (
        labels.chosen[labels.chosen >= 0].bincount(minlength=len(words)),
        data["candidate_priors"].exp(),
    )
    priors = priors.sqrt() / sum_runs(priors.sqrt(), words, count)[words]
    totals = sum_runs(uses.float(), words, count)
    shares = (uses + 5 * priors) / (totals[words] + 5)
    # The mean of a word's uses, smoothed towards the mean of its keys.
    means = 3 * sum_runs(shares[:, None] * keys[synsets], words, count)
    for rows, vectors in zip(labels.inputs[:, 0].split(1 << 16), labels.vectors.split(1 << 16), strict=True):
        means.index_add_(0, rows, vectors.float())
    means = functional.normalize(means) * WIDTH**0.5
    classes = sum_runs(
        shares[:, None] * functional.one_hot(data["synset_classes"][synsets], 16), words, count
    )
    features = torch.cat([principal_components(_input_embeddings(data, base), 256), means, 4 * classes], 1)

    # A word with one sense needs no prototype: its offset does the same.
    worths = (shares * (totals[words] + 1)).sqrt() * (1 - shares)
    kept = sum_runs(worths, synsets, len(keys)).topk(_PROTOTYPES).indices
    numbers = torch.full((len(keys),), -1, device=DEVICE).index_put(
        (kept,), torch.arange(len(kept), device=DEVICE)
    )
    links = (
        (worths > 1e-3) & (numbers[synsets] >= 0) & (shares > 0.003) & ((totals[words] > 0) | (words > 1000))
    ).nonzero()[:, 0]
    links = links[(words[links] - shares[links].double() / 2).argsort()]
    links = links[
        torch.arange(len(links), device=DEVICE) - torch.searchsorted(words[links], words[links])
        < _LINKS_PER_WORD
    ]
    offsets = torch.searchsorted(words[links], torch.arange(count + 1, device=DEVICE))
    layers = [Layer(WIDTH, settings.attention, settings.hidden) for _ in range(settings.layers)]
    own_means = means * torch.where(offsets.diff() > 0, 1, 2)[:, None]
    return Student(
        features, own_means, keys[kept], (offsets, numbers[synsets[links]], 0.7 * shares[links].log()), layers
    )


def _input_embeddings(data: Prepared, base: str) -> Tensor:
    """The mean of each word's pieces."""
    table = AutoModel.from_pretrained(base, num_hidden_layers=1).get_input_embeddings().weight.detach()
    spellings = [f" {data.forms[form]}" for form in data["form_of_word"].tolist()]
    pieces = AutoTokenizer.from_pretrained(base)(spellings, add_special_tokens=False)["input_ids"]
    firsts = torch.tensor([0, *map(len, pieces[:-1])]).cumsum(0)
    means = functional.normalize(
        functional.embedding_bag(
            torch.tensor([piece for run in pieces for piece in run]), table - table.mean(0), firsts
        )
    )
    means[0] = 0
    return means.to(DEVICE)


class _RowAdagrad(torch.optim.Optimizer):
    """Adagrad with one sum for each row, which touches only the rows in the batch."""

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for table in group["params"]:
                rows, gradients = table.grad._indices()[0], table.grad._values()
                sums = self.state[table].setdefault(
                    "sums", table.new_full((len(table),), group["floor"] ** 2)
                )
                sums.index_add_(0, rows, gradients.square().mean(1))
                table.index_add_(0, rows, gradients * (-group["lr"] * sums[rows, None].rsqrt()))


def _optimisers(student: Student, settings: Settings) -> list[torch.optim.Optimizer]:
    named = dict(student.named_parameters())
    matrices, tables = (
        [named.pop(name) for name in list(named) if name.endswith(ends)] for ends in (("_in", "_out"), ".own")
    )
    # About the gradient of one use, so that a word's first use does not move it a whole step.
    floor = 0.15 / (settings.rows * _ROW)
    return [
        torch.optim.AdamW(
            [{"params": list(named.values()), "peak": settings.rate}],
            betas=(0.9, 0.99),
            weight_decay=0.01,
            fused=True,
        ),
        torch.optim.Muon([{"params": matrices, "peak": settings.matrix_rate}], weight_decay=0.03),
        _RowAdagrad([{"params": tables, "peak": settings.table_rate, "floor": floor}], {}),
    ]
