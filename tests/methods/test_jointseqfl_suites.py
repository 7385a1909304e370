import json

import pytest

from procbench import DatasetSpec, find, load_target

pytestmark = pytest.mark.slow

TABLE_2 = {"uniform", "alayrac", "jointseqfl"}
CASES = [
    ("paper1-table2", "inria", TABLE_2 | {"sener", "fl", "seqfl"}, 4),
    ("paper1-table2", "procel", TABLE_2, 4),
    ("paper1-table3", "inria", {"jointseqfl"}, 2),
    ("paper1-table3", "procel", {"jointseqfl"}, 2),
    ("paper1-beta", "inria", {"jointseqfl"}, 8),
    ("paper1-beta", "procel", {"jointseqfl"}, 8),
    ("paper1-states-budget", "procel", {"jointseqfl"}, 12),
]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp(name) for name in ("inria", "procel")}
    for name, folder in folders.items():
        load_target(find(DatasetSpec, name).sample)(folder)
    return folders


@pytest.mark.parametrize(("suite", "dataset", "methods", "settings"), CASES)
def test_suite_runs_on_a_sample(cli, samples, suite, dataset, methods, settings):
    task = {"inria": "cpr", "procel": "perform_cpr"}[dataset]
    words = "--dataset", dataset, "--data", samples[dataset], "--task", task, "--json"
    done = cli("run", suite, *words)
    assert done.returncode == 0, done.stderr
    outcome = json.loads(done.stdout)
    assert not outcome["skipped"]
    for method in methods:
        results = [result for result in outcome["results"] if result["method"] == method]
        assert len(results) == settings
        assert all(result["synthetic"] for result in results)
        assert max(result["metrics"]["step_f1"] for result in results) > 0
        if method.endswith("fl"):
            assert all(result["params"]["vote"] == "slots" for result in results)
