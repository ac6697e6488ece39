"""A sense model's scores on the test sets, as one row of a table."""

from pathlib import Path
from statistics import fmean

import polyseme


def sense_scores(model: polyseme.SenseModel, sets: Path) -> dict[str, float]:
    scws = polyseme.evaluate(model, "scws", sets / "scws")
    different = scws.pop("different_words")
    pairs = polyseme.evaluate(model, "pairs", sets / "wordsim353")
    coarse = polyseme.evaluate(model, "coarsewsd", sets / "coarsewsd20")
    row = {f"SCWS {measure}": scws[measure] for measure in different}
    row |= {f"different words {measure}": different[measure] for measure in ("MaxSimC", "AvgSimC", "control")}
    row |= {f"WS-353 {measure}": pairs[measure] for measure in ("globalSim", "avgSim", "weightedSim")}
    row |= {f"CoarseWSD {measure}": coarse[measure] for measure in ("ARI", "senses_used")}
    row["CoarseWSD senses"] = fmean(len(model.senses(word)) for word in coarse["words"])
    wic = polyseme.evaluate(model, "wic", sets / "wic")
    row |= {"WiC": wic["accuracy"], "WiC control": wic["control"]}
    wsi = polyseme.evaluate(model, "wsi", sets / "semeval2010_wsi")
    row |= {f"WSI {measure}": wsi[measure] for measure in wsi["one_cluster"]}
    row["WSI paired_F of one cluster"] = wsi["one_cluster"]["paired_F"]
    if model.senses("bank")[0].gloss:
        wsd = polyseme.evaluate(model, "wsd", sets / "wsd_unified")
        row |= {"WSD F1": wsd["F1"], "first sense": wsd["first_sense"]}
        row |= {"WSD, not the first sense": wsd["not_first_sense"]["F1"]}
        row["WSD on raw text"] = polyseme.evaluate(model, "wsd", sets / "wsd_unified", raw=True)["F1"]
        row |= {source: scores["F1"] for source, scores in wsd["by_source"].items()}
    return row
