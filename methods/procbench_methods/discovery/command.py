"""Runs a program that can't be imported, on files, and reads its predictions back."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import IO, Self

import numpy as np
from filelock import FileLock
from pydantic import FilePath, field_validator, model_validator

from procbench import (
    BACKGROUND,
    Discovery,
    DiscoveryMethod,
    DiscoveryTask,
    Ints,
    MethodError,
    Task,
    io,
)

_PLACEHOLDER = re.compile(r"\{(input|output|steps|seed|task|device)\}")
# The first three would lead another Python to this one's packages, and the last to the labels.
_WITHHELD_VARIABLES = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "PROCBENCH_DATA")
_BACKGROUND_NAMES = {name.lower() for name in io.DEFAULT_BACKGROUND}
_FOLDER_PREFIX = "procbench-command-"
_RELAY_SECONDS = 1.0


class Command(DiscoveryMethod):
    """Starts the program once for each task and seed, with no shell between."""

    script: FilePath
    """The program's file. Editing it runs it again."""
    interpreter: str = ""
    """The words before the script, such as `env/bin/python` or `conda run -n old python`."""
    arguments: str = "{input} {output} {steps} {seed}"
    """The words after it. They may also hold {task} and {device}."""
    flags: str = ""
    """More words, to follow those."""
    watch: tuple[Path, ...] = ()
    """Other files and folders whose change runs it again, such as the script's modules."""

    @field_validator("interpreter", "arguments", "flags")
    @classmethod
    def _check_quotes(cls, text: str) -> str:
        shlex.split(text)
        return text

    @field_validator("watch")
    @classmethod
    def _check_watched(cls, paths: tuple[Path, ...]) -> tuple[Path, ...]:
        for path in paths:
            if not path.expanduser().exists():
                raise ValueError(f"there is no {path}")
        return paths

    @model_validator(mode="after")
    def _check_program(self) -> Self:
        program = self._start()[0]
        if shutil.which(program) is not None:
            return self
        if self.interpreter.strip():
            raise ValueError(f"there is no program {program}")
        raise ValueError(f"{self.script} isn't executable, so give -p interpreter=PROGRAM")

    def discover(self, task: DiscoveryTask) -> Discovery:
        with _working_folders() as (given, answers):
            _write_input(given, task)
            values = {
                "input": given,
                "output": answers,
                "steps": task.steps,
                "seed": task.seed,
                "task": task.name,
                "device": task.device,
            }
            _run([*self._start(), *self._filled_arguments(values)], self.script.name)
            return Discovery(_read_clusters(answers, task))

    def _start(self) -> list[str]:
        words = shlex.split(self.interpreter)
        interpreter = [str(Path(it).expanduser()) if it.startswith("~/") else it for it in words]
        return [*interpreter, str(self.script.absolute())]

    def _filled_arguments(self, values: Mapping[str, object]) -> list[str]:
        """Words are split first, so that a value stays within its word whatever it holds."""
        words = [*shlex.split(self.arguments), *shlex.split(self.flags)]
        return [_PLACEHOLDER.sub(lambda match: str(values[match[1]]), word) for word in words]


@contextmanager
def _working_folders() -> Iterator[tuple[Path, Path]]:
    """Two empty folders, for the input and the output."""
    _remove_abandoned_folders()
    with tempfile.TemporaryDirectory(prefix=_FOLDER_PREFIX) as name, FileLock(Path(name, "lock")):
        given, answers = Path(name, "input"), Path(name, "output")
        given.mkdir()
        answers.mkdir()
        yield given, answers


def _remove_abandoned_folders() -> None:
    """A unit that is killed, as at its timeout, leaves a copy of its features, but not its lock."""
    for given in Path(tempfile.gettempdir()).glob(f"{_FOLDER_PREFIX}*/input"):
        # The lock's timeout is an OSError too.
        with suppress(OSError), FileLock(given.parent / "lock", timeout=0):
            shutil.rmtree(given.parent)


def _write_input(folder: Path, task: DiscoveryTask) -> None:
    io.write_videos(folder, task.videos)
    videos = [
        {
            "name": video.name,
            "rows": int(video.rows),
            "fps": float(video.fps),
            "segment_rows": int(video.segment_rows),
            "group": video.group,
        }
        for video in task.videos
    ]
    (folder / "task.json").write_text(json.dumps({"task": task.name, "videos": videos}, indent=1))


def _run(words: Sequence[str], name: str) -> None:
    """The program stays in this process's group, so whatever ends the unit ends it too."""
    variables = {key: value for key, value in os.environ.items() if key not in _WITHHELD_VARIABLES}
    process = subprocess.Popen(
        words,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    last_line: deque[str] = deque(maxlen=1)
    relay = Thread(target=_relay, args=(process.stdout, last_line), daemon=True)
    relay.start()
    try:
        status = process.wait()
    finally:
        process.kill()
    # A server that the program started, such as a logger's, may keep the pipe open for good.
    relay.join(_RELAY_SECONDS)
    if status != 0:
        ending = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        raise MethodError(" ".join([f"{name} {ending}.", *last_line]))


def _relay(output: IO[str], last_line: deque[str]) -> None:
    with output:
        for line in output:
            sys.stderr.write(line)
            if line.strip():
                last_line.append(line.strip())


def _read_clusters(folder: Path, task: DiscoveryTask) -> list[Ints]:
    """The clusters may have any names. As in `score`, rows missing at the end are background."""
    files = io.find_predictions(folder, [Task(task.name, task.videos)])
    numbers: dict[str, int] = {}
    clusters = []
    for video in task.videos:
        path = files.get((task.name, video.name))
        if path is None:
            raise MethodError(f"It wrote no prediction such as {video.name}.txt in {{output}}.")
        # The reader's own error would advise options that only `score` has.
        labels = io.read_prediction(path, video, mismatch="skip")
        if labels is None:
            raise MethodError(
                f"{path.name} doesn't fit its video's {video.rows:,} rows."
                " Write one cluster for each row of the features."
            )
        rows = np.full(video.rows, BACKGROUND)
        for index, name in enumerate(labels.names):
            named = np.flatnonzero(labels.ids == index)
            if len(named) and name.lower() not in _BACKGROUND_NAMES:
                rows[named] = numbers.setdefault(name, len(numbers))
        clusters.append(rows)
    if len(numbers) > task.steps:
        raise MethodError(f"It used {len(numbers)} clusters, but K is {task.steps}.")
    return clusters
