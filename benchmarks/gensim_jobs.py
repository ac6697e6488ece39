"""Trains gensim by its fastest path: gensim_peer.py TOKENIZED_TEXT VECTORS_OUT OPTIONS_AS_JSON"""

import json
import sys
import time

from gensim.models import Word2Vec

text, vectors, options = sys.argv[1:]
model = Word2Vec(negative=5, **json.loads(options))
began = time.perf_counter()
model.build_vocab(corpus_file=text)
counted = time.perf_counter()
model.train(corpus_file=text, total_words=model.corpus_total_words, epochs=model.epochs)
trained = time.perf_counter()
model.wv.save(vectors)
rate = model.corpus_total_words * model.epochs / (trained - counted)
print(json.dumps({"tokens_per_second": rate, "seconds": trained - began}))
