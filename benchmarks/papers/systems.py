"""Every system that the results page trains."""

from typing import Any, Literal, NamedTuple

type Reading = Literal["", "senses", "glosses", "relations"]


class System(NamedTuple):
    """`label` is its name in the papers, and `reads` the most that it takes from WordNet."""

    label: str
    options: dict[str, Any]
    reads: Reading = ""
    is_comparison: bool = False

    @property
    def preset(self) -> str:
        return self.options.get("preset", "default")

    @property
    def name(self) -> str:
        return f"{self.label}-{self.preset}".lower().replace(" ", "-").replace(".", "")


def _both_presets(label: str, reads: tuple[Reading, Reading] = ("", ""), **options: Any) -> list[System]:
    return [System(label, options | {"preset": "paper"}, reads[0]), System(label, options, reads[1])]


WORD_VECTORS, OURS = ("Skip-gram", "CBOW"), ("induced", "linked")
_VMSSG, _MUSE = {"method": "cnn-vmssg"}, {"method": "muse"}
SYSTEMS = [
    System("Skip-gram", {"method": "skipgram"}),
    System("CBOW", {"method": "cbow"}),
    System("Huang et al.", {"method": "huang"}, is_comparison=True),
    System("CRP", {"method": "crp"}, is_comparison=True),
    System("Unified-WSR", {"method": "unified-wsr"}, "glosses", is_comparison=True),
    System("Retro-SkipGram", {"method": "retro-skipgram"}, "relations", is_comparison=True),
    *_both_presets("MSSG", method="mssg"),
    *_both_presets("NP-MSSG", method="np-mssg"),
    *_both_presets("Random-VMSSG", ("senses", "senses"), **_VMSSG, composer="random"),
    *_both_presets("Average-VMSSG", ("glosses", "relations"), **_VMSSG, composer="average"),
    *_both_presets("CNN-VMSSG", ("glosses", "relations"), **_VMSSG),
    *_both_presets("MUSE-Policy", **_MUSE, learning="policy"),
    *_both_presets("MUSE-Greedy", **_MUSE, learning="greedy"),
    *_both_presets("MUSE-ε-Greedy", **_MUSE, learning="epsilon-greedy"),
    *_both_presets("MUSE-Boltzmann", **_MUSE, learning="boltzmann"),
    System("induced", {"method": "induced", "encoder": "corpus"}),
    System("linked", {"method": "linked"}, "relations"),
]
