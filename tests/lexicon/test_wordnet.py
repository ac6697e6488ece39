import functools
import hashlib
import http.server
import os
import re
import shutil
import threading
from pathlib import Path

import pooch
import pytest
import tiny_wordnet

from polyseme import InputError
from polyseme.lexicon import download
from polyseme.lexicon.sources import read_inventory


def test_keys_glosses_examples_relations_and_counts(wordnet):
    inventory = read_inventory(wordnet)
    banks = [sense for sense in inventory.senses if sense.lemma == "bank"]
    assert [(sense.id, sense.count) for sense in banks] == [
        ("bank%1:17:01::", 3),
        ("bank%1:14:00::", 2),
        ("bank%1:06:00::", 0),
        ("bank%2:40:00::", 0),
    ]
    river = inventory.synsets[banks[0].synset]
    assert (river.id, river.definition) == ("00001000-n", tiny_wordnet.about("river"))
    assert river.examples == ("on the bank", "a steep bank")
    assert (banks[0].synset, 3, "@") in zip(*inventory.relations, strict=True)
    assert {"St. Louis", "money box", "able"} <= {sense.lemma for sense in inventory.senses}
    assert [inventory.synsets[sense.synset].pos for sense in inventory.senses if sense.lemma == "able"] == [
        "a",
        "a",
    ]
    assert (inventory.name, inventory.forms["goose", "n"]) == ("WordNet 0.1", ["geese"])


@pytest.mark.skipif("POLYSEME_TEST_WORDNET" not in os.environ, reason="needs WordNet 3.0")
def test_the_real_wordnets_keys_are_looked_up():
    inventory = read_inventory(os.environ["POLYSEME_TEST_WORDNET"])
    synsets = {sense.id: inventory.synsets[sense.synset] for sense in inventory.senses}
    assert "golf" in synsets["drive%1:04:03::"].definition
    assert [synset.pos for key, synset in synsets.items() if key.startswith("able%")] == ["a"] * 4


@pytest.mark.parametrize("layout", ["Princeton", "NLTK's folder", "NLTK's zip", "Debian", "Windows", "tar"])
def test_every_layout_gives_the_same_inventory(wordnet, tmp_path, layout):
    inner = {"Princeton": "dict", "NLTK's folder": "corpora/wordnet", "NLTK's zip": "wordnet"}.get(layout, "")
    path = tmp_path / "copy"
    folder = tiny_wordnet.write(path / inner)
    if layout == "NLTK's zip":
        path = shutil.make_archive(tmp_path / "wordnet", "zip", path)
    if layout == "tar":
        path = shutil.make_archive(tmp_path / "wordnet", "gztar", path)
    if layout == "Debian":
        (folder / "index.sense").unlink()
    if layout == "Windows":
        for file in folder.iterdir():
            file.write_text(file.read_text(), "utf-8-sig", newline="\r\n")
    assert read_inventory(path).fingerprint == read_inventory(wordnet).fingerprint


def test_open_english_wordnets_index_has_escaped_keys_and_no_counts(wordnet, tmp_path):
    index = tiny_wordnet.write(tmp_path) / "index.sense"
    escaped = index.read_text().replace("has-been", "has--been").replace("st._", "st-period-_")
    index.write_text(re.sub(r" \d+\n", " 0\n", escaped))
    assert read_inventory(tmp_path).fingerprint == read_inventory(wordnet).fingerprint


def test_a_head_adjective_comes_before_a_satellite_of_the_same_rank(tmp_path):
    index = tiny_wordnet.write(tmp_path, first_offset=0) / "index.sense"
    for file in tmp_path.glob("*.*"):
        file.write_text(file.read_text().replace("00001700", "00009900"))
    index.write_text(index.read_text().replace("00001800 2", "00001800 1"))
    senses = read_inventory(tmp_path).senses
    assert [sense.id for sense in senses if sense.lemma == "able"] == [
        "able%3:00:02::",
        "able%5:00:00:able:02",
    ]


@pytest.mark.parametrize("first_offset", [1100, 7])
def test_an_index_from_another_version_is_refused(tmp_path, first_offset):
    other = tiny_wordnet.write(tmp_path / "other", first_offset)
    shutil.copy(other / "index.sense", tiny_wordnet.write(tmp_path / "mixed"))
    with pytest.raises(InputError, match=r"index\.sense.*another WordNet"):
        read_inventory(tmp_path / "mixed")


@pytest.mark.parametrize("name", ["data.noun", "data.verb", "index.sense"])
@pytest.mark.parametrize("share", [0, 0.3, 0.6, None])
def test_a_cut_or_missing_file_is_refused(tmp_path, name, share):
    file = tiny_wordnet.write(tmp_path) / name
    if share is None and name == "index.sense":
        (tmp_path / "index.verb").unlink()
    if share is None:
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(InputError):
        read_inventory(tmp_path)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves the tiny WordNet in place of Princeton's, and lists the requests."""
    tiny_wordnet.write(tmp_path / "source/WordNet-3.0/dict")
    archive = Path(shutil.make_archive(tmp_path / "served/wordnet", "bztar", tmp_path / "source"))
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with http.server.HTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=archive.parent)
    ) as served:
        threading.Thread(target=served.serve_forever, args=(0.01,)).start()
        monkeypatch.delenv("WNSEARCHDIR", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache" / name)
        monkeypatch.setattr(download, "URL", f"http://127.0.0.1:{served.server_port}/{archive.name}")
        monkeypatch.setattr(download, "SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
        yield served, requests
        served.shutdown()


def test_wordnet_is_downloaded_once_and_quietly(server, wordnet, capfd):
    for _ in range(2):
        assert read_inventory("wordnet").fingerprint == read_inventory(wordnet).fingerprint
    assert len(server[1]) == 1
    assert capfd.readouterr() == ("", "")


def test_wnsearchdir_comes_first(server, wordnet, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(wordnet))
    assert read_inventory("wordnet").name == "WordNet 0.1"
    monkeypatch.setenv("WNSEARCHDIR", str(wordnet / "nowhere"))
    with pytest.raises(InputError, match="WNSEARCHDIR"):
        read_inventory("wordnet")
    assert not server[1]


@pytest.mark.parametrize("failure", ["offline", "tampered"])
def test_a_failed_download_gives_the_remedy_and_keeps_nothing(server, monkeypatch, tmp_path, failure):
    if failure == "offline":
        server[0].shutdown()
        server[0].server_close()
    else:
        monkeypatch.setattr(download, "SHA256", "0" * 64)
    with pytest.raises(InputError, match=r"apt install wordnet-base.*--inventory /usr/share/wordnet"):
        read_inventory("wordnet")
    assert not list((tmp_path / "cache/polyseme").iterdir())
