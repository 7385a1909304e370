"""Labels, edited files, names and the editors' files."""

import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pympi
import pytest

import procbench_discover
from procbench import InputError
from tests.discover.scripted import WHOLE, deviations, discover, spans, video, write_job
from tests.released.outputs import STORED

NAMES = ["=1+1", "Slice, then plate", "<b>&", "sauté", "a -> b"]


def edit(path, old, new):
    path = Path(path)
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    return path.read_bytes()


def write_labels(name, text):
    path = Path("labels", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def labelled(document):
    return [v["name"] for v in document["videos"] if any(span["given"] for span in v["spans"])]


def names(document):
    return [step["name"] for step in document["steps"]]


@pytest.mark.parametrize("method", ["keystep", "kmeans"])
def test_labels_stand_as_given_and_name_the_steps_of_other_videos(job, method):
    rows = [(f"do {i}", 10 * i + 0.25, 10 * i + 9.5) for i in range(5)]
    write_labels("a.csv", "step,start,end\n" + "".join("{},{},{}\n".format(*row) for row in rows))
    document = discover(job, labels="labels", method=method, steps=5)
    assert spans(document, "a") == rows
    assert [name for name, _, _ in spans(document, "b")] == [f"do {i}" for i in range(5)]


def test_the_method_fills_only_the_part_that_labels_leave_open(job):
    write_labels("a.csv", "step,start,end\nboil,0,9\npour,10,18\nstir,20,33\n")
    write_labels("b.csv", "step,start,end\nboil,2,4\n")
    write_labels("other.csv", "step,start,end\nboil,2,4\n")
    document = discover(job, labels="labels")
    given = [("boil", 0, 9), ("pour", 10, 18), ("stir", 20, 33)]
    assert spans(document, "a") == [*given, ("Step 4", 33, 40), ("Step 5", 40, 50)]
    assert spans(document, "b")[:3] == [("boil", 0, 2), ("boil", 2, 4), ("boil", 4, 10)]
    assert any("other" in note for note in document["notes"])


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("steps/a.csv", "Step 3,20.0,30.0", "Stir,20.0,28.0"),
        ("steps.csv", "a,Step 3,20.0,30.0", "a,Stir,20.0,28.0"),
        ("steps/a.vtt", "00:00:30.000\nStep 3", "00:00:28.000\nStir"),
        ("elan/a.eaf", "Step 3", "Stir"),
    ],
)
def test_an_edited_file_stays_and_is_a_label_at_every_later_run(job, file, old, new):
    discover(job, export=["elan"])
    edited = edit(f"procedure/{file}", old, new)
    for _ in range(2):
        document = discover(job)
        assert Path("procedure", file).read_bytes() == edited
        assert labelled(document) == ["a"]
        assert spans(document, "a")[2] == ("Stir", 20, 30 if "eaf" in file else 28)
        assert spans(document, "b")[2] == ("Stir", 20, 30)


def test_a_deleted_span_stays_deleted_and_an_edit_outlives_its_video(job):
    discover(job)
    edited = edit("procedure/steps/a.csv", "Step 3,20.0,30.0\r\n", "")
    assert [each["step"] for each in video(discover(job), "a")["deviations"]] == [3]
    (job / "a.npy").unlink()
    assert "a.csv is kept but not used" in discover(job)["notes"][0]
    assert Path("procedure/steps/a.csv").read_bytes() == edited
    write_job(job, a=WHOLE * 2)
    assert labelled(discover(job)) == ["a"]


def test_a_step_that_the_corrected_recording_skips_stays_a_step(job):
    write_job(job, a=(1, 2, 4, 5))
    discover(job, method="keystep", steps=5, exact=True, names=[*"ABCDE"])
    edit("procedure/steps/a.csv", "E,", "Last,")
    for _ in range(2):
        document = discover(job, method="keystep", steps="auto")
        assert names(document) == [*"ABCD", "Last"]
        assert deviations(document) == {"a": [("skipped", 3)]}
    assert names(discover(job, method="keystep", steps=4)) == [*"ABD", "Last"]


def test_a_recording_without_any_step_can_be_written_and_edited(job):
    write_job(job, idle=(0, 0))
    discover(job, export=["elan", "label-studio"])
    Path("procedure/steps/a.csv").write_text("step,start,end\n")
    document = discover(job)
    assert spans(document, "a") == spans(document, "idle") == []


def test_labels_may_count_frames_or_rows(job, cli):
    write_labels("a.csv", "step,start_frame,end_frame\nboil,1,100\n")
    write_labels("b.txt", "boil\n" * 10 + "pour\n" * 40)
    words = ("--method", "kmeans", "--labels", "labels", "-o", "frame_rate=10", "--json")
    (document,) = json.loads(cli("discover", job, *words).stdout)["procedures"]
    assert spans(document, "a")[0] == ("boil", 0, 10)
    assert spans(document, "b") == [("boil", 0, 10), ("pour", 10, 50)]


def test_other_changed_files_are_set_aside_and_label_nothing(job):
    discover(job)
    changed = {
        "steps/a.csv": edit("procedure/steps/a.csv", "\r\n", "\n"),
        "times.csv": edit("procedure/times.csv", "video", "film"),
        "procedure.json": edit("procedure/procedure.json", '"Step 2"', '"Pour"'),
    }
    document = discover(job)
    assert (labelled(document), names(document)[1]) == ([], "Pour")
    assert {name: Path("procedure/kept", name).read_bytes() for name in changed} == changed
    discover(job)
    assert len(list(Path("procedure/kept").rglob("*.*"))) == len(changed)


def test_of_two_files_for_one_video_the_newer_counts(job):
    discover(job)
    edit("procedure/steps/a.csv", "Step 3", "Old")
    os.utime("procedure/steps/a.csv", (0, 0))
    edit("procedure/steps.csv", "a,Step 3", "a,New")
    document = discover(job)
    assert names(document)[2] == "New"
    assert "newer than a.csv" in document["notes"][0]


def test_names_stay_with_their_steps_when_the_numbers_change(job, cli):
    words = ("discover", job, "--method", "kmeans", "--steps", "5", "--exact")
    assert cli(*words, "--names", 'Rinse,"Slice, then plate"').returncode == 0
    write_job(job, **dict.fromkeys("efghijk", (5, 4, 3, 2, 1)))
    document = json.loads(cli(*words, "--seed", "1", "--json").stdout)["procedures"][0]
    assert names(document)[3:] == ["Slice, then plate", "Rinse"]


def test_renaming_a_step_reaches_the_files_that_were_edited_before(job):
    discover(job)
    edit("procedure/steps/a.csv", "20.0,30.0", "20.0,28.0")
    discover(job, names=["Boil", "020"])
    edit("procedure/steps/b.csv", "20.0,30.0", "20.0,28.0")
    assert names(discover(job)) == ["Boil", "020", "Step 3", "Step 4", "Step 5"]


def test_a_name_changed_in_the_document_reaches_the_files_that_were_edited_before(job):
    discover(job, names=["Boil"])
    edit("procedure/steps/a.csv", "20.0,30.0", "20.0,28.0")
    edit("procedure/procedure.json", '"Boil"', '"Heat"')
    for _ in range(2):
        assert names(discover(job)) == ["Heat", "Step 2", "Step 3", "Step 4", "Step 5"]


def test_a_folder_of_0_1_0_keeps_its_names_and_edits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED / "procedure", "procedure")
    for path in Path("procedure").rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"Step 2", b"Boil"))
    before = {
        name: Path("procedure", name).read_bytes() for name in ("index.html", "procedure.json")
    }
    edited = edit("procedure/steps/a.csv", "3.0,4.0", "3.5,4.0")
    document = discover(STORED / "dataset", method="kmeans", steps=3)
    assert Path("procedure/steps/a.csv").read_bytes() == edited
    assert labelled(document) == ["a"]
    assert spans(document, "a") == [("Step 1", 0, 1), ("Boil", 1, 3), ("Step 3", 3.5, 4)]
    assert {name: Path("procedure/kept", name).read_bytes() for name in before} == before


@pytest.fixture
def exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orders = {"alice/take": (0, 1, 2, 0, 3, 4, 5), "bob/take": (1, 2, (3, 7), 5), "c": WHOLE}
    job = write_job(tmp_path / "job", **orders)
    return discover(job, names=NAMES, export=["elan", "label-studio"], fps=4)


def test_elan_files_open_with_pympi(exported):
    for entry in exported["videos"]:
        eaf = pympi.Elan.Eaf(f"procedure/elan/{entry['name']}.eaf")
        found = [(n, a / 1000, b / 1000) for a, b, n in eaf.get_annotation_data_for_tier("steps")]
        assert found == spans(exported, entry["name"])


def test_label_studios_tasks_fit_their_configuration(exported):
    view = ElementTree.parse("procedure/label-studio/config.xml").getroot()
    player, control = view.find("Video"), view.find("TimelineLabels")
    assert [label.get("value") for label in control] == names(exported)
    task = json.loads(Path("procedure/label-studio/tasks.json").read_text())[0]
    assert task["data"].keys() >= {player.get("value")[1:], player.get("frameRate")[1:]}
    assert task["data"]["fps"] == 20
    assert task["predictions"][0]["result"][1] == {
        "id": "span2",
        "type": "timelinelabels",
        "from_name": control.get("name"),
        "to_name": player.get("name"),
        "value": {"ranges": [{"start": 51, "end": 100}], "timelinelabels": [NAMES[1]]},
    }


@pytest.mark.parametrize("labels", ["elan", "label-studio", "steps", "steps.csv"])
def test_exports_come_back_with_the_same_spans(exported, labels):
    again = discover("job", labels=f"procedure/{labels}", out="again", fps=4)
    assert labelled(again) == ["c", "alice/take", "bob/take"]
    for name in labelled(again):
        assert spans(again, name) == spans(exported, name)


def test_of_label_studios_export_only_the_reviewed_tasks_count(exported):
    tasks = json.loads(Path("procedure/label-studio/tasks.json").read_text())
    for task in tasks:
        task["annotations"] = []
    tasks[2]["annotations"] = [{"result": tasks[2]["predictions"][0]["result"][:-1]}]
    write_labels("project-1.json", json.dumps(tasks))
    assert labelled(discover("job", labels="labels", fps=4)) == ["bob/take"]


def test_overlapping_spans_come_back_from_elan(job):
    write_labels("a.csv", "step,start,end\nboil,0,30\ncut,10,20\npour,30,50\n")
    first = discover(job, labels="labels", export=["elan"])
    assert spans(discover(job, labels="procedure/elan", out="again"), "a") == spans(first, "a")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("nobody.csv", "step,start,end\nboil,0,9\n", "no spans for any"),
        ("c.csv", "step,start,end\nboil,0,9000\n", "c.csv"),
        ("take.csv", "step,start,end\nboil,0,9\n", "any of alice/take, bob/take"),
    ],
)
def test_labels_that_fit_no_recording_are_refused(exported, name, text, message):
    write_labels(name, text)
    with pytest.raises(InputError, match=message):
        discover("job", labels="labels")


def test_a_method_without_fit_takes_names_and_says_that_it_cannot_be_applied(job):
    Path("halves.py").write_text(
        "import numpy as np, procbench\n"
        "class Halves(procbench.DiscoveryMethod):\n"
        "    def discover(self, task):\n"
        "        return procbench.Discovery([np.repeat([1, 0], 25) for _ in task.videos])\n"
    )
    write_labels("a.csv", "step,start,end\npour,30,40\n")
    document = discover(job, method="halves.py:Halves", steps="auto", labels="labels")
    assert spans(document, "b") == [("Step 1", 0, 25), ("pour", 25, 50)]
    assert video(document, "b")["spans"][0]["confidence"] is None
    assert "can't be applied" in " ".join(document["notes"])
    with pytest.raises(InputError, match="keeps no model"):
        procbench_discover.apply("procedure", job)
