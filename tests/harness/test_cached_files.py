"""A cached step that reads a file gives no stale result, by its key or else by `force`."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import procbench
from tests.harness.helpers import dataset_of
from tests.harness.method_files import method_file, write
from tests.harness.reuse import ROWS, constant, saved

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


READ_CLUSTER = """
import functools

def read_cluster(path):
    return {"cluster": int(path.read_text())}

def load():
    return int(procbench.cached(read_cluster, LIB / "number")["cluster"])

load_once = functools.cache(load)
"""


@pytest.mark.parametrize(("loader", "seeds"), [("load", 1), ("load", 2), ("load_once", 1)])
def test_a_file_that_only_a_step_is_given_outdates_the_unit(in_worker, tmp_path, loader, seeds):
    method = method_file(tmp_path / "code/mine.py", READ_CLUSTER, f"cluster = {loader}()")
    write(tmp_path / "lib/number", "0")
    assert in_worker(method) == ([0], 2)
    write(tmp_path / "lib/number", "1")
    in_worker(method, seeds=seeds)
    assert [record.videos[0].overlaps[0][0] for record in saved(tmp_path)] == [1] * 2 * seeds


class LoadsPathWhenBuilt(LoadsWhenBuilt):
    def model_post_init(self, context):
        self._cluster = int(procbench.cached(read_number, [Path(self.folder)])["value"])


@pytest.mark.parametrize("as_object", [False, True])
def test_so_does_one_that_is_read_as_the_method_is_built(here, tmp_path, caplog, as_object):
    params = {"folder": str(tmp_path / "model")}
    for number in (0, 1):
        write(tmp_path / "model/number", str(number))
        if as_object:
            assert here(LoadsPathWhenBuilt(**params)) == ([number], 1)
        else:
            assert here(LoadsPathWhenBuilt, params=params) == ([number], 1)
    assert f"gives {tmp_path / 'model'} to a cached step" in caplog.text


class StoresPathAsItRuns(procbench.DiscoveryMethod):
    folder: str
    _path: Path | None = None

    def discover(self, task):
        self._path = Path(self.folder)
        return constant(task, int(procbench.cached(read_number, [self._path])["value"]))


def test_so_does_one_that_the_method_stores_as_it_runs(here, tmp_path):
    for number in (0, 1):
        write(tmp_path / "model/number", str(number))
        assert here(StoresPathAsItRuns, params={"folder": str(tmp_path / "model")}) == ([number], 1)


class NamesItsFolder(procbench.DiscoveryMethod):
    models: Path

    def discover(self, task):
        return constant(task, int(procbench.cached(read_number, [self.models / "a"])["value"]))


def test_a_unit_is_reused_if_a_parameter_names_what_its_steps_are_given(here, tmp_path, caplog):
    for folder, number in [("old", 0), ("new", 1)]:
        write(tmp_path / folder / "a/number", str(number))
        for ran in (1, 0):
            assert here(NamesItsFolder, params={"models": tmp_path / folder}) == ([number], ran)
    assert "cached step" not in caplog.text


def read_through_a_step(folder):
    CALLS.append("outer")
    return procbench.cached(read_number, [Path(folder)])


@pytest.mark.parametrize(("kind", "outer_calls"), [(Path, 2), (str, 3)])
def test_a_step_depends_on_the_files_of_a_step_inside_it(tmp_path, kind, outer_calls):
    CALLS.clear()
    for number in (1, 1, 2):
        write(tmp_path / "model/number", str(number))
        assert procbench.cached(read_through_a_step, kind(tmp_path / "model"))["value"] == number
    assert CALLS.count("outer") == outer_calls


def parse_features(path):
    return {"features": np.loadtxt(path, ndmin=2)}


def read_features(path):
    return procbench.cached(parse_features, path)["features"]


def first_features(videos):
    CALLS.append(None)
    return {"first": videos[0].features()}


class ReadsFeaturesInAStep(procbench.DiscoveryMethod):
    def discover(self, task):
        procbench.cached(first_features, task.videos)
        return constant(task, 0)


def test_the_steps_of_a_feature_reader_are_not_the_methods(tmp_path, caplog):
    CALLS.clear()
    (task,) = dataset_of(ROWS).tasks
    read = partial(read_features, write(tmp_path / "features.txt", "1\n" * 6))
    task = replace(task, videos=tuple(replace(video, read=read) for video in task.videos))
    dataset = replace(dataset_of(ROWS), tasks=(task,))
    run = partial(procbench.run, ReadsFeaturesInAStep, dataset, seeds=2, out=tmp_path / "out")
    assert not run().failed
    assert (run().ran, len(CALLS)) == (0, 1)
    assert "cached step" not in caplog.text


def test_a_step_is_kept_for_a_video_whose_own_reader_has_steps(tmp_path):
    CALLS.clear()
    read = partial(read_features, write(tmp_path / "features.txt", "1\n" * 6))
    for _ in range(2):
        procbench.cached(first_features, [procbench.Video("a", 6, read=read)])
    assert len(CALLS) == 1


def read_number_at_once(folders, report):
    report()
    return read_number(folders)


def test_steps_that_run_at_once_are_all_kept(tmp_path):
    CALLS.clear()
    folders = [write(tmp_path / name / "number", name).parent for name in "01"]
    step = partial(procbench.cached, read_number_at_once)
    first_has_begun, second_has_ended = threading.Event(), threading.Event()

    def wait_for_the_second():
        first_has_begun.set()
        second_has_ended.wait()

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(step, folders[:1], wait_for_the_second)
        try:
            assert first_has_begun.wait(60)
            step(folders[1:], report=list)
        finally:
            second_has_ended.set()
    assert first.result()["value"] == 0
    assert [step([folder], report=list)["value"] for folder in folders] == [0, 1]
    assert len(CALLS) == 2


@dataclass
class Network:
    width: int


def build(kind):
    return {"width": kind(3).width}


def test_a_class_may_be_an_argument():
    assert procbench.cached(build, Network)["width"] == 3


class HasAFallback(procbench.DiscoveryMethod):
    fallback: str
    models: Path | None = None

    def discover(self, task):
        folder = self.models or Path(self.fallback)
        return constant(task, int(procbench.cached(read_number, [folder])["value"]))


def test_naming_a_file_brings_reuse_back_within_one_process(here, tmp_path):
    old, new = (write(tmp_path / name / "number", name).parent for name in "01")
    assert here(HasAFallback, params={"fallback": str(old)}) == ([0], 1)
    for ran in (1, 0):
        assert here(HasAFallback, params={"fallback": str(old), "models": new}) == ([1], ran)
