"""Whole commands: how fast they start, and how fast they score all of Breakfast."""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import procbench
from perf.common import PROCBENCH, Line, at_most, best_of

_READ_ONLY = """
import pathlib, sys
kept = [path.read_text().split() for top in sys.argv[1:] for path in pathlib.Path(top).iterdir()]
"""


def _process(*words: object) -> tuple[float, bytes]:
    return best_of(7, lambda: subprocess.check_output([str(word) for word in words]))


def measure() -> Iterator[Line]:
    numpy, _ = _process(sys.executable, "-c", "import numpy")
    for words in ("--help", "list methods"):
        yield at_most(f"`procbench {words}`", _process(*PROCBENCH, *words.split())[0], numpy, 4)
    data = os.environ.get("PROCBENCH_TEST_DATA")
    if data:
        with tempfile.TemporaryDirectory() as scratch:
            yield _score_breakfast(Path(data, "breakfast/labels-frames.tar.xz"), Path(scratch))
    else:
        print("Left out `procbench score`: PROCBENCH_TEST_DATA is not set.", file=sys.stderr)


def _score_breakfast(labels: Path, scratch: Path) -> Line:
    with tarfile.open(labels) as archive:
        archive.extractall(scratch, filter="data")
    (root,) = scratch.iterdir()
    predictions = scratch / "predictions"
    predictions.mkdir()
    # Uniform's prediction, under step names, so that its files are as large as real ones.
    for task in procbench.load_dataset("breakfast", root).tasks:
        for video in task.videos:
            names = np.array(task.steps)[np.arange(video.rows) * len(task.steps) // video.rows]
            (predictions / f"{video.name}.txt").write_text("\n".join(names))
    bare, _ = _process(sys.executable, "-c", _READ_ONLY, root / "groundTruth", predictions)
    flags = ["--dataset", "breakfast", "--data", root, "--json"]
    ours, printed = _process(*PROCBENCH, "score", predictions, *flags)
    expected = procbench.run("uniform", "breakfast", data=root).results[0].metrics
    assert json.loads(printed)["results"][0]["metrics"] == expected
    return at_most("`procbench score` on all of Breakfast", ours, bare, 3)
