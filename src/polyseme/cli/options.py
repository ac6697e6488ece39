"""Arguments and options that several commands take."""

from collections.abc import Callable, Iterable
from typing import Any, get_args

import click
from click.core import ParameterSource

from polyseme.text.readers import InputFormat

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_FORMATS = get_args(InputFormat.__value__)

model_argument = click.argument("model_path", metavar="MODEL")
corpus_argument = click.argument("corpus", nargs=-1, required=True)
encoding_option = click.option("--encoding", default="utf-8", show_default=True, help="The input's encoding.")
workers_option = click.option("--workers", type=int, help="Threads.  [default: all cores]")
encoder_option = click.option(
    "--encoder",
    metavar="NAME",
    help="In the sense space: fast, accurate or multilingual.  [default: the model's]",
)
device_option = click.option(
    "--device", default="cpu", show_default=True, metavar="NAME", help="cpu, or cuda for an NVIDIA GPU."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def refuse_given(names: Iterable[str], needed: str) -> None:
    """Raises a usage error if any of these options was typed, since it needs the option `needed`."""
    context, names = click.get_current_context(), set(names)
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[-1]} has no effect without {needed}.")


def count_option(name: str, default: int, about: str | None = None, minimum: int = 1) -> Decorator:
    return click.option(name, type=click.IntRange(minimum), default=default, show_default=True, help=about)


def field_option(name: str, default: str, about: str) -> Decorator:
    return click.option(name, default=default, show_default=True, help=about)


def lines_option(default: int) -> Decorator:
    return count_option("--lines", default, "Typical lines, and random ones, for a sense.")


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options that say how to read a corpus, which are the fields of `Reader`."""
    input_format = click.option(
        "--input-format",
        type=click.Choice(_FORMATS),
        metavar="FORMAT",
        help=f"One of {', '.join(_FORMATS)}.  [default: by each file's name and first bytes]",
    )
    text_field = field_option("--text-field", "text", "The text's field in JSON Lines, CSV or Parquet.")
    encoding = click.option(
        "--encoding",
        multiple=True,
        metavar="[FILES=]NAME",
        help="The encoding of all files, or of some, as in 'old/*.txt=cp1252'. Repeatable.  [default: utf-8]",
    )
    return encoding(text_field(input_format(command)))


def passage_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the arguments of `explore.reading.Reading`."""
    id_field = field_option("--id-field", "id", "The field that names a record's document, if any.")
    return reading_options(id_field(workers_option(command)))


def grouping_options(required: bool) -> Decorator:
    """Adds the options that group documents by date or label."""
    about = "A field with dates or labels, or 'file' or 'folder'."
    by = click.option("--by", required=required, metavar="FIELD", help=about)
    about = (
        "month, year, decade, century, a number of years, spans such as 1790-1860,1861-1913, or none.  "
        "[default: to suit the dates]"
    )
    period = click.option("--period", help=about)
    orders = click.Choice(["day-first", "month-first"])
    order = click.option("--date-order", type=orders, help="How to read 03/04/1999.")
    return lambda command: by(period(order(command)))
