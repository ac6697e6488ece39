"""Reads WordNet's database files, from a folder or a zip archive."""

import html
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from polyseme.errors import InputError
from polyseme.lexicon.inventory import Inventory, ListedSense, Relations, Synset, precedence

type Folder = Path | zipfile.Path
# A sense's key, its synset's offset, its number among the lemma's senses, and its tag count.
type IndexRow = list[str]

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_POS_OF_TYPE = {"n": "n", "v": "v", "a": "a", "r": "r", "s": "a"}
_TYPE_OF_DIGIT = dict(zip("12345", _POS_OF_TYPE, strict=True))
_DIGIT_OF_TYPE = {kind: digit for digit, kind in _TYPE_OF_DIGIT.items()}
# Princeton's dict/, NLTK's corpora/wordnet/, and any archive that holds a single folder.
_DEPTH_SEARCHED = 2
_LARGEST_COUNT = 10**15
ADJECTIVE_MARKER = re.compile(r"\((?:a|p|ip)\)")
_FIRST_EXAMPLE = re.compile(r'[;:]\s*(?:e\.g\.,?\s*)?"')
_NAME = re.compile(r"((?:Open )?(?:English )?Word[Nn]et \d[\d.]*) Copyright")
# Open English WordNet 2025 escapes its keys: air--drop for air-drop, and km-sol-h for km/h.
_ESCAPE = re.compile(r"--|-([a-z]+)-")


def holds_wordnet(path: Path) -> bool:
    with _opened(path) as root:
        return bool(_databases(root))


def read_wordnet(path: Path) -> Inventory:
    with _opened(path) as root:
        found = _databases(root)
        if len(found) > 1:
            raise InputError(f"{path} holds several WordNets ({', '.join(map(str, found))}); name one")
        if not found:
            raise InputError(f"{path} has no data.noun, so it is not WordNet; name its folder or zip")
        return _Database(found[0]).read()


@contextmanager
def _opened(path: Path) -> Iterator[Folder]:
    try:
        if path.is_dir():
            yield path
        else:
            with zipfile.ZipFile(path) as archive:
                yield zipfile.Path(archive)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot read WordNet from {path}: {error}; give a whole copy") from error


def _databases(root: Folder) -> list[Folder]:
    folders = [root]
    for _ in range(_DEPTH_SEARCHED + 1):
        if found := [folder for folder in folders if (folder / "data.noun").exists()]:
            return found
        folders = [inner for folder in folders for inner in folder.iterdir() if inner.is_dir()]
    return []


class _Database:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._synsets: list[Synset] = []
        self._records: list[str] = []  # What comes before each synset's gloss.
        self._members: list[str] = []
        self._numbers: dict[str, int] = {}

    def read(self) -> Inventory:
        relations = self._read_synsets()
        with (self._folder / "data.noun").open(encoding="utf-8") as file:
            name = _NAME.search(file.read(4096))
        senses, forms = self._read_senses(), self._read_exceptions()
        return Inventory(name[1] if name else "WordNet", self._synsets, senses, forms, relations, True)

    @contextmanager
    def _lines(self, name: str) -> Iterator[Iterator[str]]:
        """The lines after the licence, which is indented. A failure to parse them names the file."""
        try:
            lines = (self._folder / name).read_text(encoding="utf-8-sig").split("\n")
            yield (line for line in lines if line and not line[0].isspace())
        except (ValueError, LookupError) as error:
            raise self._damaged(name, error) from error

    def _damaged(self, name: str, cause: object) -> InputError:
        return InputError(
            f"{self._folder / name} is damaged, or from another WordNet than the files beside it "
            f"({cause!r:.80}); give a whole copy of one version"
        )

    def _read_synsets(self) -> Relations:
        sources: list[int] = []
        pointers: list[str] = []  # Four fields each.
        for pos, name in _FILES.items():
            with self._lines(f"data.{name}") as lines:
                for line in lines:
                    record, gloss = line.split("|", 1)
                    fields, number = record.split(), len(self._synsets)
                    end = 4 + 2 * int(fields[3], 16)
                    links = fields[end + 1 : end + 1 + 4 * int(fields[end])]
                    if len(links) != 4 * int(fields[end]):
                        raise ValueError(f"synset {fields[0]} is cut short")
                    sources += [number] * (len(links) // 4)
                    pointers += links
                    self._synsets.append(Synset(f"{fields[0]}-{pos}", pos, *split_gloss(gloss)))
                    self._records.append(record)
                    self._members.append(f" {' '.join(fields[4:end:2])} ")
        self._numbers = {synset.id: number for number, synset in enumerate(self._synsets)}
        try:
            targets = [
                self._numbers[f"{offset}-{_POS_OF_TYPE[kind]}"]
                for offset, kind in zip(pointers[1::4], pointers[2::4], strict=True)
            ]
        except KeyError as error:
            raise self._damaged("data.*", error) from error
        return Relations(sources, targets, pointers[::4])

    def _read_senses(self) -> list[ListedSense]:
        if (self._folder / "index.sense").exists():
            with self._lines("index.sense") as lines:
                senses = self._senses(map(str.split, lines))
            # Open English WordNet's index has 0 for every count, but Princeton's list may lie beside it.
            if not any(sense.count for sense in senses):
                counts = self._read_count_list()
                for sense in senses:
                    sense.count = counts.get(sense.id, 0)
            return senses
        try:
            return self._senses(self._rows_without_sense_index())
        except (ValueError, LookupError) as error:
            raise self._damaged("index.* or cntlist.rev", error) from error

    def _senses(self, rows: Iterator[IndexRow]) -> list[ListedSense]:
        senses = {}
        for key, offset, rank, count in rows:
            lemma, _, rest = key.rpartition("%")
            pos = _POS_OF_TYPE[_TYPE_OF_DIGIT[rest[0]]]
            synset = self._numbers[f"{offset}-{pos}"]
            if not (spelling := _as_written(lemma, self._members[synset])):
                lemma = _ESCAPE.sub(lambda sign: html.unescape(f"&{sign[1]};") if sign[1] else "-", lemma)
                key, spelling = f"{lemma}%{rest}", _as_written(lemma, self._members[synset])
            if not spelling:
                raise LookupError(f"{key} is not in its synset")
            sense = ListedSense(key, spelling.replace("_", " "), synset, _count(key, count))
            tie = precedence(spelling, is_satellite=rest[0] == "5")
            senses[f"{lemma} {pos}{rank:>4}{tie}{offset}"] = sense
        listed = [senses[place] for place in sorted(senses)]
        if not listed or len({sense.synset for sense in listed}) < len(self._synsets):
            raise self._damaged("index.sense", "some synsets have no sense")
        return listed

    def _read_count_list(self) -> dict[str, int]:
        if not (self._folder / "cntlist.rev").exists():
            return {}
        with self._lines("cntlist.rev") as lines:
            return {
                ADJECTIVE_MARKER.sub("", key): _count(key, count) for key, _, count in map(str.split, lines)
            }

    def _rows_without_sense_index(self) -> Iterator[IndexRow]:
        """Debian ships index.sense separately. All that it holds is also spread over the other files."""
        counts = self._read_count_list()
        for pos, name in _FILES.items():
            with self._lines(f"index.{name}") as lines:
                for lemma, _, senses, *rest in map(str.split, lines):
                    for rank, offset in enumerate(rest[-int(senses) :], 1):
                        key = self._key(lemma, self._numbers[f"{offset}-{pos}"])
                        yield [key, offset, str(rank), str(counts.get(key, 0))]

    def _key(self, lemma: str, synset: int) -> str:
        """From the lexicographer's file and ids in the synset's own record, as senseidx(5) lays them out."""
        fields = self._record(synset)
        lex_id = int(fields[5 + 2 * fields[4::2].index(lemma)], 16)
        head = ":"
        if fields[2] == "s":
            first = self._record(self._numbers[f"{fields[fields.index('&') + 1]}-a"])
            head = f"{first[4]}:{int(first[5], 16):02}"
        return f"{lemma}%{_DIGIT_OF_TYPE[fields[2]]}:{fields[1]}:{lex_id:02}:{head}"

    def _record(self, synset: int) -> list[str]:
        return ADJECTIVE_MARKER.sub("", self._records[synset]).lower().split()

    def _read_exceptions(self) -> dict[tuple[str, str], list[str]]:
        forms = defaultdict(list)
        for pos, name in _FILES.items():
            if (self._folder / f"{name}.exc").exists():
                with self._lines(f"{name}.exc") as lines:
                    for form, *lemmas in map(str.split, lines):
                        for lemma in lemmas:
                            forms[lemma.replace("_", " "), pos].append(form.replace("_", " "))
        return dict(forms)


def split_gloss(gloss: str) -> tuple[str, tuple[str, ...]]:
    """The definition and the examples."""
    examples = _FIRST_EXAMPLE.search(gloss) if '"' in gloss else None
    if examples is None:
        return gloss.strip(), ()
    quoted = gloss[examples.end() - 1 :].split('"')[1::2]
    return gloss[: examples.start()].strip(), tuple(filter(str.strip, quoted))


def _count(key: str, digits: str) -> int:
    if not 0 <= (count := int(digits)) < _LARGEST_COUNT:
        raise ValueError(f"{key} has the count {digits}")
    return count


def _as_written(lemma: str, members: str) -> str:
    """Keys are in lower case, and synsets spell their members properly. Empty if `lemma` is no member."""
    if f" {lemma} " in members:
        return lemma
    for member in ADJECTIVE_MARKER.sub("", members).split():
        if member.lower() == lemma:
            return member
    return ""
