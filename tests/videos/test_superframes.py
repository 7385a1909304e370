import numpy as np
import pytest
from scipy.stats import lognorm

from procbench_datasets.video.decode import decode_frames
from procbench_datasets.video.motion import MotionMeter
from procbench_datasets.video.superframes import place_boundaries, superframe_rows
from tests.videos.footage import texture, write_video

PRIOR = lognorm(0.742, scale=np.exp(1.166))


def literal_climb(motion):
    """One boundary at a time, scoring the whole video for each move."""

    def total(bounds):
        ends = motion[bounds[:-1]] + motion[bounds[1:]]
        return np.sum(PRIOR.pdf(np.diff(bounds) / 20) / (1 + ends))

    count = max(1, round((len(motion) - 1) / 20 / 1.8505))
    bounds = np.rint(np.linspace(0, len(motion) - 1, count + 1)).astype(int)
    for step in (5, 4, 3, 2, 1):
        before = None
        while not np.array_equal(before, bounds):
            before = bounds
            for index in (*range(1, count, 2), *range(2, count, 2)):
                moves = [bounds + (np.arange(count + 1) == index) * by for by in (0, -step, step)]
                bounds = max((move for move in moves if np.diff(move).min() > 0), key=total)
    return bounds


@pytest.mark.parametrize("seed", range(5))
def test_the_climb_matches_its_literal_twin(seed):
    rng = np.random.default_rng(seed)
    motion = np.convolve(rng.exponential(2, rng.integers(30, 300)), np.ones(7) / 7, "same")
    assert place_boundaries(motion).tolist() == literal_climb(motion).tolist()


def test_without_motion_the_segments_stay_equal():
    starts = superframe_rows([], [], rows=370, fps=20)
    assert starts.tolist() == list(range(0, 370, 37))


@pytest.mark.parametrize(("rows", "fps"), [(1, 30), (1, 0.01), (3, 2), (40, 0.2), (943, 15)])
def test_starts_are_rising_rows_from_zero(rows, fps):
    starts = superframe_rows([0, 5, 50], [3, 0, 9], rows, fps)
    assert (starts[0], starts[-1] < rows, (np.diff(starts) > 0).all()) == (0, True, True)


def test_cuts_move_to_where_the_picture_rests(tmp_path):
    times = np.arange(222) / 30
    rests = np.array([1.5, 3.9, 5.3])
    speed = 2 * np.minimum(np.abs(times[:, None] - rests).min(axis=1), 0.6)
    pictures = [np.roll(texture(128), round(shift), axis=1) for shift in np.cumsum(speed)]
    meter = MotionMeter()
    for shown in decode_frames(write_video(tmp_path / "a.mp4", pictures, 30)):
        meter.add(shown)
    cuts = superframe_rows(meter.times, meter.amounts, 222, 30)[1:] / 30
    assert cuts == pytest.approx(rests, abs=0.25)
    # 1.2 of 128 pixels a frame is 6 of 640.
    assert np.interp(2.7, meter.times, meter.amounts) == pytest.approx(6, rel=0.25)
