import av
import numpy as np
import pytest

from procbench_datasets.extract.folder import extract_folder
from procbench_datasets.video.playable import plays_in_browsers, write_playable_copy
from tests.videos.footage import COLOUR_GRID, counting, index_of, write_video


@pytest.mark.parametrize(
    ("name", "codec", "plays"),
    [
        ("a.MP4", "libx264", True),
        ("a.webm", "libvpx", True),
        ("a.mp4", "mpeg4", False),
        ("a.mkv", "libx264", False),
        ("a.mxf", "mpeg2video", False),
    ],
)
def test_a_copy_plays_in_browsers_and_keeps_the_times(tmp_path, name, codec, plays):
    original = write_video(tmp_path / name, counting(50), 25, codec=codec)
    assert plays_in_browsers(original) == plays
    copy = tmp_path / "copy.mp4"
    with copy.open("wb") as file:
        write_playable_copy(original, file)
    assert plays_in_browsers(copy)
    with av.open(str(copy)) as container:
        frames = list(container.decode(video=0))
    assert len(frames) == 30
    shown = [index_of(frame.to_ndarray(format="rgb24")) for frame in frames]
    assert shown == [int(frame.time * 25 + 1e-6) for frame in frames]


def write_with_matrix(path, matrix):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 10, {"x264-params": f"colormatrix={matrix}"})
        stream.height, stream.width = 48, 64
        for picture in np.zeros((20, 48, 64, 3), np.uint8):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


def test_colours_that_change_half_way_stop_only_their_video(tmp_path):
    """As where two recordings were joined."""
    parts = [write_with_matrix(tmp_path / "part.ts", it).read_bytes() for it in ("bt709", "YCgCo")]
    write_video(tmp_path / "set/b.mp4", counting(10))
    (tmp_path / "set/a.mpg").write_bytes(b"".join(parts))
    summary = extract_folder(tmp_path / "set", extractor=COLOUR_GRID, device="cpu")
    assert summary.extracted == 1
    (message,) = summary.broken
    assert "a.mpg: FFmpeg can't convert its colours" in message


@pytest.mark.parametrize("matrix", ["YCgCo", "bt2020c"])
def test_colours_that_cannot_be_converted_stop_only_their_video(tmp_path, matrix):
    write_video(tmp_path / "b.mp4", counting(10))
    write_with_matrix(tmp_path / "a.mp4", matrix)
    summary = extract_folder(tmp_path, extractor=COLOUR_GRID, device="cpu")
    assert summary.extracted == 1
    (message,) = summary.broken
    assert "a.mp4: FFmpeg can't convert its colours" in message
