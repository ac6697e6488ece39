"""Quality against the cost of training."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from papers.results import Column, Result
from papers.systems import WORD_VECTORS

_MARKERS = {"default": "o", "paper": "^", "our recipe": "s"}
_FAMILIES = {
    "word vectors": (WORD_VECTORS, "#777777"),
    "Huang et al.": (("Huang",), "#999933"),
    "CRP": (("CRP",), "#88ccee"),
    "Unified-WSR": (("Unified",), "#ddcc77"),
    "Retro-SkipGram": (("Retro",), "#cc99bb"),
    "MSSG, NP-MSSG": (("MSSG", "NP-MSSG"), "#44aa99"),
    "Random-, Average-VMSSG": (("Random", "Average"), "#f0a070"),
    "CNN-VMSSG": (("CNN",), "#cc3311"),
    "MUSE, four rules": (("MUSE",), "#0077bb"),
    "induced": (("induced",), "#117733"),
    "linked": (("linked",), "#000000"),
}


def draw(results: list[Result], columns: list[Column], path: Path) -> None:
    figure = Figure((11, 4.6), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(columns)), columns, strict=True):
        for result in results:
            estimate = result.estimate(column)
            if estimate:
                colour = next(
                    colour for starts, colour in _FAMILIES.values() if result.system.label.startswith(starts)
                )
                axes.vlines(result.minutes, estimate.low, estimate.high, colour, linewidth=1, alpha=0.35)
                axes.plot(
                    result.minutes, estimate.value, _MARKERS[result.variant], color=colour, markersize=7
                )
        axes.set(xlabel="Training, core-minutes", ylabel=column.heading, xlim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    keys = [(name, "o", colour, colour) for name, (_, colour) in _FAMILIES.items()]
    keys += [(name, marker, "black", "white") for name, marker in _MARKERS.items()]
    handles = [
        Line2D([], [], ls="", label=name, marker=marker, mec=edge, mfc=face)
        for name, marker, edge, face in keys
    ]
    figure.legend(handles=handles, loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
