"""`import procbench` watches imports, which must not disturb the program around it."""

import importlib
import os
import py_compile
import shutil
import sys
from pathlib import Path
from unittest import mock

import pytest

import procbench  # noqa: F401


@pytest.fixture
def stale_bytecode(tmp_path, monkeypatch):
    """That of a module `hosted`, after an edit that Python's own check overlooks."""
    source = tmp_path / "code/hosted.py"
    source.parent.mkdir()
    source.write_text("VALUE = 1")
    second = source.stat().st_mtime_ns // 10**9 * 10**9
    bytecode = Path(py_compile.compile(source))
    os.utime(bytecode, ns=(second, second))
    source.write_text("VALUE = 2")
    os.utime(source, ns=(second + 1000, second + 1000))
    monkeypatch.syspath_prepend(source.parent)
    yield bytecode
    sys.modules.pop("hosted", None)


def test_a_folder_with_stale_bytecode_can_be_copied(stale_bytecode, tmp_path):
    shutil.copytree(stale_bytecode.parent, tmp_path / "copy")
    assert (tmp_path / "copy" / stale_bytecode.name).read_bytes() == stale_bytecode.read_bytes()


def test_an_import_neither_runs_nor_deletes_stale_bytecode(stale_bytecode, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert importlib.import_module("hosted").VALUE == 2
    assert stale_bytecode.exists()


def test_an_import_works_while_a_test_mocks_files(stale_bytecode):
    with mock.patch("pathlib.Path.read_bytes"):
        assert importlib.import_module("hosted").VALUE == 2


@pytest.mark.parametrize("name", ["x" * 300 + ".py", "relative.py"], ids=["long", "relative"])
def test_code_runs_under_a_name_that_cannot_be_looked_up(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    if name == "relative.py":
        tmp_path.rmdir()
    assert eval(compile("1 + 1", name, "eval")) == 2
