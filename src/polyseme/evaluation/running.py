"""`evaluate` and `evaluate_all`: run a benchmark by name, or all those whose data a folder holds."""

import importlib
import inspect
from pathlib import Path
from typing import Any

from polyseme.errors import InputError, OptionError, PolysemeError
from polyseme.evaluation.discovery import find_sets
from polyseme.evaluation.report import Report
from polyseme.model.sense_model import SenseModel, load
from polyseme.model.storage.hub import is_hub_name
from polyseme.model.storage.model_file import MODEL_FILE
from polyseme.support.files import PathLike
lazy from polyseme.evaluation.vectors import model_of_vectors

_TAGGING_TASKS = ("coarsewsd", "wsd", "wic", "wsi")
_TASKS = ("scws", "pairs", "analogies", "wordrep", "effect", "synonyms", *_TAGGING_TASKS)
_MINIMUMS = {"sample": 1, "seed": 0}


def evaluate(
    model: SenseModel | PathLike,
    task: str,
    path: PathLike,
    *,
    inventory: PathLike | None = None,
    **options: Any,
) -> Report:
    """Scores `model` on one benchmark. It may be a model, a model's file, or vectors in word2vec format.

    `task` is scws, pairs, analogies, wordrep, effect, synonyms, coarsewsd, wsd, wic or wsi, and `path` is its
    file or folder. `options` are the task's own: split, raw, sample, seed or literal. `inventory` is the
    WordNet that a vector file's sense keys belong to.

    >>> from pathlib import Path
    >>> _ = Path("ratings.csv").write_text("bank,money,8.5\\nbank,zebra,1.0")
    >>> polyseme.evaluate(model, "pairs", "ratings.csv").coverage
    0.5
    """
    _check_options(task, options)
    return _run(*_open(model, inventory), task, path, options)


def evaluate_all(
    model: SenseModel | PathLike, folder: PathLike, *, inventory: PathLike | None = None
) -> dict[str, Report | PolysemeError]:
    """Runs `evaluate` on each data set in `folder`. Maps "task: path" to a report, or to its error.

    >>> from pathlib import Path
    >>> _ = Path("combined.csv").write_text("bank,money,8.5")
    >>> list(polyseme.evaluate_all(model, "."))
    ['pairs: combined.csv']
    """
    sets = find_sets(Path(folder))
    if not sets:
        raise InputError(f"{folder} holds no set that is known by its file names; name each task and path")
    opened, results = _open(model, inventory), dict[str, Report | PolysemeError]()
    for task, path in sets:
        name = f"{task}: {path.relative_to(folder).as_posix()}"
        try:
            results[name] = _run(*opened, task, path, {})
        except PolysemeError as error:
            results[name] = error
    return results


def _check_options(task: str, options: dict[str, Any]) -> None:
    if task not in _TASKS:
        raise OptionError(f"unknown task {task!r}; choose from {', '.join(_TASKS)}, or all (evaluate_all)")
    for name, value in options.items():
        if name not in list(inspect.signature(_task_module(task).score).parameters)[2:]:
            raise OptionError(f"{task} has no option --{name}; leave it out")
        if name in _MINIMUMS and not (isinstance(value, int) and value >= _MINIMUMS[name]):
            raise OptionError(f"--{name} is a whole number, {_MINIMUMS[name]} or more")


def _open(model: SenseModel | PathLike, inventory: PathLike | None) -> tuple[SenseModel, bool]:
    """Returns the model, and whether it can tag, which bare vectors cannot."""
    if (
        isinstance(model, SenseModel)
        or is_hub_name(model)
        or Path(model).suffix == ".polyseme"
        or (Path(model).is_file() and MODEL_FILE.recognises(Path(model)))
    ):
        if inventory is not None:
            raise OptionError("--inventory is for vector files, and a model has its own; leave it out")
        return model if isinstance(model, SenseModel) else load(model), True
    return model_of_vectors(model, inventory), False


def _run(model: SenseModel, can_tag: bool, task: str, path: PathLike, options: dict[str, Any]) -> Report:
    if task in _TAGGING_TASKS and not can_tag:
        raise OptionError(f"{task} needs a model that chooses senses in context, and vectors alone cannot")
    module = _task_module(task)
    scorer = module.score if can_tag or task != "scws" else module.score_without_context
    report: Report = scorer(model, path, **options)
    return report


def _task_module(task: str) -> Any:
    return importlib.import_module(f"polyseme.evaluation.tasks.{task}")  # Only some need Numba.
