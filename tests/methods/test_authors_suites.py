"""The suites with the authors' settings for asot and cte, on synthetic samples."""

import json

import pytest

from procbench import DatasetSpec, find, load_target

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("method", ["asot", "cte"])
@pytest.mark.parametrize(("dataset", "task"), [("breakfast", "coffee"), ("inria", "cpr")])
def test_suite_runs_on_a_sample(cli, tmp_path, method, dataset, task):
    folder = tmp_path / dataset
    folder.mkdir()
    load_target(find(DatasetSpec, dataset).sample)(folder)
    words = "--dataset", dataset, "--data", folder, "--task", task, "--method", method
    done = cli("--debug", "run", f"{method}-authors", *words, "-p", "epochs=2", "--json")
    assert done.returncode == 0, done.stderr
    (result,) = json.loads(done.stdout)["results"]
    assert result["params"]["dimensions"] is None
    assert result["params"]["pool"] is False
    assert result["metrics"]["asot_mof"] > 0
    assert result["metrics"][f"{method}_f1"] > 0
