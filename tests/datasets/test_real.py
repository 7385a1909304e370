import numpy as np
import pytest

from procbench import io
from tests.datasets.helper import load


def videos(dataset):
    return [video for task in dataset.tasks for video in task.videos]


@pytest.fixture(scope="module")
def breakfast(unpacked):
    return load("breakfast", unpacked("breakfast/labels-frames.tar.xz"))


def test_breakfast_frames(breakfast):
    assert (len(breakfast.tasks), len(videos(breakfast))) == (10, 1712)
    assert sum(video.rows for video in videos(breakfast)) == 3_590_899
    assert len({(task.name, v.group) for task in breakfast.tasks for v in task.videos}) == 503


def test_breakfast_splits_equal_the_published_ones(unpacked):
    root = unpacked("breakfast/labels-frames.tar.xz")
    listed = [(root / f"splits/test.split{n}.bundle").read_text().split()[1:] for n in (1, 2)]
    names = {line.split("/")[-1].removesuffix(".txt") for split in listed for line in split}
    assert {video.name for video in videos(load("breakfast", root, splits="1,2"))} == names


def test_breakfast_xml_against_frames(breakfast, unpacked):
    xml = load("breakfast", unpacked("breakfast/labels-xml.tar.xz"))
    pairs = list(zip(videos(xml), videos(breakfast), strict=True))
    assert np.median([spans.rows - frames.rows for spans, frames in pairs]) == 4
    assert sum(not io.lengths_agree(spans.rows, frames.rows) for spans, frames in pairs) == 33


def test_breakfast_predictions(breakfast, unpacked):
    found = io.find_predictions(unpacked("breakfast/predictions.tar.xz"), breakfast.tasks)
    assert len(found) == 252
    by_name = {video.name: video for video in videos(breakfast)}
    for (_, name), path in found.items():
        labels = io.read_prediction(path, by_name[name])
        assert [labels.names[i] for i in labels.ids] == path.read_text().splitlines()[-1].split()


def test_breakfast_features(real_data):
    found = videos(load("breakfast", real_data / "breakfast/coffee-sample"))
    assert [video.rows for video in found] == [917, 1119, 472, 271, 571]
    expected = np.loadtxt(found[3].sources[0]).astype(np.float32)
    np.testing.assert_array_equal(found[3].features(), expected)


def test_inria(real_data):
    dataset = load("inria", real_data / "inria")
    steps = {task.name: len(task.steps) for task in dataset.tasks}
    assert steps == {"changing_tire": 11, "coffee": 10, "cpr": 7, "jump_car": 12, "repot": 8}
    distinct = [len({*ids.tolist()} - {-1}) for task in dataset.tasks for ids in task.truth]
    assert (len(distinct), round(np.mean(distinct), 2)) == (148, 7.11)


@pytest.mark.slow
def test_crosstask(unpacked):
    dataset = load("crosstask", unpacked("crosstask/crosstask_release.tar.xz"))
    ids = [video.name.partition("_")[2] for video in videos(dataset)]
    assert (len(dataset.tasks), len(ids)) == (18, 2750)
    assert (sum("_" in name for name in ids), sum(name[0] == "-" for name in ids)) == (392, 42)


def test_captaincook(real_data, tmp_path):
    dataset = load("captaincook4d", real_data / "captaincook4d")
    assert (len(dataset.tasks), len(videos(dataset))) == (4, 63)
    assert "63 of 384" in dataset.notes[0]
    assert videos(dataset)[0].features().shape[1] == 768
    for part in ("annotation_csv", "metadata"):
        (tmp_path / part).symlink_to(real_data / "captaincook4d" / part)
    labels = load("captaincook4d", tmp_path)
    assert (len(labels.tasks), len(videos(labels))) == (24, 384)
    assert all(video.group for video in videos(labels))


def test_salads(real_data):
    cnn = load("50salads", real_data / "50salads")
    assert [(len(task.videos), len(task.steps)) for task in cnn.tasks] == [(10, 17)] * 3
    assert videos(cnn)[0].features().shape == (1043, 128)
    sensors = load("50salads", real_data / "50salads", features="accelerometer")
    assert (len(sensors.tasks), len(videos(sensors)), sensors.supervised_features) == (1, 30, False)
    spread = np.concatenate([video.features() for video in videos(sensors)]).std(0, dtype=float)
    np.testing.assert_allclose(spread[spread > 0], 1, rtol=1e-4)
