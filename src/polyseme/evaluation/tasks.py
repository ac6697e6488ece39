"""polyseme.evaluate: runs a task by name."""

from collections.abc import Callable

from polyseme.errors import OptionError
from polyseme.evaluation import analogies, coarsewsd, pairs, scws, wic, wsd, wsi
from polyseme.evaluation.scores import Report
from polyseme.files import PathLike
from polyseme.model.sense_model import SenseModel

_TASKS: dict[str, Callable[..., Report]] = {
    "scws": scws.score,
    "pairs": pairs.score,
    "analogies": analogies.score,
    "coarsewsd": coarsewsd.score,
    "wsd": wsd.score,
    "wic": wic.score,
    "wsi": wsi.score,
}
_TASKS_WITH_OPTION = {"split": ("coarsewsd", "wic"), "raw": ("wsd",)}


def evaluate(
    model: SenseModel, task: str, path: PathLike, split: str | None = None, raw: bool = False
) -> Report:
    """Scores `model` on the task's file or folder.

    `split` picks "train", for tuning. With `raw`, wsd gives the model no lemmas or parts of speech.
    """
    if task not in _TASKS:
        raise OptionError(f"unknown task {task!r}; choose from {', '.join(_TASKS)}")
    options = {name: value for name, value in {"split": split, "raw": raw}.items() if value}
    for name in options:
        if task not in _TASKS_WITH_OPTION[name]:
            raise OptionError(f"{task} has no option --{name}; leave it out")
    return {"task": task} | _TASKS[task](model, path, **options)
