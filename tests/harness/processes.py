"""Starting and watching procbench as a process of its own."""

import json
import os
import subprocess

import psutil

SEEDS = 6


def calls(tmp_path):
    """The task, seed and process id of each call of the method in fakes.py."""
    log = tmp_path / "log"
    return [line.split() for line in log.read_text().splitlines()] if log.exists() else []


def start(words, cwd=None, **variables):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(words, cwd=cwd, env=os.environ | variables, **pipes)


def finish(process):
    out, errors = process.communicate(timeout=200)
    assert out, errors
    return json.loads(out)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
