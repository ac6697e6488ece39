"""The files of a site, and writing them without harm to anything else in the folder."""

import re
from importlib import resources
from pathlib import Path

import xxhash

from polyseme.errors import OutputError
from polyseme.files import PathLike
from polyseme.outputs import try_writing_in, writing

_ASSETS = "polyseme.css", "polyseme.js"
_PAGE = re.compile(r"[a-z0-9]*-[0-9a-f]{12}\.html")
_LISTS = "index.html", "change.html"


def page_name(word: str) -> str:
    """The same in every build, and safe on every file system."""
    digest = xxhash.xxh64_hexdigest(word.encode(errors="surrogatepass"))
    return f"{re.sub('[^a-z0-9]', '', word.lower())[:24]}-{digest[:12]}.html"


class SiteFolder:
    """Checked when it is made, before the corpus is read."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self._written: set[Path] = set()
        with writing(path):
            is_site = (self.path / _ASSETS[0]).is_file()
            if (
                self.path.exists()
                and not is_site
                and any(file.name[0] != "." for file in self.path.iterdir())
            ):
                raise OutputError(f"{path} holds other files; name a new folder, or that of an earlier site")
            nearest = next(folder for folder in (self.path, *self.path.absolute().parents) if folder.exists())
            try_writing_in(nearest)

    def write(self, name: str, text: str) -> None:
        with writing(self.path):
            if not self._written:
                (self.path / "words").mkdir(parents=True, exist_ok=True)
                for asset in _ASSETS:
                    (self.path / asset).write_bytes(
                        (resources.files(__package__) / "templates" / asset).read_bytes()
                    )
            (self.path / name).write_text(text, "utf-8")
        self._written.add(self.path / name)

    def remove_earlier_pages(self) -> None:
        """They would pass on the text of another corpus."""
        pages = (file for file in (self.path / "words").iterdir() if _PAGE.fullmatch(file.name))
        with writing(self.path):
            for file in {*pages, *(self.path / name for name in _LISTS)} - self._written:
                file.unlink(missing_ok=True)
