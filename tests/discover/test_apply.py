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


def test_takes_of_a_real_video(real_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    truth = takes.write_takes(real_data / "video/S1_Cheese_C1.mp4", tmp_path)
    arguments = {"extractor": COLOUR_GRID, "params": {"extractor.cells": 6}, "device": "cpu"}
    (found,) = procbench_discover.discover("takes", **arguments)
    # K is chosen, so a true step may be several: those whose middles lie in it in a whole take.
    within = {step: [] for step in takes.WHOLE}
    for span in video(found.document, "whole1")["spans"]:
        middle = (span["start"] + span["end"]) / 2
        (step,) = (step for step, start, end in truth["whole1"] if start <= middle < end)
        within[step].append(span["step"])
    assert all(within.values())

    seen = deviations(found.document)
    swap = seen.pop("swapped")
    assert seen == {f"without{n}": [("skipped", step) for step in within[n]] for n in (2, 3)}
    assert {*swap} <= {("out_of_order", step) for step in within[3] + within[4]}

    applied = procbench_discover.apply("procedure", "new", device="cpu").document
    assert deviations(applied) == {"without4": [("skipped", step) for step in within[4]]}
    assert not any(entry["other_job"] for entry in applied["videos"])
    assert len(video(applied, "four-cycles")["cycles"]) == 4

    (alone,) = procbench_discover.discover("new/four-cycles.mp4", out="alone", **arguments)
    assert alone.document["cycle_seconds"]["count"] == 4
