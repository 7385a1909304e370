"""Histograms of optical flow (HOF): the motion descriptors of the `bag-of-words` extractor."""

import math
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from procbench import Floats
from procbench_datasets.extra import video_extra
from procbench_datasets.video.scaling import Pictures

with video_extra():
    import cv2

_CELL_PIXELS = 16
_DIRECTIONS = 8
_STILL_BIN = _DIRECTIONS
_BINS = _DIRECTIONS + 1
_STILL_PIXELS = 0.4
"""Flow below this has no direction."""
_FLOW_FIELDS = 3
_DESCRIPTOR_WIDTH = 2 * 2 * _FLOW_FIELDS * _BINS


def flow_histograms(pictures: Pictures) -> Floats:
    """A descriptor of unit length for each patch that moves over four RGB pictures.

    A patch is 2 x 2 cells over 3 flow fields, each with 8 directions and a bin for stillness.
    """
    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures]
    histograms = []
    for before, after in pairwise(greys):
        flow = estimator.calc(before, after, None)  # type: ignore[call-overload]
        histograms.append(cell_histograms(flow))
    cells = np.stack(histograms, axis=2)  # down x across x field x bin
    patches = sliding_window_view(cells, (2, 2), axis=(0, 1))  # The same, x 2 x 2.
    movement = patches[:, :, :, :_DIRECTIONS].sum(axis=(2, 3, 4, 5))
    descriptors = patches[movement > 0].reshape(-1, _DESCRIPTOR_WIDTH)
    shares = descriptors / descriptors.sum(axis=1, keepdims=True)
    roots: Floats = np.sqrt(shares, dtype=np.float32)
    return roots


def cell_histograms(flow: Floats) -> Floats:
    """For each cell, the flow's magnitude by direction, and then the number of still pixels."""
    camera_motion = np.median(flow[::4, ::4], axis=(0, 1))
    flow = flow - camera_motion
    magnitude = np.hypot(flow[..., 0], flow[..., 1])
    turns = np.arctan2(flow[..., 1], flow[..., 0]) / (2 * np.pi)
    direction = np.rint(turns * _DIRECTIONS).astype(int) % _DIRECTIONS
    is_still = magnitude < _STILL_PIXELS
    bins = np.where(is_still, _STILL_BIN, direction)
    weights = np.where(is_still, 1, magnitude)

    height, width = flow.shape[:2]
    shape = (height // _CELL_PIXELS, width // _CELL_PIXELS, _BINS)
    cell_down = np.arange(height)[:, None] // _CELL_PIXELS
    cell_across = np.arange(width) // _CELL_PIXELS
    flat_bins = np.ravel_multi_index((cell_down, cell_across, bins), shape)
    sums = np.bincount(flat_bins.ravel(), weights.ravel(), minlength=math.prod(shape))
    return sums.reshape(shape).astype(np.float32)
