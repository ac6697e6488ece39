"""Writes a site's files, and replaces an earlier site atomically, leaving other files in the folder alone."""

import functools
import os
import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from importlib import resources
from pathlib import Path
from typing import Self
lazy import ctypes

import msgspec
import xxhash

from polyseme.errors import OutputError
from polyseme.support.files import PathLike
from polyseme.support.outputs import (
    OutputKind,
    draft_folder,
    require_not_among,
    require_output,
    try_writing_in,
    writing,
)

# A page that is opened from disk cannot import modules, so the scripts are joined into one.
_ASSETS = {
    "polyseme.css": ["polyseme.css"],
    "polyseme.js": [
        f"scripts/{name}.js" for name in ("common", "search", "map", "lines", "uses", "downloads")
    ],
}
_INDEX_PAGES = "index.html", "change.html"
_WORDS = "words"
_PAGE_NAME = re.compile(r"[a-z0-9]*-[0-9a-f]{12}\.html|data-[0-9a-f]{16}\.js")
_PAGE = OutputKind.starting_with(
    "a page of a polyseme site",
    rb"<!doctype html>.{,300}default-src 'none'; style-src 'self' file:.*?polyseme\.css|polysemeData\(",
)
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2  # From Linux's fcntl.h and fs.h.


def page_name(word: str) -> str:
    """The file name of a word's page: the same in every build, and safe on every file system."""
    digest = xxhash.xxh64_hexdigest(word.encode(errors="surrogatepass"))
    return f"{re.sub('[^a-z0-9]', '', word.lower())[:24]}-{digest[:12]}.html"


class SiteFolder:
    """A site's output folder. The constructor checks it, so that a bad path fails before any reading.

    In a `with` block, pages go to a hidden draft, which replaces the earlier site if the block ends well.
    The folder itself stays, since it may be a mount point, a repository or a server's working directory.
    """

    def __init__(self, path: PathLike, inputs: Iterable[PathLike]) -> None:
        self.path = Path(path)
        self._words = self.path / _WORDS
        with writing(path):
            is_site = (self.path / "polyseme.css").is_file()
            if self.path.exists() and not is_site and any(one.name[0] != "." for one in self.path.iterdir()):
                raise OutputError(f"{path} holds other files; name a new folder, or that of an earlier site")
            nearest = next(folder for folder in (self.path, *self.path.absolute().parents) if folder.exists())
            try_writing_in(nearest)
            for name in _INDEX_PAGES if is_site else ():
                require_output(self.path / name, _PAGE)
            top_level = [self.path / name for name in (*_INDEX_PAGES, *_ASSETS)]
            require_not_among([*self._earlier_pages, *top_level], inputs)

    def __enter__(self) -> Self:
        with writing(self.path), ExitStack() as cleanup:
            self.path.mkdir(parents=True, exist_ok=True)
            self._draft = Path(cleanup.enter_context(draft_folder(self.path.resolve() / _WORDS)))
            (self._draft / _WORDS).mkdir()
            self._cleanup = cleanup.pop_all()
        return self

    def write(self, name: str, text: str) -> None:
        with writing(self.path):
            if self.path / name not in self._earlier_pages:
                _PAGE.require_replaceable(self.path / name)
            (self._draft / name).write_text(text, "utf-8")

    def write_data(self, value: object) -> str:
        """Writes a value for pages to load, and returns its name.

        It is a script, since a page on disk can fetch nothing else. Its name is its hash, so that no cache
        gives a page another build's data.
        """
        data = msgspec.json.encode(value)
        name = xxhash.xxh3_64_hexdigest(data)
        self.write(f"{_WORDS}/data-{name}.js", f"polysemeData({data.decode()});\n")
        return name

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with writing(self.path), self._cleanup:
            if error_type is None:
                self._publish()

    @functools.cached_property
    def _earlier_pages(self) -> set[Path]:
        files = self._words.glob("*-*")
        return {file for file in files if _PAGE_NAME.fullmatch(file.name) and _PAGE.may_replace(file)}

    def _publish(self) -> None:
        templates = resources.files("polyseme.explore") / "templates"
        for name, parts in _ASSETS.items():
            (self._draft / name).write_bytes(b"\n".join((templates / part).read_bytes() for part in parts))
            (self._draft / name).replace(self.path / name)
        self._words.mkdir(exist_ok=True)
        self._restore_index_pages()
        pages = list((self._draft / _WORDS).iterdir())
        try:
            self._swap_atomically()
        except OSError:  # The file system lacks links or an atomic exchange.
            self._restore_index_pages()
            self._replace_one_by_one(pages)
        finally:
            self._restore_index_pages()

    def _swap_atomically(self) -> None:
        """One exchange of the `words` folders changes every page.

        The index pages lie outside that folder, so for a moment they are symlinks to hidden files in it.
        """
        if self._words.is_symlink():
            raise OSError("an exchange would replace the user's link")
        new_words = self._draft / _WORDS
        ours = {page.name for page in self._earlier_pages}
        shutil.copytree(
            self._words,
            new_words,
            symlinks=True,
            ignore=lambda folder, _: ours if Path(folder) == self._words else (),
            copy_function=os.link,
            dirs_exist_ok=True,
        )
        for name in _INDEX_PAGES:
            for site in self.path, self._draft:
                if (site / name).exists():
                    (site / _parked(name)).hardlink_to((site / name).resolve())
            (self._draft / "link").symlink_to(_parked(name))
            (self._draft / "link").replace(self.path / name)
        _exchange(new_words, self._words)

    def _restore_index_pages(self) -> None:
        """Makes the index pages plain files again, also where a killed build left them as links."""
        for name in _INDEX_PAGES:
            link, parked = self.path / name, self.path / _parked(name)
            if not (link.is_symlink() and link.readlink() == _parked(name)):
                parked.unlink(missing_ok=True)
            elif parked.exists():
                parked.replace(link)
            else:
                link.unlink()

    def _replace_one_by_one(self, pages: list[Path]) -> None:
        """The old site goes before the new one comes, so that their pages never mix."""
        for file in *(self.path / name for name in _INDEX_PAGES), *self._earlier_pages:
            file.unlink(missing_ok=True)
        for file in *pages, *(self._draft / name for name in reversed(_INDEX_PAGES)):
            if file.exists():
                shutil.move(file, self.path / file.relative_to(self._draft))


def _parked(name: str) -> Path:
    """Where an index page waits during the exchange, relative to the site."""
    return Path(_WORDS, f".polyseme-{name}")


def _exchange(one: Path, other: Path) -> None:
    """Swaps two folders atomically, by Linux's renameat2(2). The os module lacks it."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if not rename or rename(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE):
        raise OSError(f"cannot exchange {one} and {other}")
