import numpy as np
import planted
import pytest
from comparisons import COMPARISONS, retrofit

import polyseme
from polyseme.lexicon.inventory import Inventory, ListedSense, Relations, Synset
from polyseme.methods.catalogue import METHODS


@pytest.mark.parametrize("name", COMPARISONS)
def test_planted_senses_are_recovered(name, lines, wordnet, monkeypatch):
    monkeypatch.setitem(METHODS, name, COMPARISONS[name])
    inventory = wordnet if COMPARISONS[name].needs_inventory else None
    model = polyseme.train(lines, name, inventory=inventory, warm_epochs=3, **planted.QUICK)
    assert planted.agreement(model) > 0.9


def test_retrofitting_reaches_its_least_squares_solution():
    senses = [
        ListedSense("a1", "a", 0),
        ListedSense("b1", "b", 0),
        ListedSense("c1", "c", 1),
        ListedSense("d1", "d", 1),
    ]
    relations = Relations([0, 1, 0], [1, 0, 1], ["@", "~", "!"])
    inventory = Inventory("test", [Synset("0", "n", ""), Synset("1", "n", "")], senses, {}, relations)
    weights = np.array([[0, 1, 0.5, 0], [1, 0, 0.5, 0], [0.5, 0.5, 0, 0], [0.5, 0.5, 1, 0]])
    own = np.eye(4, 3, dtype=np.float32)
    expected = np.linalg.solve(np.diag(own.sum(axis=1) + weights.sum(axis=1)) - weights, own)
    assert retrofit.retrofit(own[:3], np.array([0, 1, 2, -1]), inventory) == pytest.approx(expected, abs=0.01)
