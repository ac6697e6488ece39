"""Arguments and options that several commands take."""

from collections.abc import Callable, Iterable
from typing import Any, get_args

import click
from click.core import ParameterSource

from polyseme.text.readers import InputFormat

model_argument = click.argument("model_path", metavar="MODEL")
corpus_argument = click.argument("corpus", nargs=-1, required=True)
encoding_option = click.option("--encoding", default="utf-8", show_default=True, help="The input's encoding.")
workers_option = click.option("--workers", type=int, help="Threads.  [default: all cores]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def refuse_given(names: Iterable[str], needed: str) -> None:
    """For options that would have no effect."""
    context, names = click.get_current_context(), set(names)
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[-1]} has no effect without {needed}.")


def reading_options[Command: Callable[..., Any]](command: Command) -> Command:
    """The fields of a Reader."""
    command = click.option(
        "--input-format",
        type=click.Choice(get_args(InputFormat.__value__)),
        metavar="FORMAT",
        help=f"One of {', '.join(get_args(InputFormat.__value__))}.  "
        "[default: by each file's name and first bytes]",
    )(command)
    command = click.option(
        "--text-field",
        default="text",
        show_default=True,
        help="The text's field in JSON Lines, CSV or Parquet.",
    )(command)
    return click.option(
        "--encoding",
        multiple=True,
        metavar="[FILES=]NAME",
        help="The encoding of all files, or of some, as in 'old/*.txt=cp1252'. Repeatable.  [default: utf-8]",
    )(command)


def passage_options[Command: Callable[..., Any]](command: Command) -> Command:
    """The options of Passages."""
    id_option = click.option(
        "--id-field",
        default="id",
        show_default=True,
        help="The field that names a record's document, if any.",
    )
    return reading_options(id_option(workers_option(command)))


def lines_option[Command: Callable[..., Any]](default: int) -> Callable[[Command], Command]:
    about = "Typical lines, and random ones, for a sense."
    return click.option("--lines", type=click.IntRange(1), default=default, show_default=True, help=about)


def grouping_options[Command: Callable[..., Any]](required: bool) -> Callable[[Command], Command]:
    by = click.option(
        "--by",
        required=required,
        metavar="FIELD",
        help="A field with dates or labels, or 'file' or 'folder'.",
    )
    period = click.option(
        "--period",
        help="month, year, decade, century, a number of years, or none.  [default: to suit the dates]",
    )
    order = click.option(
        "--date-order", type=click.Choice(["day-first", "month-first"]), help="How to read 03/04/1999."
    )
    return lambda command: by(period(order(command)))
