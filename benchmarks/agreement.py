"""How far two induced models tag a text alike, and how well `align` maps one's ids onto the other's."""

import argparse
from pathlib import Path

import numpy as np
from common import harness
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

import polyseme

_MIN_USES, _MAX_USES, _MAX_AMBIGUOUS = 20, 500, 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=polyseme.load, nargs=2, help="of one corpus, with different seeds")
    parser.add_argument("text", type=Path)
    arguments = parser.parse_args()
    models, lines = arguments.models, arguments.text.read_text("utf-8").splitlines()
    one, other = (np.concatenate([tags.senses for tags in model.tag_arrays(lines)]) for model in models)
    words = np.where(one >= 0, models[0].headwords.of_sense[one], -1)
    order = np.random.default_rng(0).permutation(len(words))
    order = order[words[order].argsort(stable=True)]
    starts = words[order].searchsorted(np.arange(len(models[0]) + 1))
    assignments = np.array(
        [models[1].sense_table.find(new) for new in polyseme.align(*models).mapping.values()]
    )
    is_split = np.array([np.diff(model.sense_table.offsets) > 1 for model in models])
    scores = {}
    for word in np.flatnonzero(is_split.any(axis=0) & (np.diff(starts) >= _MIN_USES)):
        uses = order[starts[word] : starts[word + 1]][:_MAX_USES]
        best = contingency_matrix(one[uses], other[uses]).max(axis=1).sum() / len(uses)
        scores[word] = (
            adjusted_rand_score(one[uses], other[uses]),
            np.mean(assignments[one[uses]] == other[uses]),
            best,
        )
    sets = {
        f"the first's {_MAX_AMBIGUOUS:,} most ambiguous": models[0].vocabulary.find(
            dict(models[0].most_ambiguous(_MAX_AMBIGUOUS))
        ),
        "split by both": np.flatnonzero(is_split.all(axis=0)),
        "split by the first": np.flatnonzero(is_split[0]),
        "split by either": list(scores),
    }
    columns, rows = ("ARI", "same tag after align", "after the best mapping"), {}
    for name, chosen in sets.items():
        known = [scores[word] for word in chosen if word in scores]
        rows[name] = {"words": len(known)} | dict(zip(columns, np.mean(known, axis=0), strict=True))
    harness.print_table(rows)


if __name__ == "__main__":
    main()
