"""Arguments and options that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

import click

from polyseme.text.formats import InputFormat

Command = TypeVar("Command", bound=Callable[..., Any])

model_argument = click.argument("model_path", metavar="MODEL")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def reading_options(command: Command) -> Command:
    """The fields of a Reader."""
    command = click.option(
        "--input-format",
        type=click.Choice(get_args(InputFormat)),
        help="How to read the input.  [default: by each file's name]",
    )(command)
    command = click.option(
        "--text-field", default="text", show_default=True, help="The text's field in JSON Lines or CSV."
    )(command)
    return click.option("--encoding", default="utf-8", show_default=True, help="The input's encoding.")(
        command
    )
