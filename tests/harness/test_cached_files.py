"""A cached step that reads a file gives no stale result, by its key or else by `force`."""

from pathlib import Path

import pytest

import procbench
from tests.harness.method_files import method_file, write
from tests.harness.reuse import constant

pytestmark = pytest.mark.usefixtures("clean_process")

CALLS = []


def read_number(folders):
    CALLS.append(None)
    return {"value": int(Path(folders[0], "number").read_text())}


def test_a_path_among_the_arguments_counts_by_its_content(tmp_path):
    CALLS.clear()
    for number in (1, 1, 2):
        write(tmp_path / "model/number", str(number))
        assert procbench.cached(read_number, [tmp_path / "model"])["value"] == number
    assert len(CALLS) == 2


def test_force_computes_a_step_again_and_shares_it_between_units(in_worker, tmp_path):
    step = """
    def read_cluster(name):
        with open(name + ".calls", "a") as calls:
            calls.write("x")
        return {"cluster": int(pathlib.Path(name).read_text())}
    """
    number = write(tmp_path / "number", "0")
    body = f"cluster = int(procbench.cached(read_cluster, {str(number)!r})['cluster'])"
    method = method_file(tmp_path / "code/mine.py", step, body)

    def calls():
        return len((tmp_path / "number.calls").read_text())

    assert (in_worker(method), calls()) == (([0], 2), 1)
    write(number, "1")
    found, _ = in_worker(method, force=True)
    assert (found, calls()) == ([1], 2)
    # A later run that isn't forced takes the new result for its new units.
    found, _ = in_worker(method, seeds=2)
    assert (found, calls()) == ([1], 2)


class LoadsWhenBuilt(procbench.DiscoveryMethod):
    folder: str
    _cluster: int

    def model_post_init(self, context):
        self._cluster = int(procbench.cached(read_number, [self.folder])["value"])

    def discover(self, task):
        return constant(task, self._cluster)


def test_force_reaches_a_step_that_builds_the_method(here, tmp_path):
    params = {"folder": str(tmp_path / "model")}
    for number, force, expected in [(0, False, 0), (1, False, 0), (1, True, 1)]:
        write(tmp_path / "model/number", str(number))
        found, _ = here(LoadsWhenBuilt, params=params, force=force)
        assert found == [expected]
