"""Fitting a method once, and labelling new videos from its arrays alone."""

import io
from dataclasses import replace

import numpy as np
import pytest
import torch

from procbench import BACKGROUND, UNLABELLED, DiscoveryTask, FitTask, InputError, Video, metrics
from procbench_methods.discovery.asot.method import ASOT
from procbench_methods.discovery.baselines import Uniform
from procbench_methods.discovery.cnc.method import CnC
from procbench_methods.discovery.cte import CTE
from procbench_methods.discovery.hvq.method import HVQ
from procbench_methods.discovery.jointseqfl.method import JointSeqFL
from procbench_methods.discovery.kmeans import KMeans
from procbench_methods.recognition.nearest_centroid import NearestCentroid
from tests.methods.planted import act_out, discover

LEARNERS = {
    "kmeans": KMeans(),
    "jointseqfl": JointSeqFL(states=4),
    "asot": ASOT(epochs=3),
    "cte": CTE(epochs=10),
    "hvq": HVQ(epochs=3, layers=2),
    "cnc": CnC(epochs=5, switch_cost=1),
}
VARIANTS = {
    "uniform": Uniform(),
    "jointseqfl with spare states": JointSeqFL(states=9, budget=6),
    "asot on rows": ASOT(epochs=1, dimensions=None, pool=False, scaling="rows"),
    "cte with background": CTE(epochs=3, dimensions=None, pool=False, background=0.2),
}


def fit(method, videos, steps, labels=None):
    """The fitted arrays as another process would get them."""
    labels = labels or [None] * len(videos)
    file = io.BytesIO()
    np.savez(file, **method.fit(FitTask(videos=tuple(videos), steps=steps, labels=tuple(labels))))
    file.seek(0)
    arrays = dict(np.load(file, allow_pickle=False))
    for array in arrays.values():
        array.flags.writeable = False
    return arrays


def uneven(videos, noise):
    rng = np.random.default_rng(0)
    scripts = [np.repeat(range(4), rng.integers(1, 4, 4)) for _ in range(videos)]
    return act_out(scripts, noise=noise)


@pytest.mark.parametrize("name", LEARNERS | VARIANTS)
def test_fit_and_predict_repeat_what_discover_finds(name):
    method = (LEARNERS | VARIANTS)[name]
    videos = [replace(video, segment_rows=2) for video in uneven(6, noise=1)[0]]
    found = discover(method, videos, 4)
    fitted = fit(method, videos, 4)
    generator = torch.get_rng_state()
    for video, labels in zip(videos, found.labels, strict=True):
        answer = method.predict(fitted, video)
        assert answer.labels.tolist() == labels.tolist()
        assert answer.confidence.shape == (video.rows,)
        assert 0 <= answer.confidence.min() <= answer.confidence.max() <= 1
    assert torch.equal(torch.get_rng_state(), generator)
    if found.procedure is not None:
        assert fitted["procedure"].tolist() == found.procedure


@pytest.mark.parametrize("name", LEARNERS)
def test_steps_keep_their_numbers_in_new_videos(name):
    videos, truth = uneven(12, noise=0.3)
    fitted = fit(LEARNERS[name], videos[:8], 4)
    labels = [LEARNERS[name].predict(fitted, video).labels for video in videos]
    assert metrics.jaccard(truth, labels) > 0.9
    assert metrics.jaccard(truth[8:], labels[8:]) > 0.9


@pytest.mark.parametrize("name", [*LEARNERS, "uniform"])
def test_confident_rows_are_more_often_right(name):
    method = (LEARNERS | VARIANTS)[name]
    videos, truth = uneven(20, noise=2.5)
    fitted = fit(method, videos[:10], 4)
    answers = [method.predict(fitted, video) for video in videos[10:]]
    labels = [answer.labels for answer in answers]
    step_of = metrics.match("mof", metrics.overlap_counts(truth[10:], labels))
    steps = [step_of.get(cluster) for cluster in np.concatenate(labels)]
    right = np.concatenate(truth[10:]) == steps
    ranking = np.argsort(np.concatenate([answer.confidence for answer in answers]))
    doubtful, confident = np.array_split(right[ranking], 2)
    assert confident.mean() > doubtful.mean() + 0.1


def test_uniform_doubts_the_rows_where_blocks_meet():
    answer = Uniform().predict(fit(Uniform(), [Video("a", 3)], 2), Video("b", 8))
    assert answer.labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    assert answer.confidence.tolist() == [1, 1, 0.875, 0.625, 0.625, 0.875, 1, 1]


def chosen_steps(videos, limit):
    task = DiscoveryTask(videos=tuple(videos), steps=limit, choose_steps=True)
    return len(set(np.concatenate(KMeans().discover(task).labels)))


@pytest.mark.parametrize("steps", [2, 5, 9])
def test_kmeans_chooses_the_planted_k(steps):
    videos, _ = act_out([range(steps)] * 3)
    assert chosen_steps(videos, limit=16) == steps


def test_kmeans_chooses_within_the_limit_and_the_data():
    assert chosen_steps(act_out([range(9)] * 3)[0], limit=4) == 4
    assert chosen_steps([Video.from_features("flat", np.ones((9, 2)))], limit=64) == 1
    assert chosen_steps([Video.from_features("short", np.eye(2))], limit=64) == 1


def test_nearest_centroid_learns_from_labelled_rows_alone():
    videos = [
        Video.from_features("partly", [[0], [2], [50], [10]]),
        Video.from_features("unlabelled", [[70], [80]]),
        Video.from_features("whole", [[4], [20]]),
    ]
    labels = [np.array([2, 2, UNLABELLED, BACKGROUND]), None, np.array([2, 0])]
    fitted = fit(NearestCentroid(), videos, 3, labels)  # Centroids at 2, 10 and 20.
    new = Video.from_features("new", [[1], [3], [11], [13], [60]], segment_rows=2)
    answer = NearestCentroid().predict(fitted, new)
    assert answer.labels.tolist() == [2, 2, BACKGROUND, BACKGROUND, 0]
    assert answer.confidence == pytest.approx([1, 1, 64 / 68, 64 / 68, 2500 / 4100])


@pytest.mark.parametrize("labels", [None, np.array([UNLABELLED])])
def test_nearest_centroid_refuses_to_learn_from_nothing(labels):
    with pytest.raises(InputError, match="at least one labelled row"):
        fit(NearestCentroid(), [Video.from_features("a", [[1]])], 2, [labels])
