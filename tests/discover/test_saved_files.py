"""Files as people save and place them: the clean result, or a note or an error with the cause."""

import codecs
from pathlib import Path

import numpy as np
import pytest

import procbench_discover
from procbench import InputError
from tests.discover.scripted import READ_OFF, WHOLE, discover, read_csv, spans, write_job
from tests.discover.test_corrections import edit, labelled, names, write_labels

BOIL = "step,start,end\nboil,0,9\n"


@pytest.mark.parametrize(
    ("name", "saved"), [("08", "8"), ("1.10", "1.1"), ("1e5", "1.00E+05"), ("100000", "1E+05")]
)
def test_a_name_that_a_spreadsheet_rewrote_as_the_same_number_is_matched(job, name, saved):
    discover(write_job(job, **{name: WHOLE}))
    edit("procedure/steps.csv", f"\n{name},", f"\n{saved},")
    edit("procedure/steps.csv", "a,Step 1,0.0,10.0", "a,Step 1,0,8")
    document = discover(job)
    assert document["notes"] == ["Labelled by you: a."]
    assert len(spans(document, name)) == 5

    edit("procedure/steps.csv", f"\n{saved},Step 1,0.0,10.0", f"\n{saved},Step 1,0,7")
    assert spans(discover(job), name)[0] == ("Step 1", 0, 7)
    write_labels("all.csv", f"video,step,start,end\n{saved},boil,0,9\n")
    assert labelled(discover(job, labels="labels", out="again")) == [name]


@pytest.mark.parametrize(
    ("recordings", "saved"),
    [
        (["1-2"], "02-Jan"),
        (["20240101123456"], "2.02401E+13"),
        (["sauté"], "sautÃ©"),
        (["08", "008"], "8"),
        (["08", "8"], "8"),
    ],
)
def test_a_recording_whose_name_was_lost_is_not_taken_as_emptied(job, recordings, saved):
    discover(write_job(job, **dict.fromkeys(recordings, WHOLE)))
    edited = edit("procedure/steps.csv", f"\n{recordings[0]},", f"\n{saved},")
    with pytest.raises(InputError, match=rf"steps\.csv no longer has rows for {recordings[0]},"):
        discover(job)
    assert Path("procedure/steps.csv").read_bytes() == edited


def test_deleted_rows_empty_a_recording_and_added_ones_for_no_recording_are_named(job):
    discover(job)
    table = Path("procedure/steps.csv")
    rows = table.read_text().splitlines(keepends=True)
    table.write_text("".join(row for row in rows if not row.startswith("a,")))
    assert spans(discover(job), "a") == []
    table.write_text("".join([*rows, "z,Step 1,0,5\n"]).replace("b,Step 1,0.0", "b,Step 1,1"))
    assert discover(job)["notes"] == [
        "Labelled by you: b.",
        "z is not among the recordings, so those spans in steps.csv are not used.",
    ]


def test_span_files_start_as_in_0_1_0_and_may_come_back_with_a_byte_order_mark(job):
    discover(job, names=["sauté"])
    assert Path("procedure/steps.csv").read_bytes().startswith(b"video,")
    assert Path("procedure/steps/a.csv").read_bytes().startswith(b"step,")
    edited = edit("procedure/steps/a.csv", "0.0,10.0", "0,8")
    Path("procedure/steps/a.csv").write_bytes(codecs.BOM_UTF8 + edited)
    document = discover(job)
    assert (spans(document, "a")[0], len(names(document))) == (("sauté", 0, 8), 5)


@pytest.mark.parametrize("recording", ["alice/t1", "t1"])
@pytest.mark.parametrize(
    ("file", "text", "labels"),
    [
        ("bob/t1.csv", BOIL, "labels"),
        ("bob/t1.csv", BOIL, "labels/bob"),
        ("bob/t1.csv", BOIL, "labels/bob/t1.csv"),
        ("all.csv", "video,step,start,end\nbob/t1,boil,0,9\n", "labels"),
        ("all.csv", "video,step,start,end\nbob/t1.mp4,boil,0,9\n", "labels"),
    ],
)
def test_one_persons_labels_are_not_anothers(job, recording, file, text, labels):
    write_job(job, **{recording: WHOLE, "bob/t2": WHOLE})
    write_labels(file, text)
    with pytest.raises(InputError, match="bob/t1 is not among the recordings"):
        discover(job, labels=labels)
    write_labels("bob/t2.csv", BOIL)
    document = discover(job, labels="labels")
    assert labelled(document) == ["bob/t2"]
    assert "bob/t1 is not among the recordings" in document["notes"][-1]
    write_job(job, **{"bob/t1": WHOLE})
    assert "bob/t1" in labelled(discover(job, labels=labels))


def test_labels_in_a_folder_of_no_known_person_are_taken_with_a_note(job):
    write_labels("carol/t1.csv", BOIL)
    document = discover(write_job(job, **{"alice/t1": WHOLE}), labels="labels")
    assert "carol/t1.csv is taken for alice/t1" in document["notes"][-1]


def test_spans_that_overlap_stand_with_a_note(job):
    discover(job, names=[*"AB"])
    edit("procedure/steps/a.csv", "A,0.0,10.0", "A,0.0,15.0")
    note = discover(job)["notes"][0]
    assert note.startswith("In a.csv, spans of a overlap: A and B for 5 s from 0:10. That time")
    assert read_csv(Path("procedure/times.csv"))[1][5:8] == ["50.0", "15.0", "10.0"]
    write_labels("b.csv", "step,start,end\nA,0,9\nA,0,9\nbackground,5,20\n")
    assert "overlap: A and A for 9 s from 0:00. " in discover(job, labels="labels")["notes"][1]


@pytest.mark.parametrize("person", ["", "alice/"])
def test_every_unused_file_is_named_with_the_reason(job, person):
    folder = write_job(job / person, e=WHOLE)
    for name in ("e.csv", "f.csv"):
        np.savetxt(folder / name, np.ones((50, 8)), delimiter=",")
    (folder / "e.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nboil\n")
    (job / "frames").mkdir()
    for name in ("gone.srt", "plan.xlsx", "README.md", *(f"frames/{n}.jpg" for n in range(30))):
        (job / name).touch()
    expected = {
        f"Left out, as another file of the same name is used: {person}e.csv.",
        "Left out, as being in another format or place than the recordings that are used: "
        f"{person}f.csv.",
        "Left out, as being no video, features or subtitles of a recording: "
        "frames/0.jpg with 29 like it, gone.srt, plan.xlsx.",
    }
    assert set(discover(job)["notes"]) == expected
    applied = procbench_discover.apply("procedure", job, method=READ_OFF)
    assert set(applied.document["notes"]) == expected


def test_labels_among_the_recordings_are_unused_unless_they_are_given(job):
    (job / "labels").mkdir()
    (job / "labels/a.csv").write_text(BOIL)
    assert discover(job)["notes"] == [
        "Left out, as labels are read only from --labels: labels/a.csv."
    ]
    assert "Left out" not in " ".join(discover(job, labels=job / "labels")["notes"])


def test_a_name_with_more_zeros_is_another_recordings(job):
    write_job(job, **{"1.1": WHOLE})
    write_labels("all.csv", "video,step,start,end\n1.10,boil,0,9\na,boil,0,9\n")
    assert labelled(discover(job, labels="labels")) == ["a"]


def test_labels_of_many_other_recordings_get_one_note(job):
    for name in "auvwxyz":
        write_labels(f"{name}.csv", BOIL)
    notes = discover(job, labels="labels")["notes"]
    assert sum("not among the recordings" in note for note in notes) == 1


def test_what_the_reader_doubts_about_the_features_is_noted(job):
    for path in job.glob("*.npy"):
        features = np.load(path)
        table = np.column_stack([np.arange(len(features)) / 2, features])
        header = ",".join(["time", *(f"x{n}" for n in range(features.shape[1]))])
        np.savetxt(path.with_suffix(".csv"), table, delimiter=",", header=header, comments="")
        path.unlink()
    assert "times rise by 0.5 a row" in " ".join(discover(job)["notes"])
