"""HVQ and CnC: their parts against literal twins, and both on planted steps."""

from itertools import pairwise, permutations, product

import numpy as np
import pytest
import torch
from torch.nn.functional import conv1d, cosine_similarity

from procbench import DiscoveryTask, metrics
from procbench_methods.discovery.baselines import Uniform
from procbench_methods.discovery.cnc.cut import cheapest_path, fuzzy_centres, memberships
from procbench_methods.discovery.cnc.losses import coherence_loss, cycle_loss
from procbench_methods.discovery.cnc.method import CnC, commonest_order
from procbench_methods.discovery.hvq.codebook import Codebook
from procbench_methods.discovery.hvq.method import HVQ
from procbench_methods.discovery.hvq.network import DilatedLayer, Network
from procbench_methods.shared.networks import seeded
from tests.methods.planted import act_out, in_true_steps


def random_tensor(*shape):
    return torch.from_numpy(np.random.default_rng(shape).normal(size=shape)).float()


@pytest.mark.parametrize(
    "method",
    [HVQ(epochs=4), CnC(), CnC(coherence_weight=1)],
    ids=["hvq", "cnc", "cnc with coherence"],
)
def test_it_learns_planted_steps_of_uneven_length(method):
    rng = np.random.default_rng(0)
    videos, truth = act_out([np.repeat(range(4), rng.integers(2, 9, 4)) for _ in range(4)])
    epochs = []
    task = DiscoveryTask(videos=tuple(videos), steps=4, report=epochs.append)
    found = method.discover(task)
    baseline = metrics.jaccard(truth, Uniform().discover(task).labels)
    assert metrics.jaccard(truth, found.labels) > baseline + 0.2
    assert in_true_steps(found, truth) == [0, 1, 2, 3]
    assert epochs[-1].loss < epochs[0].loss


@pytest.mark.parametrize("dilation", [1, 4, 16])
def test_a_dilated_layer_equals_torchs_convolution(dilation):
    layer, segments = DilatedLayer(5, dilation), random_tensor(9, 5)
    kernel = layer.dilated.weight.reshape(5, 3, 5).transpose(1, 2)
    convolved = conv1d(segments.T, kernel, layer.dilated.bias, padding=dilation, dilation=dilation)
    torch.testing.assert_close(layer(segments), segments + layer.mix(convolved.T.relu()))


def test_a_code_follows_its_inputs_and_an_unused_one_is_replaced():
    codebook = Codebook(2, 2, least_usage=0.3)
    codebook.codes[:] = torch.tensor([[1.0, 0], [-1, 0]])
    inputs = torch.tensor([[3.0, 4], [3, 4]], requires_grad=True)
    codes, loss = codebook.learn(inputs, np.random.default_rng(0))
    torch.testing.assert_close(codebook.codes, torch.tensor([[0.92, 0.16], [3, 4]]))
    torch.testing.assert_close(codes, codebook.codes[[0, 0]])
    assert loss.item() == pytest.approx((2.08**2 + 3.84**2) / 2)
    codes.sum().backward()
    assert inputs.grad.tolist() == [[1, 1], [1, 1]]


def test_hvqs_scores_equal_their_definition():
    with seeded(np.random.default_rng(0)):
        network = Network(columns=6, width=4, layers=1, fine=9, coarse=4)
    fine, coarse, segments = random_tensor(9, 4), random_tensor(4, 4), 5 * random_tensor(7, 6)
    network.fine.codes, network.coarse.codes = fine, coarse
    embeddings = network.encoder(segments).detach()
    chosen = [int(cosine_similarity(row[None], fine).argmax()) for row in embeddings]
    parent = {code: int(cosine_similarity(fine[[code]], coarse).argmax()) for code in chosen}

    codes, scores = network.assign(segments)
    assert codes.tolist() == [parent[code] for code in chosen]
    for row, cluster in product(range(7), range(4)):
        expected = cosine_similarity(fine[chosen[row]], coarse[cluster], dim=0)
        children = [code for code in parent if parent[code] == cluster]
        if children:
            expected += cosine_similarity(embeddings[[row]], fine[children]).mean()
        assert scores[row, cluster] == pytest.approx(expected.item(), abs=1e-5)


def test_cncs_losses_equal_their_definitions():
    embeddings, times = random_tensor(3, 6, 4).double() / 3, random_tensor(3, 6).double().sigmoid()

    def soft_nearest(query, points):
        return (-((points - query) ** 2).sum(dim=1) / (4 * 0.1)).softmax(dim=0)

    cycles = []
    for (own, other), row in product(permutations(range(3), 2), range(6)):
        neighbour = soft_nearest(embeddings[own, row], embeddings[other]) @ embeddings[other]
        back = soft_nearest(neighbour, embeddings[own])
        mean = back @ times[own]
        variance = back @ (times[own] - mean) ** 2
        cycles.append((times[own, row] - mean) ** 2 / variance + 0.001 * variance.log())
    assert cycle_loss(embeddings, times).item() == pytest.approx(np.mean(cycles))

    near = (times[:, :, None] - times[:, None, :]).abs() < 0.2
    total = 0
    for video, a, b in product(range(3), range(6), range(6)):
        weight = (times[video, a] - times[video, b]) ** 2 + 1
        distance = (embeddings[video, a] - embeddings[video, b]).norm()
        total += distance / weight if near[video, a, b] else weight * max(0, 2 - distance)
    assert coherence_loss(embeddings, times, near).item() == pytest.approx(total / 3)


def test_fuzzy_centres_are_the_means_under_their_own_memberships():
    rng = np.random.default_rng(0)
    points = rng.normal(np.repeat([[0, 0], [4, 0], [0, 4]], 10, axis=0))
    centres = fuzzy_centres(points, 3, 2, rng)
    inverse_squares = 1 / ((points[:, None] - centres) ** 2).sum(axis=2)
    shares = inverse_squares / inverse_squares.sum(axis=1, keepdims=True)
    assert memberships(points, centres, 2) == pytest.approx(shares)
    means = [np.average(points, axis=0, weights=share**2) for share in shares.T]
    assert centres == pytest.approx(np.array(means), abs=1e-3)


@pytest.mark.parametrize(("count", "switch_cost"), [(1, 0.5), (6, 0.0), (6, 0.3), (6, 9.0)])
def test_the_cheapest_path_equals_brute_force(count, switch_cost):
    for seed in range(5):
        costs = np.random.default_rng(seed).uniform(size=(count, 3))
        totals = {
            path: costs[range(count), path].sum()
            + switch_cost * sum(a != b for a, b in pairwise(path))
            for path in product(range(3), repeat=count)
        }
        assert tuple(cheapest_path(costs, switch_cost)) == min(totals, key=totals.get)


def test_cncs_procedure_is_the_commonest_order():
    paths = [np.array(path) for path in ([0, 1, 2], [1, 1, 0], [0, 1, 1, 1, 0, 0, 0])]
    assert commonest_order(paths).tolist() == [1, 0]
    assert commonest_order(paths[:2]).tolist() == [0, 1, 2]
