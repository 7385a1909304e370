"""Writes methods as files, and reads what they answered."""

import importlib
from textwrap import dedent, indent


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text))
    importlib.invalidate_caches()
    return path


def method_file(path, top="", body="cluster = helper.CLUSTER", base="procbench.DiscoveryMethod"):
    """A method `Mine`, which gives every row the cluster that `body` sets."""
    write(
        path,
        "import importlib.util, pathlib, sys, procbench\n"
        f"LIB = pathlib.Path(__file__).parents[1] / 'lib'\n{dedent(top)}\n"
        f"class Mine({base}):\n"
        "    def discover(self, task):\n"
        f"{indent(dedent(body), ' ' * 8)}\n"
        "        return procbench.Discovery([[cluster] * v.rows for v in task.videos])\n",
    )
    return f"{path}:Mine"


def clusters(outcome):
    """The one cluster that each row of results gave."""
    assert not outcome.failed
    return [result.records[-1].videos[0].overlaps[0][0] for result in outcome.results]
