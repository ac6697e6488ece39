import itertools

import numpy as np
import pytest

import polyseme
from polyseme.model import sense_model
from polyseme.text import lookup


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("name", ["induced", "linked"])
def test_arrays_hold_the_same_tags_whatever_the_batches(request, name, lines, workers, monkeypatch):
    model = request.getfixturevalue(name)
    texts = [*lines[:80], "", "qwzx hot dogs, bank", ["Bank", "took", "place"], [], *lines[80:99]]
    expected = [
        [(tag.start, tag.end, tag.sense, tag.probability) for tag in model.tag(text)] for text in texts
    ]
    monkeypatch.setattr(sense_model, "_ARRAY_BATCH", 300)
    monkeypatch.setattr(lookup, "SPELLINGS_REMEMBERED", 16)
    found = []
    for tags in polyseme.SenseModel(model.parts).tag_arrays(iter(texts), workers=workers):
        assert np.array_equal(np.isnan(tags.probabilities), tags.senses < 0)
        columns = zip(tags.starts, tags.ends, tags.senses, tags.probabilities, strict=True)
        rows = [(a, b, model.sense_ids[s], p) if s >= 0 else (a, b, None, None) for a, b, s, p in columns]
        found += [rows[first:last] for first, last in itertools.pairwise(tags.cuts)]
    assert found == expected


def test_an_endless_stream_is_read_only_a_little_ahead(induced):
    read = itertools.count()
    stream = induced.tag_arrays(("bank river1 " * 100 for _ in read), workers=2)
    given = sum(len(tags.documents) for tags in itertools.islice(stream, 6))
    assert given < next(read) < 2 * given


def test_an_unsure_tag_abstains_and_keeps_its_probabilities(induced):
    (unsure,), (_, sure) = induced.tag_many(["bank", "river1 bank"], min_probability=0.95)
    assert (unsure.sense, unsure.reason, sure.sense) == (None, "under the least probability", "bank#2")
    assert unsure.probabilities == induced.tag("bank")[0].probabilities
    with pytest.raises(polyseme.OptionError, match="from 0 to 1"):
        induced.tag_arrays([], min_probability=95)
