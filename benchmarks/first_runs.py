"""Whole commands with no compiled kernels, as after installing, and then with them."""

import os
import tempfile
from pathlib import Path

from common import harness

_SENTENCE = "We sat on the bank of the river and watched the boats.\n"


def main() -> None:
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        sentence, page = Path(folder, "sentence.txt"), Path(folder, "page.txt")
        sentence.write_text(_SENTENCE)
        page.write_text(_SENTENCE * 50)
        commands = {
            "tag en, one sentence": (["tag", "en", sentence], 5),
            "tag en, 600 words": (["tag", "en", page], 3),
            "demo": (["demo"], 1),
        }
        for name, (command, repeats) in commands.items():
            os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
            first, *later = (harness.run(*harness.POLYSEME, *command).seconds for _ in range(1 + repeats))
            rows[name] = {"first run": first, "best later run": min(later)}
    harness.print_table(rows)


if __name__ == "__main__":
    main()
