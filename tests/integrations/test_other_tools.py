import http.server
import importlib.util
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from xml.etree import ElementTree

import cloudpickle
import numpy as np
import pytest

import polyseme


class KeyedVectors:
    """Records what `to_gensim` sets, and unpickles under gensim's Python as the real class."""

    __module__ = "gensim.models"

    def __init__(self, vector_size):
        self.vector_size, self.expandos = vector_size, {}

    def __reduce__(self):
        return KeyedVectors, (self.vector_size,), self.__dict__


def test_gensim_gives_the_same_answers(induced, gensim, monkeypatch, tmp_path):
    for name in "gensim", "gensim.models":
        module = importlib.util.module_from_spec(importlib.util.spec_from_loader(name, None))
        module.KeyedVectors = KeyedVectors
        monkeypatch.setitem(sys.modules, name, module)
    vectors, words = induced.to_gensim(), induced.to_gensim("words")
    (tmp_path / "vectors").write_bytes(pickle.dumps(vectors))
    answer = gensim("query_pickle", path=tmp_path / "vectors", key="bank#2", topn=6)
    assert answer["count"] == induced.senses("bank")[1].count
    theirs = [pair for pair in answer["nearest"] if pair[0] != "bank#1"][:5]
    assert dict(theirs) == pytest.approx(dict(induced.most_similar("bank#2", topn=5)), abs=1e-5)
    assert not np.shares_memory(vectors.vectors, induced.sense_vectors)
    assert np.array_equal(words.vectors[words.key_to_index["bank"]], induced["bank"])


def test_without_gensim_the_error_says_how_to_get_the_vectors_there(induced, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(polyseme.MissingExtraError, match=r"^.*\[gensim\].*model\.export.*3\.13$"):
        induced.to_gensim()


def test_a_batch_of_queries_equals_single_ones(induced):
    keys = ["bank", "bank#2", "otter", "money1#1"]
    for key, nearest in zip(keys, induced.most_similar_many(keys, topn=3), strict=True):
        assert dict(nearest) == pytest.approx(dict(induced.most_similar(key, topn=3)), abs=1e-5)


def test_workers_get_a_path_and_open_it_once(induced_file, lines):
    model = polyseme.load(induced_file)
    task = cloudpickle.dumps(lambda text: model.tag(text))  # As Ray and Spark send one.
    assert len(task) < 2000 and pickle.loads(task)(lines[0]) == model.tag(lines[0])
    assert pickle.loads(pickle.dumps(model)) is pickle.loads(pickle.dumps(model))
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert pool.map(model.tag, lines[:20]) == list(model.tag_many(lines[:20]))


def test_notebooks_get_tables_in_which_text_stays_text(induced, curated):
    model = curated(induced, "gloss bank#1 <script>&")

    def cells(value):
        return [[cell.text for cell in row] for row in ElementTree.fromstring(value._repr_html_()).iter("tr")]

    assert [row[::4] for row in cells(model.senses("bank"))] == [
        ["id", "gloss"],
        ["bank#1", "<script>&"],
        ["bank#2", None],
    ]
    assert cells(model.tag("otter qwzx"))[1] == ["0", "5", "otter", "otter#1", "1.00", None]
    assert cells(model.tag(["<b>"])[0])[1][2] == "<b>" and len(cells(model.tag("a " * 999))) == 201


@pytest.fixture
def hub(induced_file):
    """A hub on loopback with one repository. Yields its address and the paths that it was asked for."""
    content, asked = induced_file.read_bytes(), []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(200 if "/us/senses/resolve/" in self.path else 404)
            for header in {
                "ETag": '"abc"',
                "X-Repo-Commit": "1" * 40,
                "Content-Length": len(content),
            }.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


HUB_NAMES = {
    "hf://us/senses": "/us/senses/resolve/main/model.polyseme",
    "hf://us/senses@v2/en/wiki.polyseme": "/us/senses/resolve/v2/en/wiki.polyseme",
    "hf://models/us/senses@v3/": "/us/senses/resolve/v3/model.polyseme",
    "hf://datasets/us/senses/a@1.polyseme": "/datasets/us/senses/resolve/main/a%401.polyseme",
    "hf://spaces/us/senses": "/spaces/us/senses/resolve/main/model.polyseme",
    "hf://us/senses@refs/pr/3": "/us/senses/resolve/refs%2Fpr%2F3/model.polyseme",
    "hf://us/senses@refs/pr/4/en/m": "/us/senses/resolve/refs%2Fpr%2F4/en/m",
    "hf://us/senses@try%2Fone/my model": "/us/senses/resolve/try%2Fone/my%20model",
}
BAD_NAMES = {
    "hf://us/other": "ModelFileError",
    "hf://us": "OptionError",
    "hf://dataset/us/senses": "OptionError",
    "hf://buckets/us/private/m": "OptionError",
    "private/model": "ModelFileError",
}


def test_a_model_loads_by_its_hub_name(hub, tmp_path):
    script = """
import pickle, sys, polyseme
for name in sys.argv[1:]:
    try:
        print(pickle.loads(pickle.dumps(polyseme.load(name))).senses("otter")[0].id)
    except polyseme.PolysemeError as error:
        print(type(error).__name__)
"""
    settings = {
        "HF_ENDPOINT": hub[0],
        "HF_HOME": str(tmp_path),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "NO_PROXY": "127.0.0.1",
    }
    outside = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    result = subprocess.run(
        [sys.executable, "-c", script, *HUB_NAMES, *BAD_NAMES],
        env=outside | settings,
        capture_output=True,
        text=True,
    )
    assert result.stdout.split() == ["otter#1"] * len(HUB_NAMES) + list(BAD_NAMES.values()), result.stderr
    assert set(HUB_NAMES.values()) <= set(hub[1])
    assert not any("private" in path for path in hub[1])
