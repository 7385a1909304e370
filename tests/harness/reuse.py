"""What the tests of reuse share."""

import procbench

ROWS = "AAABBB/AABBBB"


def constant(task, cluster):
    return procbench.Discovery([[cluster] * video.rows for video in task.videos])


def saved(tmp_path):
    return [r for r in procbench.read_records(tmp_path / "out") if not r.method.baseline]
