"""Runs on a Dask cluster whose processes all listen on loopback."""

import signal

import pytest

import procbench
from tests.harness.helpers import FAKES, install, wait_until
from tests.harness.loopback_cluster import Cluster
from tests.harness.processes import SEEDS, alive, calls, finish, start

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(words, tmp_path):
    cluster = Cluster(tmp_path / "scheduler.json")
    try:
        cluster.add_worker()
        yield cluster
    finally:
        cluster.close()


def test_dask_survives_a_killed_worker_and_names_what_one_lacks(
    words, command, cluster, folder, tmp_path, undisturbed
):
    address = cluster.address
    cluster.add_worker()
    run = start([*words, "--seeds", str(SEEDS), "--scheduler", address])
    wait_until(lambda: len({pid for _, _, pid in calls(tmp_path)}) == 2)
    cluster.workers[0].kill()
    outcome = finish(run)
    assert outcome["failed"] == []
    assert outcome["results"][0]["metrics"] == undisturbed

    # Only the client is told where the data is, and only the client has the plugin.
    client = [*command, "run", "--json", "--scheduler", address, "--dataset", "folder", "--method"]
    elsewhere = tmp_path / "sets"
    elsewhere.mkdir()
    (elsewhere / "folder").symlink_to(folder)
    outcome = finish(start([*client, "constant", "--force"], PROCBENCH_DATA=str(elsewhere)))
    assert "On worker" in outcome["failed"][0]["error"]
    assert "No folder data" in outcome["failed"][0]["error"]
    plugin = FAKES.read_text() + (
        "\n@procbench.hookimpl\ndef procbench_methods():\n"
        "    return [procbench.MethodSpec(name='local', target='only_here:Random')]\n"
    )
    variables = install(tmp_path / "site", "only_here", plugin)
    outcome = finish(start([*client, "local", "--data", str(folder)], **variables))
    assert "Unknown method 'local'" in outcome["failed"][0]["error"]


def test_a_stopped_client_ends_its_unit_and_frees_the_slot(words, cluster, tmp_path):
    words += ["--scheduler", cluster.address, "--task", "tea"]
    (tmp_path / "fault").write_text("hang")
    # The second run can start its unit only if the first has left the one slot.
    for stop in (signal.SIGINT, signal.SIGKILL):
        run = start(words)
        try:
            wait_until(lambda: calls(tmp_path))
        finally:
            run.send_signal(stop)
        assert "Traceback" not in run.communicate(timeout=60)[1]
        wait_until(lambda: not alive(int(calls(tmp_path)[0][2])), 30)
        (tmp_path / "log").unlink()
    assert not any(record.error for record in procbench.read_records("results"))


def test_a_warm_cluster_loads_edited_labels_and_code_again(cluster, folder, tmp_path):
    method = tmp_path / "halves.py"
    method.write_text(
        "import numpy as np, procbench\n"
        "class Parts(procbench.DiscoveryMethod):\n"
        "    def discover(self, task):\n"
        "        return procbench.Discovery([np.arange(v.rows) // 4 for v in task.videos])\n"
    )

    def scores(**where):
        outcome = procbench.run(f"{method}:Parts", "folder", data=folder, tasks="tea", **where)
        assert outcome.failed == []
        return outcome.results[0].metrics

    before = scores(scheduler=cluster.address)
    labels = folder / "tea/labels/v0.txt"
    labels.write_text(labels.read_text().replace("B", "A"))
    method.write_text(method.read_text().replace("// 4", "// 6"))
    assert before != scores(scheduler=cluster.address) == scores()


def test_a_killed_scheduler_is_one_message_and_no_failed_unit(words, cluster, tmp_path):
    run = start([*words, "--seeds", "20", "--scheduler", cluster.address])
    wait_until(lambda: len(list(tmp_path.glob("results/**/*.json"))) >= 2)
    cluster.scheduler.kill()
    errors = run.communicate(timeout=60)[1]
    assert run.returncode == 1
    # On a busy machine, lines of progress come first.
    (message,) = (line for line in errors.strip().splitlines() if not line.endswith("/120 units"))
    assert f"Lost the Dask scheduler at {cluster.address}" in message
    records = procbench.read_records("results")
    assert len(records) >= 2
    assert not any(record.error for record in records)
