import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme import InputError
from polyseme.text import vocabulary
from polyseme.text.corpus import encoding, passages
from polyseme.text.corpus.reading import Corpus
from polyseme.text.marks import NEW_PASSAGE, WORD
from polyseme.text.tokenizer import Tokenizer


def encode(source, min_count=1):
    return encoding.encode(Corpus(source), Tokenizer(), min_count)


def words(encoded):
    return [encoded.vocabulary.words[token & WORD] for token in encoded.tokens]


def test_one_shot_iterables_equal_a_list(lines):
    sources = [
        lines,
        iter(lines),
        (line for line in lines),
        map(str.split, lines),
        [f"{line}\n" for line in lines],
    ]
    assert len({encode(source).fingerprint for source in sources}) == 1


def test_strings_are_text_and_lists_are_tokens():
    assert words(encode(["The bank", "a river"])) == ["the", "bank", "a", "river"]
    assert words(encode([["New York", "c#"], [], "a b", ("", "x")])) == ["new york", "c#", "a", "b", "x"]


@pytest.mark.parametrize("source", [[b"bytes"], [[1, 2]], [7], 5])
def test_other_things_are_refused(source):
    with pytest.raises(InputError, match="not"):
        encode(source)


def test_a_rare_word_hands_on_its_bounds():
    encoded = encode(["a b a", "rare b"], min_count=2)
    assert encoded.tokens.tolist() == [NEW_PASSAGE, 1, 0, 1 | NEW_PASSAGE]
    assert (encoded.tokens_read, encoded.vocabulary.counts.tolist()) == (5, [2, 2])


@given(
    st.lists(
        st.lists(st.sampled_from(["a", "A", "bb.", "Cc", "d'e", "f", "g!", "h"]), max_size=12), max_size=9
    )
)
def test_the_size_of_blocks_and_segments_changes_nothing(documents):
    texts = ["x y", *map(" ".join, documents)]
    whole = encode(texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passages, "BLOCK_SIZE", 7)
        patch.setattr(encoding, "FORMS_PER_SEGMENT", 4)
        assert encode(texts).fingerprint == whole.fingerprint
    assert dict(zip(whole.vocabulary.words, whole.vocabulary.counts, strict=True)) == Counter(words(whole))


def test_counting_is_bounded_and_frequent_words_keep_exact_counts(monkeypatch):
    monkeypatch.setattr(encoding, "FORMS_PER_SEGMENT", 100)
    monkeypatch.setattr(vocabulary, "MAX_WORDS_COUNTED", 200)
    found = encode(f"common rare{number} usual" for number in range(5000)).vocabulary
    assert len(found) <= 200
    assert (found.words[:2], found.counts[:2].tolist()) == (["common", "usual"], [5000, 5000])


def test_a_huge_line_is_read_to_its_end_in_bounded_memory(tmp_path):
    path = tmp_path / "line.txt"
    path.write_text("some. Words " * 10_000_000 + "last")
    encode(["warm up"])
    tracemalloc.start()
    encoded = encode(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(encoded.tokens), encoded.vocabulary.words[encoded.tokens[-1]]) == (20_000_001, "last")
    assert peak < 350e6  # Tables of forms reserve 280 MB, whatever the input.


def test_data_blobs_are_not_words():
    assert words(encode(["a " + "x" * 1_000_000 + " b"])) == ["a", "b"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [([], "0 tokens"), (["..."], "0 tokens"), (["a b c"], "3 tokens of 3 distinct words.*lower --min-count")],
)
def test_nothing_to_learn(texts, message):
    with pytest.raises(InputError, match=message):
        encode(texts, min_count=5)


@pytest.mark.parametrize(
    "text",
    [
        "我今天 早上 去 银行 取 了 一些 钱 。",
        "私 は 昨日 コンピューター を 買い まし た 。",
        "ฉัน ไป ธนาคาร เมื่อวาน ตอน เช้า",
    ],
)
def test_scripts_without_spaces_must_be_segmented(text):
    assert words(encode([text])) == text.removesuffix("。").split()
    with pytest.raises(InputError, match="segment it first"):
        encode([text.replace(" ", "")] * 9)


@pytest.mark.parametrize("forms", [8, 1000])
def test_neither_workers_nor_the_cuts_between_blocks_change_the_encoding(forms, monkeypatch):
    random = np.random.default_rng(0)
    pieces = [
        "one ",
        "Two ",
        "é. ",
        "x-",
        ", ",
        ". ",
        "\n\n",
        "- ",
        "? ",
        *(f"w{number} " for number in range(30)),
    ]
    texts = ["".join(random.choice(pieces, 40)) for _ in range(100)]
    whole = encode(texts)
    monkeypatch.setattr(encoding, "FORMS_PER_SEGMENT", forms)
    monkeypatch.setattr(passages, "BLOCK_SIZE", 100)
    cut = encoding.encode(Corpus(texts), Tokenizer(), 1, workers=4)
    assert cut.fingerprint == whole.fingerprint and np.array_equal(cut.tokens, whole.tokens)


def test_a_broken_link_in_a_folder_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("a b")
    (tmp_path / "b.txt").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match=r"b\.txt: it is a broken link"):
        encode(tmp_path)
