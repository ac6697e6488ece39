import gzip

import numpy as np
import pytest

from polyseme import InputError, OutputError
from polyseme.model.storage.vector_files import read_vectors

ONE_TWO, THREE_FOUR = np.float32([1, 2]).tobytes(), np.float32([3, 4]).tobytes()


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return {key: vector.tolist() for block in read_vectors(path) for key, vector in zip(*block, strict=True)}


@pytest.mark.parametrize(
    "content",
    [
        "2 2\nA 1 2\né 3 4\n",
        "2 2\nA 1 2 \né 3.0 4e0 \n",
        "A 1 2\né 3 4",
        "\ufeff2 2\r\nA\t1\t2\r\n\r\né  3  4\r\n",
        gzip.compress("A 1 2\né 3 4\n".encode()),
        b"2 2\nA " + ONE_TWO + "\né ".encode() + THREE_FOUR + b"\n",
        b"2 2\nA " + ONE_TWO + "é ".encode() + THREE_FOUR,
    ],
)
def test_ordinary_files(tmp_path, content):
    assert read(tmp_path / "v", content) == {"A": [1, 2], "é": [3, 4]}


def test_keys_with_spaces(tmp_path):
    assert list(read(tmp_path / "v", "a\u00a0b 1 2\n. . . 3 4\n")) == ["a\u00a0b", ". . ."]


def test_garbled_keys_may_repeat(tmp_path):
    assert list(read(tmp_path / "v", "\ufffd 1\n\ufffd 2\na 3\n").values()) == [[1], [2], [3]]


def test_an_export_replaces_only_vectors(model, tmp_path):
    (tmp_path / "corpus.txt").write_text("my words\n")
    with pytest.raises(OutputError, match="would be lost"):
        model.export(tmp_path / "corpus.txt")
    (tmp_path / "metadata.tsv").write_text("my notes\n")
    with pytest.raises(OutputError, match="would be lost"):
        model.export(tmp_path, "projector")
    for keys in "senses", "words":
        model.export(tmp_path / "folder", "projector", keys)
        model.export(tmp_path / "v.bin.gz", keys=keys)
    assert next(read_vectors(tmp_path / "v.bin.gz")).keys == list(model)


def test_a_suffix_in_capitals_compresses_too(model, tmp_path):
    model.export(tmp_path / "V.GZ")
    assert gzip.decompress((tmp_path / "V.GZ").read_bytes()).startswith(b"%d 32\n" % len(model.sense_ids))


def test_gensims_files_load(gensim, tmp_path):
    random = np.random.default_rng(0)
    tables = [
        (tmp_path / f"{size}-{binary}", binary, ["a", "b", "c"], random.normal(size=(3, size)).tolist())
        for size in range(1, 31)
        for binary in (True, False)
    ]
    gensim("write", tables=tables)
    for path, _, _, rows in tables:
        np.testing.assert_allclose(next(read_vectors(path)).vectors, np.float32(rows))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2\na 1\n", "row 1: it has 1 values"),
        ("1 300\na 1\n", "row 1: it has 1 values"),
        ("1 2\na 1 2 3\n", "row 1: it has 3 values"),
        ("2 2\na 1 2\na 3 4\n", "row 2: the key 'a' occurs twice"),
        ("1 2\na nan 2\n", "row 1: a value is not a finite"),
        ("a 1 2\nb 1,5 2\n", "row 2: a value is not a number"),
        ("3 2\na 1 2\n", "row 2: the file ends after 1 rows, and should have 3"),
        ("1 2\na 1 2\nb 3 4\n", "should have 1"),
        (b"2 2\na " + ONE_TWO + b"b \0", "row 2: it is cut short"),
        ("", "row 1: the file is empty"),
        ("1 2\ra 1 2\r", "CR alone"),
        ("1 10001\na 1\n", "from 1 to 10,000"),
        pytest.param(
            "".join(f"k{n} {1 if n != 300 else 1e39}\n" for n in range(600)), "row 301: .* finite", id="late"
        ),
    ],
)
def test_damaged_files(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"bad\.vec, .*{message}"):
        read(tmp_path / "bad.vec", content)


def test_a_model_is_not_a_vector_file(model_file):
    with pytest.raises(InputError, match="polyseme export"):
        next(read_vectors(model_file))


@pytest.mark.parametrize(
    ("format", "name"), [("word2vec", "v"), ("word2vec-binary", "v"), ("word2vec", "v.gz")]
)
@pytest.mark.parametrize("keys", [None, "words"])
def test_exports_of_odd_keys_load_in_gensim(gensim, model_of, tmp_path, format, name, keys):
    words = ["new york", "new_york", "new\nyork", "c#", "a\u00a0b", "duck|noun", "bank#1"]
    model = model_of({"bank": [[1, 0], [0, 1]]} | {word: [[n, 1 / 3]] for n, word in enumerate(words)})
    model.export(tmp_path / name, format, keys)
    loaded = gensim("read", vectors=tmp_path / name, binary=format.endswith("binary"))
    expected = model.word_vectors if keys else model.sense_table.vectors
    np.testing.assert_allclose(list(loaded.values()), expected)
    assert loaded["new_york" if keys else "new_york#1"][0] == 1


def test_projector_labels_are_inert_in_a_spreadsheet(model_of, tmp_path):
    model_of({"=1+1": [[1, 0]], "a\tb": [[0, 0.5]]}).export(tmp_path / "out", "projector")
    assert (tmp_path / "out/metadata.tsv").read_text() == "key\tcount\n'=1+1\t1\na_b\t1\n"
    assert np.loadtxt(tmp_path / "out/vectors.tsv", delimiter="\t").tolist() == [[1, 0], [0, 0.5]]
