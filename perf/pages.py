"""The commands that write pages, on the committed records and on ten times as many."""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import procbench
from perf.common import PROCBENCH, Line, at_most, speedup
from procbench.results.store import write_record

COMMITTED = Path(__file__).parents[1] / "leaderboard/results"
COPIES = 10
MEMORY_GROWTH = 3

# A child's peak memory starts at its parent's, so a small process has to start the command.
_PRINT_USAGE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def write_copies(folder: Path, copies: int) -> None:
    """Each further copy has other method names, so that every table gets as many times the rows."""
    for _, record in procbench.iter_records(COMMITTED):
        write_record(folder, record)
        for number in range(1, copies):
            method = record.method.model_copy(update={"name": f"{record.method.name}-{number}"})
            write_record(folder, record.model_copy(update={"method": method}))


@dataclass(frozen=True)
class Cost:
    seconds: float
    """Of processor time."""
    peak_megabytes: float


def cost(program: Sequence[str], command: str, results: Path) -> Cost:
    """Of a whole process, which finds no data."""
    variables = os.environ | {"PROCBENCH_DATA": str(results / "no-data")}
    words = [sys.executable, "-c", _PRINT_USAGE, *program, command, str(results)]
    seconds, peak = map(float, subprocess.check_output(words, env=variables).split())
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, peak * bytes_per_unit / 1e6)


def measure() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        yield _against_first_release(Path(folder, "format-1"))
        once, many = Path(folder, "once"), Path(folder, "many")
        write_copies(once, 1)
        write_copies(many, COPIES)
        costs = {
            command: (cost(PROCBENCH, command, many), cost(PROCBENCH, command, once))
            for command in ("leaderboard", "report")
        }
    for command, (ours, baseline) in costs.items():
        work = f"`procbench {command}` on ten times the records"
        yield at_most(work, ours.seconds, baseline.seconds, 12)

    ours, baseline = costs["leaderboard"]
    growth = ours.peak_megabytes / baseline.peak_megabytes
    yield Line(
        "Peak memory of `procbench leaderboard` on ten times the records",
        f"{ours.peak_megabytes:.0f} MB",
        f"{baseline.peak_megabytes:.0f} MB",
        f"{growth:.1f}x",
        f"at most {MEMORY_GROWTH}x",
        growth <= MEMORY_GROWTH,
    )


def _against_first_release(results: Path) -> Line:
    """On the committed records that it can read, which are those of format 1."""
    work = "`procbench leaderboard` against 0.1.0"
    released = os.environ.get("PROCBENCH_FIRST_RELEASE")
    if released is None:
        return Line(work, "not measured", "", "", "at least 2x", met=True)
    for _, record in procbench.iter_records(COMMITTED):
        if record.format_version == 1:
            write_record(results, record)
    baseline = cost([released], "leaderboard", results)
    their_intervals = _intervals(results)
    ours = cost(PROCBENCH, "leaderboard", results)
    agree = _intervals(results) == their_intervals
    return speedup(work, ours.seconds, baseline.seconds, 2, agree=agree)


def _intervals(results: Path) -> list[tuple[str, ...]]:
    """Less outside predictions, which 0.1.0 may rank by another metric."""
    with (results / "leaderboard.csv").open(encoding="utf-8") as file:
        lines = [line for line in csv.DictReader(file) if "outside" not in line["marks"]]
    # It also takes OpenPack's boxes for people, and so draws other weights.
    lines = [line for line in lines if line["dataset"] != "openpack"]
    return sorted((line["method"], line["score"], line["low"], line["high"]) for line in lines)
