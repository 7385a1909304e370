"""The commands that write pages, on ten times the committed records."""

import os
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import procbench
from perf.common import PROCBENCH, Line, at_most
from procbench.results.store import write_record

COMMITTED = Path(__file__).parents[1] / "leaderboard/results"
COPIES = 10


def write_copies(folder: Path, copies: int) -> None:
    """Each further copy has other method names, so that every table gets as many times the rows."""
    for record in procbench.read_records(COMMITTED):
        write_record(folder, record)
        for number in range(1, copies):
            method = record.method.model_copy(update={"name": f"{record.method.name}-{number}"})
            write_record(folder, record.model_copy(update={"method": method}))


def processor_seconds(command: str, results: Path) -> float:
    """Of a whole process, which finds no data."""
    variables = os.environ | {"PROCBENCH_DATA": str(results / "no-data")}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*PROCBENCH, command, results], env=variables, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        once, many = Path(folder, "once"), Path(folder, "many")
        write_copies(once, 1)
        write_copies(many, COPIES)
        for command in ("report",):
            baseline = processor_seconds(command, once)
            ours = processor_seconds(command, many)
            yield at_most(f"`procbench {command}` on ten times the records", ours, baseline, 12)
