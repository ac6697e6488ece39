import pyarrow as pa
import pytest

import polyseme
from polyseme.integrations.arrow import tag_batch

FIELDS = "start", "end", "text", "sense", "probability"


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()])
@pytest.mark.parametrize("name", ["en", "muse"])
def test_a_batchs_tags_are_the_models(model, lines, name, kind):
    tagger = polyseme.load("en") if name == "en" else model
    texts = [None, "", "🐟 zebra, Café bank", "It took place in New York.", *lines[:1500]]
    batch = pa.record_batch({"id": range(len(texts)), "body": pa.array(texts, kind)})
    tagged = tag_batch(tagger, batch, "body", min_probability=0.6)
    assert tagged.drop_columns("tags") == batch
    assert tagged["tags"].to_pylist() == [
        [{field: getattr(tag, field) for field in FIELDS} for tag in tags]
        for tags in tagger.tag_many([text or "" for text in texts], 0.6)
    ]
    assert tag_batch(tagger, batch[:0], "body").schema == tagged.schema


@pytest.mark.parametrize(
    ("columns", "cause"),
    [({"body": ["a"]}, "one of"), ({"text": [1]}, "int64"), ({"text": ["a"], "tags": [1]}, "already")],
)
def test_unusable_columns_are_named(model, columns, cause):
    with pytest.raises(polyseme.InputError, match=cause):
        tag_batch(model, pa.record_batch(columns))
