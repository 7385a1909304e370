"""ProceL from a download to a score, with rendered videos and annotations in the real layout."""

import json
import shutil

import numpy as np
import pytest
from scipy.io import savemat

import procbench
from procbench_datasets.video.container import probe
from procbench_datasets.video.decode import decode_frames
from tests.videos.footage import scene, write_video

pytestmark = pytest.mark.slow

STEPS = ["grind", "fill", "brew", "pour"]
RATES = (10, 12, 15)
INTRO = 2.5


def cells(values):
    column = np.empty((len(values), 1), object)
    for index, value in enumerate(values):
        column[index, 0] = value
    return column


@pytest.fixture
def published(server, tmp_path):
    """Serves the archive and the videos, and gives each video's annotated length."""
    rng = np.random.default_rng(0)
    task = tmp_path / "published/ProceL_dataset/make_coffee"
    task.mkdir(parents=True)
    lines, times, superframes, lengths = [], [], [], {}
    for index in range(7):
        name, rate = f"make_coffee_{2 * index + 1:04}", RATES[index % 3]
        shown = [-1, 0, 1, 2, 3, -1]
        seconds = np.array([2, *rng.integers(3, 12, 4), 2])
        ends = np.cumsum(seconds)
        # What is trimmed off shows the last step, so a wrong cut would cost.
        pictures = scene([3, *shown, 0], [INTRO, *seconds, 3], rate, rng)
        video = write_video(tmp_path / "published/video.mp4", pictures, rate)
        server.files[f"/{name}.mp4"] = video.read_bytes()
        lines.append(f"{server.url}/{name}.mp4\t{name}\t{INTRO}\t{INTRO + ends[-1]}")
        times.append(cells([np.array([ends[step : step + 2]], float) for step in range(4)]))
        superframes.append(np.column_stack([np.arange(ends[-1]), np.arange(ends[-1]) + 1.0]))
        lengths[name] = ends[-1]
    (task / "readme.txt").write_text("\r\n".join(lines))
    content = {"grammar": STEPS, "key_steps_time": times, "superframe_time": superframes}
    savemat(task / "data.mat", {key: cells(values) for key, values in content.items()})
    archive = tmp_path / "published/archive"
    shutil.make_archive(archive, "zip", tmp_path / "published", "ProceL_dataset")
    server.files["/ProceL_dataset.zip"] = archive.with_suffix(".zip").read_bytes()
    return lengths


def test_fetch_extract_and_run(cli, server, published, tiny_model, tmp_path):
    data = ("--data", tmp_path / "procel")
    videos = tmp_path / "procel/make_coffee/videos"
    del server.files["/make_coffee_0005.mp4"], published["make_coffee_0005"]
    server.faults["/ProceL_dataset.zip"] = ["cut"]
    server.faults["/make_coffee_0003.mp4"] = [None, "cut"]  # yt-dlp looks before it downloads.

    fetched = cli("data", "fetch", "procel", *data, "--from", server.url, "--yes")
    assert fetched.returncode == 1
    assert "6 fetched, 0 already there, 1 missing" in fetched.stdout
    assert "make_coffee/make_coffee_0005" in fetched.stderr
    assert "404" in fetched.stderr
    assert server.starts("/make_coffee_0003.mp4")[-1] > 0
    lengths = {path.stem: probe(path).duration for path in videos.iterdir()}
    assert lengths == pytest.approx(published, abs=0.5)
    first = next(decode_frames(videos / "make_coffee_0001.mp4")).frame.to_ndarray(format="rgb24")
    assert np.ptp(first[24, 32]) < 20  # The grey table, and not the disc of the intro.

    server.requests.clear()
    assert "0 fetched, 6 already there" in cli(*fetched.args).stdout
    assert {path for path, _ in server.requests} == {"/make_coffee_0005.mp4"}

    extracted = cli(
        "data", "extract", "procel", *data, "-p", f"model={tiny_model}", "-p", "size=64"
    )
    assert extracted.returncode == 0, extracted.stderr
    (task,) = procbench.load_dataset("procel", tmp_path / "procel").tasks
    for video, truth in zip(task.videos, task.truth, strict=True):
        # Pictures and annotations line up: the features jump just where the steps change.
        jumps = np.linalg.norm(np.diff(video.features(), axis=0), axis=1)
        assert sorted(np.argsort(-jumps)[:5]) == np.flatnonzero(np.diff(truth)).tolist()

    ran = cli("run", "--method", "jointseqfl,uniform", "--dataset", "procel", *data, "--json")
    assert ran.returncode == 0, ran.stderr
    results = json.loads(ran.stdout)["results"]
    scores = {result["method"]: result["metrics"]["step_f1"] for result in results}
    assert scores["jointseqfl"] > scores["uniform"]


def test_links_that_give_no_usable_video_are_listed(cli, server, tmp_path):
    task = tmp_path / "source/tie_tie"
    whole = write_video(task / "a.mp4", scene([0], [3], 10, np.random.default_rng(0)))
    server.files |= {"/good.mp4": whole.read_bytes(), "/junk.mp4": bytes(range(256)) * 9}
    server.files["/page"] = b"<html><body>This video is private.</body></html>"
    lines = ["good.mp4\t100%(id)s", "junk.mp4\tjunk", "page\tpage", "good.mp4\tlate\t50\t60"]
    (task / "readme.txt").write_text("\n".join(f"{server.url}/{line}" for line in lines))
    (task / "data.mat").touch()
    archive = shutil.make_archive(tmp_path / "archive", "zip", task.parent)

    done = cli("data", "fetch", "procel", "--data", "100%(id)s", "--from", archive, "-y")
    assert done.returncode == 1
    videos = tmp_path / "100%(id)s/tie_tie/videos"
    assert [path.name for path in videos.iterdir()] == ["100%(id)s.mp4"]
    listed = [line.split()[0] for line in done.stderr.splitlines() if line.startswith("  ")]
    assert listed == ["tie_tie/junk", "tie_tie/page", "tie_tie/late"]
