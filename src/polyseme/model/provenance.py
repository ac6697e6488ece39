"""The record of how a model was trained: method, options, corpus and timings."""

from collections.abc import Sequence
from typing import Any

import msgspec

from polyseme.support.files import PathLike, file_name

_SOURCES_RECORDED = 100


class StageReport(msgspec.Struct, frozen=True, omit_defaults=True):
    """One training stage. Its rate counts tokens before subsampling, and excludes encoding and compiling."""

    name: str
    epochs: int
    seconds: float
    tokens_per_second: float
    held_out_accuracy: float | None = None


class Provenance(msgspec.Struct, frozen=True):
    """`sources` has file names without their folders, since models get passed on.

    `tokens` leaves out the `repeated_tokens`, which deduplication dropped.
    """

    method: str
    config: dict[str, Any]
    sources: list[str]
    tokens: int
    corpus_fingerprint: str
    stages: list[StageReport]
    created: str
    polyseme_version: str
    repeated_tokens: int = 0

    @property
    def has_estimated_counts(self) -> bool:
        """Whether the senses' counts come from a sample of each word's uses."""
        return self.config.get("counts") == "estimated"


def source_names(paths: Sequence[PathLike]) -> list[str]:
    return [file_name(path) for path in paths[:_SOURCES_RECORDED]]
