"""`polyseme tag` interprets its kernels for a short text."""

import subprocess
import sys

import pytest
from commands import run

from polyseme.support import jit

TEXTS = [
    "We sat on the bank of the river.",
    "Mr. Baker's well-known plant (est. 1999) cost $5, so she turned it down; see www.example.org/a?b.",
    "The meeting took place in New\nYork, where the govern-\nment of the day sat.\n\nL'été &amp; 😀 ca n't",
    "money1 bank river2 mouse a\tb\u2028 bank",
]
_WITHOUT_NUMBA = "import sys; sys.modules['numba'] = None; from polyseme.cli import main; main()"


@pytest.mark.parametrize("form", ["jsonl", "inline", "conllu"])
@pytest.mark.parametrize("name", ["en", "model_file", "induced_file"])
def test_interpreted_kernels_print_what_compiled_ones_do(name, form, request, tmp_path, monkeypatch):
    model, path = name if name == "en" else request.getfixturevalue(name), tmp_path / "a.txt"
    path.write_text("\n\n".join(TEXTS), "utf-8")
    monkeypatch.setattr(jit, "_SECONDS_INTERPRETED", 1000)
    with monkeypatch.context() as patch:
        patch.setattr(jit._Kernel, "_dispatcher", None)
        patch.setattr(jit._Kernel, "_compiled", property(lambda _: None))
        interpreted = run("tag", model, path, "--format", form)
    monkeypatch.setattr(jit, "_SECONDS_INTERPRETED", 0)
    assert interpreted.exit_code == 0 and "bank" in interpreted.stdout
    assert interpreted.stdout == run("tag", model, path, "--format", form).stdout


def test_a_command_that_has_loaded_triton_ends_without_a_report_of_leaks():
    pytest.importorskip("triton")
    command = [sys.executable, "-c", "import triton; from polyseme.cli import main; main()", "tag", "en"]
    assert (
        "leaked"
        not in subprocess.run(command, input="A bank.", text=True, capture_output=True, check=True).stderr
    )


def test_one_sentence_needs_no_numba():
    command = [sys.executable, "-c", _WITHOUT_NUMBA, "tag", "en"]
    assert "bank%1:17:01::" in subprocess.check_output(command, input=TEXTS[0], text=True)
