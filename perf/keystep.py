"""Keystep on the largest CaptainCook4D recipe, in processor time."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import procbench
from perf.common import Line, duration


def measure() -> Iterator[Line]:
    data = os.environ.get("PROCBENCH_TEST_DATA")
    if not data:
        print("Left out `keystep`: PROCBENCH_TEST_DATA is not set.", file=sys.stderr)
        return
    tasks = procbench.load_dataset("captaincook4d", Path(data, "captaincook4d")).tasks
    task = max(tasks, key=lambda task: len(task.videos) * len(task.steps))
    steps = len(task.steps)
    longest = max(task.videos, key=lambda video: video.rows)
    others = [video for video in task.videos if video is not longest]
    model = procbench.fit("keystep", others, steps=steps)  # Also loads the kernels.

    title = f"fit {len(task.videos)} videos"
    yield _within(f"{title}, K = {steps}", lambda: procbench.fit("keystep", task, steps), 3)
    yield _within(f"{title}, choosing K", lambda: procbench.fit("keystep", task, "auto"), 15)
    yield _within("label a new video", lambda: model.predict(longest), 0.2)


def _within(title: str, work: Callable[[], object], limit: float) -> Line:
    started = time.process_time()
    work()
    seconds = time.process_time() - started
    ours = duration(seconds)
    return Line(f"`keystep`: {title}", ours, "", ours, f"at most {limit:g} s", seconds <= limit)
