"""Embeds each synset's synonyms and definition with a small sentence transformer."""

import torch
from transformers import AutoTokenizer

from polyseme.encoders.transformer.network import Base
from pretraining.networks.stream import DEVICE, PASSAGE, Prepared

_MODEL, _LAYERS = "sentence-transformers/all-MiniLM-L6-v2", (6,)
_BATCH, _LONGEST = 96, 48


@torch.no_grad()
def embed_glosses(data: Prepared) -> torch.Tensor:
    texts = [
        f"{synonyms}: {definition.partition(': ')[2]}"
        for synonyms, definition in zip(
            _passages(data, "synonyms"), _passages(data, "definitions"), strict=True
        )
    ]
    tokenizer, base = AutoTokenizer.from_pretrained(_MODEL), Base(_MODEL, None, _LAYERS).to(DEVICE)
    pieces = tokenizer(texts, truncation=True, max_length=_LONGEST)["input_ids"]
    vectors = torch.empty(len(texts), base.model.config.hidden_size, dtype=torch.half)
    for chosen in torch.tensor(list(map(len, pieces))).argsort().split(_BATCH):
        batch = tokenizer.pad({"input_ids": [pieces[number] for number in chosen]}, return_tensors="pt").to(
            DEVICE
        )
        sums = (
            base(batch["input_ids"], batch["attention_mask"]).float() * batch["attention_mask"][..., None]
        ).sum(1)
        vectors[chosen] = torch.nn.functional.normalize(sums).half().cpu()
    return vectors


def _passages(data: Prepared, source: str) -> list[str]:
    passages: list[str] = []
    for form, gap, opening in zip(*(column.tolist() for column in data.text(source)[:3]), strict=True):
        passages += [""] * (opening == PASSAGE)
        passages[-1] += data.forms[form] + data.gaps[gap]
    return passages
