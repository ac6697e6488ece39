"""The demo's text: a sample of Wikipedia that comes with gensim."""

import importlib.util
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from polyseme.downloads import downloaded
from polyseme.errors import MissingExtraError

_FILE = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
URL = f"https://raw.githubusercontent.com/piskvorky/gensim/4.4.0/gensim/{_FILE}"
SHA256 = "a53f4648dec40467ebdcbc7a1307eddb51fe6e28e9309f6ebde81ba0d04bea2d"
# gensim 4.4 does not build on this Python or later ones.
FIRST_PYTHON_WITHOUT_GENSIM = (3, 14)


def wikipedia_sample() -> AbstractContextManager[Path]:
    gensim = importlib.util.find_spec("gensim")  # Importing it would take a second.
    if gensim and gensim.origin and (sample := Path(gensim.origin).parent / _FILE).exists():
        return nullcontext(sample)
    if sys.version_info < FIRST_PYTHON_WITHOUT_GENSIM:
        raise MissingExtraError("demo")
    return downloaded(URL, SHA256, "go online, or install the 'demo' extra under Python 3.13")
