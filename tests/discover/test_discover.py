import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest

import procbench
from procbench import Discovery, Video, io
from procbench_discover.exports import video_chapters
from procbench_discover.features import _cache_folder
from procbench_discover.procedure import build_procedure
from tests.videos.footage import COLOUR_GRID, COLOURS, scene, write_video

NAMES = ["<script>alert(1)<", "=1+1", '[red]café & "tea"']
QUICK = ("--method", "kmeans", "--steps", "3")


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


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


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


def test_the_page_shows_each_steps_pictures_and_keeps_names_as_text(
    cli, recordings, browser, tmp_path
):
    cli("discover", recordings, *QUICK, "--extractor", COLOUR_GRID, "--names", "<script>,=1+1")
    page, requests = browser.new_page(viewport={"width": 380, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "procedure/index.html").as_uri())
    assert [url for url in requests[1:] if not url.startswith("data:")] == []
    assert page.locator("script, h1 b").count() == 0
    assert page.inner_text("h1") == "<b>job"
    assert page.locator("h3 span + span").all_inner_texts() == ["<script>", "=1+1", "Step 3"]
    assert page.locator("summary .name").all_inner_texts() == NAMES
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    centres = page.locator("img").evaluate_all("""images => images.map(image => {
        const context = new OffscreenCanvas(64, 48).getContext("2d");
        context.drawImage(image, 0, 0);
        return [...context.getImageData(32, 24, 1, 1).data.slice(0, 3)];
    })""")
    np.testing.assert_allclose(centres, COLOURS[[2, 0, 1]].repeat(3, axis=0), atol=15)
    page.close()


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
    folder = _cache_folder(Path("/recordings/café"), "timm", {"size": "64", "model": "m"}, 2.0)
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
    discovery = Discovery([labels], procedure=[4, 2, 1, 4])
    procedure = build_procedure([Video("a", 7, fps=1 / 1800)], discovery, ["x", "y\n\nz", "w"])
    assert procedure.order == (0, 1, 0)
    assert [step.seconds for step in procedure.steps] == [5400, 1800, 1800]
    assert video_chapters(procedure, procedure.timelines[0]).split("\n\n")[:3] == [
        "WEBVTT",
        "1\n00:30:00.000 --> 01:30:00.000\nx",
        "2\n01:30:00.000 --> 02:00:00.000\ny z",
    ]
