"""Turns trained tensors into encoders, with their large tables quantised."""

import msgspec
import numpy as np
from torch import Tensor

from polyseme.encoders.fast.encoder import FastEncoder
from polyseme.encoders.space import Description
from polyseme.encoders.transformer.encoder import TransformerEncoder
from polyseme.kernels.tables import Quantised
from pretraining.calibration import UNFITTED

_LEVELS = {"words": 15, "offsets": 15, "cues": 15, "prototypes": 15, "features": 63}


def fast_encoder(weights: dict[str, Tensor], vocabulary: list[str]) -> FastEncoder:
    arrays = {name: np.ascontiguousarray(tensor.detach().cpu().numpy()) for name, tensor in weights.items()}
    for name, levels in _LEVELS.items():
        arrays |= Quantised.of(arrays[name], levels).arrays(name)
    arrays["vocabulary"] = np.frombuffer(msgspec.json.encode(vocabulary), np.uint8)
    return FastEncoder(Description("fast", UNFITTED), arrays)


def transformer_encoder(description: Description, head: dict[str, Tensor]) -> TransformerEncoder:
    return TransformerEncoder(
        description, {name: tensor.half().cpu().numpy() for name, tensor in head.items()}
    )
