import numpy as np
import pytest
import torch
from torch.nn import functional

from polyseme.methods.linking.glosses import Glosses
from polyseme.methods.vmssg import gloss_cnn
from polyseme.support.progress import silent


def test_features_and_gradients_match_a_plain_wide_convolution():
    torch.manual_seed(0)
    words = torch.randn(30, 8).index_fill_(0, torch.tensor(0), 0)
    network = gloss_cnn.Network(words, torch.randn(1200, 8), torch.randn(300), torch.randn(300))
    for table in network:
        table.requires_grad_()
    glosses = [torch.randperm(29)[:length] + 1 for length in (1, 2, 7, 12)]
    filters = network.filters.view(12, 100, 8).permute(1, 2, 0).split([3, 4, 5], 2)

    def plain(gloss):
        maps = [
            functional.conv1d(words[gloss].T, weights, padding=weights.shape[2] - 1) for weights in filters
        ]
        return torch.relu(torch.cat([values.amax(1) for values in maps]) + network.biases)

    ours = gloss_cnn.pooled(network, torch.nn.utils.rnn.pad_sequence(glosses, batch_first=True))
    expected = torch.stack(list(map(plain, glosses)))
    torch.testing.assert_close(ours, expected, atol=1e-4, rtol=1e-4)
    gradients = [
        torch.autograd.grad((features @ network.head).sum(), network) for features in (ours, expected)
    ]
    for found, wanted in zip(*gradients, strict=True):
        torch.testing.assert_close(found[1:], wanted[1:], atol=1e-3, rtol=1e-4)  # The pad is never updated.


def test_adadelta_matches_pytorchs():
    ours, theirs = torch.ones(5), torch.ones(5, requires_grad=True)
    optimiser, averages = torch.optim.Adadelta([theirs], rho=0.95, eps=1e-6), torch.zeros(2, 5)
    for gradient in torch.randn(9, 5, generator=torch.Generator().manual_seed(0)):
        theirs.grad = gradient
        optimiser.step()
        gloss_cnn.adadelta(ours, gradient, *averages)
    torch.testing.assert_close(ours, theirs.detach())


def test_half_the_words_are_replaced():
    lengths = np.array([1, 2, 5, 8, 10**6])
    offsets = np.cumulative_sum(lengths, include_initial=True)
    glosses = Glosses(np.arange(offsets[-1]), offsets, np.empty(0))
    true, corrupted = gloss_cnn._with_corrupted(glosses, np.arange(5), np.random.default_rng(0)).view(
        2, 5, -1
    )
    assert (true != corrupted).sum(1).tolist() == [1, 1, 3, 4, gloss_cnn.LONGEST_GLOSS // 2]
    assert torch.equal(true > 0, corrupted > 0)


@pytest.mark.parametrize("has_order", [True, False])
def test_training_learns_what_can_be_learned_and_then_stops(has_order):
    random = np.random.default_rng(0)
    runs = (random.integers(20, size=(2000, 1)) + np.arange(6)) % 20
    tokens = runs.ravel() if has_order else random.permutation(runs.ravel())
    glosses = Glosses(tokens, np.arange(2001) * 6, np.arange(20))
    vectors = random.standard_normal((20, 16), np.float32)
    features, report = gloss_cnn.compose(glosses, vectors, gloss_cnn.Schedule(30, 1, 0), silent)
    assert report.held_out_accuracy > 90 if has_order else report.held_out_accuracy < 70
    assert report.epochs < 30 and features.shape == (2000, 300)
