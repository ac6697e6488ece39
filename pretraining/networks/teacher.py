"""Trains a frozen transformer's head on SemCor's senses and EWT's word classes, and with it the keys."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from polyseme.encoders.transformer.network import Head
from polyseme.kernels.cuda.ragged import log_softmax_runs, runs, sum_runs
from polyseme.kernels.network_shape import WIDTH
from polyseme.lexicon.universal import WORD_CLASSES
from pretraining.networks.keys import Keys
from pretraining.networks.senses import PRIOR_WEIGHT, SCALE, TUNING_SOURCES, Senses
from pretraining.networks.states import States
from pretraining.networks.stream import DEVICE, FAST_FLOAT, Prepared, Text, fast_floats, joined

HIDDEN = 768
_BATCH, _CLASS_BATCH, _RANDOM_RIVALS = 1024, 384, 1024
_RATE, _OFFSET_RATE, _DECAY = 2e-3, 6e-3, 0.1
# The weight of telling the right synset from all in the batch, beside telling it from its lemma's others.
_GLOBAL_WEIGHT = 0.5
# A sense is drawn in proportion to its tags up to this many, and to their square root beyond.
_COMMON_TAGS = 60
_USES_PER_MONOSEMOUS_WORD = 3


class Uses(NamedTuple):
    """Labelled uses. `documents` is 0 outside SemCor, and there the prior has no weight."""

    states: Tensor
    senses: Tensor
    documents: Tensor


def train_head(
    data: Prepared, states: States, sources: dict[str, slice], keys: Keys | Tensor, steps: int
) -> tuple[Head, Tensor]:
    """Learns from those parts of the sources. Returns the head and all the keys."""
    torch.manual_seed(0)
    senses = Senses(data)
    uses, (class_states, classes) = (
        _labelled_uses(data, senses, states, sources),
        _labelled_words(states, sources["ewt"]),
    )
    head = Head(uses.states.shape[1], HIDDEN, WIDTH + len(WORD_CLASSES)).to(DEVICE)
    head.deviation[:], head.mean[:] = torch.std_mean(uses.states[::7].float(), 0)
    groups = [{"params": list(head.parameters()), "lr": _RATE}]
    if isinstance(keys, Keys):
        groups += [
            {"params": [*keys.linear.parameters(), *keys.hidden.parameters()], "lr": _RATE},
            {"params": [keys.offsets.weight], "lr": _OFFSET_RATE},
        ]
    keys_of: Callable[[Tensor | slice], Tensor] = keys if isinstance(keys, Keys) else keys.__getitem__
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 30, 1 - step / steps)
    )
    chances = (_COMMON_TAGS / uses.senses.bincount()[uses.senses]).clamp(max=1).sqrt()
    frequencies = sum_runs(chances, senses.synsets[uses.senses], len(data["supersenses"])).add(0.5).log()
    # A second head has no settings of its own to compare.
    tuning = TUNING_SOURCES if isinstance(keys, Keys) else ("semeval2007",)
    for step in range(steps):
        chosen, words = (
            chances.multinomial(_BATCH),
            torch.randint(len(classes), (_CLASS_BATCH,), device=DEVICE),
        )
        batch = torch.cat([uses.states[chosen], class_states[words]]).float()
        with fast_floats():
            outputs = head.train()(batch).float()
        vectors, answers, documents = (
            functional.normalize(outputs[:_BATCH, :WIDTH]),
            uses.senses[chosen],
            uses.documents[chosen],
        )
        candidates, owners = senses.candidates(answers)
        rivals = torch.randint(len(frequencies), (_RANDOM_RIVALS,), device=DEVICE)
        synsets, columns = torch.cat([senses.synsets[candidates], rivals]).unique(return_inverse=True)
        scores = SCALE * (vectors.to(FAST_FLOAT) @ keys_of(synsets).to(FAST_FLOAT).T).float()
        columns, is_answer = columns[: len(candidates)], candidates == answers[owners]
        priors = PRIOR_WEIGHT * (documents[owners] > 0) * senses.log_priors(candidates, documents[owners])
        loss = -log_softmax_runs(scores[owners, columns] + priors, owners, _BATCH)[is_answer].mean()
        loss += _GLOBAL_WEIGHT * functional.cross_entropy(
            scores + PRIOR_WEIGHT / 2 * frequencies[synsets], columns[is_answer]
        )
        loss += 0.5 * functional.cross_entropy(outputs[_BATCH:, WIDTH:], classes[words])
        loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if (step + 1) % (steps // 3) == 0:
            with torch.no_grad():
                all_keys = keys_of(slice(None))
                print(
                    step + 1,
                    f"loss {loss:.3f}",
                    senses.tuning_scores(lambda source: label(head, states, source), all_keys, tuning),
                    flush=True,
                )
    return head.eval(), all_keys


@torch.no_grad()
def label(head: Head, states: States, source: str, parts: slice = slice(None)) -> tuple[Text, Tensor]:
    """A source's text, and the head's outputs for its words."""
    texts, outputs = [], []
    for text, part in states.read(source, parts):
        with fast_floats():
            outputs += [head.eval()(rows.float()) for rows in part.split(2048)]
        texts.append(text)
    return joined(texts), torch.cat(outputs)


def _labelled_uses(data: Prepared, senses: Senses, states: States, sources: dict[str, slice]) -> Uses:
    """SemCor's tags, the monosemous relatives, and beside those a few uses of each word with one sense."""
    found, offsets, seen = [], data["candidate_offsets"], torch.zeros_like(data["form_of_word"])
    documents = senses.documents(data.text("semcor"))
    for source in sorted(sources.keys() - {"ewt"}):
        for text, part in states.read(source, sources[source]):
            words, owners = runs(text.marks[:, 0], text.marks[:, 1])
            means = (sum_runs(part[words].float(), owners, len(text.marks)) / text.marks[:, 1:2]).half()
            if source == "semcor":
                own, documents = documents[: len(means)], documents[len(means) :]
                found.append((means, text.marks[:, 2], own))
                continue
            words = data["form_features"][text.forms, 0]
            is_plain = (offsets.diff()[words] == 1) & (
                data["candidate_inflections"][offsets[words].clamp(max=offsets[-1] - 1)] >= 0
            )
            is_wanted = (
                is_plain
                & (data["form_of_word"][words] == text.forms)
                & (seen[words] < _USES_PER_MONOSEMOUS_WORD)
            )
            firsts = torch.full_like(seen, -1).index_put((words[is_wanted],), is_wanted.nonzero()[:, 0])
            seen += firsts >= 0
            firsts = firsts[firsts >= 0]
            answers = torch.cat([text.marks[:, 2], data["candidate_senses"][offsets[words[firsts]]]])
            found.append((torch.cat([means, part[firsts]]), answers, torch.zeros_like(answers)))
    print(sum(len(part[1]) for part in found), "labelled uses", flush=True)
    return Uses(*map(torch.cat, zip(*found, strict=True)))


def _labelled_words(states: States, parts: slice) -> tuple[Tensor, Tensor]:
    found = [
        (part[text.classes >= 0], text.classes[text.classes >= 0]) for text, part in states.read("ewt", parts)
    ]
    return torch.cat([part for part, _ in found]), torch.cat([classes for _, classes in found])
