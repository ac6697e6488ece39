"""The command line: a thin module for each command, and the only code that prints.

Commands import the library lazily, so that --help is instant.
"""

import atexit
import gc
import io
import sys
from typing import Any

import click

from polyseme.cli.commands.align import align
from polyseme.cli.commands.change import change
from polyseme.cli.commands.concordance import concordance
from polyseme.cli.commands.curate import curate, split, teach
from polyseme.cli.commands.demo import demo
from polyseme.cli.commands.evaluate import evaluate
from polyseme.cli.commands.explore import explore
from polyseme.cli.commands.export import export
from polyseme.cli.commands.index import index
from polyseme.cli.commands.info import info
from polyseme.cli.commands.senses import senses
from polyseme.cli.commands.similar import similar
from polyseme.cli.commands.tag import tag
from polyseme.cli.commands.train import train
from polyseme.errors import PolysemeError
from polyseme.support.inert import inert
from polyseme.version import __version__

_INTERRUPTED = 130  # The shell's exit status for SIGINT.
_COMMANDS = (
    *(demo, index, train, senses, similar, tag, info, export, evaluate, explore, change),
    *(concordance, curate, split, teach, align),
)


class _Group(click.Group):
    """Reports every failure in one line. Click itself exits quietly on a closed pipe."""

    def invoke(self, context: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has every script.
        try:
            result = super().invoke(context)
            sys.stdout.flush()
        except click.UsageError as error:
            click.echo(f"Error: {inert(' '.join(error.format_message().split()))} See --help.", err=True)
            context.exit(error.exit_code)
        except BrokenPipeError:
            raise
        except (PolysemeError, OSError, MemoryError) as error:
            raise click.ClickException(inert(str(error) or "out of memory")) from error
        except KeyboardInterrupt as interrupt:
            click.echo(" ".join(["Interrupted.", *map(inert, getattr(interrupt, "__notes__", []))]), err=True)
            context.exit(_INTERRUPTED)
        return result


@click.group(
    "polyseme", cls=_Group, commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__)
def main() -> None:
    """Learn one vector for each sense of a word from your own text, and tag senses in context."""
    atexit.register(_skip_last_collections)


def _skip_last_collections() -> None:
    """Python would end by searching a model's million strings for cycles, several times over."""
    if "triton" not in sys.modules:  # Its bindings would print every uncollected object as a leak.
        gc.freeze()
