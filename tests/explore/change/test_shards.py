import pickle

import planted
import pytest

import polyseme
from polyseme.cli.commands.demo import speeches_folder
from polyseme.explore.change import sample
from polyseme.text.corpus import passages
from polyseme.text.corpus.index import Index
from polyseme.text.corpus.reading import Corpus


def through_pickles(job, shards):
    return [pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(job))(shard))) for shard in shards]


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Eight addresses, in blocks that are shorter than one."""
    monkeypatch.setattr(passages, "BLOCK_SIZE", 1500)
    for path in sorted(speeches_folder().iterdir())[::30]:
        (tmp_path / "texts").mkdir(exist_ok=True)
        (tmp_path / "texts" / path.name).write_text(path.read_text("utf-8")[:9000], "utf-8")
    polyseme.index(tmp_path / "texts", tmp_path / "index")
    return tmp_path / "index"


@pytest.mark.parametrize("count", [1, 3, 999])
def test_shards_hold_whole_documents_and_cover_the_index(index, count):
    opened, seen = Index(Corpus(index)), []
    shards = opened.shards(count)
    assert min(count, 2) <= len(shards) <= count
    for shard in shards:
        assert shard[1:] == (len(seen), sum(passage.opens_document for passage in seen))
        own = [passage for block in opened.blocks(shard) for passage in block]
        assert own[0].opens_document
        seen += own
    assert seen == [passage for block in opened.blocks() for passage in block]


def test_merged_samples_equal_those_of_one_process(index, monkeypatch):
    monkeypatch.setattr(sample, "_MAX_ROWS", 6)
    whole, merged = (
        polyseme.measure_change(polyseme.load("en"), index, "year", "century", min_count=8, engine=engine)
        for engine in (None, through_pickles)
    )
    assert len(whole.words) > 50 and merged.words == whole.words
    for word in "make", "country", "law":
        assert merged.contrast(word) == whole.contrast(word) != []
        assert (merged.earliest(word), merged.shares(word)) == (whole.earliest(word), whole.shares(word))


def test_an_engine_needs_a_saved_index(model, index):
    with pytest.raises(polyseme.OptionError, match=r"polyseme\.index"):
        polyseme.measure_change(model, planted.dated_records(), "year", engine=map)
    with pytest.raises(polyseme.OptionError, match="shards"):
        polyseme.measure_change(model, index, "year", engine=map, shards=0)
