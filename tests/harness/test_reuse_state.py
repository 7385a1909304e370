"""A result stands only while the objects, classes and settings in memory are unchanged."""

import argparse
import importlib
import sys
import threading
from functools import partial

import numpy as np
import pytest
from pydantic import Field, PrivateAttr, SecretStr

import procbench
from tests.harness.helpers import task_of
from tests.harness.method_files import method_file, write
from tests.harness.reuse import ROWS, constant, saved

pytestmark = pytest.mark.usefixtures("clean_process")


def by_closure(cluster):
    class Made(procbench.DiscoveryMethod):
        def discover(self, task):
            return constant(task, cluster)

    return Made


def by_default(value):
    class Made(procbench.DiscoveryMethod):
        cluster: int = value

        def discover(self, task):
            return constant(task, self.cluster)

    return Made


def by_type(cluster):
    functions = [lambda self, task: constant(task, 0), lambda self, task: constant(task, 1)]
    return type("Made", (procbench.DiscoveryMethod,), {"discover": functions[cluster]})


class Stateful(procbench.DiscoveryMethod):
    shift: int = 0
    _weights = PrivateAttr(default_factory=lambda: np.zeros(2, dtype=int))
    _shift = PrivateAttr()

    def model_post_init(self, context):
        self._shift = self.shift

    def discover(self, task):
        return constant(task, int(self._weights[0]) + self._shift)


def by_private_state(cluster):
    method = Stateful()
    method._weights = np.full(2, cluster)
    return method


class Wrapper(procbench.DiscoveryMethod):
    inner: procbench.DiscoveryMethod

    def discover(self, task):
        return self.inner.discover(task)


def by_wrapped_method(cluster):
    return Wrapper(inner=by_closure(cluster)())


@pytest.mark.parametrize(
    "make", [by_closure, by_default, by_type, by_private_state, by_wrapped_method]
)
def test_methods_of_one_name_keep_separate_results(here, cli, tmp_path, make):
    assert [here(make(0)), here(make(1))] == [([0], 1), ([1], 1)]
    assert here([make(0), make(1)]) == ([0, 1], 0)
    assert len(saved(tmp_path)) == 2
    assert cli("leaderboard", tmp_path / "out").returncode == 0
    board = (tmp_path / "out/README.md").read_text()
    name = saved(tmp_path)[0].method.name
    rows = [line for line in board.splitlines() if line.startswith("|") and name in line]
    assert len(rows) >= 2
    assert "its records come from" not in board
    assert "disagree" not in board


class Hidden(procbench.DiscoveryMethod):
    secret: SecretStr = SecretStr("")
    excluded: int = Field(0, exclude=True)

    def discover(self, task):
        return constant(task, int(self.secret.get_secret_value() == "1") + self.excluded)


@pytest.mark.parametrize("name", ["secret", "excluded"])
def test_a_parameter_that_the_record_hides_still_counts(here, name):
    outcomes = [here(Hidden, params={name: value}) for value in ("1", "0", "0")]
    assert outcomes == [([1], 1), ([0], 1), ([0], 0)]


def test_classes_of_one_name_from_two_modules_keep_separate_results(here, tmp_path):
    sys.path.append(str(tmp_path / "code"))
    for cluster, name in enumerate(("first", "second")):
        method_file(tmp_path / f"code/{name}.py", body=f"cluster = {cluster}")
    assert here([importlib.import_module(name).Mine for name in ("first", "second")])[0] == [0, 1]
    assert len(saved(tmp_path)) == 2


def test_a_file_that_uses_another_modules_factory_is_part_of_the_method(here, tmp_path):
    source = "from tests.harness.test_reuse_state import by_closure\nA, B = map(by_closure, {})"
    methods = [f"{tmp_path}/made.py:{name}" for name in "AB"]
    for order in ([0, 1], [1, 0]):
        write(tmp_path / "made.py", source.format(order))
        assert here(methods) == (order, 2)


LEVEL = 0


class Plain(procbench.DiscoveryMethod):
    def discover(self, task):
        return constant(task, LEVEL)


def test_a_class_or_constant_that_is_patched_runs_again(here, monkeypatch):
    assert [here(Plain), here(Plain)] == [([0], 1), ([0], 0)]
    monkeypatch.setitem(globals(), "LEVEL", 1)
    assert here(Plain) == ([1], 1)
    monkeypatch.setattr(Plain, "discover", lambda self, task: constant(task, 0))
    assert here(Plain) == ([0], 1)


SETTINGS = {"cluster": 0}
FLAGS = argparse.Namespace(cluster=0)
ANSWER = partial(constant)


class Defaults:
    cluster = 0


class Configured(procbench.DiscoveryMethod):
    def discover(self, task):
        return ANSWER(task, SETTINGS["cluster"] + FLAGS.cluster + Defaults.cluster)


def test_settings_that_a_script_changes_run_the_method_again(here, monkeypatch):
    here(Configured, steps=4)
    assert here(Configured, steps=4) == ([0], 0)
    monkeypatch.setitem(SETTINGS, "cluster", 1)
    assert here(Configured, steps=4) == ([1], 1)
    monkeypatch.setattr(FLAGS, "cluster", 1)
    assert here(Configured, steps=4) == ([2], 1)
    monkeypatch.setattr(Defaults, "cluster", 1)
    assert here(Configured, steps=4) == ([3], 1)
    monkeypatch.setitem(globals(), "ANSWER", partial(lambda task, cluster: constant(task, 0)))
    assert here(Configured, steps=4) == ([0], 1)


def test_a_setting_that_a_script_changes_in_a_module_runs_the_method_again(here, tmp_path):
    sys.path.append(str(tmp_path / "code"))
    write(tmp_path / "code/helper.py", "CLUSTER = 0")
    method_file(tmp_path / "code/notes.py", "import helper")
    module = importlib.import_module("notes")
    assert [here(module.Mine), here(module.Mine)] == [([0], 1), ([0], 0)]
    module.helper.CLUSTER = 1
    assert here(module.Mine) == ([1], 1)


TASKS_SEEN = []


class Logged(procbench.DiscoveryMethod):
    def discover(self, task):
        TASKS_SEEN.append(task.name)
        return constant(task, 0)


def test_a_list_that_a_method_only_adds_to_is_no_setting(here):
    assert [here(Logged), here(Logged)] == [([0], 1), ([0], 0)]


def test_parameters_change_a_copy_that_keeps_the_private_state(here):
    method = by_private_state(1)
    assert here(method, params={"shift": 1}, steps=3)[0] == [2]
    assert (method.shift, method._shift) == (0, 0)
    assert procbench.discover(method, task_of(ROWS), 2).labels[0][0] == 1


def test_state_that_cannot_be_hashed_is_never_reused(here):
    method = Stateful()
    method._weights = [1, threading.Lock()]
    assert [here(method), here(method)] == [([1], 1), ([1], 1)]
