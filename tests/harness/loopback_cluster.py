"""A Dask cluster whose processes all listen on loopback."""

import json
import os
import subprocess
import sys
from functools import cached_property

from distributed import Client

from tests.harness.helpers import wait_until


class Cluster:
    """A scheduler and its workers, each a process of its own with one slot."""

    def __init__(self, file):
        self.file = file
        self.scheduler = self._start("scheduler", "--port", "0")
        self.workers = []

    def _start(self, kind, *more):
        program = [sys.executable, "-m", f"distributed.cli.dask_{kind}"]
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(
            [*program, "--scheduler-file", self.file, *local, *more],
            env=os.environ | {"FAKE_SECONDS": "0.3"},
            stderr=subprocess.DEVNULL,
        )

    @cached_property
    def address(self):
        wait_until(lambda: self.file.exists() and self.file.read_text().endswith("}"))
        return json.loads(self.file.read_text())["address"]

    def add_worker(self):
        self.workers.append(self._start("worker", "--nthreads", "1", "--no-nanny"))
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(len(self.workers), timeout=120)

    def close(self):
        for process in [self.scheduler, *self.workers]:
            process.kill()
            process.wait()
