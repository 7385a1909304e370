import json
from dataclasses import replace

import numpy as np
import pytest

import procbench
from procbench import BACKGROUND, CompletionTask, DiscoveryTask, PartialSummary, Video, metrics
from procbench_methods.keystep import embedding
from procbench_methods.keystep.completion import KeystepCompletion, select_facilities
from procbench_methods.keystep.discovery import Keystep
from procbench_methods.keystep.matching import shared_directions
from procbench_methods.keystep.procedure import find_procedure
from procbench_methods.keystep.vectors import normalise
from tests.methods.planted import act_out, discover, in_true_steps

IN_ORDER = [[0, 1, 2, 3, 4]] * 8


def test_matching_favours_the_directions_that_videos_share():
    rng = np.random.default_rng(0)
    videos = [np.zeros((40, 9), np.float32) for _ in range(6)]
    for number, video in enumerate(videos):
        video[:, :3] = rng.normal(size=(40, 3))
        video[:, 3 + number] = rng.normal(size=40)
    weights = np.linalg.norm(shared_directions([normalise(video) for video in videos]), axis=1)
    assert weights[:3].min() > 1.5 * weights[3:].max()


def test_components_span_the_leading_directions():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 50)) * np.r_[10, 10, 10, np.ones(47)]
    basis = embedding.principal_components(points.astype(np.float32), 3, rng)
    assert np.linalg.norm(basis[:3], axis=1).min() > 0.99


def shuffled(count, steps):
    rng = np.random.default_rng(0)
    return [rng.permutation(steps).tolist() for _ in range(count)]


@pytest.mark.parametrize(
    "scripts",
    [
        IN_ORDER,
        shuffled(8, 5),
        [[step for step in range(5) if step != number % 8] for number in range(10)],
        [[0, 1, 2, 3, 4], [0, 1, 2, 0, 3, 4], [0, 1, 2, 3, 4, 2]] * 3,
        IN_ORDER[:1],
    ],
    ids=["in order", "any order", "missing", "repeated", "one video"],
)
def test_finds_planted_steps(scripts):
    videos, truth = act_out(scripts)
    assert metrics.jaccard(truth, discover(Keystep(), videos, 5).labels) > 0.9


def test_the_procedure_has_the_repeat_that_most_videos_have():
    videos, truth = act_out([[0, 1, 2, 0, 3]] * 7 + [[0, 1, 2, 3, 1]])
    assert in_true_steps(discover(Keystep(), videos, 4), truth) == [0, 1, 2, 0, 3]


def test_a_step_resumed_after_a_pause_is_no_repeat():
    assert find_procedure([np.array([BACKGROUND, 2, BACKGROUND, 2, 0])]) == [2, 0]


def test_what_no_other_video_shows_is_background():
    videos, truth = act_out([[BACKGROUND, 0, 1, BACKGROUND, 2, 3]] * 8)
    with_pauses = discover(Keystep(), videos, 4).labels
    without = discover(Keystep(background=False), videos, 4).labels
    assert metrics.mof(truth, with_pauses) > 0.85
    assert BACKGROUND not in np.concatenate(without)


def test_order_tells_apart_steps_that_look_the_same():
    videos, truth = act_out(IN_ORDER, appearances=[0, 1, 2, 0, 3])
    assert metrics.jaccard(truth, discover(Keystep(), videos, 5).labels) > 0.9
    blind = Keystep(order=False, once=False)
    assert metrics.jaccard(truth, discover(blind, videos, 5).labels) < 0.85


@pytest.mark.parametrize("row", [0, 20])
def test_one_outlying_row_costs_little(row):
    videos, truth = act_out(shuffled(8, 5))
    features = videos[0].features()
    features[row] = 1e12
    found = discover(Keystep(), [Video.from_features("outlying", features), *videos[1:]], 5)
    assert metrics.jaccard(truth[:1], found.labels[:1]) > 0.9


def test_long_wide_videos_are_read_twice_each():
    videos, truth = act_out(shuffled(8, 5))
    widen, reads = np.random.default_rng(0).normal(size=(16, 100)), []

    def stretch(video):
        def read():
            reads.append(video.name)
            return np.repeat(video.features() @ widen, 50, axis=0)

        return replace(video, rows=50 * video.rows, read=read, segment_rows=7)

    found = discover(Keystep(), map(stretch, videos), 5)
    assert metrics.jaccard([np.repeat(steps, 50) for steps in truth], found.labels) > 0.9
    assert sorted(reads) == sorted(2 * [video.name for video in videos])


def test_a_seed_repeats_and_the_last_epoch_is_the_answer():
    videos, _ = act_out(shuffled(6, 5), noise=3)
    epochs = []
    first = Keystep().discover(DiscoveryTask(videos=tuple(videos), steps=5, report=epochs.append))
    for again in (discover(Keystep(), videos, 5), epochs[-1].predict()):
        assert again.procedure == first.procedure
        assert all(map(np.array_equal, again.labels, first.labels))


def noise(*shape):
    return np.random.default_rng(shape).normal(size=shape)


AWKWARD = {
    "constant": [np.full((30, 4), 0.1)] * 3,
    "zero": [np.zeros((30, 100))] * 3,
    "one constant video": [np.ones((30, 4)), noise(31, 4), noise(32, 4)],
    "one row": [noise(1, 4)],
    "short": [noise(1, 100), noise(2, 100), noise(3, 100)],
    "uneven": [noise(2, 4), noise(500, 4)],
    "one column": [noise(30, 1), noise(31, 1)],
    "huge": [1e30 * noise(30, 4), 1e-30 * noise(31, 4)],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("steps", [1, 6])
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_input_gets_valid_answers(case, steps):
    videos = [Video.from_features(str(n), rows) for n, rows in enumerate(AWKWARD[case])]
    found = discover(Keystep(), videos, steps)
    assert [len(labels) for labels in found.labels] == [video.rows for video in videos]
    assert {*found.procedure} == {*np.concatenate(found.labels)} - {BACKGROUND} <= {*range(steps)}
    assert found.procedure

    summaries = tuple(PartialSummary(video, (0,), steps - 1) for video in videos)
    task = CompletionTask(train=summaries[1:], test=summaries[:1])
    (completion,) = KeystepCompletion().complete(task)
    assert completion.representatives[0] == 0
    assert sorted(completion.representatives) == sorted({*completion.assignment})
    assert len(completion.representatives) == min(steps, videos[0].rows)
    assert len(completion.assignment) == videos[0].rows


def test_facility_location_adds_what_the_seen_rows_leave_uncovered():
    benefits = np.array([[9, 9, 0, 0], [8, 8, 1, 0], [0, 0, 3, 0], [0, 0, 2, 2]], float)
    assert select_facilities(benefits, [0], 1) == [0, 3]
    assert select_facilities(benefits, [0], 9) == [0, 3, 2, 1]
    assert select_facilities(benefits, [], 1) == [0]


def summarise(scripts, stretch=1, **details):
    """Summaries that reveal two steps of each video, and each segment's truth."""
    videos, truth = act_out(scripts, **details)
    summaries, truth = [], [np.repeat(steps, stretch) for steps in truth]
    for number, (video, steps) in enumerate(zip(videos, truth, strict=True)):
        count = steps.max() + 1
        seen = [int(np.median(np.flatnonzero(steps == (number + i) % count))) for i in (0, 1)]
        long = Video.from_features(video.name, np.repeat(video.features(), stretch, axis=0))
        summaries.append(PartialSummary(long, tuple(sorted(seen)), int(count) - 2))
    return tuple(summaries), truth


def steps_found(method, summaries, truth):
    completions = method.complete(CompletionTask(train=summaries[4:], test=summaries[:4]))
    pairs = zip(completions, truth[:4], strict=True)
    return np.mean([len({*steps[c.representatives]} - {BACKGROUND}) for c, steps in pairs])


@pytest.mark.parametrize("stretch", [1, 40])
def test_completion_finds_the_unseen_steps(stretch):
    summaries, truth = summarise(shuffled(8, 5), stretch)
    completions = KeystepCompletion().complete(
        CompletionTask(train=summaries[4:], test=summaries[:4])
    )
    for completion, summary, steps in zip(completions, summaries, truth, strict=False):
        assert tuple(completion.representatives[:2]) == summary.seen
        assert sorted(steps[completion.representatives]) == [0, 1, 2, 3, 4]
        assert np.mean(steps[completion.assignment] == steps) > 0.95


def test_time_separates_steps_that_look_the_same():
    summaries, truth = summarise(IN_ORDER, appearances=[0, 1, 2, 0, 3])
    assert steps_found(KeystepCompletion(), summaries, truth) == 5
    assert steps_found(KeystepCompletion(time=False), summaries, truth) < 5


def test_examples_steer_representatives_away_from_background():
    summaries, truth = summarise([[BACKGROUND, 0, 1, BACKGROUND, 2, 3, BACKGROUND]] * 12)
    assert steps_found(KeystepCompletion(), summaries, truth) == 4
    assert steps_found(KeystepCompletion(examples=False), summaries, truth) < 3.5


def test_a_test_video_does_not_affect_another():
    summaries, _ = summarise(shuffled(8, 5), noise=3)
    alone, together = (
        KeystepCompletion().complete(CompletionTask(train=summaries[4:], test=summaries[:count]))[0]
        for count in (1, 4)
    )
    assert np.array_equal(alone.assignment, together.assignment)


def scores(methods, dataset, metric, **settings):
    results = {r.method: r for r in procbench.run(methods, dataset, **settings).results}
    return [results[method].metrics[metric] for method in methods]


def test_both_lead_their_baselines_on_the_demo():
    dataset = procbench.load_dataset("demo")
    ours, *others = scores(["keystep", "kmeans", "uniform"], dataset, "jaccard")
    assert ours > max(others) + 0.05
    methods = ["keystep-completion", "features-fl", "uniform-spaced"]
    ours, *others = scores(methods, dataset, "completion_f1")
    assert ours > max(others)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["captaincook4d", "50salads"])
def test_scores_on_real_data(real_data, name):
    dataset = procbench.load_dataset(name, real_data / name)
    assert scores(["keystep"], dataset, "jaccard")[0] > 0.33
    assert scores(["keystep-completion"], dataset, "completion_f1", folds=1)[0] > 0.75


@pytest.mark.slow
def test_the_ablation_switches_off_every_part(cli):
    done = cli(
        *("run", "keystep-ablation", "--dataset", "demo", "--seeds", 1, "--json"),
        *("--task", "brew_coffee", "--jobs", 1),
    )
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)["results"]
    for name, method in (("keystep", Keystep), ("keystep-completion", KeystepCompletion)):
        ours = {(*r["params"],): r["metrics"] for r in results if r["method"] == name}
        for key, field in method.model_fields.items():
            if field.default is True and key != "cycles":  # Each of these videos is one cycle.
                assert ours[key,] != ours[()], key
