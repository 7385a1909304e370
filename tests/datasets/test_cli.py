import json

import numpy as np
import pytest

import procbench
from procbench_datasets.check.report import build_report
from tests.datasets.helper import features, lines, load, write


@pytest.fixture
def root(tmp_path):
    files = {
        "dataset.yaml": "fps: 2\n",
        "[red]tea/features/one.npy": features(20),
        "[red]tea/labels/one.txt": lines(["bg"] * 10 + ["a"] * 5 + ["b"] * 5),
        "[red]tea/features/two.npy": features(40),
        "[red]tea/labels/two.txt": lines(["bg"] * 20 + ["a"] * 20),
    }
    return write(tmp_path / "data", files)


def test_check_gives_the_statistics(cli, root):
    done = cli("data", "check", "folder", "--data", root, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["problems"]) == (0, [])
    assert report["total"] == report["tasks"]["[red]tea"]
    assert report["total"] == {
        "videos": 2,
        "groups": 0,
        "rows": 60,
        "steps": 2,
        "steps_per_video": 1.5,
        "foreground_ratio": 0.5,
        "mean_seconds": 15,
        "hours": 30 / 3600,
        "with_features": 2,
        "with_narration": 0,
    }


def test_check_shows_every_problem_and_both_layouts(cli, root):
    broken = {
        "[red]tea/features/one.npy": features(20) * np.nan,
        "[red]tea/labels/three.csv": "a,3,1\n",
        "[red]tea/subtitles/two.srt": "words",
    }
    done = cli("data", "check", "folder", "--data", write(root, broken))
    assert done.returncode == 2
    for text in (
        "3 problems",
        *broken,
        "Layout expected",
        "Layout found: a folder for each",
        "\n[red]tea ",
    ):
        assert text in done.stdout


def test_check_without_data(cli):
    done = cli("data", "check", "procel")
    assert (done.returncode, done.stdout) == (2, "")
    assert "data sample procel" in done.stderr
    assert (
        "No procel data"
        in json.loads(cli("data", "check", "procel", "--json").stdout)["problems"][0]
    )


def test_check_holds_another_adapter_to_its_promises():
    videos = (
        procbench.Video("fails", 3, read=lambda: 1 / 0),
        procbench.Video("short", 3, read=lambda: features(2)),
        procbench.Video.from_features("nan", [[np.nan]]),
        procbench.Video.from_features("narrow", features(3, 2)),
        procbench.Video.from_features("wide", features(3, 5)),
    )
    report = build_report("theirs", procbench.Dataset((procbench.Task("t", videos),)), "")
    causes = ["ZeroDivisionError", "shape (2, 4)", "NaN", "2 in narrow, 5 in wide"]
    assert all(cause in problem for cause, problem in zip(causes, report["problems"], strict=True))
    assert report["total"]["steps"] is None


@pytest.mark.parametrize(
    ("name", "options", "narrated"),
    [("procel", {}, True), ("inria", {}, True), ("breakfast", {"splits": "1,2"}, False)],
)
def test_a_sample_loads_as_synthetic(cli, tmp_path, name, options, narrated):
    assert cli("data", "sample", name, "--data", "sample").returncode == 0
    assert cli("data", "check", name, "--data", "sample").returncode == 0
    dataset = load(name, tmp_path / "sample", **options)
    assert dataset.synthetic and not dataset.notes
    for task in dataset.tasks:
        assert len(task.videos) >= 8 and len(task.steps) >= 6
        assert all(bool(video.narration) == narrated for video in task.videos)


def test_a_sample_touches_no_file_of_the_user(cli, root):
    before = sorted(root.rglob("*"))
    done = cli("data", "sample", "procel", "--data", root)
    assert done.returncode == 2 and "not an empty folder" in done.stderr
    assert sorted(root.rglob("*")) == before
    assert "procel, inria, breakfast" in cli("data", "sample", "demo", "--data", "new").stderr
