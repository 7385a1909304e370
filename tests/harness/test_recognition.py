"""The recognition track, and K that is not given."""

import json
from typing import ClassVar

import numpy as np
import pytest

import procbench
from procbench import BACKGROUND, Dataset, Discovery, Segmentation, Task, Video, metrics

SCRIPTS = ("AABB.CC", "AAAB.CC", "AABBBCC", ".AACCCC", "ABBCC..", "AABBCC.")


def dataset(scripts=SCRIPTS):
    """Each row's features say which step it shows. Two videos are of one person."""
    truth = tuple(np.array(["ABC".find(mark) for mark in script]) for script in scripts)
    videos = tuple(
        Video.from_features(f"v{i}", np.eye(4)[ids], group=f"person{min(i, 4)}")
        for i, ids in enumerate(truth)
    )
    return Dataset((Task("job", videos, truth, ("A", "B", "C")),))


def run(method, **arguments):
    outcome = procbench.run(method, dataset(), normalize="none", **arguments)
    assert not outcome.failed
    return outcome


class Reader(procbench.FittableMethod):
    """Finds every step, but numbers them from `shift`."""

    shift: int = 0
    calls: ClassVar[list] = []

    def fit(self, task):
        self.calls.append(task)
        return {"shift": np.array(self.shift)}

    def predict(self, fitted, video):
        self.calls.append(video)
        shown = video.features().argmax(axis=1)
        labels = np.where(shown < 3, (shown + fitted["shift"]) % 3, BACKGROUND)
        return Segmentation(labels, np.ones(video.rows))


class Learner(Reader):
    uses_labels = True


@pytest.fixture
def calls():
    Reader.calls.clear()
    return Reader.calls


def fits(calls):
    return [call for call in calls if isinstance(call, procbench.FitTask)]


def labelled_names(task):
    return {v.name for v, ids in zip(task.videos, task.labels, strict=True) if ids is not None}


@pytest.mark.parametrize("labelled", [0, 1, "all"])
def test_no_test_video_or_person_reaches_fit(calls, labelled):
    run(Learner, labelled=labelled)
    tested = []
    for call in calls:
        if isinstance(call, procbench.FitTask):
            training = call.videos
        elif call.name not in {video.name for video in training}:
            assert call.group not in {video.group for video in training}
            tested.append(call.name)
    assert sorted(tested) == [f"v{i}" for i in range(6)]


class Collector(Learner):
    """Answers only where it can use another test video that it has kept."""

    _earlier: tuple = ()

    def predict(self, fitted, video):
        found = super().predict(fitted, video)
        labels = found.labels if self._earlier else np.full(video.rows, BACKGROUND)
        self._earlier += (video,)
        return Segmentation(labels, found.confidence)


def test_a_method_cant_keep_one_test_video_for_the_next():
    assert run(Collector, labelled="all").results[0].metrics["jaccard"] == 0


def test_more_labels_add_to_fewer_and_the_draw_follows_the_seed(calls):
    drawn = {}
    for labelled in (0, 1, 3, "all"):
        calls.clear()
        run(Learner, labelled=labelled, seeds=2)
        drawn[labelled] = [labelled_names(task) for task in fits(calls)]
    for task, none, one, three, every in zip(fits(calls), *drawn.values(), strict=True):
        assert (len(none), len(one), len(three)) == (0, 1, 3)
        assert one < three < every == {video.name for video in task.videos}
        assert task.step_names == ("A", "B", "C")
    assert drawn[3][:5] != drawn[3][5:]


def test_a_method_that_uses_no_labels_gets_none_and_is_matched(calls):
    (result,) = run(Reader(shift=1), labelled="all").results
    assert not any(labelled_names(task) or task.step_names for task in fits(calls))
    assert result.metrics["jaccard"] == 1
    assert result.records[0].method.told == ("K",)


def test_with_labels_nothing_is_matched():
    none, every = run(Learner(shift=1), labelled="0,all").results
    assert (none.metrics["jaccard"], every.metrics["jaccard"]) == (1, 0)
    assert every.settings["labelled"] == "all"


def test_clusters_are_matched_on_the_training_videos_alone():
    class Fickle(Reader):
        def fit(self, task):
            return {"names": np.array([video.name for video in task.videos])}

        def predict(self, fitted, video):
            return super().predict({"shift": int(video.name not in fitted["names"])}, video)

    assert run(Fickle, labelled=0).results[0].metrics["jaccard"] == 0


def test_unmatched_clusters_count_as_background():
    class Spare(Reader):
        def predict(self, fitted, video):
            return Segmentation(video.features().argmax(axis=1), np.ones(video.rows))

    assert run(Spare, labelled=0, steps=4).results[0].metrics["mof"] == 1


def test_skips_and_the_metrics_of_named_steps():
    class NeverB(Learner):
        def predict(self, fitted, video):
            labels = super().predict(fitted, video).labels
            return Segmentation(np.where(labels == 1, BACKGROUND, labels), np.ones(video.rows))

    (result,) = run(NeverB, labelled=1, metrics="edit,f1@50").results
    assert result.metrics["skip_recall"] == 1
    assert result.metrics["skip_precision"] == pytest.approx(1 / 6)
    assert result.metrics["jaccard"] == pytest.approx(2 / 3)
    assert result.metrics["edit"] == pytest.approx((5 * 2 / 3 + 1) / 6)
    assert result.metrics["f1@50"] == pytest.approx(2 * 12 / (12 + 17))
    track, (record,) = procbench.TRACKS["recognition"], result.records
    only_first = np.eye(1, 6)
    assert track.resample(record, "skip_precision", only_first).tolist() == [0]
    assert track.matching(record, "jaccard") == {0: 0, 1: 1, 2: 2}


def test_skip_metrics_equal_their_definition():
    rng = np.random.default_rng(0)
    for _ in range(20):
        truth, found = rng.integers(-1, 4, size=(2, 5, 3))
        pairs = [(video, step) for video in range(5) for step in range(5)]
        skipped = {(video, step) for video, step in pairs if step not in truth[video]}
        claimed = {(video, step) for video, step in pairs if step not in found[video]}
        both = len(skipped & claimed)
        assert metrics.skip_precision(truth, found, steps=5) == both / len(claimed)
        assert metrics.skip_recall(truth, found, steps=5) == both / len(skipped)


def test_methods_that_cant_take_part_are_skipped_with_the_reason():
    outcome = run("sener,sps-lc,nearest-centroid,uniform", labelled="0,1")
    reasons = {entry["method"]: entry["reason"] for entry in outcome.skipped}
    assert "fit and predict" in reasons["sener"] and "fit and predict" in reasons["sps-lc"]
    assert "needs a labelled video" in reasons["nearest-centroid"]
    ran = [(result.method, result.settings["labelled"]) for result in outcome.results]
    assert ran == [("nearest-centroid", 1), ("uniform", 0), ("uniform", 1)]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Segmentation(np.full(7, 3), np.ones(7)), "cluster 3"),
        (Segmentation(np.zeros(7, int), np.ones(6)), "a confidence for each"),
        (Segmentation(np.zeros(7, int), np.full(7, np.nan)), "from 0 to 1"),
        (Segmentation(np.zeros(7, int), np.ones(7), cycle_starts=(3, 3)), "cycle starts"),
        (np.zeros(7, int), "not a Segmentation"),
    ],
)
def test_a_wrong_answer_fails_the_unit(answer, cause):
    class Wrong(Reader):
        def predict(self, fitted, video):
            return answer

    (failure,) = procbench.run(Wrong, dataset(), labelled=0).failed
    assert "broke the recognition protocol" in failure["error"] and cause in failure["error"]


def test_recognition_is_saved_as_format_2_and_reused(tmp_path):
    first = run("uniform", labelled="0,1", out=tmp_path)
    again = run("uniform", labelled="0,1", out=tmp_path)
    assert (first.ran, again.ran) == (10, 0)
    run("uniform", out=tmp_path)
    for path in tmp_path.glob("*/uniform/*.json"):
        stored = json.loads(path.read_text())
        is_new = stored["track"] == "recognition"
        assert stored["format_version"] == (2 if is_new else 1)
        assert ("labelled" in stored["settings"]) == is_new


class Chooser(procbench.DiscoveryMethod):
    chooses_steps = True

    def discover(self, task):
        assert (task.steps, task.choose_steps) == (64, True)
        return Discovery([video.features().argmax(axis=1) for video in task.videos])


def test_auto_tells_nothing_and_charges_for_spare_clusters():
    outcome = run([Chooser, "uniform"], steps="auto")
    (result,) = outcome.results
    (record,) = result.records
    assert (result.settings["steps"], result.clusters) == ("auto", {"job": 4})
    assert (record.method.told, record.clusters, record.format_version) == ((), 4, 2)
    assert procbench.TRACKS["discovery"].ranking_metric(record.settings) == "strict_jaccard"
    assert (result.metrics["jaccard"], result.metrics["strict_jaccard"]) == (1, 3 / 4)
    assert "can't choose" in outcome.skipped[0]["reason"]


@pytest.mark.parametrize(("share", "steps"), [("150%", 5), ("50%", 2), ("1%", 1), ("200%", 6)])
def test_a_share_of_the_true_k_is_rounded_half_up(share, steps):
    (result,) = run("uniform", steps=share).results
    assert (result.settings["steps"], result.clusters["job"]) == (share, steps)


@pytest.mark.parametrize("wrong", [{"steps": "0%"}, {"steps": "1.5"}, {"labelled": -1}])
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(procbench.InputError, match=f"--{next(iter(wrong))} takes"):
        run("uniform", **wrong)
