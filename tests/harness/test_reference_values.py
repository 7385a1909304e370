"""Scores on real labels that were worked out apart from this code."""

import numpy as np
import pytest

import procbench
from procbench import metrics

HEADLINE = ("step_f1", "jaccard", "segment_precision", "frame_f1")
CNC = ["cnc_f1", "cnc_iou"]


def percent(scores, names):
    return pytest.approx([100 * scores[name] for name in names], abs=0.0051)


@pytest.fixture(scope="module")
def breakfast(unpacked):
    return unpacked("breakfast/labels-frames.tar.xz")


def test_uniform_on_inria(real_data):
    outcome = procbench.run("uniform", "inria", data=real_data / "inria", steps=[7, 10, 12, 15])
    assert [percent(result.metrics, HEADLINE) for result in outcome.results] == [
        [15.48, 8.74, 38.22, 20.40],
        [15.86, 10.22, 34.84, 18.39],
        [15.22, 10.52, 31.87, 16.66],
        [14.45, 10.75, 28.19, 14.55],
    ]


def test_uniform_on_breakfast(breakfast):
    (result,) = procbench.run("uniform", "breakfast", data=breakfast).results
    assert percent(result.metrics, HEADLINE) == [38.86, 18.31, 36.25, 33.75]


def test_the_published_scorers_on_breakfast(breakfast):
    dataset = procbench.load_dataset("breakfast", breakfast, options={"background": "none"})
    names = ["cte_f1", "asot_f1", "asot_mof", "asot_miou"]
    (result,) = procbench.run("uniform", dataset, metrics=names).results
    assert percent(result.metrics, names) == [30.17, 27.96, 31.80, 17.05]
    assert percent(result.tasks["coffee"], names[:2]) == [25.41, 19.80]
    (result,) = procbench.run("uniform", dataset, steps=7, metrics=CNC).results
    assert percent(result.metrics, CNC) == [37.09, 19.53]


@pytest.mark.parametrize(
    ("steps", "names", "expected"),
    [(None, ["asot_mof", "asot_miou"], [35.68, 20.43]), (7, CNC, [31.45, 13.46])],
)
def test_the_published_scorers_on_inria(real_data, steps, names, expected):
    data = real_data / "inria"
    (result,) = procbench.run("uniform", "inria", data=data, steps=steps, metrics=names).results
    assert percent(result.metrics, names) == expected


def test_ms_tcn_metrics_on_outside_predictions(breakfast, unpacked):
    names = ["accuracy", "edit", "f1@10", "f1@25", "f1@50"]
    folder, options = unpacked("breakfast/predictions.tar.xz"), {"background": "none"}
    outcome = procbench.score(folder, "breakfast", data=breakfast, options=options, metrics=names)
    assert percent(outcome.results[0].metrics, names) == [43.30, 63.21, 57.65, 49.16, 31.79]
    assert "The predictions cover 252 of 1712 videos." in outcome.results[0].notes


def test_one_row_a_cluster_games_step_f1_but_not_jaccard(real_data):
    """This is why jaccard ranks the table."""
    whole, thinned = [], []
    for task in procbench.load_dataset("captaincook4d", real_data / "captaincook4d").tasks:
        labels = procbench.discover("kmeans", task, len(task.steps)).labels
        single = [np.full_like(video, -1) for video in labels]
        for video, kept in zip(labels, single, strict=True):
            for cluster in set(video):
                own = np.flatnonzero(video == cluster)
                kept[own[len(own) // 2]] = cluster
        for scores, found in ((whole, labels), (thinned, single)):
            scores.append([metrics.step_f1(task.truth, found), metrics.jaccard(task.truth, found)])
    (f1, jaccard), (thin_f1, thin_jaccard) = np.mean(whole, axis=0), np.mean(thinned, axis=0)
    assert thin_f1 > f1 + 0.03
    assert thin_jaccard < 0.02 < 0.1 < jaccard


@pytest.mark.parametrize("features", ["cnn", "accelerometer"])
def test_jointseqfl_beats_uniform_on_50_salads(real_data, features):
    dataset = procbench.load_dataset(
        "50salads", real_data / "50salads", options={"features": features}
    )
    ours, uniform = procbench.run(["jointseqfl", "uniform"], dataset, seeds=2).results
    assert ours.metrics["step_f1"] > uniform.metrics["step_f1"]
    assert ours.metrics["jaccard"] > uniform.metrics["jaccard"]
