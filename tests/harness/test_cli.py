import json
import subprocess
import sys

import pytest

import procbench
from tests.harness.helpers import FAKES, write_folder


def test_the_json_has_its_promised_shape(cli):
    done = cli("run", "--method", "Uniform", "--dataset", "DEMO", "--steps", "7", "--json")
    outcome = json.loads(done.stdout)
    (result,) = outcome["results"]
    assert (done.returncode, outcome["skipped"], outcome["failed"]) == (0, [], [])
    assert result["settings"] == {"steps": 7, "normalize": "center", "seeds": 1}
    promised = {"method": "uniform", "params": {}, "dataset": "demo", "options": {}}
    assert result.items() >= (promised | {"synthetic": True, "track": "discovery"}).items()
    tasks = [scores["step_f1"] for scores in result["tasks"].values()]
    assert result["metrics"]["step_f1"] == pytest.approx(sum(tasks) / len(tasks))


def test_the_headline_command_says_what_is_missing_then_runs_on_a_sample(cli, tmp_path):
    words = ["run", "--method", "jointseqfl", "--dataset", "procel"]
    done = cli(*words)
    assert (done.returncode, done.stdout) == (2, "")
    for part in (str(procbench.data_folder("procel")), "data fetch procel", "--dataset demo"):
        assert part in done.stderr
    assert not (tmp_path / "results").exists()

    cli("data", "sample", "procel", "--data", "sample")
    done = cli(*words, "--data", "sample")
    assert done.returncode == 0
    for part in ("SYNTHETIC", "step_f1", "jaccard", "segment_precision", "Procedures", "truth"):
        assert part in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Name a method or a suite"),
        ("--method unifrom", "Did you mean 'uniform'"),
        ("--method uniform --dataset prosel", "Did you mean 'procel'"),
        ("--method uniform --task nope", "Unknown task 'nope'"),
        ("--method uniform --steps 0", "--steps takes a whole number"),
        ("--method uniform --steps 3,x", "--steps takes a whole number"),
        ("--method uniform --seeds 0", "--seeds takes a whole number"),
        ("--method uniform --jobs 0", "--jobs must be at least 1"),
        ("--method uniform --timeout nan", "--timeout must be a positive"),
        ("--method uniform --normalize centre", "Did you mean 'center'"),
        ("--method uniform --device gpu", "Unknown device"),
        ("--method uniform --metrics edit", "use procbench score"),
        ("--method uniform --metrics cte", "Did you mean 'cte_f1'"),
        ("--method uniform --data .", "Say what --data holds"),
        ("--method uniform -o nois=1", "Did you mean 'noise'"),
        ("--method uniform -p beta", "Expected name=value"),
        ("--method uniform-spaced --seen 120%", "--seen takes a count"),
        ("--method uniform-spaced --folds 6", "--folds takes a whole number from 1 to 5"),
        (f"--method {FAKES}:Random -p stai=2", "Did you mean 'stay'"),
        (f"--method {FAKES}:Random -p stay=long", "stay=long"),
        (f"--method {FAKES}:Random -p other.stay=2", "Unknown method in this run"),
        (f"--method {FAKES}:Path", "must subclass"),
        (f"--method {FAKES}", "Name the class too"),
        ("--method absent.py:Mine", "There is no file absent.py"),
        (f"--method uniform --out {FAKES}", "it is a file"),
        ("absent.yaml", "There is no suite file"),
        ("paper1-tabel2", "Did you mean 'paper1-table2'"),
    ],
)
def test_wrong_input_exits_with_2_and_one_message(cli, words, message):
    done = cli("run", *words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_debug_shows_the_traceback(cli):
    with pytest.raises(procbench.InputError):
        cli("run", "--method", "unifrom", "--debug")


def test_a_method_without_its_narration_is_skipped_with_a_reason(folder):
    outcome = procbench.run("alayrac", "folder", data=folder, tasks="tea")
    assert [entry["reason"] for entry in outcome.skipped] == [
        "it needs narration, and the data has none"
    ]


def test_labels_alone_serve_only_methods_that_need_no_features(folder):
    for path in folder.rglob("*.npy"):
        path.unlink()
    with pytest.raises(procbench.InputError, match="the data has only labels"):
        procbench.run("kmeans", "folder", data=folder)
    outcome = procbench.run("kmeans,uniform,uniform-spaced", "folder", data=folder)
    assert [result.method for result in outcome.results] == ["uniform", "uniform-spaced"]
    assert {entry["method"] for entry in outcome.skipped} == {"kmeans"}


def test_names_stay_text_in_the_terminal(cli, tmp_path):
    write_folder(tmp_path / "data", tasks=["[bold]:smile:\x1b[2J"])
    done = cli("run", "--method", "uniform", "--dataset", "folder", "--data", "data")
    assert "[bold]:smile:\\x1b[2J" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_suite_sweeps_traces_and_yields_to_flags(cli, folder, tmp_path):
    (tmp_path / "mine.yaml").write_text(
        f"""
rank_by: step_f1
runs:
  - method: [uniform, "{FAKES}:Random"]
    dataset: folder
    data: data
    steps: [2, 3]
    sweep: {{stay: [2, 3]}}
  - {{method: "{FAKES}:First", dataset: folder, data: data, seen: 1, normalize: none,
     trace: true}}
"""
    )
    results = json.loads(cli("run", "mine.yaml", "--task", "tea", "--json").stdout)["results"]
    assert sorted(
        (r["method"], r["settings"]["steps"], r["params"].get("stay")) for r in results
    ) == [
        ("fakes.py:First", None, None),
        *[("fakes.py:Random", steps, stay) for steps in (2, 3) for stay in (2, 3)],
        ("uniform", 2, None),
        ("uniform", 3, None),
    ]
    (traced,) = [r for r in procbench.read_records("results") if r.method.name == "fakes.py:First"]
    (_, before), (_, after) = traced.curves["training/action_recall"]
    assert before == pytest.approx(1 / 3, abs=1e-5)
    assert after == pytest.approx(traced.scores["action_recall"], abs=1e-5)
    assert (traced.suite, traced.rank_by, traced.settings.normalize) == ("mine", None, "none")

    flags = [
        "--method",
        f"{FAKES}:Random",
        "--steps",
        "2",
        "-p",
        "FAKES.py:random.stay=5",
        "--json",
    ]
    results = json.loads(cli("run", "mine.yaml", *flags).stdout)["results"]
    assert [(r["settings"]["steps"], r["params"]) for r in results] == [(2, {"stay": 5})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "A suite is a mapping"),
        ("runs: []", "at least 1 item"),
        ("runs: [{method: uniform}]", "run 1: Bad key dataset"),
        ("runs: [{method: uniform, dataset: demo, sedes: 2}]", "Did you mean 'seeds'"),
        ("runs: [{method: uniform, dataset: demo, seeds: -1}]", "run 1: --seeds takes"),
        ("format_version: 2\nruns: [{method: uniform, dataset: demo}]", "format_version"),
        ("rank_by: cte_f1\nruns: [{method: uniform, dataset: demo}]", "Unknown ranking metric"),
    ],
)
def test_a_wrong_suite_is_named_with_the_cause(cli, tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    done = cli("run", "bad.yaml")
    assert done.returncode == 2
    assert "bad.yaml" in done.stderr
    assert message in done.stderr


def imported_by(*words):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "procbench", *map(str, words)],
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("words", ["--help", "list methods", "list datasets", "list extractors"])
def test_listing_imports_nothing_heavy(words):
    modules = imported_by(*words.split())
    assert "pluggy" in modules
    assert not modules & {"torch", "numba", "sklearn", "scipy"}


def test_scoring_imports_no_torch(folder, tmp_path):
    words = ["--dataset", "folder", "--data", folder, "--name", "mine", "--out", tmp_path / "out"]
    modules = imported_by("score", folder / "tea/labels", "--task", "tea", *words)
    assert "numpy" in modules
    assert not modules & {"torch", "numba", "sklearn"}
