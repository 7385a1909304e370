import json
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest

import procbench
from procbench import Segmentation, Video, io
from procbench_discover.exports import span_files
from procbench_discover.extraction import ExtractorChoice, cache_folder
from procbench_discover.procedure import build_procedure
from tests.discover.scripted import read_csv
from tests.videos.footage import COLOUR_GRID, scene, write_video

NAMES = ["<script>alert(1)<", "=1+1", '[red]café & "tea"']
QUICK = ("--method", "kmeans", "--steps", "3", "--device", "cpu")


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """Three steps of equal length, whose colours are 2, 0 and 1."""
    folder = tmp_path_factory.mktemp("recordings") / "<b>job"
    for seed, name in enumerate(NAMES):
        write_video(
            folder / f"{name}.mp4", scene([2, 0, 1], [8] * 3, 5, np.random.default_rng(seed)), 5
        )
    return folder


@pytest.fixture
def features(tmp_path):
    folder = tmp_path / "features of a job"
    folder.mkdir()
    for name in "abc":
        noise = np.random.default_rng(ord(name)).normal(0, 0.01, (60, 3))
        np.save(folder / f"{name}.npy", np.eye(3).repeat(20, axis=0) + noise)
    return folder


def test_from_videos_to_a_procedure(cli, recordings, tmp_path):
    before = sorted(recordings.rglob("*"))
    words = ("discover", recordings, *QUICK, "--extractor", COLOUR_GRID, "-p", "extractor.cells=1")
    done = cli(*words, "--names", "<script>,=1+1,a --> b")
    assert done.returncode == 0, done.stderr
    assert sorted(recordings.rglob("*")) == before

    out = tmp_path / "procedure"
    document = json.loads((out / "procedure.json").read_text())
    assert (document["format_version"], document["order"]) == (1, [1, 2, 3])
    assert [video["name"] for video in document["videos"]] == NAMES
    for video in document["videos"]:
        assert [span["step"] for span in video["spans"]] == [1, 2, 3]
        assert [span["end"] for span in video["spans"]] == pytest.approx([8, 16, 24], abs=1)

    table = read_csv(out / "steps.csv")
    assert {row[0] for row in table[1:]} == {NAMES[0], "'=1+1", NAMES[2]}
    assert [row[1] for row in table[:4]] == ["step", "<script>", "'=1+1", "a --> b"]
    assert read_csv(out / "steps/=1+1.csv")[1:] == [row[1:] for row in table[4:7]]
    with av.open(str(out / "steps/=1+1.vtt")) as chapter_file:
        cues = [(p.pts / 1000, bytes(p).decode()) for p in chapter_file.demux() if p.size]
    starts = [span["start"] for span in document["videos"][1]["spans"]]
    assert cues == list(zip(starts, ["&lt;script&gt;", "=1+1", "a --&gt; b"], strict=True))

    assert "0 extracted, 3 already done" in cli(*words).stdout


def test_apply_warns_of_an_extractor_that_was_edited_since(cli, recordings, tmp_path):
    own = Path(shutil.copy(COLOUR_GRID.rpartition(":")[0], tmp_path / "mine.py"))
    assert cli("discover", recordings, *QUICK, "--extractor", "mine.py:Colours").returncode == 0
    unchanged = cli("apply", "procedure", recordings)
    assert unchanged.returncode == 0, unchanged.stderr
    assert "was edited" not in unchanged.stderr

    own.write_text(own.read_text() + "\nEDITED = True\n")
    assert "mine.py:Colours was edited" in cli("apply", "procedure", recordings).stderr


def test_an_edit_to_an_extractor_in_the_home_folder_extracts_again(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    folders = set()
    for content in ("CELLS = 2", "CELLS = 4"):
        (tmp_path / "mine.py").write_text(content)
        folders.add(cache_folder(tmp_path, ExtractorChoice("~/mine.py:Colours", {}, None)))
    assert len(folders) == 2


def test_a_broken_video_is_left_out_and_named(cli, recordings, tmp_path, tiny_model):
    folder = shutil.copytree(recordings, tmp_path / "videos")
    (folder / "broken.mp4").touch()
    done = cli("discover", folder, *QUICK, "-p", f"extractor.model={tiny_model}", "--fps", "0.5")
    assert (done.returncode, "broken.mp4" in done.stderr) == (1, True)
    document = json.loads((tmp_path / "procedure/procedure.json").read_text())
    assert len(document["videos"]) == 3
    assert document["notes"] == ["Left out for lack of features: broken."]
    assert document["features"] == "timm-tiny-224"


def test_videos_without_features_are_extracted_unasked(cli, tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "job/a.mp4").touch()
    done = cli("discover", "job", *QUICK)
    assert (done.returncode, "None of the videos" in done.stderr) == (2, True)


def test_feature_files_and_the_default_method(cli, features, tmp_path):
    done = cli("discover", features, "--fps", "4", "--steps", "3")
    assert done.returncode == 0, done.stderr
    spans = io.read_spans(tmp_path / "procedure/steps/a.csv")
    assert [span.name for span in spans] == ["Step 1", "Step 2", "Step 3"]
    assert [span.end for span in spans] == pytest.approx([5, 10, 15], abs=0.5)


def test_feature_files_need_no_video_extra(features, tmp_path):
    script = (
        "import sys; sys.modules.update(av=None, cv2=None, timm=None, yt_dlp=None);"
        "from procbench.cli.main import main; main(sys.argv[1:])"
    )
    words = [sys.executable, "-c", script, "discover", features, *QUICK]
    done = subprocess.run(words, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "procedure/index.html").is_file()


@pytest.mark.skipif(sys.platform == "win32", reason="the key holds a POSIX path")
def test_the_cache_keeps_the_folder_names_of_0_1_0():
    choice = ExtractorChoice("timm", {"size": "64", "model": "m"}, 2.0)
    folder = cache_folder(Path("/recordings/café"), choice)
    assert folder == procbench.cache_folder() / "extracted" / "03c209b9092386ac"


def test_a_second_run_removes_only_its_own_stale_files(cli, features, tmp_path):
    cli("discover", features, *QUICK)
    (features / "c.npy").unlink()
    (tmp_path / "procedure/steps/notes.csv").touch()
    cli("discover", features, *QUICK)
    names = sorted(path.name for path in (tmp_path / "procedure/steps").iterdir())
    assert names == ["a.csv", "a.vtt", "b.csv", "b.vtt", "notes.csv"]


def test_each_task_gets_a_folder(cli, features, tmp_path):
    for task in ("tea", "toast"):
        shutil.copytree(features, tmp_path / "set" / task / "features")
    assert cli("discover", "set", *QUICK).returncode == 0
    assert sorted(path.parent.name for path in tmp_path.glob("procedure/*/index.html")) == [
        "tea",
        "toast",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--out", "features of a job/out"), "only read"),
        (("--method", "kmean"), "Did you mean 'kmeans'"),
        (("--method", "uniform-spaced"), "not a discovery method"),
        (("-p", "nonesuch=1"), "Unknown kmeans parameter"),
        (("--names", "a,b,c,d"), "4 names"),
        (("--names", "a,background"), "means no step"),
        (("--steps", "many"), "a number from 1, or auto"),
        (("--extractor", "timm"), "No videos"),
    ],
)
def test_wrong_input(cli, features, tmp_path, words, message):
    done = cli("discover", features, *QUICK, *words)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.rglob("index.html"))


def test_an_empty_folder(cli, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "neither videos nor feature files" in cli("discover", "empty", *QUICK).stderr


def test_steps_are_numbered_in_order_with_repeats_and_background():
    background = procbench.BACKGROUND
    labels = np.array([background, 4, 4, 1, background, 4, 0])
    videos, answers = [Video("a", 7, fps=1 / 1800)], [Segmentation(labels, np.ones(7))]
    procedure = build_procedure(videos, answers, {}, ["w", "y\n\nz", "", "", "x"], [4, 2, 1, 4])
    assert procedure.order == (0, 1, 0)
    assert span_files(procedure)["steps/a.vtt"].decode().split("\n\n")[:3] == [
        "WEBVTT",
        "1\n00:30:00.000 --> 01:30:00.000\nx",
        "2\n01:30:00.000 --> 02:00:00.000\ny z",
    ]


def test_videos_in_subfolders_are_used_and_other_files_are_named(cli, recordings, tmp_path):
    folder = shutil.copytree(recordings, tmp_path / "job")
    write_video(
        folder / "day 2/a.mxf",
        scene([2, 0], [2, 2], 25, np.random.default_rng(0)),
        25,
        codec="mpeg2video",
    )
    (folder / "b.braw").write_bytes(bytes(2**20))
    done = cli("discover", folder, *QUICK, "--extractor", COLOUR_GRID, "--json")
    (document,) = json.loads(done.stdout)["procedures"]
    assert [video["name"] for video in document["videos"]] == [*NAMES, "day 2/a"]
    assert [note.endswith(": b.braw.") for note in document["notes"]] == [True]


def test_steps_is_an_upper_limit_unless_it_is_exact(cli, features):
    def count(*words):
        done = cli("discover", features, "--method", "kmeans", "--json", *words)
        return len(json.loads(done.stdout)["procedures"][0]["steps"])

    assert [count(), count("--steps", "6"), count("--steps", "2")] == [3, 3, 2]
    assert count("--steps", "6", "--exact") > 3
