import io
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image

from procbench import InputError
from procbench_datasets.extract.rows import row_pictures
from procbench_datasets.extract.sampling import sample_batches
from procbench_datasets.video.container import probe
from procbench_datasets.video.decode import decode_frames
from procbench_datasets.video.scaling import Scaler
from procbench_datasets.video.seek import thumbnail
from procbench_datasets.video.trim import trim
from tests.videos.footage import FrameIndex, counting, index_of, write_video

CONTAINERS = [
    ("a.mp4", "libx264"),
    ("a.mkv", "libx264"),
    ("a.ts", "libx264"),
    ("a.webm", "libvpx-vp9"),
    ("a.avi", "mpeg4"),
    ("a.mpg", "mpeg1video"),
]


def shown_at_rows(path, fps):
    rows = row_pictures(decode_frames(path), FrameIndex(), fps)
    return [[index_of(picture) for picture in row] for row in rows]


def literal_rows(times, duration, fps):
    """For each row and offset, the last frame that had begun by then."""
    middles = [(row + 0.5) / fps for row in range(10_000)]
    middles = [middle for middle in middles if middle + 1e-6 < duration] or middles[:1]
    return [
        [
            max(0, sum(time <= middle + offset + 1e-6 for time in times) - 1)
            for offset in FrameIndex.offsets
        ]
        for middle in middles
    ]


def jpeg_index(jpeg):
    return index_of(np.asarray(Image.open(io.BytesIO(jpeg))))


@pytest.mark.parametrize(("name", "codec"), CONTAINERS)
def test_every_container_gives_the_picture_of_each_time(tmp_path, name, codec):
    path = write_video(tmp_path / name, counting(100), 25, codec=codec)
    assert probe(path).duration == pytest.approx(4, abs=0.1)
    assert probe(path).fps == 25
    for fps in (0.1, 1, 7.5, 25, 60):
        assert shown_at_rows(path, fps) == literal_rows(np.arange(100) / 25, 4, fps)
    times = (0, 0.5, 1.9, 2.41, 3.95, 99)
    assert [jpeg_index(thumbnail(path, time)) for time in times] == [0, 12, 47, 60, 98, 99]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_frame_rate_and_a_late_start(tmp_path, name):
    times = np.cumsum([0, *[0.04] * 30, *[0.5] * 6, 3.0, *[0.1] * 22])
    path = write_video(tmp_path / name, counting(60), times=times + 5)
    expected = literal_rows(times, times[-1] + 0.1, 3)
    assert shown_at_rows(path, 3) == expected
    assert jpeg_index(thumbnail(path, 6.0)) == 36


def test_recordings_joined_end_to_end_play_on(tmp_path):
    part = write_video(tmp_path / "part.ts", counting(50), 25).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part + part)
    assert [row[0] for row in shown_at_rows(tmp_path / "joined.ts", 1)] == [12, 37, 12, 37]


@pytest.mark.parametrize(
    ("fps", "expected"),
    [(0.5, [10, 30, 50, 70, 90, 10, 30, 50]), (0.2, [25, 75, 25]), (0.01, [99, 59])],
)
def test_the_sample_to_fit_is_spread_over_all_videos(tmp_path, fps, expected):
    videos = [write_video(tmp_path / f"{frames}.mp4", counting(frames)) for frames in (100, 60)]
    batches = sample_batches(videos, [10, 6], FrameIndex(), fps)
    assert [index_of(row[0]) for batch in batches for row in batch] == expected


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_rotated_videos_come_upright(tmp_path, degrees):
    upright = counting(200)[178]
    stored = np.ascontiguousarray(np.rot90(upright, -degrees // 90))
    path = write_video(tmp_path / "a.mp4", [stored] * 5, rotation=degrees)
    picture = Scaler(12, 32)(next(decode_frames(path)).frame)
    assert (picture.shape, index_of(picture)) == ((12, 32, 3), 178)
    assert Image.open(io.BytesIO(thumbnail(path, 0))).size == (64, 48)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {})])
def test_a_file_cut_short_is_refused(tmp_path, name, options):
    pictures = np.random.default_rng(0).integers(0, 255, (60, 48, 64, 3), dtype=np.uint8)
    path = write_video(tmp_path / name, pictures, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"{name}: the file is cut short"):
        list(decode_frames(path))


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", bytes(range(256)) * 20])
def test_what_is_no_video_is_named(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    for read in (probe, lambda path: list(decode_frames(path)), lambda path: thumbnail(path, 1)):
        with pytest.raises(InputError, match=r"a\.mp4: not a readable video"):
            read(tmp_path / "a.mp4")


def test_an_absurd_timestamp_is_refused_before_any_row_is_made(tmp_path):
    path = write_video(tmp_path / "a.mkv", counting(2), times=[0, 500_000])
    with pytest.raises(InputError, match="limit of 48 hours"):
        next(decode_frames(path))


def test_a_name_with_a_colon_is_a_file(tmp_path, monkeypatch):
    path = write_video(tmp_path / "take:1.mp4", counting(10))
    monkeypatch.chdir(tmp_path)
    assert probe(path.relative_to(tmp_path)).duration == 1


@pytest.mark.parametrize(("name", "codec"), [CONTAINERS[0], CONTAINERS[1], CONTAINERS[3]])
@pytest.mark.parametrize(("start", "end"), [(0, 3.0), (1.7, 6.0), (2.4, None), (5.0, 60.0)])
def test_a_trim_starts_on_the_exact_frame(tmp_path, name, codec, start, end):
    source = write_video(tmp_path / name, counting(100), codec=codec)
    with (tmp_path / "cut.mp4").open("wb") as file:
        trim(source, file, start, end)
    expected = list(range(round(start * 10), min(100, round((end or 10) * 10))))
    shown = [row[0] for row in shown_at_rows(tmp_path / "cut.mp4", 10)]
    assert shown == expected[: len(shown)]
    assert len(shown) >= len(expected) - 3
    assert probe(tmp_path / "cut.mp4").duration == pytest.approx(len(shown) / 10)
    assert jpeg_index(thumbnail(tmp_path / "cut.mp4", 0.25)) == expected[2]


def test_a_trim_past_the_end_is_refused(tmp_path):
    with pytest.raises(InputError, match="no picture after 20 s"):
        trim(write_video(tmp_path / "a.mp4", counting(30)), io.BytesIO(), 20, 30)


def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        video = container.add_stream("mpeg4", rate=10, width=64, height=48)
        audio = container.add_stream("pcm_s16le", rate=8000, layout="mono")
        for picture in counting(20):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 48_000), np.int16), "s16", "mono")
        sound.sample_rate = 8000
        container.mux([*video.encode(), *audio.encode(sound), *audio.encode()])
    assert probe(tmp_path / "a.mkv").duration == pytest.approx(2)
    assert len(list(decode_frames(tmp_path / "a.mkv"))) == 20


def test_without_the_video_extra_the_commands_load_and_say_what_to_install(tmp_path):
    script = (
        "import sys; sys.modules.update(av=None, torch=None, yt_dlp=None, cv2=None, timm=None);"
        "from procbench.cli.main import main; main(['data', 'extract', 'folder', '--data', '.'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.returncode == 2
    assert 'pip install ".[video]"' in done.stderr
    assert "Traceback" not in done.stderr


def test_a_tag_that_is_not_utf_8_does_not_stop_a_video(tmp_path):
    path = write_video(tmp_path / "a.mkv", counting(20))
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("latin-1")))
    assert len(list(decode_frames(path))) == 20
