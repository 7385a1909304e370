"""The global random generators are seeded for each unit, and the caller's stay as they were."""

import random

import numpy as np
import pytest

import procbench
from tests.harness.helpers import dataset_of
from tests.harness.method_files import method_file

# ruff: noqa: NPY002

pytestmark = pytest.mark.usefixtures("clean_process")

DRAWS = {
    "numpy": "import numpy; draw = numpy.random.random()",
    "random": "import random; draw = random.random()",
    "torch": "import torch; draw = torch.rand(1).item()",
}


def drawing_method(tmp_path, statements):
    """It reports each draw as a loss."""
    lines = [
        f"{statement}; task.report(procbench.Epoch('draws', {number}, 3, draw))"
        for number, statement in enumerate(statements)
    ]
    return method_file(tmp_path / "code/mine.py", body="\n".join([*lines, "cluster = 0"]))


def draws_of(outcome):
    assert not outcome.failed
    records = outcome.results[0].records
    return {(r.task, r.seed): [draw for _, draw in r.curves["draws/loss"]] for r in records}


def test_global_generators_are_seeded_for_each_unit(folder, tmp_path):
    import torch

    method = drawing_method(tmp_path, DRAWS.values())
    # The worker first imports torch inside the method.
    in_worker = draws_of(procbench.run(method, "folder", data=folder, seeds=2))
    assert len({draw for draws in in_worker.values() for draw in draws}) == 12

    def callers_draws():
        return np.random.random(), random.random(), torch.rand(1).item()

    def seed_caller():
        np.random.seed(1), random.seed(1), torch.manual_seed(1)

    seed_caller()
    dataset = procbench.load_dataset("folder", folder)
    assert draws_of(procbench.run(method, dataset, seeds=2)) == in_worker
    after_run = callers_draws()
    seed_caller()
    assert callers_draws() == after_run


def test_seeding_does_not_import_torch(in_worker, tmp_path):
    method = method_file(tmp_path / "code/mine.py", body="cluster = int('torch' in sys.modules)")
    assert in_worker(method)[0] == [0]


class Noise(procbench.DiscoveryMethod):
    def discover(self, task):
        return procbench.Discovery(
            [np.random.randint(task.steps, size=v.rows) for v in task.videos]
        )


def test_discover_draws_as_a_run_does(tmp_path):
    dataset = dataset_of("AB" * 20)
    (record,) = procbench.run(Noise, dataset, out=tmp_path).results[0].records
    found = procbench.discover(Noise(), dataset.tasks[0], 2)
    assert np.array_equal(found.labels, procbench.read_prediction(tmp_path, record).labels)


def test_the_plugin_check_seeds_them_too(cli, tmp_path):
    body = "import numpy\nreturn procbench.Discovery(\n"
    body += "    [numpy.random.randint(task.steps, size=v.rows) for v in task.videos])"
    assert cli("plugin", "check", method_file(tmp_path / "mine.py", body=body)).returncode == 0
