"""What only the GPU's kernels need."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import reference
import torch

from polyseme.kernels.cpu.sampling import noise_probabilities
from polyseme.kernels.cpu.steps.skipgram import Embeddings, new_objective
from polyseme.kernels.tables import random_table
from polyseme.training.devices import open_backend

pytest.importorskip("triton")
from polyseme.kernels.cuda import windows

# What the smallest GPUs with TF32 allow a program.
SHARED_MEMORY = 99 * 1024
MULTIPROCESSORS = 132  # An H100's.


def test_every_kernel_compiles_for_sm_90(tmp_path):
    folder = Path(__file__).parent
    environment = os.environ | {
        "TRITON_INTERPRET": "0",
        "TRITON_CACHE_DIR": str(tmp_path),
        "PYTHONPATH": str(folder.parents[1]),
    }
    output = subprocess.check_output([sys.executable, folder / "compile_for_gpu.py"], env=environment)
    kernels = json.loads(output)
    assert {(name, uses_tensor_cores) for name, _, uses_tensor_cores in kernels} == {
        ("_skipgram", True),
        ("_cbow", True),
        ("_sum_contexts", True),
        ("_choose", False),
    }
    assert max(shared for _, shared, _ in kernels) < SHARED_MEMORY


def test_no_kernel_unpacks_nested_tuples_which_triton_3_6_cannot_read():
    trees = [ast.parse(path.read_text()) for path in Path(windows.__file__).parent.glob("*.py")]
    kernels = [node for tree in trees for node in tree.body if getattr(node, "decorator_list", None)]
    tuples = [node for kernel in kernels for node in ast.walk(kernel) if isinstance(node, ast.Tuple)]
    parts = [part for node in tuples if isinstance(node.ctx, ast.Store) for part in node.elts]
    assert parts and all(isinstance(part, ast.Name) for part in parts)


def largest_weight(chances, negative, is_damped=True):
    """After training at the worst: all the tiles in flight read their rows before any of them writes."""
    random, objective = np.random.default_rng(0), new_objective(5, negative, 0, chances)
    tokens, columns, max_error = windows.tile_shape(objective)
    programs, span = min(windows.programs_in_flight(objective, 10**7, 0.035), MULTIPROCESSORS), tokens + 10
    positive = np.pad(
        reference.pair_weights(np.zeros(span, np.uint32), 5)[:, 5:-5], [(0, columns - span), (0, 0)]
    )
    weight = positive.copy()
    weight[span:] = negative * positive.sum(axis=0) / (columns - span)
    inputs, outputs = random.uniform(-0.2, 0.2, (len(chances), 16)), np.zeros((len(chances), 16))
    noise = noise_probabilities(objective.sampler)
    shares = chances / chances.sum()
    of_inputs, of_outputs = (
        windows.damping(torch.tensor(6 * tokens * uses), programs if is_damped else 1, 0.035).numpy()[:, None]
        for uses in ((1 + negative) * shares, shares + negative * noise)
    )
    for _ in range(150):
        words = random.choice(len(chances), (programs, span), p=shares)
        rows = (
            words[:, 5:-5],
            np.hstack([words, random.choice(len(noise), (programs, columns - span), p=noise)]),
        )
        old_inputs, old_outputs = inputs[rows[0]], outputs[rows[1]]
        errors = positive - weight * reference.sigmoid((old_outputs @ old_inputs.mT).clip(-30, 30))
        gradients = 0.035 * errors * np.minimum(1, max_error / abs(errors).sum((1, 2), keepdims=True))
        np.add.at(inputs, rows[0], of_inputs[rows[0]] * (gradients.mT @ old_outputs))
        np.add.at(outputs, rows[1], of_outputs[rows[1]] * (gradients @ old_inputs))
    return max(abs(inputs).max(), abs(outputs).max())


@pytest.mark.parametrize("negative", [5, 25])
@pytest.mark.parametrize(
    ("words", "skew"), [(2, 0), (50, 0), (500, 0), (300, 1), (5000, 1), (5000, 0.5), (5000, 2)]
)
def test_the_updates_in_flight_never_diverge(words, skew, negative):
    assert largest_weight(np.arange(1.0, words + 1) ** -skew, negative) < 10


def test_without_damping_they_would():
    assert largest_weight(np.arange(1.0, 5001) ** -0.5, 5, is_damped=False) > 10


def test_a_natural_vocabulary_fills_every_multiprocessor():
    objective = new_objective(5, 5, 1e-4, 1 / np.arange(1.0, 60_000))
    assert windows.programs_in_flight(objective, 10**6, 0.035) >= MULTIPROCESSORS


def test_programs_scale_each_rows_update_by_its_damping(monkeypatch):
    tokens = reference.random_tokens(np.random.default_rng(0), 30, 5)
    objective, changes = new_objective(2, 3, 0, np.ones(5)), []
    for shares in torch.ones(5), torch.linspace(0, 1, 5):
        monkeypatch.setattr(windows, "damping", lambda uses, *_, shares=shares: shares.to(uses.device))
        before = np.array([random_table(5, 16, 0.3, seed) for seed in (1, 2)])
        backend, embeddings = open_backend("cuda", 1), Embeddings(*before.copy())
        backend.skipgram(embeddings, objective, 0.01)(tokens, 1, 1.0)
        for table in embeddings:
            backend.fetch(table)
        changes.append(np.array(embeddings) - before)
    assert abs(changes[0]).max() > 1e-3
    np.testing.assert_allclose(changes[1], changes[0] * np.linspace(0, 1, 5)[:, None], atol=1e-4)
