"""A model's vectors among the arrays of its file: as floats in format 1, and in 8 bits in format 2."""

import numpy as np

from polyseme.kernels.tables import Quantised
from polyseme.model.vectors import Compact, Vectors, sharing
from polyseme.support.archive import Arrays
from polyseme.support.shapes import require_indices


def vector_arrays(words: Vectors, senses: Vectors, outputs: Vectors | None) -> Arrays:
    if isinstance(words, Compact):
        arrays = words.pool.arrays("vectors") | {"word_rows": words.rows}
        return arrays | (outputs.pool.arrays("output_vectors") if isinstance(outputs, Compact) else {})
    tables = {"word_vectors": words, "output_vectors": outputs}
    tables |= {} if senses is words else {"sense_vectors": senses}
    return {name: np.asarray(table) for name, table in tables.items() if table is not None}


def stored_vectors(arrays: Arrays) -> tuple[Vectors, Vectors, Vectors | None]:
    """The words', the senses' and the outputs'. The caller checks their shapes."""
    if "word_rows" not in arrays:
        words = arrays["word_vectors"]
        return words, arrays.get("sense_vectors", words), arrays.get("output_vectors")
    (rows, size), senses = arrays["vectors"].shape, len(arrays["sense_counts"])
    pool, outputs = Quantised.stored(arrays, "vectors", max(rows, senses), size), None
    require_indices("word vectors", arrays["word_rows"], len(arrays["word_counts"]), rows)
    if "output_vectors" in arrays:
        outputs = Compact(Quantised.stored(arrays, "output_vectors", senses, size), np.arange(senses))
    return *sharing(pool, arrays["word_rows"], senses), outputs
