"""`evaluate` and `evaluate_all`: run a benchmark by name, or all those whose data a folder holds."""

import importlib
import inspect
import os
from pathlib import Path
from typing import Any

from polyseme.encoders import stored
from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import InputError, OptionError, PolysemeError
from polyseme.evaluation.discovery import find_sets
from polyseme.evaluation.report import Report
from polyseme.model.sense_model import SenseModel, is_shipped_name, load
from polyseme.model.storage.hub import is_hub_name
from polyseme.model.storage.model_file import MODEL_FILE
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.files import PathLike
lazy from polyseme.evaluation.vectors import model_of_vectors

type _Subject = SenseModel | SpaceEncoder

_VECTOR_TASKS = ("scws", "pairs", "analogies", "wordrep", "effect", "synonyms")
_ENCODER_TASKS = ("wic", "mcl-wic", "russe")
_TASKS = (*_VECTOR_TASKS, "coarsewsd", "wsd", "wsi", "ewt", "streusle", *_ENCODER_TASKS)
_MODULES = {"mcl-wic": "mcl_wic", "ewt": "treebank.ewt", "streusle": "treebank.streusle"}
_MINIMUMS = {"sample": 1, "seed": 0}


def evaluate(
    model: SenseModel | SpaceEncoder | PathLike,
    task: str,
    path: PathLike,
    *,
    inventory: PathLike | None = None,
    encoder: str | None = None,
    **options: Any,
) -> Report:
    """Scores a model, a model's file, an encoder or its name, or vectors in word2vec format, on a benchmark.

    `task` is scws, pairs, analogies, wordrep, effect, synonyms, coarsewsd, wsd, wsi, ewt, streusle, wic,
    mcl-wic or russe, and `path` is its file or folder. An encoder alone takes the last three. `options` are
    the task's own: split, raw, sample, seed, literal, languages or exclude. `inventory` is the WordNet that a
    vector file's sense keys belong to. `encoder` reads a model's file with another encoder, as in `load`.

    >>> from pathlib import Path
    >>> _ = Path("ratings.csv").write_text("bank,money,8.5\\nbank,zebra,1.0")
    >>> polyseme.evaluate(model, "pairs", "ratings.csv").coverage
    0.5
    """
    _check_options(task, options)
    return _run(*_open(model, inventory, encoder), task, path, options)


def evaluate_all(
    model: SenseModel | SpaceEncoder | PathLike,
    folder: PathLike,
    *,
    inventory: PathLike | None = None,
    encoder: str | None = None,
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
    opened, results = _open(model, inventory, encoder), dict[str, Report | PolysemeError]()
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


def _open(
    subject: _Subject | PathLike, inventory: PathLike | None, encoder: str | None
) -> tuple[_Subject, bool]:
    """Returns what to score, and whether it reads context, which bare vectors cannot."""
    if subject in stored.ENCODER_NAMES and not Path(str(subject)).is_file():
        subject = stored.encoder(str(subject))
    if encoder is not None and not (isinstance(subject, str | os.PathLike) and _is_model_file(subject)):
        raise OptionError("--encoder is for a model's file or name, such as en; leave it out")
    if isinstance(subject, str | os.PathLike) and not _is_model_file(subject):
        return model_of_vectors(subject, inventory), False
    if inventory is not None:
        raise OptionError("--inventory is for vector files, and a model has its own; leave it out")
    return subject if isinstance(subject, SenseModel | SpaceEncoder) else load(subject, encoder), True


def _is_model_file(path: PathLike) -> bool:
    return (
        is_shipped_name(path)
        or is_hub_name(path)
        or Path(path).suffix == ".polyseme"
        or (Path(path).is_file() and MODEL_FILE.recognises(Path(path)))
    )


def _run(
    subject: _Subject, reads_context: bool, task: str, path: PathLike, options: dict[str, Any]
) -> Report:
    if task not in _VECTOR_TASKS and not reads_context:
        raise OptionError(f"{task} needs a model that chooses senses in context, and vectors alone cannot")
    if isinstance(subject, SpaceEncoder):
        if task not in _ENCODER_TASKS:
            raise OptionError(
                f"{task} needs senses, and an encoder has none; score en with --encoder {subject.name}"
            )
    elif task in _ENCODER_TASKS and isinstance(subject.parts.selector, SpaceSelector):
        subject = subject.parts.selector.encoder
    module = _task_module(task)
    scorer = module.score if reads_context or task != "scws" else module.score_without_context
    report: Report = scorer(subject, path, **options)
    return report


def _task_module(task: str) -> Any:
    # Only some need Numba.
    return importlib.import_module(f"polyseme.evaluation.tasks.{_MODULES.get(task, task)}")
