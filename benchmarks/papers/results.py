"""The record of each system, kept as a file that grows as the run goes on."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from papers.systems import System
from polyseme import Report
from polyseme.evaluation.report import Estimate
from polyseme.support.outputs import replacing


class Column(NamedTuple):
    """A measure or baseline of a set's report, or of one of its parts."""

    heading: str
    source: str
    measure: str
    part: str | None = None
    items: str = "covered"


class Result:
    def __init__(self, system: System, folder: Path) -> None:
        self.system = system
        self._path = folder / f"{system.name}.json"
        self.model_path = self._path.with_suffix(".polyseme")
        self.facts = msgspec.json.decode(self._path.read_bytes()) if self._path.exists() else {}

    def record(self, name: str, value: Any) -> None:
        self.facts[name] = msgspec.to_builtins(value)
        with replacing(self._path) as draft:
            draft.write_bytes(msgspec.json.encode(self.facts))

    def report(self, source: str) -> Report | None:
        return msgspec.convert(self.facts.get(source), Report | None)

    def estimate(self, column: Column) -> Estimate | None:
        report = self.report(column.source)
        report = report and (report.parts.get(column.part) if column.part else report)
        score = report and (report.scores | report.baselines).get(column.measure)
        return score and getattr(score, column.items)

    @property
    def is_trained(self) -> bool:
        return self.has_run and self.model_path.exists()

    @property
    def has_run(self) -> bool:
        """A stopped training has a record too. A finished one keeps its row if the model is deleted."""
        return "cpu_seconds" in self.facts

    @property
    def minutes(self) -> float:
        return self.facts["cpu_seconds"] / 60

    @property
    def variant(self) -> str:
        return "our recipe" if self.system.is_comparison else self.system.preset
