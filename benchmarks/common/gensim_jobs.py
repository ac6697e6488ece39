"""What the benchmarks and tests ask of gensim. peer.py runs this file under Python 3.13."""

import json
import pickle
import sys
import time
import timeit
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec


def train(text, vectors, options):
    """By gensim's fastest path, from text that is already tokenized."""
    model = Word2Vec(negative=5, **options)
    began = time.perf_counter()
    model.build_vocab(corpus_file=text)
    counted = time.perf_counter()
    model.train(corpus_file=text, total_words=model.corpus_total_words, epochs=model.epochs)
    trained = time.perf_counter()
    model.wv.save_word2vec_format(vectors, binary=True)
    rate = model.corpus_total_words * model.epochs / (trained - counted)
    return {"tokens_per_second": rate, "seconds": trained - began}


def time_queries(vectors, keys, tries):
    loaded = _load(vectors)
    return _best(lambda: list(map(loaded.most_similar, keys)), tries)


def time_saving(vectors, outputs, binary):
    loaded, paths = _load(vectors), iter(outputs)
    return _best(lambda: loaded.save_word2vec_format(next(paths), binary=binary), len(outputs))


def time_loading(vectors, binary, tries):
    return _best(lambda: _load(vectors, binary), tries)


def score_pairs(vectors, pairs):
    return float(_load(vectors).evaluate_word_pairs(pairs)[1].statistic)


def score_analogies(vectors, questions):
    return _load(vectors).evaluate_word_analogies(questions)[0]


def read(vectors, binary):
    loaded = _load(vectors, binary)
    return {key: loaded[key].tolist() for key in loaded.index_to_key}


def write(tables):
    for path, binary, keys, rows in tables:
        vectors = KeyedVectors(len(rows[0]))
        vectors.add_vectors(keys, rows)
        vectors.save_word2vec_format(path, binary=binary)


def query_pickle(path, key, topn):
    vectors = pickle.loads(Path(path).read_bytes())
    return {"count": int(vectors.get_vecattr(key, "count")), "nearest": vectors.most_similar(key, topn=topn)}


def _load(path, binary=True):
    return KeyedVectors.load_word2vec_format(path, binary=binary)


def _best(work, tries):
    return min(timeit.repeat(work, number=1, repeat=tries))


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
