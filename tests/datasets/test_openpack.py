from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

import procbench
from tests.datasets.helper import SAVED_AS, load, truth, write

START = datetime(2022, 3, 29, 14, 0, tzinfo=timezone(timedelta(hours=9)))
OPERATIONS = [
    (1, "Pick", 0.4, 1.6),
    (1, "Null", 1.6, 2.1),
    (1, "Close", 2.1, 3.0),
    (2, "Pick", 3.5, 4.8),
    (2, "Close", 4.8, 5.6),
]
LABELS = "U1/annotation/openpack-operations/S1.csv"
SENSOR = "U1/atr/atr02/S1.csv"
MILLISECONDS = np.arange(0, 6000, 30)


def samples(sensor):
    return np.random.default_rng(sensor).normal(size=(len(MILLISECONDS), 6)).round(3)


def session(user="U1"):
    labels = "uuid,box,operation,start,end\n"
    for box, name, start, end in OPERATIONS:
        times = [START + timedelta(seconds=seconds) for seconds in (start, end)]
        labels += f"x,{box},{name},{times[0]},{times[1]}\n"
    files = {f"{user}/annotation/openpack-operations/S1.csv": labels}
    for sensor in range(1, 5):
        text = "unixtime,acc_x,acc_y,acc_z,gyro_x,gyro_y,gyro_z,quat_w\n"
        for offset, values in zip(MILLISECONDS, samples(sensor), strict=True):
            time = int(START.timestamp() * 1000) + offset
            text += f"{time},{','.join(map(str, values))},1\n"
        files[f"{user}/atr/atr0{sensor}/S1.csv"] = text
    return files


def literal_features():
    rows = []
    for row in range(12):
        values = []
        for sensor in range(1, 5):
            inside = samples(sensor)[row == MILLISECONDS // 500]
            values += [*inside.mean(axis=0), *np.log(inside.std(axis=0) + 0.001)]
        rows.append(values)
    return (rows - np.mean(rows, axis=0)) / np.std(rows, axis=0)


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_box_is_a_video(tmp_path, saved_as):
    files = {name: SAVED_AS[saved_as](text) for name, text in session().items()}
    (task,) = load("openpack", write(tmp_path, files)).tasks
    assert [video.name for video in task.videos] == ["U1_S1_box01", "U1_S1_box02"]
    assert [truth(task, 0), truth(task, 1)] == ["PP.CC", "PPPC"]
    assert len({video.group for video in task.videos}) == 2
    np.testing.assert_allclose(task.videos[1].features(), literal_features()[7:11], atol=1e-5)


def test_a_joined_session_is_one_video(tmp_path):
    (task,) = load("openpack", write(tmp_path, session()), cycles="joined").tasks
    assert truth(task) == ".PP.CC.PPPC."
    np.testing.assert_allclose(task.videos[0].features(), literal_features(), atol=1e-5)


def test_several_workers_are_the_groups(tmp_path):
    write(tmp_path / "v1.0.0", session("U1") | session("U2"))
    (task,) = load("openpack", tmp_path).tasks
    assert [video.group for video in task.videos] == ["U1", "U1", "U2", "U2"]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (LABELS, lambda text: text.replace("+09:00", ""), "line 2: .* no time zone"),
        (LABELS, lambda text: text.replace("+09:00", "+01:00"), "nothing during box 1"),
        (LABELS, lambda text: text.replace("2022-03-29", "29/03/2022"), "not an ISO date"),
        (SENSOR, lambda text: "\n".join(text.split("\n")[:101]), "no samples in 6 of"),
        (SENSOR, lambda text: text.replace("gyro_x", "other"), "under the header"),
        (SENSOR, lambda text: text + "1,2\n", "column"),
        (SENSOR, lambda text: "", "under the header"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, change, message):
    files = session()
    files[name] = change(files[name])
    with pytest.raises(procbench.InputError, match=f"{name}.*{message}"):
        load("openpack", write(tmp_path, files))


@pytest.mark.parametrize(
    ("cycles", "videos", "jaccard"), [("separate", 20, 44.6), ("joined", 1, 7)]
)
def test_the_published_sample(real_data, tmp_path, cycles, videos, jaccard):
    (task,) = load("openpack", real_data / "openpack", cycles=cycles).tasks
    assert (len(task.videos), len(task.steps)) == (videos, 10)
    assert task.videos[0].features().shape[1] == 48
    equal_parts = [np.arange(video.rows) * 10 // video.rows for video in task.videos]
    score = procbench.metrics.jaccard(list(task.truth), equal_parts)
    assert 100 * score == pytest.approx(jaccard, abs=0.3)
