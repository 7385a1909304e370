"""No change moves a score or a fingerprint unnoticed."""

import numpy as np
import pytest

import procbench
from tests.released import scores

# Another CPU may round differently, and so move a boundary by a segment or two.
TOLERANCE = 0.01


@pytest.mark.parametrize("name", scores.read())
def test_a_method_gives_its_stored_scores(name):
    pinned = scores.read()[name]
    measured = scores.measure(name)
    kept = {metric: measured[metric] for metric in pinned}
    assert kept == pytest.approx(pinned, abs=TOLERANCE)


def test_fingerprints_stay_as_records_hold_them():
    plain = procbench.Video("a", 4)
    detailed = procbench.Video(
        "bé",
        5,
        2.5,
        segment_rows=2,
        superframes=np.array([0, 3]),
        narration=(procbench.Caption(0, 1.5, "boil water"),),
        group="p1",
    )
    truth = (np.array([0, 0, -1, 1]), np.array([1, 1, 1, 0, -1]))
    tasks = [
        procbench.Task("tea", (plain, detailed), truth, ("boil", "pour")),
        procbench.Task("tea", (plain, detailed)),
        procbench.load_dataset("demo").tasks[0],
    ]
    pinned = ["aebd66ef2f70ff67", "6385656734b69350", "ef282f707876145b"]
    assert [procbench.fingerprint(task) for task in tasks] == pinned
