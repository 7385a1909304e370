"""Keystep on a task of the size of the largest CaptainCook4D recipe, in processor time."""

import time
from collections.abc import Callable, Iterator

import procbench
from perf.common import Line, duration
from perf.generate import procel_task

VIDEOS, ROWS, WIDTH, STEPS = 20, 800, 768, 17


def measure() -> Iterator[Line]:
    *videos, new = (
        procbench.Video.from_features(video.name, video.features(), segment_rows=2)
        for video in procel_task(VIDEOS + 1, ROWS, WIDTH).videos
    )
    model = procbench.fit("keystep", videos, steps=STEPS)  # Also compiles the kernels.
    yield within(f"fit, K = {STEPS}", lambda: procbench.fit("keystep", videos, steps=STEPS), 3)
    yield within("fit, choosing K", lambda: procbench.fit("keystep", videos, steps="auto"), 15)
    yield within("label a new video", lambda: model.predict(new), 0.2)


def within(title: str, work: Callable[[], object], limit: float) -> Line:
    started = time.process_time()
    work()
    seconds = time.process_time() - started
    ours = duration(seconds)
    return Line(f"`keystep`: {title}", ours, "", ours, f"at most {limit:g} s", seconds <= limit)
