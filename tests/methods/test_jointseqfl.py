from itertools import product
from unittest.mock import Mock

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM

import procbench
from procbench import BACKGROUND, Dataset, Task, Video, metrics
from procbench_methods.discovery.baselines import Uniform
from procbench_methods.discovery.jointseqfl import hmm, selection, summary
from procbench_methods.discovery.jointseqfl.method import FL, JointSeqFL, SeqFL
from procbench_methods.discovery.jointseqfl.procedure import (
    localise,
    visits,
    vote_on_slots,
    vote_on_states,
)
from procbench_methods.discovery.jointseqfl.selection import (
    Selection,
    StateModel,
    assign,
    represent,
    select_states,
)
from procbench_methods.discovery.kmeans import KMeans
from tests.methods.planted import act_out, discover, in_true_steps


def random_model(seed, states, lengths):
    rng = np.random.default_rng(seed)
    logs = np.log(rng.dirichlet(np.ones(states), states + 1))
    return StateModel(
        rng.normal(3, 4, (sum(lengths), states)), logs[0], logs[1:], np.array(lengths)
    )


def potential(video, path, beta):
    """Equation 7 for one video."""
    path = np.array(path)
    dynamic = video.initial[path[0]] + video.transitions[path[:-1], path[1:]].sum()
    return (video.emissions[range(len(path)), path].sum() + beta * dynamic) / len(path)


def literal_objective(model, states, beta):
    total = 0
    for video in model.each_video():
        scores = beta * model.initial[states] + video.emissions[0, states]
        for row in video.emissions[1:, states]:
            moves = beta * model.transitions[np.ix_(states, states)]
            scores = (scores[:, None] + moves).max(axis=0) + row
        total += scores.max() / len(video.emissions)
    return total


def literal_algorithm_1(model, budget, beta):
    chosen, best = [], -np.inf
    for _ in range(budget):
        others = [state for state in range(len(model.initial)) if state not in chosen]
        values = [literal_objective(model, [*chosen, state], beta) for state in others]
        if not others or max(values) <= best:
            break
        chosen, best = [*chosen, others[np.argmax(values)]], max(values)
    return chosen


@pytest.mark.parametrize("beta", [0, 0.01, 1, 20])
def test_dynamic_program_equals_brute_force(beta):
    for seed in range(5):
        model, states = random_model(seed, 5, [1, 2, 5]), [3, 0, 4]
        best = []
        for video, path in zip(model.each_video(), assign(model, states, beta), strict=True):
            every = product(states, repeat=len(path))
            best.append(max(potential(video, other, beta) for other in every))
            assert potential(video, path, beta) == pytest.approx(best[-1])
        weighted = beta * model.initial, beta * model.transitions
        value = selection._objective(model.emissions, *weighted, model.lengths, np.array(states))
        assert value == pytest.approx(sum(best))


@pytest.mark.parametrize("beta", [0, 0.01, 1, 20])
@pytest.mark.parametrize("lengths", [[3], [1, 30, 9]])
def test_greedy_equals_literal_algorithm_1(beta, lengths):
    for seed, budget in enumerate([1, 3, 5, 8, 12]):
        model = random_model(seed, 8, lengths)
        assert select_states(model, budget, beta) == literal_algorithm_1(model, budget, beta)


def test_greedy_finds_a_state_that_wins_by_its_transitions_alone():
    # State 2 never has the best emission, but the way through it is so likely that it beats
    # state 3, which does.
    emissions = np.array([[0, -50, -50, 0.5], [0, -50, -8, -50], [-50, 0, -50, -50]])
    to_state_1, to_state_2 = [0.005, 0.985, 0.005, 0.005], [0.005, 0.005, 0.985, 0.005]
    transitions = np.log([to_state_2, to_state_2, to_state_1, to_state_2])
    model = StateModel(emissions, np.log([0.25] * 4), transitions, np.array([3]))
    assert select_states(model, 3, 1) == literal_algorithm_1(model, 3, 1) == [0, 1, 2]


def test_the_budget_is_for_all_videos_or_for_each():
    model = random_model(0, 12, [20] * 6)
    joint, separate = (represent(model, Selection(2, 0.01, flag)) for flag in (True, False))
    assert len(set(np.concatenate(joint))) == 2
    assert len(set(np.concatenate(separate))) > 2
    assert all(len(set(path)) == 2 for path in separate)


def test_fast_fit_equals_hmmlearn_where_plain_densities_underflow():
    rng = np.random.default_rng(0)
    means = rng.normal(size=(4, 900))
    videos = [rng.normal(means[rng.integers(4, size=rows)], 4) for rows in (1, 40, 60)]
    start = hmm.starting_point(videos, 4, rng)
    fast, plain = start.fit(hmm.FastGaussianHMM), start.fit(GaussianHMM)
    assert plain.monitor_.history[-1] / 101 < np.log(np.finfo(float).tiny)
    np.testing.assert_allclose(fast.monitor_.history, plain.monitor_.history)
    for name in ("startprob_", "transmat_", "means_", "covars_"):
        np.testing.assert_allclose(getattr(fast, name), getattr(plain, name), atol=1e-7)


def test_fast_fit_equals_hmmlearn_where_states_overlap():
    rng = np.random.default_rng(0)
    start = hmm.starting_point([rng.normal(size=(50, 2)) for _ in range(3)], 3, rng)
    fast, plain = start.fit(hmm.FastGaussianHMM, 5), start.fit(GaussianHMM, 5)
    np.testing.assert_allclose(fast.monitor_.history, plain.monitor_.history)
    np.testing.assert_allclose(fast.transmat_, plain.transmat_)


def test_visits_are_the_papers_example():
    assert visits(np.array([3, 3, 3, 12, 12, 9, 9, 9, 9, 3, 3])).tolist() == [3, 12, 9, 3]


def test_a_flickering_path_keeps_its_long_visits():
    flicker = np.arange(5000) % 3
    found = visits(np.concatenate([flicker, [7] * 4, flicker, [8] * 4, flicker]))
    assert len(found) <= 256
    assert found[found > 2].tolist() == [7, 8]


def test_the_two_votes():
    votes = np.array([[4, 0, 0, 0, 0, 1], [0, 4, 0, 3, 0, 0], [0, 0, 2, 0, 0, 0], [0] * 5 + [1]])
    paths = [np.arange(4)] * 4
    assert vote_on_slots(votes, 3) == [0, 1]
    assert vote_on_states(votes, 3, paths) == [0, 1, 2, 1]
    assert vote_on_states(votes, 1, paths) == [0]


def test_states_outside_the_procedure_are_background():
    found = localise([5, 2, 5], [np.array([5, 0, 2])], [Video("a", 5, segment_rows=2)])
    assert found.labels[0].tolist() == [0, 0, BACKGROUND, BACKGROUND, 1]
    assert found.procedure == [0, 1, 0]


@pytest.mark.parametrize(("vote", "steps"), [("states", 5), ("slots", 9)])
def test_recovers_cpr_whose_steps_alternate(vote, steps):
    check, call, compress, breathe, recover = range(5)
    cpr = [check, call, *[compress, breathe] * 3, recover]
    variants = [cpr] * 17 + [cpr[1:], cpr[:-1], cpr[:4] + cpr[6:]]
    exact, located = [], []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        scripts = [np.insert(s, rng.integers(len(s) + 1, size=2), BACKGROUND) for s in variants]
        videos, truth = act_out(scripts, seed=seed)
        found = discover(JointSeqFL(vote=vote), videos, steps, seed)
        exact.append(in_true_steps(found, truth) == cpr)
        located.append(metrics.jaccard(truth, found.labels) > 0.95)
    # Neither EM nor the alignment is convex: a step may split in two, or lose one repeat.
    assert np.count_nonzero(exact) >= 3
    assert np.count_nonzero(located) >= 7


@pytest.mark.parametrize("method", [KMeans(), FL(), SeqFL(), JointSeqFL()], ids=repr)
def test_defaults_beat_uniform_when_the_order_varies(method):
    rng = np.random.default_rng(0)
    videos, truth = act_out([rng.permutation(8).tolist() for _ in range(12)])
    ours, uniform = (discover(each, videos, 8).labels for each in (method, Uniform()))
    assert metrics.step_f1(truth, ours) > metrics.step_f1(truth, uniform) + 0.2
    assert metrics.jaccard(truth, ours) > metrics.jaccard(truth, uniform) + 0.1


def test_every_k_and_method_shares_one_hmm(monkeypatch):
    starting_point = Mock(wraps=hmm.starting_point)
    monkeypatch.setattr(hmm, "starting_point", starting_point)
    videos, _ = act_out([[0, 1, 2]] * 3, seed=77)
    for method, steps in product([FL(), JointSeqFL()], [2, 15]):
        discover(method, videos, steps)
    assert starting_point.call_count == 1


def test_only_the_values_of_k_with_one_budget_share_a_summary(monkeypatch):
    spy = Mock(wraps=summary.represent)
    monkeypatch.setattr(summary, "represent", spy)
    videos, _ = act_out([[0, 1, 2]] * 3, seed=78)
    for method, steps in product([SeqFL(), JointSeqFL()], [2, 12, 15]):
        discover(method, videos, steps)
    assert [call.args[1] for call in spy.call_args_list] == [
        Selection(budget, 0.01, jointly) for jointly in (False, True) for budget in (15, 18)
    ]


def record_of(method):
    videos, truth = act_out([[0, 1, 2]] * 6, noise=1.5)
    task = Task("planted", tuple(videos), tuple(truth), ("a", "b", "c"))
    (result,) = procbench.run(method, Dataset((task,)), out=None).results
    return result.records[0]


def test_the_record_keeps_the_curve_of_em_with_or_without_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PROCBENCH_CACHE", str(tmp_path))
    starting_point = Mock(wraps=hmm.starting_point)
    monkeypatch.setattr(hmm, "starting_point", starting_point)
    curve = record_of(JointSeqFL(states=5)).curves["hmm/loss"]
    assert record_of(JointSeqFL(states=5)).curves["hmm/loss"] == curve
    assert starting_point.call_count == 1

    videos, states, _ = starting_point.call_args.args
    rng = procbench.DiscoveryTask(name="planted", videos=(), steps=3).rng("hmm")
    start = hmm.starting_point(videos, states, rng)
    expected = -np.array(start.fit(GaussianHMM).monitor_.history) / len(start.segments)
    numbers, losses = zip(*curve, strict=True)
    assert numbers == tuple(range(1, len(expected) + 1))
    np.testing.assert_allclose(losses, expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("limit", "reason"),
    [(50, "The HMM's EM converged."), (2, "The HMM's EM stopped at its limit of 2 iterations.")],
)
def test_the_record_says_why_em_stopped(limit, reason, tmp_path, monkeypatch):
    monkeypatch.setenv("PROCBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(hmm, "_MAX_ITERATIONS", limit)
    fresh = record_of(JointSeqFL(states=5))
    from_cache = record_of(JointSeqFL(states=5))
    assert reason in fresh.notes
    assert reason in from_cache.notes
