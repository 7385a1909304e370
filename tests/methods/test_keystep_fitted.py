"""What keystep learns beyond labels for its own videos, each on planted steps."""

from dataclasses import replace

import numpy as np
import pytest

import procbench
from procbench import BACKGROUND, UNLABELLED, FitTask, Video, metrics
from procbench_methods.keystep.discovery import Keystep
from procbench_methods.keystep.initialisation import initial_labels
from procbench_methods.keystep.labelling import refine_boundaries
from tests.methods.planted import act_out, discover

WHOLE = [0, 1, 2, 3, 4]
KEYSTEP = Keystep()


def fit(videos, steps=5, labels=(), **details):
    labels = (*labels, *[None] * (len(videos) - len(labels)))
    return KEYSTEP.fit(FitTask(videos=tuple(videos), steps=steps, labels=labels, **details))


def share_right(fitted, videos, truth):
    found = [KEYSTEP.predict(fitted, video).labels for video in videos]
    return np.mean(np.concatenate(found) == np.concatenate(truth))


def join(videos):
    return Video.from_features("joined", np.concatenate([video.features() for video in videos]))


def first_rows(videos):
    return np.cumsum([0, *(video.rows for video in videos[:-1])])


@pytest.fixture(scope="module")
def job():
    """A fit on six whole videos, then new ones: whole, lacking step 2, and with 2 and 3 swapped."""
    videos, truth = act_out([WHOLE] * 7 + [[0, 1, 3, 4], [0, 1, 3, 2, 4]])
    return fit(videos[:6]), videos[6:], truth[6:]


def test_new_videos_get_steps_numbered_by_time_with_omissions_and_swaps(job):
    fitted, videos, truth = job
    assert fitted["procedure"].tolist() == WHOLE
    for video, steps in zip(videos, truth, strict=True):
        found = KEYSTEP.predict(fitted, video)
        assert np.mean(found.labels == steps) > 0.95
        assert {*found.labels} == {*steps}
        assert (found.presence > 0.5).tolist() == [[step in steps for step in WHOLE]]
        assert found.cycle_starts == (0,)


def test_another_job_is_not_typical(job):
    fitted, videos, _ = job
    others, _ = act_out([WHOLE] * 3, seed=1)
    assert min(KEYSTEP.predict(fitted, video).typicality for video in videos) > 0.8
    assert max(KEYSTEP.predict(fitted, video).typicality for video in others) < 0.1


def test_a_new_recording_is_cut_into_its_cycles(job):
    fitted, videos, truth = job
    found = KEYSTEP.predict(fitted, join(videos))
    np.testing.assert_allclose(found.cycle_starts, first_rows(videos), atol=1)
    assert np.mean(found.labels == np.concatenate(truth)) > 0.9
    assert np.argwhere(found.presence < 0.5).tolist() == [[1, 2]]
    assert Keystep(cycles=False).predict(fitted, join(videos)).cycle_starts == (0,)


def test_a_slow_video_is_one_cycle(job):
    fitted, videos, _ = job
    assert KEYSTEP.predict(fitted, replace(videos[0], fps=0.25)).cycle_starts == (0,)


@pytest.mark.parametrize("singles", [0, 3])
def test_steps_are_learned_from_an_unbroken_recording(singles):
    videos, truth = act_out([WHOLE] * (6 + singles))
    unbroken = join(videos[:6])
    found = KEYSTEP.predict(fit([unbroken, *videos[6:]]), unbroken)
    np.testing.assert_allclose(found.cycle_starts, first_rows(videos[:6]), atol=1)
    assert np.mean(found.labels == np.concatenate(truth[:6])) > 0.9


@pytest.mark.parametrize("steps", [3, 7])
def test_chooses_the_number_of_steps(steps):
    videos, truth = act_out([[*range(steps)]] * 6, noise=0.5)
    fitted = fit(videos, steps=64, choose_steps=True)
    assert len(fitted["procedure"]) == steps
    assert share_right(fitted, videos, truth) > 0.9


def test_a_chosen_number_keeps_within_the_limit_and_above_the_labels():
    videos, truth = act_out([WHOLE] * 4)
    assert fit(videos, steps=3, choose_steps=True)["procedure"].max() < 3
    labels = [np.where(truth[0] == 4, 8, UNLABELLED)]
    assert 8 in fit(videos, steps=64, labels=labels, choose_steps=True)["procedure"]


def test_a_video_that_is_labelled_throughout_settles_the_number():
    videos, looks = act_out([WHOLE] * 4)
    fitted = fit(videos, steps=64, labels=[looks[0] // 2], choose_steps=True)
    assert fitted["procedure"].tolist() == [0, 1, 2]


def test_a_named_step_that_the_labelled_video_lacks_is_still_found():
    videos, truth = act_out([WHOLE[:-1]] + [WHOLE] * 5)
    fitted = fit(videos, 64, truth[:1], choose_steps=True, step_names=tuple("abcde"))
    assert share_right(fitted, videos, truth) > 0.9


def test_starts_that_trust_time_depend_on_no_seed():
    cycles = np.random.default_rng(0).normal(size=(4, 60, 8))
    first, second = (
        list(initial_labels(cycles, 5, np.array([0, 3]), np.random.default_rng(seed)))
        for seed in range(2)
    )
    assert [*map(np.array_equal, first, second)] == [False, True]


def test_one_labelled_video_names_the_steps():
    videos, truth = act_out([[3, 0, BACKGROUND, 4, 2, 1]] * 8)
    assert share_right(fit(videos[:6], labels=truth[:1]), videos[6:], truth[6:]) > 0.85


def test_labels_can_make_one_step_of_two_looks():
    videos, looks = act_out([WHOLE] * 6)
    truth = [np.array([0, 1, 1, 2, 3])[look] for look in looks]
    assert share_right(fit(videos[:4], steps=4, labels=truth[:2]), videos[4:], truth[4:]) > 0.9


def test_partial_labels_name_their_steps_and_the_others_are_still_found():
    videos, truth = act_out([[3, 0, 1, 4, 2]] * 7)
    labels = [np.where(truth[0] == 3, 3, UNLABELLED), np.where(truth[1] == 4, 4, UNLABELLED)]
    assert share_right(fit(videos[:5], labels=labels), videos[5:], truth[5:]) > 0.9


def test_lengths_and_pauses_are_learned():
    videos, truth = act_out([[0, 0, 0, 1, BACKGROUND, 2]] * 8)
    fitted = fit(videos, steps=3, labels=truth)
    lengths = 1 / (1 - fitted["stay_in_part"][0])
    assert lengths[0] > 1.5 * lengths[1:].max()
    assert fitted["pause"][0, 1] > 2 * fitted["pause"][0, 0]


def test_names_and_order_of_the_videos_do_not_matter():
    videos, _ = act_out([WHOLE] * 5, noise=3)
    renamed = [replace(video, name=f"other{n}") for n, video in enumerate(reversed(videos))]
    first, second = discover(KEYSTEP, videos, 5), discover(KEYSTEP, renamed, 5)
    assert all(map(np.array_equal, first.labels, reversed(second.labels)))
    assert first.procedure == second.procedure


def test_confident_rows_are_more_often_right():
    videos, truth = act_out([WHOLE] * 14, noise=3)
    fitted = fit(videos[:4], labels=truth[:4])
    found = [KEYSTEP.predict(fitted, video) for video in videos[4:]]
    right = np.concatenate([it.labels for it in found]) == np.concatenate(truth[4:])
    by_confidence = np.argsort(np.concatenate([it.confidence for it in found]))
    unsure, sure = np.array_split(right[by_confidence], 2)
    assert sure.mean() > unsure.mean() + 0.1


def test_boundaries_are_finer_than_pieces():
    videos, truth = act_out([WHOLE] * 5, noise=0.1)
    long = [Video.from_features(v.name, np.repeat(v.features(), 7, axis=0)) for v in videos]
    truth = [np.repeat(steps, 7) for steps in truth]
    assert metrics.mof(truth, discover(KEYSTEP, long, 5).labels) > 0.999
    assert metrics.mof(truth, discover(Keystep(refine=False), long, 5).labels) < 0.99


def test_refining_loses_no_run():
    labels = np.array([0, 0, 0, 1, 2, 2, 2])
    points = np.array([[1.0, 0]] * 5 + [[0, 1.0]] * 2)
    assert refine_boundaries(labels, points, reach=3).tolist() == [0, 0, 0, 1, 1, 2, 2]


def test_an_unbroken_session_of_real_work(real_data):
    dataset = procbench.load_dataset(
        "openpack", real_data / "openpack", options={"cycles": "joined"}
    )
    assert procbench.run(Keystep(), dataset).results[0].metrics["jaccard"] > 0.45
