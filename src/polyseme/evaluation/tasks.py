"""polyseme.evaluate: runs a task by name."""

from collections.abc import Callable

from polyseme.errors import OptionError
from polyseme.evaluation import analogies, coarsewsd, pairs, scws, wsd
from polyseme.evaluation.scores import Report
from polyseme.files import PathLike
from polyseme.model.sense_model import SenseModel

_TASKS: dict[str, Callable[..., Report]] = {
    "scws": scws.score,
    "pairs": pairs.score,
    "analogies": analogies.score,
    "coarsewsd": coarsewsd.score,
    "wsd": wsd.score,
}
_TASKS_WITH_SPLITS = ("coarsewsd",)


def evaluate(model: SenseModel, task: str, path: PathLike, split: str | None = None) -> Report:
    """Scores `model` on the task's file or folder. `split` picks "train", for tuning, in place of "test"."""
    if task not in _TASKS:
        raise OptionError(f"unknown task {task!r}; choose from {', '.join(_TASKS)}")
    if split is None:
        return {"task": task} | _TASKS[task](model, path)
    if task not in _TASKS_WITH_SPLITS:
        raise OptionError(f"{task} has no splits; leave out --split")
    return {"task": task} | _TASKS[task](model, path, split)
