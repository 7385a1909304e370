import json
import os
import shutil
import sys
import tracemalloc

import numpy as np
import pytest
import yaml

import procbench
from procbench_datasets.extract import folder as extraction
from procbench_datasets.extract.encoding import Features
from procbench_datasets.extract.locking import LOCK_FILE
from tests.videos.footage import COLOUR_GRID, FRAME_INDEX, counting, scene, write_video


@pytest.fixture
def root(tmp_path):
    for name, frames in (
        ("a/videos/one.mp4", 100),
        ("a/videos/two.MKV", 40),
        ("b/videos/é.mp4", 7),
    ):
        write_video(tmp_path / "set" / name, counting(frames))
    return tmp_path / "set"


@pytest.fixture
def extract(cli, root):
    def call(*words, data=root, extractor=FRAME_INDEX):
        chosen = ("--extractor", extractor) if extractor else ()
        return cli("data", "extract", "folder", "--data", data, "--device", "cpu", *chosen, *words)

    return call


def snapshot(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != LOCK_FILE]
    return {path: path.read_bytes() for path in files}


def test_rows_superframes_and_settings(extract, root):
    (root / "dataset.yaml").write_text("background: [idle]\nsynthetic: true\n")
    assert extract("--fps", "5").returncode == 0
    assert np.load(root / "a/features/one.npy")[:, 0].tolist() == list(range(1, 100, 2))
    assert yaml.safe_load((root / "dataset.yaml").read_text()) == {
        "format_version": 1,
        "background": ["idle"],
        "synthetic": True,
        "fps": 5,
        "features": "footage.py:FrameIndex",
    }
    videos = [
        video for task in procbench.load_dataset("folder", root).tasks for video in task.videos
    ]
    assert [(v.name, v.rows, v.fps, v.segments) for v in videos] == [
        ("one", 50, 5, 5),
        ("two", 20, 5, 2),
        ("é", 3, 5, 1),
    ]


@pytest.mark.parametrize("rate", ["5", "2,5"])
def test_a_change_of_the_users_rate_is_announced(extract, root, rate):
    (root / "dataset.yaml").write_text(f"fps: {rate}\n")
    assert f"fps was {rate} and is now 1" in extract("--fps", "1").stdout


def test_it_resumes_with_the_same_extractor_rate_and_fit(extract, root):
    extract("--fps", "3", "-p", "cells=4", extractor=COLOUR_GRID)
    before = snapshot(root)
    assert "0 extracted, 3 already done" in extract(extractor=None).stdout
    assert snapshot(root) == before

    shutil.copy(root / "a/videos/one.mp4", root / "b/videos/new.mp4")
    write_video(root / "a/videos/two.MKV", counting(20))
    assert "2 extracted, 2 already done" in extract(extractor=None).stdout
    assert (root / "b/features/new.npy").read_bytes() == before[root / "a/features/one.npy"]
    assert np.load(root / "a/features/two.npy").shape == (6, 48)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_unicode_resumes(extract, root):
    shutil.copy(root / "a/videos/one.mp4", root / "a/videos" / os.fsdecode(b"caf\xe9.mp4"))
    extract()
    assert "0 extracted, 4 already done" in extract().stdout


def test_an_interrupted_run_leaves_no_half_file(extract, root, monkeypatch):
    def interrupted(videos, *more):
        for video in videos:
            yield Features(video, np.ones((2, 3)))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(extraction, "encode_videos", interrupted)
        assert extract().returncode != 0
    assert list((root / "a/features").iterdir()) == []
    assert "3 extracted" in extract().stdout


def test_resuming_removes_what_a_kill_left_open(extract, root):
    left = root / "a/features/.0123456789abcdef.partial"
    left.parent.mkdir()
    left.write_bytes(b"half")
    assert extract().returncode == 0
    assert not left.exists()


MINE = """import procbench
class Mine(procbench.Extractor):
    def encoder(self, fitted, device): return lambda batch: [[1.0]] * len(batch)
"""
EDITED = "extracted with another version of mine.py:Mine"


def test_features_of_two_versions_of_a_file_never_mix_in_silence(extract, root, tmp_path):
    def warns(code, *words):
        (tmp_path / "mine.py").write_bytes(code.encode())
        done = extract(*words, data=root / "b", extractor="mine.py:Mine")
        assert done.returncode == 0
        return EDITED in done.stderr

    edited = MINE.replace("1.0", "2.0")
    assert not warns(MINE)
    assert warns(edited)
    assert not warns(MINE.replace("\n", "\r\n"))  # The edit has made no features yet.
    shutil.copy(root / "b/videos/é.mp4", root / "b/videos/new.mp4")
    assert warns(edited)
    assert warns(edited) and warns(MINE)
    assert not warns(edited, "--force")
    assert not warns(edited)


def test_a_manifest_without_versions_resumes(extract, root):
    extract(data=root / "b")
    record = json.loads((root / "b/extraction.json").read_text())
    del record["file_versions"]
    (root / "b/extraction.json").write_text(json.dumps(record))
    done = extract(data=root / "b")
    assert ("1 already done" in done.stdout, done.stderr) == (True, "")


def test_extractors_that_differ_only_in_their_paths_are_told_apart(extract, root, tmp_path):
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "mine.py").write_text(MINE)
        done = extract(data=root / "b", extractor=f"{folder}/mine.py:Mine")
    assert "of first/mine.py:Mine at 2 fps, not of second/mine.py:Mine at 2 fps" in done.stderr


def test_broken_videos_are_reported_and_the_others_kept(extract, root):
    (root / "a/videos/empty.mp4").touch()
    (root / "a/videos/._one.mp4").touch()
    shutil.copy(root / "b/videos/é.mp4", root / "b/videos/é.mov")
    noise = np.random.default_rng(0).integers(0, 255, (60, 48, 64, 3), dtype=np.uint8)
    cut = write_video(root / "a/videos/cut.mp4", noise, movflags="faststart")
    cut.write_bytes(cut.read_bytes()[:100_000])
    done = extract(extractor=COLOUR_GRID)
    assert done.returncode == 1
    assert "2 extracted, 0 already done, 4 broken" in done.stdout
    for message in ("empty.mp4: not a readable", "cut.mp4: the file is cut short", "same name"):
        assert message in done.stderr
    assert sorted(path.name for path in root.glob("*/features/*")) == ["one.npy", "two.npy"]


@pytest.mark.parametrize(
    "change", [("--fps", "4"), ("-p", "cells=3"), ("--extractor", FRAME_INDEX)]
)
def test_features_are_never_mixed(extract, root, change):
    extract(extractor=COLOUR_GRID)
    before = snapshot(root)
    for data in (root, root / "b"):
        refused = extract(*change, data=data, extractor=None)
        assert (refused.returncode, "--force" in refused.stderr) == (2, True)
    assert snapshot(root) == before

    (root / "a/videos/two.MKV").unlink()
    assert extract(*change, "--force", extractor=None).returncode == 0
    assert [path.name for path in (root / "a/features").iterdir()] == ["one.npy"]
    assert (root / "a/features-old1/two.npy").read_bytes() == before[root / "a/features/two.npy"]


@pytest.mark.parametrize("own", ["a/features/one.npy", "c/features/x.txt", "a/superframes/one.txt"])
def test_the_users_own_files_are_never_overwritten(extract, root, own):
    (root / own).parent.mkdir(parents=True)
    (root / own).write_text("mine")
    before = snapshot(root)
    assert "files of your own" in extract().stderr
    assert extract("--force", "-p", "model=nonesuch", extractor="timm").returncode == 2
    assert snapshot(root) == before
    assert extract("--force").returncode == 0
    assert [path.read_text() for path in root.glob("*/*-old1/*")] == ["mine"]


@pytest.mark.parametrize("data", ["", "set/a", "set/a/videos"])
def test_the_folder_may_be_too_high_or_too_deep(extract, root, tmp_path, data):
    (root / "dataset.yaml").write_text("fps: 1\n")
    (root / "a/labels").mkdir()
    assert extract(data=tmp_path / data).returncode == 0
    assert len(np.load(root / "a/features/one.npy")) == 10
    assert list(tmp_path.rglob("extraction.json")) == [root / "extraction.json"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--fps", "0"), "fps must be"),
        (("--fps", "nan"), "fps must be"),
        (("--jobs", "0"), "--jobs must be"),
        (("--jobs", "2", "--scheduler", "tcp://127.0.0.1:1"), "not both"),
        (("--device", "mps"), "no float64"),
        (("--extractor", "vgg16-fc"), "Did you mean 'vgg16-fc2'"),
        (("--extractor", FRAME_INDEX.replace("FrameIndex", "scene")), "not a subclass"),
        (("--extractor", "mine.py"), "as in mine.py:MyExtractor"),
        (("--extractor", COLOUR_GRID, "-p", "cells=0"), "at least 1 x 1"),
        (("--out", "set/a/videos/one.mp4"), "must name a folder"),
        (("-p", "cell=3"), "Unknown"),
        (("--data", "nowhere"), "not a folder"),
    ],
)
def test_wrong_input(extract, root, words, message):
    before = snapshot(root)
    done = extract(*words)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert snapshot(root) == before


@pytest.mark.parametrize("name", ["extraction.json", "extraction.npz"])
def test_a_damaged_record_is_named(extract, root, name):
    extract()
    (root / name).write_text("{")
    (root / "a/features/one.npy").unlink()
    done = extract()
    assert (done.returncode, name in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("answer", "message"),
    [("batch[:, 0]", "gave shape"), ("[[1.0]]", "gave shape"), ("batch[:, 0, 0, 0] * nan", "NaN")],
)
def test_a_wrong_answer_from_an_extractor_is_not_saved(extract, root, tmp_path, answer, message):
    (tmp_path / "mine.py").write_text(
        "from math import nan\nimport procbench\nclass Mine(procbench.Extractor):\n"
        f"    def encoder(self, fitted, device): return lambda batch: {answer}"
    )
    done = extract(extractor="mine.py:Mine")
    assert (done.returncode, message in done.stderr) == (1, True)
    assert not (root / "a/features/one.npy").exists()


@pytest.mark.slow
def test_memory_does_not_grow_with_the_videos_length(extract, tmp_path):
    peaks = []
    for lap, seconds in enumerate((4, 4, 40)):  # The first lap pays for the imports.
        folder = tmp_path / f"lap{lap}"
        write_video(folder / "a.mp4", scene([0], [seconds], 5, np.random.default_rng(0)), 5)
        (tmp_path / "wide.py").write_text(
            "import procbench\nclass Wide(procbench.Extractor):\n"
            "    def encoder(self, fitted, device): return lambda batch: batch[:, 0, :, :, 0]"
            ".reshape(len(batch), -1)"
        )
        tracemalloc.start()
        assert extract("--fps", "8", data=folder, extractor="wide.py:Wide").returncode == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    # The long video's features alone are 64 MB. The decoder may be one batch of 1.2 MB ahead.
    assert peaks[2] < peaks[1] + 3e6


@pytest.mark.parametrize("fps", [0.7, 2, 15])
def test_a_real_videos_rows_line_up_with_its_labels(extract, real_data, tmp_path, fps):
    labels, task = _real_task(real_data, tmp_path)
    assert extract("--fps", fps, data=task).returncode == 0
    (loaded,) = procbench.load_dataset("folder", task).tasks
    names = [*loaded.steps, "background"]
    middles = (np.arange(round(943 / 15 * fps)) + 0.5) / fps
    assert [names[step] for step in loaded.truth[0]] == [labels[int(t * 15)] for t in middles]


@pytest.mark.slow
def test_pretrained_features_of_a_real_video_follow_its_steps(extract, real_data, tmp_path):
    _, task = _real_task(real_data, tmp_path)
    assert extract("--fps", "1", data=task, extractor=None).returncode == 0
    record = json.loads((task / "extraction.json").read_text())
    assert record["params"]["model"] == "resnet18.a1_in1k"
    (loaded,) = procbench.load_dataset("folder", task).tasks
    features, truth = loaded.videos[0].features(), loaded.truth[0]
    assert features.shape == (63, 512)
    distances = np.linalg.norm(features[:, None] - features, axis=2) + np.eye(63) * 1e9
    assert np.mean(truth[distances.argmin(axis=1)] == truth) > 0.4  # Chance is near 0.1.


def _real_task(real_data, tmp_path):
    task = tmp_path / "gtea"
    for part, name in (("videos", "S1_Cheese_C1.mp4"), ("labels", "S1_Cheese_C1.txt")):
        (task / part).mkdir(parents=True)
        shutil.copyfile(real_data / "video" / name, task / part / name)
    return (task / "labels/S1_Cheese_C1.txt").read_text().split(), task
