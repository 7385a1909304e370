"""Passing over frames must never change which picture a row gets."""

from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import av
import numpy as np
import pytest

from procbench_datasets.extract.rows import row_pictures, takes_picture_between
from procbench_datasets.video.decode import decode_frames


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize("steady", [True, False])
def test_rows_equal_those_from_every_frame(tmp_path, suffix, steady):
    rng, path = np.random.default_rng(0), tmp_path / f"video.{suffix}"
    gaps = np.full(150, 40) if steady else rng.choice([10, 40, 330], 150, p=[0.3, 0.6, 0.1])
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, {"x264-params": "b-adapt=0:scenecut=0"})
        stream.width = stream.height = 32
        stream.codec_context.time_base = Fraction(1, 1000)
        for number, time in enumerate(np.cumsum(gaps).tolist()):
            frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), number, np.uint8), "rgb24")
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    for fps, offsets in [(0.7, (0.0,)), (2.5, (0.0,)), (2, (-0.3, 0.0, 0.1)), (12.5, (0.0,))]:
        extractor = SimpleNamespace(offsets=offsets, picture_size=lambda: (8, 8))
        fewer = list(decode_frames(path, partial(takes_picture_between, offsets, fps)))
        expected = list(row_pictures(decode_frames(path), extractor, fps))
        np.testing.assert_array_equal(list(row_pictures(fewer, extractor, fps)), expected)
        assert fps > 1 or len(fewer) < 120
        # Motion, and so the superframes, is measured on the frames that come.
        threaded = decode_frames(path, partial(takes_picture_between, offsets, fps), threads=8)
        assert [timed.start for timed in threaded] == [timed.start for timed in fewer]
