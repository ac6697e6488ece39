import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme import ModelFileError
from polyseme.model.storage import model_file as storage
from polyseme.support import archive, mapped_file, outputs
from polyseme.text.tokenizer import Tokenizer

FIXTURE = Path(__file__).parents[2] / "fixtures" / "format-1" / "plain.polyseme"


def test_a_saved_model_comes_back_whole_and_mapped(model, model_file, lines):
    loaded = polyseme.load(model_file)
    assert (loaded.provenance, loaded.tokenizer, list(loaded)) == (
        model.provenance,
        model.tokenizer,
        list(model),
    )
    assert loaded.tag(lines[0]) == model.tag(lines[0])
    assert loaded.most_similar("bank#1", by="collocation") == model.most_similar("bank#1", by="collocation")
    assert np.array_equal(loaded.word_vectors, model.word_vectors)
    assert not loaded.parts.word_vectors.pool.values.flags.owndata


def test_format_1_still_opens():
    model = polyseme.load(FIXTURE)
    assert [(sense.id, sense.count) for sense in model.senses("bank")] == [("bank#1", 200), ("bank#2", 100)]
    assert model.disambiguate("the river bank", word="bank").sense == "bank#2"
    assert model.most_similar("bank#1", topn=1)[0][0] in ("loan#1", "money#1")


def test_format_1_with_an_inventory_still_opens():
    model = polyseme.load(FIXTURE.with_stem("linked"))
    assert [(sense.id, sense.gloss) for sense in model.senses("bank")] == [
        ("lender", "money loan"),
        ("slope", "river"),
    ]
    assert [tag.sense for tag in model.tag("river banks, money box")] == ["river#1", "slope", "box"]


def test_format_1_with_curation_still_opens():
    model = polyseme.load(FIXTURE.with_stem("curated"))
    assert [(sense.id, sense.gloss) for sense in model.senses("bank")] == [("bank#any", "Either kind.")]
    assert model.disambiguate("river banks", "bank").sense == model.senses("slope")[0].id


def test_format_2_still_opens_whole(tmp_path):
    fixture = FIXTURE.parents[1] / "format-2" / "glossary.polyseme"
    model = polyseme.load(fixture)
    assert [tag.sense for tag in model.tag("river banks, and money bank")] == [
        None,
        "slope",
        None,
        None,
        "lender",
    ]
    model.save(tmp_path / "m")
    old, new = (archive.read_archive(path, "model", storage._Header) for path in (fixture, tmp_path / "m"))
    assert old.header == new.header
    np.testing.assert_equal(new.arrays, old.arrays)


def test_format_2_with_vectors_in_8_bits_still_opens_whole(tmp_path):
    fixture = FIXTURE.parents[1] / "format-2" / "trained.polyseme"
    model, floats = polyseme.load(fixture), polyseme.load(FIXTURE)
    np.testing.assert_allclose(model.sense_vectors, floats.sense_vectors, atol=0.02)
    np.testing.assert_allclose(model.word_vectors, floats.word_vectors, atol=0.02)
    assert model.tag("the river bank") == floats.tag("the river bank")
    model.save(tmp_path / "m")
    old, new = (archive.read_archive(path, "model", storage._Header) for path in (fixture, tmp_path / "m"))
    np.testing.assert_equal(new.arrays, old.arrays)


def test_format_2_with_an_inventorys_spare_keys_still_opens_whole(tmp_path):
    fixture = FIXTURE.parents[1] / "format-2" / "linked.polyseme"
    model, floats = polyseme.load(fixture), polyseme.load(FIXTURE.with_stem("linked"))
    keys, exact, text = model.parts.selector.keys, floats.parts.selector.keys, " ".join(floats)
    assert (np.asarray(keys) != exact).any()
    np.testing.assert_allclose(keys, exact, atol=np.abs(exact).max() / 200)
    assert model.tag(text) == floats.tag(text)
    # Curation may make any two keys compete.
    table, rows = keys.for_scoring(np.array([0, len(keys)]), np.arange(len(keys)))
    np.testing.assert_array_equal(table[rows], keys)
    model.save(tmp_path / "m")
    old, new = (archive.read_archive(path, "model", storage._Header) for path in (fixture, tmp_path / "m"))
    np.testing.assert_equal(new.arrays, old.arrays)


def test_format_2_with_senses_induced_in_the_sense_space_still_opens_whole(tmp_path):
    fixture = FIXTURE.parents[1] / "format-2" / "induced.polyseme"  # Compressed, to keep it tiny.
    model = polyseme.load(fixture)
    assert [model.tag(text)[1].sense for text in ("river banks", "money bank")] == ["bank#3", "bank#2"]
    model.save(tmp_path / "m")
    old, new = (archive.read_archive(path, "model", storage._Header) for path in (fixture, tmp_path / "m"))
    assert old.header == new.header
    np.testing.assert_equal(new.arrays, old.arrays)


@pytest.mark.parametrize("name", ["plain", "linked", "curated"])
def test_format_1_opens_whole(tmp_path, name):
    paths = FIXTURE.with_stem(name), tmp_path / "m"
    polyseme.load(paths[0]).save(paths[1])
    old, new = (archive.read_archive(path, "model", storage._Header) for path in paths)
    assert old.header == new.header
    assert b'"format_version":"1"' in paths[1].read_bytes()
    # Labels are JSON, in which an empty field may be left out.
    old_labels, new_labels = (polyseme.load(path).sense_table.labels for path in paths)
    assert old_labels == new_labels
    assert (
        bool(old_labels)
        == (old.arrays.pop("labels", None) is not None)
        == (new.arrays.pop("labels", None) is not None)
    )
    if "naming" in old.arrays:  # It has gained a field.
        old_naming, new_naming = (json.loads(one.arrays.pop("naming").tobytes()) for one in (old, new))
        assert new_naming == old_naming | {"portraits": {}}
    np.testing.assert_equal(new.arrays, old.arrays)


def test_odd_keys_are_kept_whole(tmp_path):
    words = ["new york", "c#", "a\u00a0b", "duck|NOUN", "bank#1", "\ud800"]
    polyseme.train([words] * 9, "skipgram", keep_case=True, output=tmp_path / "m", vector_size=4)
    model = polyseme.load(tmp_path / "m")
    assert [tag.sense for tag in model.tag(words)] == [f"{word}#1" for word in words]


def test_only_this_files_dead_drafts_are_discarded(tmp_path):
    mine, other = (tmp_path / f"{'long name ' * 5}{seed}" for seed in "12")
    live, restarted, others = (
        tmp_path / f"{outputs._draft_prefix(path)}{os.getpid()}-{number}"
        for number, path in enumerate([mine, mine, other])
    )
    for folder in live, restarted, others:
        folder.mkdir()
    for folder in restarted, others:
        os.utime(folder, (0, 0))
    outputs.discard_drafts(mine)
    assert set(tmp_path.iterdir()) == {live, others}


def test_a_drive_without_permissions_takes_a_model(model, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "chmod", refuse)
    model.save(tmp_path / "m")
    assert list(polyseme.load(tmp_path / "m")) == list(model)


@pytest.mark.parametrize("table", ["labels", "other_words", *storage._FORM_TABLES, "biases", "neighbours"])
@pytest.mark.parametrize("damage", [lambda table: table[:-1], lambda table: table.astype(np.int64) + 10**6])
def test_an_inventorys_tables_are_checked_too(tmp_path, table, damage):
    found = archive.read_archive(FIXTURE.with_stem("linked"), "model", storage._Header)
    archive.write_archive(
        tmp_path / "m", "model", found.header, found.arrays | {table: damage(found.arrays[table])}
    )
    with pytest.raises(ModelFileError, match="damaged"):
        polyseme.load(tmp_path / "m")


@given(st.data())
def test_any_flipped_bit_or_cut_is_noticed(tmp_path_factory, data):
    content = bytearray(FIXTURE.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[at:]
    else:
        content[at] ^= 1 << data.draw(st.integers(0, 7))
    path = tmp_path_factory.mktemp("damaged") / "m"
    path.write_bytes(content)
    with pytest.raises(ModelFileError):
        polyseme.load(path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs leases")
def test_a_model_keeps_working_when_its_file_is_copied_over(model_file, tmp_path):
    script = Path(__file__).parents[2] / "copying_over.py"
    command = [sys.executable, "-Wd", script, shutil.copy(model_file, tmp_path), FIXTURE]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("change", [lambda content: content[:99], lambda content: bytes(len(content))])
def test_without_a_lease_every_query_says_that_the_file_was_written_over(tmp_path, monkeypatch, change):
    monkeypatch.setattr(mapped_file, "_take_lease", lambda _: False)
    path = Path(shutil.copy2(FIXTURE, tmp_path))
    model = polyseme.load(path)
    under_way = model.tag_arrays(["the river bank " * 9999] * 9, workers=1)
    assert next(under_way) and model.disambiguate("bank", "bank")
    path.write_bytes(change(FIXTURE.read_bytes()))
    for query in (
        lambda: next(under_way),
        lambda: model["bank"],
        lambda: model.sense_vectors,
        lambda: model.senses("bank"),
        lambda: model.most_similar("bank"),
        lambda: model.most_ambiguous(),
        lambda: model.tag("bank"),
        lambda: model.disambiguate("bank", "bank"),
        lambda: model.save(tmp_path / "copy"),
        lambda: model.export(tmp_path / "vectors"),
    ):
        with pytest.raises(ModelFileError, match=r"written over.*load it again"):
            query()


def test_without_a_lease_a_model_outlives_a_save_over_its_file(model, tmp_path, monkeypatch):
    monkeypatch.setattr(mapped_file, "_take_lease", lambda _: False)
    loaded = polyseme.load(path := shutil.copy(FIXTURE, tmp_path))
    model.save(path)
    assert loaded.disambiguate("the river bank", word="bank").sense == "bank#2"


def test_a_model_curated_from_a_loaded_one_pickles_whole(tmp_path):
    (tmp_path / "edits").write_text("name bank#2 shore")
    model = pickle.loads(pickle.dumps(polyseme.curate(polyseme.load(FIXTURE), tmp_path / "edits")))
    assert model.disambiguate("the river bank", word="bank").sense == "bank#shore"


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    archive.write_archive(tmp_path / "m", "model", Tokenizer(), {}, version=99)
    with pytest.raises(ModelFileError, match=r"version 99.*upgrade"):
        polyseme.load(tmp_path / "m")


@pytest.mark.parametrize(
    "table",
    [
        "keys",
        "features",
        "sense_offsets",
        "biases",
        "vectors",
        "vectors_scales",
        "word_rows",
        "output_vectors",
    ],
)
def test_tables_that_disagree_never_reach_a_kernel(model_file, tmp_path, table):
    found = archive.read_archive(model_file, "model", storage._Header)
    archive.write_archive(
        tmp_path / "m", "model", found.header, found.arrays | {table: found.arrays[table][:-1]}
    )
    with pytest.raises(ModelFileError, match="damaged"):
        polyseme.load(tmp_path / "m")


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.parametrize("reaction", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "killed"])
def test_the_old_model_survives_a_failed_save(model, model_file, tmp_path, reaction):
    path = tmp_path / "m"
    path.write_bytes(FIXTURE.read_bytes())
    script = f"""
import resource, signal, polyseme
model = polyseme.load({str(model_file)!r})
signal.signal(signal.SIGXFSZ, signal.{reaction})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
model.save({str(path)!r})
"""
    result = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert "OutputError: cannot write" in result.stderr if reaction == "SIG_IGN" else result.returncode < 0
    assert path.read_bytes() == FIXTURE.read_bytes()
    model.save(path)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_saving_keeps_ordinary_permissions(model, tmp_path):
    (tmp_path / "ordinary").touch()
    (tmp_path / "private").touch(0o600)
    for name in ("new", "private"):
        model.save(tmp_path / name)
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "ordinary").stat().st_mode
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600
