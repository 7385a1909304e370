"""Several videos at once, in one process and on a cluster."""

import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from procbench import InputError
from procbench_datasets.extract.cluster import _check, _Order
from procbench_datasets.extract.decoding import Broken, Decoders, Finished
from procbench_datasets.extract.encoding import Features, LoadedExtractor, encode_videos
from procbench_datasets.extract.folder import extract_folder, extract_videos
from procbench_datasets.extract.locking import sole_writer
from procbench_datasets.extract.paths import find_videos
from tests.harness.helpers import wait_until
from tests.harness.loopback_cluster import Cluster
from tests.videos.footage import COLOUR_GRID, FrameIndex, counting, write_video

LENGTHS = (90, 7, 120, 33, 64, 15)


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    pictures = counting(250)
    return [
        write_video(folder / f"v{index}.mp4", pictures[20 * index :][:length])
        for index, length in enumerate(LENGTHS)
    ]


def extracted(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.parent != folder]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_any_number_of_jobs_gives_the_same_files(videos, tmp_path):
    for jobs in (1, 4):
        out = tmp_path / str(jobs)
        extract_folder(videos[0].parent, out=out, extractor=COLOUR_GRID, fps=10, jobs=jobs)
    assert extracted(tmp_path / "4") == extracted(tmp_path / "1")
    assert len(extracted(tmp_path / "4")) == 2 * len(LENGTHS)


def test_batches_are_full_and_each_video_gets_its_own_rows(videos):
    sizes, encode = [], FrameIndex().encoder({}, "cpu")

    def counted(batch):
        sizes.append(len(batch))
        return encode(batch)

    loaded = LoadedExtractor(FrameIndex(), counted, batch_rows=16)
    events = list(encode_videos(videos, loaded, 10, Decoders(3)))
    assert sizes == [16] * (sum(LENGTHS) // 16) + [sum(LENGTHS) % 16]
    for index, (video, length) in enumerate(zip(videos, LENGTHS, strict=True)):
        *parts, end = [event for event in events if event.video == video]
        assert isinstance(end, Finished)
        shown = np.concatenate([part.rows for part in parts])[:, 0]
        assert shown.tolist() == list(range(20 * index, 20 * index + length))


def test_a_wrong_row_breaks_only_its_own_video(videos):
    encode = FrameIndex().encoder({}, "cpu")

    def nan_at_frame_3(batch):
        features = np.array(encode(batch), dtype=float)
        features[features[:, 0] == 3] = np.nan
        return features

    loaded = LoadedExtractor(FrameIndex(), nan_at_frame_3, batch_rows=16)
    events = encode_videos(videos, loaded, 10, Decoders(3))
    ends = [(it.video, type(it)) for it in events if not isinstance(it, Features)]
    assert sorted(ends) == [(videos[0], Broken), *((video, Finished) for video in videos[1:])]


def test_an_error_in_the_model_ends_every_decoder(videos):
    def fails(batch):
        raise RuntimeError("out of memory")

    before = set(threading.enumerate())
    with pytest.raises(RuntimeError, match="out of memory"):
        list(encode_videos(videos, LoadedExtractor(FrameIndex(), fails, 2), 10, Decoders(4)))
    wait_until(lambda: set(threading.enumerate()) <= before, seconds=20)


def test_commands_on_one_folder_take_turns(videos, tmp_path, caplog):
    root, paths = find_videos(videos[0].parent, tmp_path)
    with ThreadPoolExecutor(2) as pool:
        with sole_writer(root):
            commands = [
                pool.submit(extract_videos, root, [own], extractor=COLOUR_GRID, device="cpu")
                for own in paths[:2]
            ]
            wait_until(lambda: caplog.text.count("waiting for it to end") == 2, seconds=20)
        assert [command.result().extracted for command in commands] == [1, 1]
    assert extract_videos(root, paths[:2]).already_done == 2


def test_a_worker_refuses_another_version_of_the_extractors_file():
    with pytest.raises(InputError, match="another version"):
        _check(_Order(COLOUR_GRID, "an earlier hash", {}, {}, 2, "cpu"))


HELD = """
import os, time
from pathlib import Path
import procbench

class Held(procbench.Extractor):
    def picture_size(self):
        return 2, 2

    def fit(self, sample, device):
        return {"mean": next(iter(sample)).mean(axis=0)}

    def encoder(self, fitted, device):
        def encode(batch):
            Path(__file__).with_name(f"{os.getpid()}.pid").touch()
            while Path(__file__).with_name("hold").exists():
                time.sleep(0.01)
            return (batch - fitted["mean"]).reshape(len(batch), -1)

        return encode
"""


@pytest.mark.slow
def test_two_workers_give_the_same_files_though_one_is_killed(videos, command, tmp_path):
    """And once the scheduler is killed too, the command ends with one message."""
    (tmp_path / "held.py").write_text(HELD)
    extractor, hold = f"{tmp_path / 'held.py'}:Held", tmp_path / "hold"
    extract_folder(videos[0].parent, out=tmp_path / "alone", extractor=extractor)

    def encoding():
        return {int(path.stem) for path in tmp_path.glob("*.pid")} - {os.getpid()}

    def start(out):
        for path in tmp_path.glob("*.pid"):
            path.unlink()
        hold.touch()
        words = ["data", "extract", "folder", "--data", videos[0].parent, "--out", out]
        words += ["--extractor", "held.py:Held", "--scheduler", cluster.address]
        return subprocess.Popen([*command, *words], cwd=tmp_path, stderr=subprocess.PIPE, text=True)

    with closing(Cluster(tmp_path / "scheduler.json")) as cluster:
        cluster.add_worker()
        cluster.add_worker()
        client = start("shared")
        wait_until(lambda: encoding() == {worker.pid for worker in cluster.workers})
        cluster.workers[0].kill()
        hold.unlink()
        assert (client.communicate(timeout=120)[1], client.returncode) == ("", 0)
        assert extracted(tmp_path / "shared") == extracted(tmp_path / "alone")

        client = start("lost")
        wait_until(encoding)
        cluster.scheduler.kill()
        (message,) = client.communicate(timeout=120)[1].splitlines()
        assert "Lost the Dask scheduler" in message and client.returncode == 1
        assert extracted(tmp_path / "lost") == {}
