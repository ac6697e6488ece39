"""Feeds damaged files to our parsers. Only a PolysemeError may come out.

For a long run, with indices checked:
NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) python tests/fuzzing.py SECONDS_EACH [PARSER]...
"""

import itertools
import json
import os
import random
import shutil
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path
from unittest import mock

import msgspec
import numpy as np
import tiny_documents
import tiny_lexicons
import tiny_wordnet

import polyseme
from polyseme.explore.dating.periods import as_dates, checked_step, periods_of
from polyseme.lexicon.sources import read_inventory
from polyseme.model.storage.vector_files import read_vectors
from polyseme.support import archive
from polyseme.text.corpus.index import Index
from polyseme.text.corpus.reading import Corpus
from polyseme.text.readers.reader import Reader
from polyseme.text.readers.sources import is_index

FIXTURES = Path(__file__).parent / "fixtures"
MODELS = sorted(FIXTURES.glob("format-*/*.polyseme"))
PIECES = [
    b"",
    b"\0",
    b"\n",
    b"\r",
    b" ",
    b"\t",
    b",",
    b";",
    b'"',
    b"|",
    b"%",
    b"#",
    b"-1",
    b"0",
    b"9" * 30,
    b"nan",
    b"\xff",
    "é²".encode(),
]
VALUES = [None, -1, 0, 1, 2, 10**30, 1e300, "", "bank", "bank#1", [], {}, True]
TEXT = "The river banks, a money box and a loan. qwzx bank"


def garbled(content, draw):
    for _ in range(draw.choice([1, 1, 2, 5])):
        at, other = draw.randrange(len(content) + 1), draw.randrange(len(content) + 1)
        piece = draw.choice([*PIECES, draw.randbytes(1), content[other : other + draw.randrange(40)]])
        content = content[:at] + piece + content[at + draw.choice([0, 1, 1, 3, 20, 200]) :]
    return content


def changed_json(value, draw):
    if not isinstance(value, list | dict) or not value or draw.random() < 0.05:
        return draw.choice(VALUES)
    key = draw.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if draw.random() < 0.15:
        del value[key]
    else:
        value[key] = changed_json(value[key], draw)
    return value


def changed_table(table, draw):
    if table.dtype == np.uint8 and table.tobytes()[:1] in (b"[", b"{"):
        return np.frombuffer(json.dumps(changed_json(json.loads(table.tobytes()), draw)).encode(), np.uint8)
    if table.size and draw.random() < 0.8:
        table = table.copy()
        extremes = {"f": [np.nan, np.inf, 3e38], "i": [-1, 2**62, 2**29, 2**28 + 1]}.get(table.dtype.kind)
        if table.itemsize == 1:
            extremes = [np.iinfo(table.dtype).min, np.iinfo(table.dtype).max]
        table.flat[draw.randrange(table.size)] = draw.choice([*extremes, 0, draw.randrange(12)])
        return table
    return draw.choice(
        [table[:-1], table[:0], table.ravel(), table[None], table.astype(float), table[..., :0]]
    )


def model(folder, draw):
    """Most files get a true checksum, so that the checks behind it are reached."""
    path, fixture = folder / "model", draw.choice(MODELS)
    found = archive.read_archive(fixture, "model", dict)
    name = draw.choice([*found.arrays, "header", "bytes", "missing"])
    if name == "header":
        changed_json(found.header, draw)
    elif name == "missing":
        del found.arrays[draw.choice(list(found.arrays))]
    elif name != "bytes":
        found.arrays[name] = changed_table(found.arrays[name], draw)
    version, header = int(fixture.parent.name[-1]), msgspec.Raw(json.dumps(found.header))
    archive.write_archive(path, "model", header, found.arrays, version, version > 1 and draw.random() < 0.3)
    if name == "bytes":
        path.write_bytes(garbled(fixture.read_bytes(), draw))
    (folder / "vectors").unlink(missing_ok=True)
    with np.errstate(all="ignore"):
        loaded = polyseme.load(path)
        loaded.tag(TEXT), loaded.most_ambiguous(), loaded.export(folder / "vectors")
        loaded.most_similar(loaded.senses("bank")[0].id), loaded.disambiguate(TEXT, "bank", pos="n")


def vectors(folder, draw):
    row = np.float32([1, -2.5, 3e-4]).tobytes()
    content = draw.choice(
        [b"2 3\na 1 -2.5 3e-4\nb#1 4 5 6\n", b"a 1 2 3\n. . 4 5 6\n", b"2 3\na %b\nb %b\n" % (row, row)]
    )
    (folder / "vectors").write_bytes(garbled(content, draw))
    assert all(np.isfinite(block.vectors).all() for block in read_vectors(folder / "vectors"))


def wordnet(folder, draw):
    shutil.rmtree(folder / "wordnet", ignore_errors=True)
    tiny_wordnet.write(folder / "wordnet")
    if draw.random() < 0.5:
        (folder / "wordnet" / "index.sense").unlink()
    file = draw.choice(sorted((folder / "wordnet").iterdir()))
    file.write_bytes(garbled(file.read_bytes(), draw))
    check_inventory(folder / "wordnet")


def dictionary(folder, draw):
    rows = b'bank,1,"land, by water",n,banks|bank\'s,3\nbank,2,lends money,noun,,\nhot dog,3,food,,,1.0\n'
    content = (
        draw.choice(
            [b"", b"lemma,id,gloss,pos,forms,count\n", b"# note\nWord,Key,Definition,POS,Forms,Frequency\n"]
        )
        + rows
    )
    (folder / "d.csv").write_bytes(garbled(content.replace(b",", draw.choice([b",", b"\t", b";"])), draw))
    check_inventory(folder / "d.csv")


def lmf(folder, draw):
    files = {"a.xml": tiny_lexicons.LMF.encode(), "b.xml": tiny_lexicons.EXTENSION.encode()}
    damaged = draw.choice(list(files))
    (folder / "lmf").mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / "lmf" / name).write_bytes(garbled(content, draw) if name == damaged else content)
    check_inventory(folder / "lmf")


def omw(folder, draw):
    if not (folder / "princeton").exists():
        tiny_wordnet.write(folder / "princeton")
    (folder / "a.tab").write_bytes(garbled(tiny_lexicons.TAB.encode(), draw))
    with mock.patch.dict(os.environ, WNSEARCHDIR=str(folder / "princeton")):
        check_inventory(folder / "a.tab")


def index(folder, draw):
    """Damage that is not refused must lie where nothing was read."""

    def read(path):
        found = Index(Corpus(path))
        return list(found.blocks_with(["bank"])), found.counts(["bank"]).tolist()

    (folder / "a.corpus").write_bytes(garbled((FIXTURES / "index-1/tiny.corpus").read_bytes(), draw))
    assert not is_index(folder / "a.corpus") or read(folder / "a.corpus") == read(
        FIXTURES / "index-1/tiny.corpus"
    )


def labelled_lines(folder, draw):
    content = (
        b'left,word,right,sense,label\nthe river,bank,"is wet, too",,shore\nmoney in a,bank,.,bank#1,lender\n'
    )
    (folder / "a.csv").write_bytes(garbled(content.replace(b",", draw.choice([b",", b"\t", b";"])), draw))
    polyseme.teach(polyseme.load(FIXTURES / "format-2/trained.polyseme"), folder / "a.csv").tag(TEXT)


def periods(folder, draw):
    dates = ["1790-01-08", "03/14/1861", "4 July 1900", "1861-1913", "1600000000", "1850s", "20010911"]
    period, date = (draw.choice(texts) for texts in (["1790-1860,1861-1913", "25", "decade"], dates))
    period, date = (
        garbled(text.encode(), draw).decode(errors="replace") if draw.random() < 0.6 else text
        for text in (period, date)
    )
    step, values = checked_step(period, None), [date, "1900-02-03"]
    if found := as_dates(dict.fromkeys(values, "line 1"), step, None):
        periods_of(list(dict.fromkeys(values)), found, step)


def edits(folder, draw):
    content = b'# mine\nname lender "a b"\ngloss slope Land. # c\nmerge lender slope\ndrop box\n'
    (folder / "edits").write_bytes(garbled(content, draw))
    polyseme.curate(polyseme.load(FIXTURES / "format-1/linked.polyseme"), folder / "edits").tag(TEXT)


def corpus_parser(name):
    """For the sample of that name, or for the same content under a name that does not tell its format."""

    def parser(folder, draw):
        path = folder / draw.choice([name, name, "a.txt"])
        content = garbled(tiny_documents.SAMPLES[name](), draw)
        if name.endswith(".docx") and draw.random() < 0.7:  # A zip's checksums would stop nearly all damage.
            content = tiny_documents.word_file(garbled(tiny_documents.WORD_BODY.encode(), draw))
        path.write_bytes(content)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Of a garbled charset.
            items = list(Reader().read(path))
        for item in items:
            assert "\0" not in (item if isinstance(item, str) else item.text)
            assert isinstance(item, str) or json.dumps(dict(item.fields))

    parser.__name__ = name
    return parser


def check_inventory(path):
    inventory = read_inventory(path)
    indices = [sense.synset for sense in inventory.senses], *inventory.relations[:2]
    assert all(0 <= index < len(inventory.synsets) for index in itertools.chain(*indices))
    assert all(0 <= sense.count < 2**53 for sense in inventory.senses) and inventory.fingerprint


PARSERS = model, vectors, wordnet, lmf, omw, dictionary, index, labelled_lines, periods, edits
PARSERS += tuple(map(corpus_parser, tiny_documents.SAMPLES))


def outcome(parser, folder, seed):
    try:
        parser(folder, random.Random(seed))
    except polyseme.PolysemeError:
        return "refused"
    return "read"


if __name__ == "__main__":
    for parser in [parser for parser in PARSERS if parser.__name__ in sys.argv[2:]] or PARSERS:
        counts, end = Counter(), time.process_time() + float(sys.argv[1])
        with tempfile.TemporaryDirectory() as folder:
            for seed in itertools.takewhile(lambda _, end=end: time.process_time() < end, itertools.count()):
                try:
                    counts[outcome(parser, Path(folder), seed)] += 1
                except Exception as error:
                    counts[fault := f"{error!r:.70}"] += 1
                    if counts[fault] == 1:
                        print(parser.__name__, "seed", seed, fault, flush=True)
        print(parser.__name__, dict(counts), flush=True)
