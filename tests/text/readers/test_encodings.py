import re
import shlex
from pathlib import Path

import pytest
from commands import run
from tiny_documents import PARAGRAPHS, SAMPLES, texts

from polyseme import InputError, OptionError
from polyseme.text.readers.reader import Reader

TEXT = "un été à la bank\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    (tmp_path / "[x]").mkdir()
    monkeypatch.chdir(tmp_path / "[x]")


def save(name, encoding):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(TEXT.encode(encoding))
    return name


@pytest.mark.parametrize(
    "encoding",
    [
        "old/*.txt=cp1252",
        ("old=cp1252",),
        ("./corpus/old/=cp1252", "utf-8"),
        ("cp1252", "new/*=utf-8"),
        ("*.txt=utf-8", "old/*=cp1252"),
        ("./corpus/old/a.txt=cp1252", "*.txt=utf-8"),
        {"old/*.txt": "cp1252"},
        {Path("corpus/old/a.txt"): "cp1252"},
    ],
)
def test_an_encoding_for_some_files(encoding):
    files = save("corpus/old/a.txt", "cp1252"), save("corpus/new/a.txt", "utf-8")
    assert ["".join(Reader(encoding).read(file)) for file in files] == [TEXT, TEXT]


@pytest.mark.parametrize("name", ["a.txt", "it's [1] a=b*.txt"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("spell", [str, lambda name: Path(name).absolute(), "../[x]/{}".format])
def test_the_advice_mends_its_file_and_no_other(name, encoding, spell):
    files = spell(save(name, encoding)), spell(save(f"sub/{name}", "utf-8"))
    with pytest.raises(InputError) as caught:
        list(Reader().read(files[0]))
    advice = shlex.split(re.search(r"--encoding (.*) \(", str(caught.value))[1])
    assert ["".join(Reader(advice).read(file)) for file in files] == [TEXT, TEXT]


def test_the_option_repeats(model_file):
    files = save("a.txt", "cp1252"), save("b.txt", "utf-16"), save("c.txt", "utf-8")
    result = run("tag", model_file, *files, "--encoding", "a.txt=cp1252", "--encoding", "b.*=utf-16")
    assert result.stdout.count('"text":"\\u00e9t\\u00e9"') + result.stdout.count('"text":"été"') == 3


@pytest.mark.parametrize(
    ("encoding", "message"), [(("cp1252", "utf-16"), "two encodings"), ("b.txt=klingon", "unknown encoding")]
)
def test_bad_options(encoding, message):
    with pytest.raises(OptionError, match=message):
        list(Reader(encoding).read(save("a.txt", "utf-8")))


@pytest.mark.parametrize("name", ["a.html", "tei.xml"])
def test_a_declared_encoding_yields_only_to_one_named_for_the_file(tmp_path, name):
    source = SAMPLES[name]().decode()
    legacy = re.sub("(?i)utf-8", "windows-1252", source)
    assert texts(tmp_path, name, legacy.encode("cp1252")) == PARAGRAPHS
    assert texts(tmp_path, name, source.encode("utf-16")) == PARAGRAPHS
    assert texts(tmp_path, name, source, encoding="cp1251") == PARAGRAPHS
    assert texts(tmp_path, name, legacy, encoding={name: "utf-8"}) == PARAGRAPHS
    with pytest.raises(InputError, match=f"--encoding .*{name}=cp1252"):
        texts(tmp_path, name, source.encode("cp1252"))
