"""How each method's time and memory grow with ten times the videos, and ten times the rows."""

import os
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import replace

import procbench
from perf.common import Line, duration
from perf.generate import procel_task

_VIDEOS, _ROWS = 5, 200
# These compare every two segments of a video.
_QUADRATIC = {"features-fl", "unsup-fl", "sps-fl"}
# Room for slower caches, and for iterative fits that take more rounds on more data.
_SLACK = 2


def _cost(spec: procbench.MethodSpec, videos: int, rows: int) -> tuple[float, int]:
    """Processor time and peak traced memory, with an empty cache. Torch's own isn't traced."""
    task = procel_task(videos=videos, segments=rows, width=64)
    task = replace(task, videos=tuple(replace(video, segment_rows=2) for video in task.videos))
    costs, folds = [], 1 if spec.track == "completion" else None
    # Tracing slows Python down, so time has a run of its own.
    for traced in (False, True):
        with tempfile.TemporaryDirectory() as os.environ["PROCBENCH_CACHE"]:
            if traced:
                tracemalloc.start()
            started = time.process_time()
            outcome = procbench.run(spec.name, procbench.Dataset((task,)), folds=folds)
            costs.append(tracemalloc.get_traced_memory()[1] or time.process_time() - started)
            tracemalloc.stop()
        assert outcome.results, outcome
    return costs[0], int(costs[1])


def measure() -> Iterator[Line]:
    for spec in procbench.available(procbench.MethodSpec):
        if spec.needs != ("features",) or spec.name == "command":
            continue
        _cost(spec, 2, 40)  # Imports and compiles.
        seconds, memory = _cost(spec, _VIDEOS, _ROWS)
        wider, longer = _cost(spec, 10 * _VIDEOS, _ROWS), _cost(spec, _VIDEOS, 10 * _ROWS)
        growth = [(more[0] / seconds, more[1] / memory) for more in (wider, longer)]
        quadratic = spec.name in _QUADRATIC
        yield Line(
            f"`{spec.name}`, time and memory at 10x",
            "",
            f"{duration(seconds)}, {memory / 1e6:.1f} MB",
            "videos {:.1f}x, {:.1f}x; rows {:.1f}x, {:.1f}x".format(*growth[0], *growth[1]),
            "linear in videos, quadratic in rows" if quadratic else "linear",
            max(growth[0]) <= 10 * _SLACK and max(growth[1]) <= (100 if quadratic else 10) * _SLACK,
        )
