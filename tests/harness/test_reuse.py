"""A result stands only while the code that ran, and the files that it named, are unchanged."""

import importlib
import os
import py_compile
import subprocess
import sys
from itertools import product
from pathlib import Path
from textwrap import dedent, indent

import pytest
from pydantic import BaseModel

import procbench
from tests.harness.helpers import install
from tests.harness.method_files import method_file, write
from tests.harness.reuse import constant, saved

pytestmark = pytest.mark.usefixtures("clean_process")

INSERT = "sys.path.insert(0, str(LIB))\n"
BY_LOCATION = """
spec = importlib.util.spec_from_file_location("helper", LIB / "helper.py")
helper = importlib.util.module_from_spec(spec)
spec.loader.exec_module(helper)
"""
IMPORTS = {
    "from the path": (True, "import helper\n"),
    "through importlib": (True, "helper = importlib.import_module('HELPER'.lower())\n"),
    "after an insert": (False, INSERT + "import helper\n"),
    "by its location": (False, BY_LOCATION),
}


def edit_within_the_second(path, text):
    """With a text of the same size, Python's bytecode cache overlooks this edit."""
    second = path.stat().st_mtime_ns // 10**9 * 10**9
    os.utime(py_compile.compile(path), ns=(second, second))
    write(path, text)
    os.utime(path, ns=(second + 1000, second + 1000))


def test_an_edit_to_a_helper_in_another_folder_runs_again(in_worker, tmp_path):
    # All cases share a run, which saves starting workers. Each has its own folder and helper name.
    cases = list(product(IMPORTS, ["at the top", "in the method"]))
    helpers, methods = [], []
    for number, (how, where) in enumerate(cases):
        name, case_folder = f"helper{number}", tmp_path / f"case{number}"
        helpers.append(write(case_folder / f"lib/{name}.py", "CLUSTER = 0"))
        on_path, statement = IMPORTS[how]
        if on_path:
            sys.path.append(str(case_folder / "lib"))
        statement = statement.replace("helper", name).replace("HELPER", name.upper())
        top, body = (statement, "") if where == "at the top" else ("", statement)
        file = case_folder / f"code/mine{number}.py"
        methods.append(method_file(file, top, f"{body}cluster = {name}.CLUSTER"))

    def check(cluster, units):
        found, ran = in_worker(methods)
        assert dict(zip(cases, found, strict=True)) == dict.fromkeys(cases, cluster)
        assert ran == units

    check(cluster=0, units=2 * len(cases))
    check(cluster=0, units=0)
    for helper in helpers:
        edit_within_the_second(helper, "CLUSTER = 1")
    check(cluster=1, units=2 * len(cases))
    check(cluster=1, units=0)
    assert not any(str(tmp_path) in record.model_dump_json() for record in saved(tmp_path))


def test_a_helper_that_is_gone_runs_again(in_worker, tmp_path):
    helper = write(tmp_path / "lib/helper.py", "CLUSTER = 1")
    body = f"cluster = 0\nif LIB.exists():\n{indent(BY_LOCATION, '    ')}    cluster = 1"
    method = method_file(tmp_path / "code/mine.py", body=body)
    in_worker(method)
    helper.parent.rename(tmp_path / "moved")
    assert in_worker(method) == ([0], 2)


def test_an_edit_outdates_the_methods_that_share_a_helper_and_no_other(in_worker, tmp_path):
    sys.path.append(str(tmp_path / "lib"))
    methods = []
    for name, helper in (("a", "common"), ("b", "common"), ("c", "other")):
        write(tmp_path / f"lib/{helper}.py", "CLUSTER = 0")
        body = f"name = {helper!r}\ncluster = importlib.import_module(name).CLUSTER"
        methods.append(method_file(tmp_path / f"code/{name}.py", body=body))
    in_worker(methods)
    write(tmp_path / "lib/common.py", "CLUSTER = 1")
    assert in_worker(methods) == ([1, 1, 0], 4)


@pytest.mark.parametrize("lazily", [False, True], ids=["at the top", "in the method"])
def test_helpers_of_one_name_in_two_folders_are_not_confused(in_worker, tmp_path, lazily):
    statement = INSERT + "import helper\n"
    top, body = ("", statement) if lazily else (statement, "")
    methods = []
    for cluster, name in enumerate("ab"):
        write(tmp_path / name / "lib/helper.py", f"CLUSTER = {cluster}")
        file = tmp_path / name / f"code/{name}.py"
        methods.append(method_file(file, top, body + "cluster = helper.CLUSTER"))
    assert [in_worker(methods), in_worker(methods)] == [([0, 1], 4), ([0, 1], 0)]


def test_an_edit_to_a_base_class_in_another_folder_runs_again(here, tmp_path):
    sys.path.append(str(tmp_path / "lib"))
    base = "import procbench\nclass Base(procbench.DiscoveryMethod):\n    cluster: int = {}"
    method = method_file(
        tmp_path / "code/mine.py", "from base import Base", "cluster = self.cluster", "Base"
    )
    outcomes = []
    for cluster in (0, 0, 1):
        write(tmp_path / "lib/base.py", base.format(cluster))
        outcomes.append(here(method))
    assert outcomes == [([0], 1), ([0], 0), ([1], 1)]


def test_an_edit_to_a_plugins_helper_runs_again(command, folder, tmp_path):
    method_file(tmp_path / "site/idea/method.py", "import helper")
    write(tmp_path / "site/idea/__init__.py", "")
    hook = """
        import procbench
        @procbench.hookimpl
        def procbench_methods():
            return [procbench.MethodSpec(name="idea", target="idea.method:Mine")]
        """
    environment = install(tmp_path / "site", "hooks", dedent(hook))
    environment["PYTHONPATH"] += os.pathsep + str(tmp_path / "lib")
    words = ["run", "--method", "idea", "--dataset", "folder", "--data", folder, "--out", "out"]
    for cluster in (0, 1):
        write(tmp_path / "lib/helper.py", f"CLUSTER = {cluster}")
        subprocess.run([*command, *words], cwd=tmp_path, env=environment, check=True)
        assert {record.videos[0].overlaps[0][0] for record in saved(tmp_path)} == {cluster}


def test_an_upgraded_library_runs_again(here, tmp_path):
    site = tmp_path / "site-packages"
    sys.path.append(str(site))
    write(site / "extra.py", "")
    method = method_file(tmp_path / "code/mine.py", "import extra", "cluster = 0")
    ran = []
    for version in (1, 1, 2):
        write(site / "extra-0.dist-info/METADATA", f"Name: extra\nVersion: {version}")
        ran.append(here(method)[1])
    assert ran == [1, 0, 1]


def test_code_that_was_edited_after_its_import_is_not_taken_for_the_new(here, tmp_path):
    sys.path.append(str(tmp_path / "code"))
    method_file(tmp_path / "code/notes.py", body="cluster = 0")
    module = importlib.import_module("notes")
    method_file(tmp_path / "code/notes.py", body="cluster = 1")
    assert here(module.Mine()) == ([0], 1)
    assert here(importlib.reload(module).Mine()) == ([1], 1)
    assert here(module.Mine()) == ([1], 0)


def test_built_in_methods_depend_neither_on_each_other_nor_on_the_harness():
    from procbench.planning.methods import choose_method

    files = {name: choose_method(name).code.files for name in ("uniform", "keystep", "jointseqfl")}
    harness = Path(procbench.__file__).parent
    assert not any(file.is_relative_to(harness) for own in files.values() for file in own)
    for name in ("keystep", "jointseqfl"):
        users = {user for user, own in files.items() if any(name in file.parts for file in own)}
        assert users == {name}


class Inner(BaseModel):
    paths: list[Path] = []


class Checkpointed(procbench.DiscoveryMethod):
    folder: Path | None = None
    inner: Inner = Inner()

    def discover(self, task):
        return constant(task, 0)


@pytest.mark.parametrize("nested", [False, True])
def test_a_change_in_a_folder_that_a_parameter_names_runs_again(here, tmp_path, nested):
    model = tmp_path / "model"
    params = {"inner": {"paths": [model]}} if nested else {"folder": model}
    weights = write(model / "deep/weights", "old")
    assert [here(Checkpointed, params=params)[1] for _ in range(2)] == [1, 0]
    (before,) = saved(tmp_path)
    write(weights, "new")
    assert here(Checkpointed, params=params)[1] == 1
    weights.rename(model / "weights")
    assert here(Checkpointed, params=params)[1] == 1
    (after,) = saved(tmp_path)
    assert after.method.variant is None
    assert after.method.source == before.method.source
    assert after.method.files != before.method.files


def test_a_large_file_is_read_again_only_after_a_change(here, tmp_path, monkeypatch):
    weights = write(tmp_path / "model/weights", "0" * 2_000_000)
    opened, original = [], Path.open
    params = {"folder": weights.parent}
    here(Checkpointed, params=params)

    def note_open(path, *args, **kwargs):
        opened.append(path)
        return original(path, *args, **kwargs)

    monkeypatch.setattr(Path, "open", note_open)
    assert here(Checkpointed, params=params)[1] == 0
    assert weights not in opened
    write(weights, "1" * 2_000_000)
    assert here(Checkpointed, params=params)[1] == 1


def test_a_method_may_write_to_a_folder_that_it_names(in_worker, tmp_path):
    top = "class Logging(procbench.DiscoveryMethod):\n    logs: pathlib.Path"
    body = "cluster = 0\n(self.logs / task.name).write_text('done')"
    write(tmp_path / "logs/earlier", "")
    methods = [method_file(tmp_path / f"code/{name}.py", top, body, "Logging") for name in "ab"]
    assert in_worker(methods, params={"logs": tmp_path / "logs"}) == ([0, 0], 4)
