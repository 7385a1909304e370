"""Fetching and running the standard suite on the real data, from a server on loopback."""

from collections import defaultdict
from pathlib import Path

import pytest

import procbench
from procbench_datasets.fetch.planning import plan_downloads

pytestmark = pytest.mark.slow

COMMITTED = Path(__file__).parents[2] / "leaderboard/results"
METHODS = ("constant", "uniform-spaced", "uniform-random")


def by_unit(records):
    units = defaultdict(list)
    for record in records:
        if record.method.name in METHODS and not record.method.params:
            data = (record.dataset.name, record.task, record.cohort[record.task])
            units[repr((data, record.method.name, record.settings, record.seed))].append(record)
    return units


def unlinked(record):
    """Linking is by k-means, in which another processor's rounding can change a whole cluster."""
    return {name: score for name, score in record.scores.items() if not name.startswith("linked_")}


def test_fetch_and_run_give_the_committed_scores(cli, server, real_data):
    for download in plan_downloads("standard", None, []):
        for file in download.files:
            path = f"{download.dataset}/{file.path}"
            server.files[f"/{path}"] = (real_data / path).read_bytes()
    server.faults["/openpack/U0209/atr/atr01/S0500.csv"] = ["cut"]
    fetched = cli("data", "fetch", "standard", "--data", "data", "--from", server.url, "--yes")
    assert fetched.returncode == 0, fetched.stderr

    flags = ["--method", ",".join(METHODS), "--seeds", 1, "--data", "data"]
    done = cli("--debug", "run", "standard", *flags)
    assert done.returncode == 0, done.stderr
    records = procbench.read_records("results")
    assert len({record.task for record in records}) == 9
    assert {record.method.name for record in records} >= set(METHODS)

    version = records[0].versions["procbench-suite"]
    committed = by_unit(
        record
        for record in procbench.read_records(COMMITTED)
        if record.suite == "standard" and record.versions.get("procbench-suite") == version
    )
    if not committed:
        pytest.skip("the commands work, but the board has no run of `standard` by this version")
    for unit, (record,) in by_unit(records).items():
        assert committed[unit], unit
        for stored in committed[unit]:
            # Another processor's rounding may move a few segments.
            assert unlinked(record) == pytest.approx(unlinked(stored), abs=1e-3), unit
