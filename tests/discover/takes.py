"""Renders takes of one job from a real video, whose steps can be left out, swapped or repeated."""

from itertools import pairwise

import av
import cv2
import numpy as np

from tests.videos.footage import write_video

CUTS = (99, 305, 515, 699, 800)
"""The first frame of each of five steps in GTEA's S1_Cheese_C1. The last runs to the end."""
SOURCE_FPS = 15
FPS = 4
SIZE = (128, 72)

WHOLE = (1, 2, 3, 4, 5)
TAKES = {
    **{f"whole{number}": WHOLE for number in range(1, 6)},
    "without3": (1, 2, 4, 5),
    "without2": (1, 3, 4, 5),
    "swapped": (1, 2, 4, 3, 5),
}
NEW_TAKES = {"without4": (1, 2, 3, 5), "four-cycles": WHOLE * 4}


def read_steps(source):
    """The pictures of each step, by its number."""
    with av.open(str(source)) as container:
        frames = container.decode(video=0)
        pictures = [frame.to_ndarray(format="rgb24", width=192, height=108) for frame in frames]
    bounds = pairwise([*CUTS, len(pictures)])
    return {step: pictures[start:end] for step, (start, end) in enumerate(bounds, start=1)}


def write_take(path, steps, order, rng):
    """Write a take with its own speed, crop and brightness. Returns its (step, start, end)."""
    speed = rng.uniform(0.8, 1.25)
    brightness = rng.uniform(0.8, 1.2)
    height, width = steps[1][0].shape[:2]
    kept = rng.uniform(0.85, 1)
    top = round(rng.uniform(0, 1 - kept) * height)
    left = round(rng.uniform(0, 1 - kept) * width)

    pictures = []
    spans = []
    for step in order:
        start = len(pictures) / FPS
        for frame in np.arange(0, len(steps[step]), speed * SOURCE_FPS / FPS).astype(int):
            crop = steps[step][frame][top:, left:][: round(kept * height), : round(kept * width)]
            small = cv2.resize(crop, SIZE, interpolation=cv2.INTER_AREA)
            pictures.append(cv2.convertScaleAbs(small, alpha=brightness))
        spans.append((step, start, len(pictures) / FPS))
    write_video(path, pictures, FPS)
    return spans


def write_takes(source, folder):
    """Write `TAKES` to folder/takes and `NEW_TAKES` to folder/new. Returns each one's spans."""
    steps = read_steps(source)
    rng = np.random.default_rng(0)
    truth = {}
    for subfolder, takes in (("takes", TAKES), ("new", NEW_TAKES)):
        for name, order in takes.items():
            truth[name] = write_take(folder / subfolder / f"{name}.mp4", steps, order, rng)
    return truth
