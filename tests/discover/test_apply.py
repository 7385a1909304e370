import json
from pathlib import Path

import numpy as np
import pytest

import procbench_discover
from tests.discover import takes
from tests.discover.scripted import (
    OTHER_JOB,
    READ_OFF,
    WHOLE,
    deviations,
    discover,
    spans,
    video,
    write_job,
)
from tests.videos.footage import COLOUR_GRID

STEP_4_MISSING = {"skipped", "short"}
"""With the colour grid, keystep may give step 4 a few seconds of a take that lacks it."""


def content(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}


def test_new_recordings_get_the_same_steps_and_their_deviations(job, cli):
    discover(job, names=["Boil", "Pour"], fps=2)
    before = content("procedure")
    new = write_job(
        Path("new"), a=WHOLE, lacks=(2, 3, 4, 5), twice=(*WHOLE, 1, 3, 4, 5), odd=(1, OTHER_JOB)
    )
    done = cli("apply", "procedure", new, "--method", READ_OFF)
    assert content("procedure") == before
    assert {path for path in content("applied") if path.parent.name != "steps"} == {
        path for path in before if path.parent.name != "steps"
    }
    for line in (
        "a: as usual",
        "0:00  Boil (step 1) skipped, confidence 0.83: done in 4 of 4 other cycles",
        "Pour (step 2) skipped in cycle 2",
        "odd: doesn't look like this job",
    ):
        assert line in done.stdout, done.stderr

    document = json.loads(Path("applied/procedure.json").read_text())
    assert spans(document, "lacks")[0] == ("Pour", 0, 5)
    assert deviations(document) == {"lacks": [("skipped", 1)], "twice": [("skipped", 2)]}
    assert document["cycle_seconds"]["count"] == 4
    # Its output compares with the procedure's recordings too, and not with its own.
    again = procbench_discover.apply("applied", new / "lacks.npy", out="again", method=READ_OFF)
    assert video(again.document, "lacks") == video(document, "lacks")


def test_an_edit_is_not_taken_for_tomorrows_recording_of_the_same_name(job, cli):
    discover(job)
    words = ("apply", "procedure", "new", "--method", READ_OFF)
    write_job(Path("new"), take=WHOLE)
    cli(*words)
    Path("applied/steps/take.csv").write_text("step,start,end\nStep 1,0,50\n")
    assert cli(*words).stdout.count("skipped") == 4
    write_job(Path("new"), take=WHOLE * 2)
    assert "was edited for a recording of 0:50" in cli(*words).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("job", "job"), "not a procedure's folder"),
        (("procedure", "job", "--out", "procedure"), "holds a procedure"),
        (("procedure", "narrow.npy"), "has 2 features a row"),
        (("procedure", "fast"), "has 9 rows a second"),
        (("procedure", "film.mp4"), "extractor isn't known"),
        (("procedure", "job", "--export", "anvil"), "takes elan and label-studio"),
    ],
)
def test_wrong_input(job, cli, words, message):
    discover(job, method="kmeans")
    np.save("narrow.npy", np.ones((9, 2)))
    (write_job(Path("fast"), a=WHOLE) / "dataset.yaml").write_text("fps: 9")
    Path("film.mp4").touch()
    done = cli("apply", *words)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert not Path("applied").exists()


@pytest.fixture(scope="module")
def rendered(real_data, tmp_path_factory):
    """The folder with takes/ and new/, and each take's true spans."""
    folder = tmp_path_factory.mktemp("takes")
    return folder, takes.write_takes(real_data / "video/S1_Cheese_C1.mp4", folder)


def discover_takes(source, out, **arguments):
    extraction = {"extractor": COLOUR_GRID, "params": {"extractor.cells": 6}, "device": "cpu"}
    (output,) = procbench_discover.discover(source, out=out, **extraction, **arguments)
    return output.document


def steps_within(document, true_spans, true_step, share):
    """The found steps that spend more than this share of the first whole take in a true step."""
    _, start, end = true_spans[true_step - 1]
    return {
        span["step"]
        for span in video(document, "whole1")["spans"]
        if min(end, span["end"]) - max(start, span["start"]) > share * (span["end"] - span["start"])
    }


@pytest.mark.slow
def test_takes_of_a_real_video(rendered, tmp_path):
    folder, truth = rendered
    found = discover_takes(folder / "takes", tmp_path / "found")
    applied = procbench_discover.apply(
        tmp_path / "found", folder / "new", out=tmp_path / "applied", device="cpu"
    ).document
    seen = deviations(found) | deviations(applied)
    assert seen.keys() == {"without2", "without3", "without4", "swapped"}

    # K is chosen, so a true step may be several found ones, and a found one may lie across two.
    touching = {step: steps_within(found, truth["whole1"], step, 0.33) for step in (2, 3, 4)}
    for lacking in (2, 3, 4):
        kinds, steps = zip(*seen[f"without{lacking}"], strict=True)
        assert set(kinds) == {"skipped"}
        assert set(steps) <= touching[lacking]
        _, start, end = truth["whole1"][lacking - 1]
        reported = [span for span in video(found, "whole1")["spans"] if span["step"] in steps]
        covered = sum(min(end, span["end"]) - max(start, span["start"]) for span in reported)
        assert covered > (end - start) / 2
    for swap in video(found, "swapped")["deviations"]:
        involved = {swap["step"], *swap["other_steps"]}
        assert swap["kind"] == "out_of_order"
        assert involved & touching[3] and involved & touching[4]
        assert involved <= touching[3] | touching[4]

    assert not any(entry["other_job"] for entry in applied["videos"])
    assert len(video(applied, "four-cycles")["cycles"]) == 4
    alone = discover_takes(folder / "new/four-cycles.mp4", tmp_path / "alone")
    assert alone["cycle_seconds"]["count"] == 4


@pytest.mark.slow
def test_with_one_labelled_take_the_deviations_name_the_true_steps(rendered, tmp_path):
    folder, truth = rendered
    rows = [f"do {step},{start},{end}" for step, start, end in truth["whole1"]]
    (tmp_path / "whole1.csv").write_text("\n".join(["step,start,end", *rows]))
    found = discover_takes(
        folder / "takes", tmp_path / "found", steps=5, labels=tmp_path / "whole1.csv"
    )
    assert deviations(found) == {
        "without2": [("skipped", 2)],
        "without3": [("skipped", 3)],
        "swapped": [("out_of_order", 4)],
    }
    applied = procbench_discover.apply(
        tmp_path / "found", folder / "new", out=tmp_path / "applied", device="cpu"
    )
    assert deviations(applied.document) in [{"without4": [(kind, 4)]} for kind in STEP_4_MISSING]


@pytest.mark.slow
def test_a_limit_below_the_chosen_number_of_steps_is_reached(rendered, tmp_path):
    folder, _ = rendered
    assert len(discover_takes(folder / "takes", tmp_path, steps=5)["steps"]) == 5
