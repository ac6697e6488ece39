import os

import numpy as np
import planted
import pytest
import tiny_wordnet
import torch
from common import peer
from hypothesis import settings

import polyseme
from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.model.provenance import Provenance
from polyseme.model.senses import SenseTable
from polyseme.model.storage.model_file import ModelParts
from polyseme.model.tagging.selector import Selector, keyed_rows
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"
# The hub's HTTP client overflows on a timeout of weeks, which is how some proxies' users say "none".
if timeout := os.environ.get("HF_HUB_ETAG_TIMEOUT"):
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(timeout), 900))

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def gensim():
    """Calls a function of benchmarks/common/gensim_jobs.py, under the Python that has gensim."""
    if peer.SETTING not in os.environ:
        pytest.skip(f"{peer.SETTING} is not set")
    return peer.call


@pytest.fixture(scope="session")
def lines():
    return planted.corpus()


@pytest.fixture(scope="session")
def corpus_file(lines, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture(scope="session")
def model(lines):
    return polyseme.train(lines, "muse", warm_epochs=3, **planted.QUICK)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.polyseme"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def wordnet(tmp_path_factory):
    return tiny_wordnet.write(tmp_path_factory.mktemp("wordnet"))


@pytest.fixture(scope="session")
def induced(lines):
    return polyseme.train(lines, warm_epochs=3, **planted.QUICK)


@pytest.fixture(scope="session")
def induced_file(induced, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "induced.polyseme"
    induced.save(path)
    return path


@pytest.fixture
def curated(tmp_path):
    """Curates a model by the text of an edit file, and loads the result from disk."""

    def curate(model, text):
        (tmp_path / "edits.txt").write_text(text, "utf-8")
        polyseme.curate(model, tmp_path / "edits.txt").save(tmp_path / "curated.polyseme")
        return polyseme.load(tmp_path / "curated.polyseme")

    return curate


@pytest.fixture(scope="session")
def vmssg(lines, wordnet):
    return polyseme.train(lines, "cnn-vmssg", inventory=wordnet, warm_epochs=3, **planted.QUICK)


@pytest.fixture(scope="session")
def linked(lines, wordnet):
    return polyseme.train(lines, inventory=wordnet, warm_epochs=3, **planted.QUICK)


@pytest.fixture
def model_of():
    """Builds a model from {word: its sense vectors}. Those are the keys, and their mean the feature."""

    def build(table, temperature=1.0):
        vectors = np.array([vector for senses in table.values() for vector in senses], np.float32)
        means = np.array([np.mean(senses, axis=0) for senses in table.values()], np.float32)
        sizes = np.array(list(map(len, table.values())))
        offsets = np.cumulative_sum(sizes, include_initial=True)
        padding = -vectors.shape[1] % 16
        keys = np.pad(vectors[: keyed_rows(offsets)], [(0, 0), (0, padding)])
        selector = Selector(
            CorpusEncoder(ContextWindow(20, 0.9), np.pad(means, [(0, 1), (0, padding)])),
            keys,
            np.zeros(len(keys), np.float32),
            temperature,
        )
        senses = SenseTable(Vocabulary(list(table), sizes), offsets, np.ones(len(vectors), np.int64), vectors)
        provenance = Provenance("test", {}, [], 0, "", [], "", "")
        return polyseme.SenseModel(ModelParts(means, senses, selector, Tokenizer(), provenance))

    return build
