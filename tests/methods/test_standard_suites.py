"""The suites `standard` and `standard-held-out`."""

import json

import numpy as np
import pytest
import yaml
from scipy.io import savemat

import procbench

RECIPES = {
    "standard": {
        1: "Microwave Egg Sandwich",
        10: "Pinwheels",
        12: "Tomato Mozzarella Salad",
        17: "Cucumber Raita",
    },
    "standard-held-out": {
        13: "Butter Corn Cup",
        15: "Tomato Chutney",
        16: "Scrambled Eggs",
        18: "Zoodles",
    },
}
SPLITS = {"standard": (1, 2, 3), "standard-held-out": (4, 5)}


def runs_of(suite):
    return yaml.safe_load(procbench.find(procbench.SuiteSpec, suite).path.read_text())["runs"]


def write_text(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines))


def write_captaincook(root, suites):
    """The annotations of both suites, and the features of those given."""
    every_recipe = RECIPES["standard"] | RECIPES["standard-held-out"]
    recordings = [(recipe, f"{recipe}_{take}") for recipe in every_recipe for take in (1, 2)]
    steps = [
        f"{name},{recipe}{step},{5 * step},{5 * step + 4},Do-part {step}"
        for recipe, name in recordings
        for step in range(3)
    ]
    write_text(
        root / "annotation_csv/step_annotations.csv",
        ["recording_id,step_id,start_time,end_time,description", *steps],
    )
    write_text(
        root / "annotation_csv/activity_idx_step_idx.csv",
        ["activity_idx,activity_name", *(f"{key},{name}" for key, name in every_recipe.items())],
    )
    write_text(
        root / "metadata/video_information.csv",
        ["recording_id,person_id,duration(sec)", *(f"{name},{name},15" for _, name in recordings)],
    )
    (root / "features").mkdir()
    for recipe, name in recordings:
        if any(recipe in RECIPES[suite] for suite in suites):
            features = np.random.default_rng(recipe).normal(size=(15, 4))
            np.savez(root / f"features/{name}_360p.npz", features=features)


def write_salads(root, suites):
    """Each split has a step and a scale of its own, which would show in the others' results."""
    for split in (split for suite in suites for split in SPLITS[suite]):
        rng = np.random.default_rng(split)
        ids = [f"0{split}-1", f"0{split}-2"]
        write_text(root / f"splits/50Salads/Split_{split}/test.txt", ids)
        folder = root / f"features/50Salads/SpatialCNN_mid/Split_{split}"
        folder.mkdir(parents=True)
        for video in ids:
            content = {
                "A": rng.normal(size=(36, 4)),
                "S": rng.normal(size=(3, 36)) * [[1], [split], [split**2]],
                "Y": np.repeat([6, 7, split], 12)[:, None],
            }
            savemat(folder / f"rgb-{video}.avi.mat", content)


@pytest.mark.slow
@pytest.mark.parametrize("suite", RECIPES)
@pytest.mark.parametrize(
    ("dataset", "write"), [("captaincook4d", write_captaincook), ("50salads", write_salads)]
)
def test_the_other_suites_files_change_no_result(cli, tmp_path, suite, dataset, write):
    outcomes = []
    for folder, on_disk in (("alone", [suite]), ("both", list(RECIPES))):
        write(tmp_path / folder / dataset, on_disk)
        flags = ["--dataset", dataset, "--method", "features-fl", "--seeds", 1, "--data", folder]
        done = cli("--debug", "run", suite, *flags, "--out", f"{folder}-results")
        assert done.returncode == 0, done.stderr
        outcomes.append(
            {
                record.key: (record.cohort, record.steps, record.scores, record.command)
                for record in procbench.read_records(f"{folder}-results")
            }
        )
    assert len(outcomes[0]) >= 6
    assert outcomes[0] == outcomes[1]


def test_every_method_that_needs_no_narration_is_in_the_suite():
    listed = {method for run in runs_of("standard") for method in run["method"]}
    built_in = {
        spec.name
        for spec in procbench.available(procbench.MethodSpec)
        if spec.target.startswith("procbench_methods.") and "narration" not in spec.needs
    }
    assert listed == built_in - {"command"}


def test_the_two_suites_differ_only_in_their_data():
    for development, held_out in zip(*map(runs_of, RECIPES), strict=True):
        assert development | {"dataset": None} == held_out | {"dataset": None}
        assert development["seeds"] >= 3


def test_no_method_was_tuned_on_a_held_out_task():
    tuned = {name for spec in procbench.available(procbench.MethodSpec) for name in spec.tuned_on}
    for dataset in runs_of("standard-held-out")[0]["dataset"]:
        tasks = np.atleast_1d(dataset["task"])
        assert not tuned & {dataset["name"], *(f"{dataset['name']}/{task}" for task in tasks)}


def test_a_missing_split_is_named(cli, tmp_path):
    write_salads(tmp_path / "salads", ["standard"])
    flags = ["--data", "salads", "-o", "splits=3,4", "--json"]
    (problem,) = json.loads(cli("data", "check", "50salads", *flags).stdout)["problems"]
    assert "Split_4 is missing" in problem
