"""python -m pretraining: rebuilds the shipped weights. A stopped run goes on from its last finished step."""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from polyseme.encoders.space import Description
from polyseme.encoders.stored import SHIPPED, write_encoder
from polyseme.encoders.transformer.network import Head
from polyseme.kernels.network_shape import WIDTH
from polyseme.lexicon.universal import WORD_CLASSES
from pretraining import export
from pretraining.assembly import Assembly, word_lists
from pretraining.calibration import UNFITTED
from pretraining.data.prepare import prepare
from pretraining.data.wordnet import WordNet
from pretraining.networks import distillation, teacher
from pretraining.networks.glosses import embed_glosses
from pretraining.networks.keys import Keys
from pretraining.networks.labels import Labels
from pretraining.networks.senses import Senses
from pretraining.networks.states import States
from pretraining.networks.stream import DEVICE, Prepared

ACCURATE = Description(
    "accurate", UNFITTED, "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", (7, 11)
)
MULTILINGUAL = Description(
    "multilingual",
    UNFITTED,
    "FacebookAI/xlm-roberta-base",
    "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    (8, 11),
    is_english=False,
)
SAMPLE_WORDS = 9_000_000
# Which parts of each source are read. A part has 50,000 words.
ALL = slice(None)
TEACHER_SOURCES = {"semcor": ALL, "ewt": ALL, "relatives": slice(10)}
STUDENT_SOURCES = TEACHER_SOURCES | {"relatives": ALL, "wikipedia": slice(0, None, 5)}
MULTILINGUAL_SOURCES = {"semcor": slice(5), "ewt": slice(1)}
# Chosen on the tuning sets. Other languages have other mean vectors, so `multilingual` has no topics.
TOPIC_PULLS = {"fast": 0.5, "accurate": 0.3}
TEACHER_STEPS, MULTILINGUAL_STEPS = 900, 450


class Build:
    """Each property makes one thing, or reads it from the work folder if an earlier run made it."""

    def __init__(self, wiki: list[Path], wordnet: Path, sets: Path, work: Path) -> None:
        self._wiki, self._wordnet_path, self._sets, self._work = wiki, wordnet, sets, work
        work.mkdir(parents=True, exist_ok=True)

    def _file(self, name: str, write: Callable[[Path], object]) -> Path:
        if not (path := self._work / name).exists():
            write(draft := path.with_stem(f"{path.stem}-draft"))
            draft.replace(path)
        return path

    def _tensors(self, name: str, make: Callable[[], object]) -> Any:
        return torch.load(self._file(name, lambda path: torch.save(make(), path)), DEVICE)

    @functools.cached_property
    def wordnet(self) -> WordNet:
        return WordNet(self._wordnet_path)

    @functools.cached_property
    def data(self) -> Prepared:
        return Prepared(
            self._file(
                "prepared.npz", lambda path: prepare(self._wiki, self.wordnet, self._sets, SAMPLE_WORDS, path)
            )
        )

    def states(self, encoder: Description) -> States:
        return States(self.data, encoder, self._work / encoder.name)

    def _train_head(
        self, encoder: Description, sources: dict[str, slice], keys: Keys | Tensor, steps: int
    ) -> object:
        head, all_keys = teacher.train_head(self.data, self.states(encoder), sources, keys, steps)
        return head.state_dict(), all_keys

    @functools.cached_property
    def accurate(self) -> tuple[dict[str, Tensor], Tensor]:
        """The head, and the keys."""

        def train() -> object:
            keys = Keys(
                self.data, Senses(self.data), self._tensors("glosses.pt", lambda: embed_glosses(self.data))
            )
            return self._train_head(ACCURATE, TEACHER_SOURCES, keys.to(DEVICE), TEACHER_STEPS)

        return self._tensors("accurate.pt", train)

    @functools.cached_property
    def multilingual(self) -> dict[str, Tensor]:
        return self._tensors(
            "multilingual.pt",
            lambda: self._train_head(
                MULTILINGUAL, MULTILINGUAL_SOURCES, self.accurate[1], MULTILINGUAL_STEPS
            ),
        )[0]

    @functools.cached_property
    def fast(self) -> dict[str, Tensor]:
        def train() -> object:
            weights, keys = self.accurate
            head = Head(len(weights["mean"]), teacher.HIDDEN, WIDTH + len(WORD_CLASSES)).to(DEVICE)
            head.load_state_dict(weights)
            labels = Labels(self.data, head, self.states(ACCURATE), STUDENT_SOURCES, keys)
            return distillation.train_student(
                self.data,
                labels,
                keys,
                str(ACCURATE.base),
                distillation.Settings(),
                self._work / "student.checkpoint",
            )

        return self._tensors("fast.pt", train)

    def write(self, output: Path, names: list[str]) -> None:
        weights = self.fast
        vocabulary, counts = word_lists(self._work / "words.json")
        fast = export.fast_encoder(weights, vocabulary)
        assembly = Assembly(self.wordnet, self._sets / "semcor", counts, self.accurate[1].cpu().numpy(), fast)
        fast = assembly.with_topics(fast, TOPIC_PULLS["fast"])
        if "fast" in names:
            fast = assembly.with_gloss_encoder(assembly.calibrated(fast))
            write_encoder(output / "fast.encoder", fast)
            assembly.write_english(fast, self._wiki[-1], output / "en.polyseme")
        for description in ACCURATE, MULTILINGUAL:
            if description.name in names:
                head = self.accurate[0] if description is ACCURATE else self.multilingual
                encoder = export.transformer_encoder(description, head)
                if description.name in TOPIC_PULLS:
                    encoder = assembly.with_topics(encoder, TOPIC_PULLS[description.name])
                write_encoder(output / f"{description.name}.encoder", assembly.calibrated(encoder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "wiki", type=Path, nargs="+", help="Wikipedia as UTF-8 text, with a paragraph on each line"
    )
    parser.add_argument("--wordnet", type=Path, required=True, help="the database folder of WordNet 3.0")
    parser.add_argument(
        "--sets", type=Path, required=True, help="has semcor, ud_ewt, wsd_unified, wic and mcl_wic"
    )
    parser.add_argument("--work", type=Path, required=True, help="a folder for the steps' results: 13 GB")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--encoders", nargs="+", default=["fast", "accurate", "multilingual"])
    options = parser.parse_args()
    Build(options.wiki, options.wordnet, options.sets, options.work).write(options.output, options.encoders)


if __name__ == "__main__":
    main()
