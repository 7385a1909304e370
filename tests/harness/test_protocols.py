from collections import Counter
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import procbench
from procbench import Completion, Discovery, Video
from procbench.tracks.folds import deal_folds, reveal, seen_count, segment_truth
from procbench.tracks.inputs import normalize
from tests.harness.fakes import First
from tests.harness.helpers import dataset_of, rows

SIX = "/".join(["AAABBB..CCCDD", "AABBBBCCC.DDD", ".AAAABBCCCCDD"] * 2)


def discoverer(answer):
    class Custom(procbench.DiscoveryMethod):
        def discover(self, task):
            return answer(task)

    return Custom()


def completer(answer):
    class Custom(procbench.CompletionMethod):
        def complete(self, task):
            return answer(task)

    return Custom()


def spy(method, dataset, **settings):
    """The tasks that a completion method is given."""
    given = []
    watched = completer(lambda task: given.append(task) or method.complete(task))
    assert procbench.run(watched, dataset, **settings).failed == []
    return given


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "returned a NoneType"),
        (Discovery([]), "labelled 0 videos of 1"),
        (Discovery([[0, 1]]), "2 labels for the 4 rows of v0"),
        (Discovery([[0, 1, 2, 0]]), "cluster 2 in v0, but K is 2"),
        (Discovery([[0, -2, 0, 0]]), "only negative id"),
        (Discovery([[0.0, 1.0, 0.0, 0.0]]), "must be integers"),
        (Discovery([[0, 1, 0, 0]], [0, 5]), "procedure must list clusters"),
    ],
)
def test_a_wrong_discovery_is_refused_by_name(answer, message):
    outcome = procbench.run(discoverer(lambda task: answer), dataset_of("AABB"))
    assert outcome.results == []
    assert outcome.failed[0]["error"].startswith("Custom broke the discovery protocol")
    assert message in outcome.failed[0]["error"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s, c: replace(c, representatives=range(s.video.segments)), "budget 2"),
        (lambda s, c: Completion(s.seen[:1], np.full(13, s.seen[0])), "dropped the seen segment"),
        (lambda s, c: replace(c, representatives=[*s.seen, 99]), "must be segments 0 to 12"),
        (lambda s, c: replace(c, assignment=np.arange(13)), "no representative"),
        (lambda s, c: replace(c, assignment=c.assignment[1:]), "12 assignments"),
    ],
)
def test_a_wrong_completion_is_refused_by_name(change, message):
    method = completer(lambda task: list(map(change, task.test, First().complete(task))))
    (failure,) = procbench.run(method, dataset_of(SIX)).failed
    assert "Custom broke the completion protocol" in failure["error"]
    assert message in failure["error"]


def test_a_method_is_given_nothing_that_depends_on_the_truth_but_k():
    def seen_by_method(dataset):
        given = []
        procbench.run(discoverer(given.append), dataset)
        (task,) = given
        assert {f.name for f in fields(task)} == {
            "name",
            "seed",
            "device",
            "report",
            "videos",
            "steps",
            "choose_steps",
        }
        return [task.steps, [repr(replace(v, read=v.features().tolist())) for v in task.videos]]

    dataset = dataset_of("AABB./ABBB")
    relabelled = replace(dataset.tasks[0], truth=tuple(rows("B.AAA/BABA")))
    assert seen_by_method(dataset) == seen_by_method(replace(dataset, tasks=(relabelled,)))


def test_no_person_is_on_both_sides_and_each_video_is_tested_once():
    folds = spy(First(), dataset_of(SIX, groups=["ann", "bo", "ann", "cy", "bo", "ann"]))
    assert [[s.video.name for s in fold.test] for fold in folds] == [
        ["v0", "v2", "v5"],
        ["v1", "v4"],
        ["v3"],
    ]
    for fold in folds:
        assert len(fold.train) + len(fold.test) == 6
        assert not {s.video.group for s in fold.train} & {s.video.group for s in fold.test}


@pytest.mark.parametrize("group", [None, "the only person"])
def test_videos_are_the_groups_without_several_people(group):
    videos = [Video(f"v{index}", 1, group=group) for index in range(7)]
    assert deal_folds(videos) == [[0, 5], [1, 6], [2], [3], [4]]


def test_every_method_and_fold_gets_the_same_seen_segments_for_a_seed():
    def draws(method):
        folds = spy(method, dataset_of(SIX), seeds=2)
        return {(f.seed, s.video.name, s.seen, s.budget) for f in folds for s in f.train + f.test}

    from procbench_methods.completion.baselines import UniformRandom

    assert len(draws(First())) == 2 * 6
    assert draws(First()) == draws(UniformRandom())
    assert len({draw[1:] for draw in draws(First())}) > 6


def test_a_method_cannot_replay_the_draw_of_seen_steps():
    (failure,) = procbench.run(completer(lambda t: t.rng("seen/v0")), dataset_of(SIX)).failed
    assert "belong to the harness" in failure["error"]


def test_a_seen_step_shows_the_middle_of_its_longest_occurrence():
    (truth,) = rows("A..BBBAAAAA.C")
    video = Video("v", len(truth))
    everything = reveal(video, truth, "9", "task", 0)
    assert (everything.seen, everything.budget) == ((4, 8, 12), 0)
    one, two = (reveal(video, truth, seen, "task", 0) for seen in "12")
    assert (one.budget, two.budget) == (2, 1)
    assert set(one.seen) < set(two.seen)


@pytest.mark.parametrize(
    ("seen", "steps", "count"),
    [("2", 1, 1), ("50%", 5, 3), ("50%", 9, 5), ("20%", 5, 2), ("20%", 1, 1), ("40%", 11, 4)],
)
def test_shares_round_half_up_to_at_least_two(seen, steps, count):
    assert seen_count(seen, steps) == count


@given(st.lists(st.integers(-1, 2), min_size=1, max_size=20), st.integers(1, 5))
def test_a_segment_takes_its_majority_label_and_the_earlier_in_a_tie(truth, size):
    blocks = [truth[start : start + size] for start in range(0, len(truth), size)]
    expected = [Counter(block).most_common(1)[0][0] for block in blocks]
    assert segment_truth(np.array(truth), size).tolist() == expected


@given(st.integers(1, 20), st.integers(1, 6), st.none() | st.lists(st.integers(0, 25)))
def test_segment_features_are_the_means_of_their_rows(length, size, starts):
    features = np.random.default_rng(0).normal(size=(length, 3))
    video = Video.from_features("v", features, segment_rows=size, superframes=starts)
    owners = video.expand(np.arange(video.segments))
    expected = [features[owners == segment].mean(axis=0) for segment in range(video.segments)]
    np.testing.assert_allclose(video.segment_features(), expected, atol=1e-5)


def test_linking_recovers_the_steps_from_perfect_representatives():
    dataset = dataset_of("AAABBBCCC/CCCAAABBB/BBBCCCAAA")
    (result,) = procbench.run("features-fl", dataset, seen=3).results
    assert result.metrics["completion_f1"] == result.metrics["linked_jaccard"] == 1


def test_one_fold_tests_only_its_videos_and_says_so():
    (result,) = procbench.run(First(), dataset_of(SIX), folds=1).results
    assert result.settings["folds"] == 1
    assert [video.name for video in result.records[0].videos] == ["v0", "v5"]
    assert result.records[0].curves == {"training/loss": ((1, 0.5), (2, 0.25))}


def test_completion_skips_a_task_with_one_video():
    outcome = procbench.run(First(), dataset_of("AABB"))
    assert [entry["reason"] for entry in outcome.skipped] == ["completion needs two videos"]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("none", [[1, 5], [0, 0], [7, 5]]),
        ("center", [[-3, 0], [0, 0], [3, 0]]),
        ("zscore", [[-1, 0], [0, 0], [1, 0]]),
        ("unit", [[-1, 0], [0, 0], [1, 0]]),
    ],
)
def test_zero_rows_stay_zero_and_out_of_the_statistics(mode, expected):
    features = np.array([[1, 5], [0, 0], [7, 5]], dtype=np.float32)
    assert normalize(features, mode).tolist() == expected
    assert features.tolist() == [[1, 5], [0, 0], [7, 5]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"truth": (np.zeros(3, int),)}, "must be 4 signed integers"),
        ({"steps": ("A",)}, "must index its task's steps"),
        ({"videos": (Video.from_features("v", np.full((4, 2), np.nan)),)}, "NaN"),
        ({"truth": None}, "has no labels"),
    ],
)
def test_an_adapters_mistakes_are_input_errors(change, message):
    task = replace(dataset_of("AABB").tasks[0], **change)
    with pytest.raises(procbench.InputError, match=message):
        procbench.run("kmeans", procbench.Dataset((task,)))
