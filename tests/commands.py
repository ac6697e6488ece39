"""Runs the command line in this process."""

import json

from click.testing import CliRunner

from polyseme.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)
