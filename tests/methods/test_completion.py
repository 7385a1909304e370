"""The completion methods as a whole, and the suites of their paper."""

import json
import subprocess
import sys
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch

import procbench
from procbench import (
    BACKGROUND,
    CompletionTask,
    Dataset,
    InputError,
    PartialSummary,
    Task,
    Video,
)
from procbench.execution import executors
from procbench_methods.completion import autoencoder
from procbench_methods.completion.baselines import FeaturesFL, UniformRandom, UniformSpaced
from procbench_methods.completion.dpplstm import DppLSTM
from procbench_methods.completion.sps import SpsFL, SpsLC, UnsupFL, UnsupLC
from procbench_methods.shared.networks import seeded
from tests.methods.planted import act_out

SMALL = {"width": 16, "pretrain_epochs": 3, "batch_size": 32}
LEARNERS = [UnsupFL(**SMALL), UnsupLC(**SMALL), SpsFL(epochs=2, **SMALL), SpsLC(epochs=2, **SMALL)]
METHODS = [UniformRandom(), UniformSpaced(), FeaturesFL(), DppLSTM(width=8, epochs=1), *LEARNERS]


def name_of(method):
    return type(method).__name__


def planted(scripts):
    videos, truth = act_out(scripts)
    videos = tuple(replace(video, segment_rows=2) for video in videos)
    steps = tuple(map(str, range(max(map(max, scripts)) + 1)))
    return Dataset((Task("planted", videos, tuple(truth), steps),), features="planted")


def fold(seen=(1, 9), **details):
    videos = planted([range(4)] * 4).tasks[0].videos
    summaries = tuple(PartialSummary(video, seen, 2) for video in videos)
    return CompletionTask(train=summaries[:3], test=summaries[3:], **details)


def f1(method, dataset, **flags):
    outcome = procbench.run(method, dataset, **flags)
    assert not outcome.failed
    return outcome.results[0].metrics["completion_f1"]


@pytest.mark.parametrize("method", [UniformSpaced(), FeaturesFL(), *LEARNERS], ids=name_of)
def test_planted_steps_are_found_better_than_at_random(method):
    dataset = planted([range(7)] * 8)
    assert f1(method, dataset, folds=2) > f1(UniformRandom(), dataset, seeds=3, folds=2) + 0.1


def test_dpplstm_learns_to_pass_over_background():
    """Steps fill a quarter of each video, so chance wastes most of the budget."""
    dataset = planted([[s for step in range(5) for s in (step, *[BACKGROUND] * 3)]] * 12)
    trained = f1(DppLSTM(width=16, rate=0.01), dataset, seen=3, folds=1)
    assert trained > f1(UniformRandom(), dataset, seen=3, folds=1, seeds=3) + 0.1
    assert trained > f1(DppLSTM(width=16, quality_epochs=0, epochs=0), dataset, seen=3, folds=1)


@pytest.mark.parametrize(
    "method", [*METHODS, UniformSpaced(picks="random", assign="random")], ids=name_of
)
def test_every_mix_of_seen_segments_and_budget(method):
    rng = np.random.default_rng(0)
    cases = [(9, (), 0), (9, (), 2), (9, (0, 4), 0), (5, (1,), 7), (1, (0,), 1), (1, (), 3)]
    summaries = tuple(
        PartialSummary(Video.from_features(str(i), rng.normal(size=(rows, 3)), segment_rows=2), *c)
        for i, (rows, *c) in enumerate(cases)
    )
    completions = method.complete(CompletionTask(train=summaries, test=summaries))
    for summary, completion in zip(summaries, completions, strict=True):
        chosen, segments = list(completion.representatives), summary.video.segments
        assert len(set(chosen)) == len(chosen) == min(len(summary.seen) + summary.budget, segments)
        assert set(summary.seen) <= set(chosen)
        assert completion.assignment[chosen].tolist() == chosen
        assert set(completion.assignment) == (set(chosen) or {BACKGROUND})


def test_uniform_spaced_gives_a_seen_segment_the_place_nearest_to_it():
    summary = PartialSummary(Video("no features", 40), seen=(12,), budget=3)
    (completion,) = UniformSpaced().complete(CompletionTask(train=(), test=(summary,)))
    assert list(completion.representatives) == [5, 12, 25, 35]


def test_random_picks_are_those_of_uniform_random_and_go_to_the_nearest_in_time():
    picked = UniformSpaced(picks="random").complete(fold())[0]
    chosen = list(picked.representatives)
    assert chosen == list(UniformRandom().complete(fold())[0].representatives)
    assert chosen != list(UniformSpaced().complete(fold())[0].representatives)
    for segment, representative in enumerate(picked.assignment):
        assert abs(representative - segment) == min(abs(other - segment) for other in chosen)


def test_random_assignment_ignores_time():
    summary = PartialSummary(Video("no features", 4000), seen=(12,), budget=3)
    task = CompletionTask(train=(), test=(summary,))
    (completion,) = UniformSpaced(assign="random").complete(task)
    for half in np.split(np.asarray(completion.assignment), 2):
        shares = [np.mean(half == chosen) for chosen in completion.representatives]
        assert shares == pytest.approx([0.25] * 4, abs=0.04)


def test_the_baselines_import_nothing_heavy():
    code = "import sys, procbench_methods.completion.baselines; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "numba", "sklearn", "scipy"} & set(modules)


def test_one_pretraining_serves_all_methods_and_seen_steps(tmp_path, monkeypatch):
    monkeypatch.setenv("PROCBENCH_CACHE", str(tmp_path))
    train = Mock(wraps=autoencoder.train)
    monkeypatch.setattr(autoencoder, "train", train)
    for method in LEARNERS:
        for seen in (1,), (1, 9):
            method.complete(fold(seen))
    assert train.call_count == 1
    LEARNERS[0].complete(fold(seed=1))
    assert train.call_count == 2


@pytest.mark.parametrize("method", [*LEARNERS[2:], DppLSTM(width=8)], ids=name_of)
def test_neither_the_cache_nor_tracing_changes_a_run(method, tmp_path, monkeypatch):
    monkeypatch.setenv("PROCBENCH_CACHE", str(tmp_path))

    def run(trace):
        curve = []

        def report(epoch):
            curve.append((epoch.stage, epoch.number, epoch.total, epoch.loss))
            if trace and epoch.predict:
                epoch.predict()

        torch.rand(1)
        state = torch.get_rng_state()
        (completion,) = method.complete(fold(report=report))
        assert torch.equal(state, torch.get_rng_state())
        return curve, completion.assignment.tolist()

    first = run(trace=False)
    assert len(first[0]) > 5
    assert run(trace=True) == first


@pytest.mark.parametrize(("sps", "unsup"), [(SpsFL, UnsupFL), (SpsLC, UnsupLC)])
@pytest.mark.parametrize("weight", ["encoding", "dissimilarity", "autoencoder"])
def test_sps_starts_from_unsup_and_each_loss_alone_falls(sps, unsup, weight):
    names = ("encoding", "dissimilarity", "autoencoder")
    weights = {f"{name}_weight": 0.0 for name in names}
    weights[f"{weight}_weight"] = 1.0
    curve, answers = {"pretraining": [], "fine-tuning": []}, []

    def report(epoch):
        curve[epoch.stage].append(epoch.loss)
        if epoch.predict:
            answers.append(epoch.predict()[0].assignment.tolist())

    method = sps(epochs=3, batch_videos=None, selection_share=0, **weights, **SMALL)
    (final,) = method.complete(fold(report=report))
    assert answers[0] == unsup(**SMALL).complete(fold())[0].assignment.tolist()
    assert answers[-1] == final.assignment.tolist()
    assert (np.diff(curve["pretraining"]) < 0).all()
    assert (np.diff(curve["fine-tuning"][1:]) < 0).all()


def test_the_reconstruction_loss_passes_gradcheck():
    with seeded(np.random.default_rng(0)):
        network = autoencoder.Autoencoder(2, 3).double()
        segments = torch.randn(3, 2, 2, dtype=torch.float64)
    names = dict(network.named_parameters())

    def outputs(*weights):
        return torch.func.functional_call(network, dict(zip(names, weights, strict=True)), segments)

    assert torch.autograd.gradcheck(outputs, tuple(names.values()), fast_mode=True)


def test_the_reconstruction_is_written_backwards_from_the_last_state():
    with seeded(np.random.default_rng(0)):
        network, segments = autoencoder.Autoencoder(2, 3), torch.randn(4, 5, 2)
    state, errors = None, []
    for rows in segments:
        state = network.encoder(rows, state)
    embeddings = state[0]
    for rows in segments.flip(0):
        state = network.decoder(torch.zeros(5, 1), state)
        errors.append((network.output(state[0]) - rows).square().mean())
    torch.testing.assert_close(network(segments), (embeddings, torch.stack(errors).mean()))


@pytest.mark.parametrize("method", [*LEARNERS, DppLSTM(width=8)], ids=name_of)
def test_test_videos_play_no_part_in_training(method):
    curves = [], []
    for scale, curve in zip((1, 50), curves, strict=True):
        task = fold(report=lambda epoch, curve=curve: curve.append(epoch.loss))
        other = Video.from_features("other", scale * task.test[0].video.features(), segment_rows=2)
        method.complete(replace(task, test=(replace(task.test[0], video=other),)))
    assert len(curves[0]) >= 3
    assert curves[0] == curves[1]


def test_a_short_last_segment_repeats_its_rows():
    video = Video.from_features("a", np.arange(10)[:, None], segment_rows=4)
    segments = autoencoder.SegmentReader([video], None).read(video)
    assert segments[..., 0].T.tolist() == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 8, 9, 9]]


@pytest.mark.parametrize("method", [SpsLC(rate=1e38, **SMALL), DppLSTM(rate=1e38)], ids=name_of)
def test_diverged_training_is_refused(method):
    with pytest.raises(InputError, match="learning rate"):
        method.complete(fold())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "dataset", "flags", "results"),
    [
        ("paper2-table1", "inria", ["--seen", "2", "--task", "cpr"], 6),
        ("paper2-table1", "breakfast", ["--seen", "40%", "--task", "coffee"], 6),
        ("paper2-table2", "inria", ["--seen", "2", "--task", "cpr"], 12),
        # The traced run has the parameters of one of the five in the sweep, so they are one result.
        ("paper2-figure4", "inria", ["--task", "cpr", "-p", "autoencoder_weight=1"], 5),
    ],
)
def test_suites_run_on_samples(cli, suite, dataset, flags, results, monkeypatch):
    # A worker process would spend most of the test's time importing torch.
    monkeypatch.setattr(executors, "local_workers", lambda *_: executors.this_process())
    assert cli("data", "sample", dataset, "--data", "sample").returncode == 0
    small = ["-p", "width=8", "-p", "pretrain_epochs=1", "-p", "epochs=2"]
    done = cli("run", suite, "--dataset", dataset, "--data", "sample", *flags, *small, "--json")
    assert done.returncode == 0, done.stderr
    found = [r for r in json.loads(done.stdout)["results"] if r["method"] != "uniform-spaced"]
    assert len(found) == results
    for result in found:
        assert result["settings"]["folds"] == 1
        assert result["params"].get("literal", False) == result["method"].endswith(("-fl", "-lc"))
