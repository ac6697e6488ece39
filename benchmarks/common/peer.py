"""Runs gensim in a process of its own, since gensim 4.4 has no build for this project's Python."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

SETTING = "POLYSEME_GENSIM_PYTHON"


def command(job: str, **arguments: object) -> list[str]:
    """The command for a function of gensim_jobs.py. It prints the function's result as JSON."""
    if SETTING not in os.environ:
        sys.exit(f"set {SETTING} to a Python 3.13 that has gensim; CONTRIBUTING.md says how")
    script = Path(__file__).with_name("gensim_jobs.py")
    return [os.environ[SETTING], "-I", str(script), job, json.dumps(arguments, default=os.fspath)]


def call(job: str, **arguments: object) -> Any:
    return json.loads(subprocess.run(command(job, **arguments), stdout=subprocess.PIPE, check=True).stdout)
