"""Names that move from one step to another, while label files still have the old ones."""

import json
from pathlib import Path

import pytest

import procbench_discover
from procbench import InputError
from tests.discover.scripted import READ_OFF, WHOLE, deviations, discover, spans, write_job
from tests.discover.test_corrections import edit, names, write_labels

OLD = [*"ABCDE"]
SHIFTED = ["Fetch", *"ABCD"]
SWAPPED = [*"BACDE"]
TIMES = [(0, 10), (10, 20), (20, 28), (30, 40), (40, 50)]


def corrected(step_names):
    return [(name, *times) for name, times in zip(step_names, TIMES, strict=True)]


def table(step_names):
    return "step,start,end\n" + "".join("{},{},{}\n".format(*row) for row in corrected(step_names))


def assert_named(document, step_names, recording="a"):
    assert names(document) == step_names
    assert spans(document, recording) == corrected(step_names)
    assert deviations(document) == {}


def swap_in_document():
    for old, new in (('"A"', '"?"'), ('"B"', '"A"'), ('"?"', '"B"')):
        edit("procedure/procedure.json", old, new)


@pytest.fixture
def edited(job):
    discover(job, names=OLD)
    Path("procedure/steps/a.csv").write_text(table(OLD))
    return job


@pytest.mark.parametrize("method", [READ_OFF, "keystep"], ids=["scripted", "keystep"])
@pytest.mark.parametrize("new", [SHIFTED, SWAPPED])
def test_a_renaming_holds_at_later_runs(edited, method, new):
    for given in (new, [], new, []):
        document = discover(edited, names=given, method=method, steps=5)
        assert_named(document, new)
    assert f"A as {new[0]}, B as A" in document["notes"][-1]


def test_renamings_follow_each_other(edited):
    for new in (SWAPPED, SHIFTED, OLD, ["020", "010", *"CDE"]):
        discover(edited, names=new)
        assert_named(discover(edited), new)


def test_a_swap_in_the_document_holds(edited):
    swap_in_document()
    for _ in range(2):
        assert_named(discover(edited), SWAPPED)


def test_a_name_given_twice_in_the_document_is_refused(edited):
    edit("procedure/procedure.json", '"A"', '"B"')
    with pytest.raises(InputError, match=r"procedure\.json gives 2 steps the name 'B'"):
        discover(edited)


def test_a_renaming_holds_for_labels_and_a_new_mix_of_names_is_refused(job):
    write_labels("a.csv", table(OLD))
    for given in (SHIFTED, []):
        assert_named(discover(job, labels="labels", names=given), SHIFTED)
    write_labels("b.csv", table(OLD))
    with pytest.raises(InputError, match=r"b\.csv has both D and E"):
        discover(job, labels="labels")


@pytest.mark.parametrize("new", [SHIFTED, SWAPPED])
def test_a_file_may_be_brought_up_to_date(edited, new):
    discover(edited, names=new)
    Path("procedure/steps/a.csv").write_text(table(new))
    for _ in range(2):
        assert_named(discover(edited), new)


def test_a_file_written_after_a_swap_has_the_new_names(edited):
    discover(edited, names=SWAPPED)
    Path("procedure/steps/b.csv").write_text(table(OLD))
    for _ in range(2):
        document = discover(edited)
        assert spans(document, "a") == corrected(SWAPPED)
        assert spans(document, "b") == corrected(OLD)


def test_the_shared_table_keeps_its_names_for_later_edits(job):
    discover(job, names=OLD)
    edit("procedure/steps.csv", "a,C,20.0,30.0", "a,C,20,28")
    discover(job, names=SHIFTED)
    edit("procedure/steps.csv", "b,C,20.0,30.0", "b,C,20,28")
    assert_named(discover(job), SHIFTED, "b")


@pytest.mark.parametrize("in_document", [False, True])
def test_a_swap_reaches_the_edited_files_of_apply(job, in_document):
    discover(job, names=OLD)
    procbench_discover.apply("procedure", job, method=READ_OFF)
    Path("applied/steps/a.csv").write_text(table(OLD))
    if in_document:
        swap_in_document()
    else:
        discover(job, names=SWAPPED)
    for _ in range(2):
        assert_named(procbench_discover.apply("procedure", job, method=READ_OFF).document, SWAPPED)


def test_another_file_of_the_same_name_has_the_current_names(job):
    write_labels("all.csv", "video," + table(OLD).replace("\n", "\na,").removesuffix("a,"))
    discover(job, labels="labels", names=SWAPPED)
    write_job(job, e=WHOLE)
    write_labels("all.csv", "video," + table(SWAPPED).replace("\n", "\ne,").removesuffix("e,"))
    for _ in range(2):
        assert_named(discover(job, labels="labels"), SWAPPED, "e")


def test_a_renaming_follows_labels_that_are_reached_by_another_path(job):
    write_labels("a.csv", table(OLD))
    discover(job, labels="labels", names=SWAPPED)
    Path("moved").mkdir()
    Path("labels").rename("moved/inner")
    assert_named(discover(job, labels="moved"), SWAPPED)


def test_a_renaming_follows_an_edited_file_into_the_labels(edited):
    discover(edited, names=SWAPPED)
    Path("labels").mkdir()
    Path("procedure/steps/a.csv").rename("labels/a.csv")
    for _ in range(2):
        assert_named(discover(edited, labels="labels"), SWAPPED)


def test_a_former_name_beside_the_current_one_is_noted(job):
    discover(job, names=OLD)
    discover(job, names=["X"])
    write_labels("a.csv", table(["X", *"BCDA"]))
    assert "has both X and A, which" in " ".join(discover(job, labels="labels")["notes"])


def table_for(recording, step_names):
    header, *rows = table(step_names).splitlines(keepends=True)
    return f"video,{header}" + "".join(f"{recording},{row}" for row in rows)


def notes(document):
    return " ".join(document["notes"])


@pytest.fixture
def given(job):
    write_labels("a.csv", table(OLD))
    discover(job, labels="labels", names=SWAPPED)
    return job


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_renaming_holds_when_the_recordings_move(given, is_edited):
    (given / "alice").mkdir()
    for path in list(given.glob("*.npy")):
        path.rename(given / "alice" / path.name)
    if is_edited:
        edit("labels/a.csv", "28", "28.0")
    assert_named(discover(given, labels="labels"), SWAPPED, "alice/a")


def test_a_renaming_holds_when_a_recording_and_its_file_get_another_name(given):
    (given / "a.npy").rename(given / "first.npy")
    Path("labels/a.csv").rename("labels/first.csv")
    assert_named(discover(given, labels="labels"), SWAPPED, "first")


@pytest.mark.parametrize("second", ["fix.csv", "new/a.csv"])
@pytest.mark.parametrize("its_names", [SWAPPED, [*"BADCE"]])
def test_two_files_for_one_recording_each_keep_their_meaning(given, second, its_names):
    write_labels(second, table_for("a", its_names))
    for _ in range(2):
        assert spans(discover(given, labels="labels"), "a") == corrected(its_names)
    Path("labels", second).unlink()
    assert_named(discover(given, labels="labels"), SWAPPED)


def test_two_files_of_one_name_are_told_apart_in_the_note(given):
    write_labels("new/a.csv", table(SWAPPED).replace("28", "27"))
    note = "new/a.csv counts, as it is newer than labels/a.csv"
    assert note in notes(discover(given, labels="labels"))


def test_labels_that_undo_a_renaming_are_noted(job):
    discover(job, names=OLD)
    procbench_discover.apply("procedure", write_job(Path("new"), n=WHOLE), method=READ_OFF)
    Path("applied/steps/n.csv").write_text(table(OLD))
    assert "otherwise" not in notes(discover(job, names=["B", "A"]))
    document = discover(write_job(job, n=WHOLE), labels="applied/steps/n.csv")
    assert "steps of the last run otherwise: B as A, A as B." in notes(document)
    assert "n.csv is read with the steps' current names" in notes(document)
    assert discover(job, labels="applied/steps/n.csv")["notes"] == ["Labelled by you: n."]


def test_a_file_given_after_a_swap_is_noted_when_its_recording_comes(given):
    write_labels("z.csv", table(OLD).replace("28", "27"))
    discover(given, labels="labels")
    document = discover(write_job(given, z=WHOLE), labels="labels")
    assert "z.csv is read with the steps' current names" in notes(document)


@pytest.mark.parametrize("runs_between", [0, 1])
def test_a_renaming_follows_the_shared_table_to_another_name(job, runs_between):
    discover(job, names=OLD)
    edit("procedure/steps.csv", "a,C,20.0,30.0", "a,C,20,28")
    discover(job, names=SWAPPED)
    Path("labels").mkdir()
    Path("procedure/steps.csv").rename("labels/mine.csv")
    for _ in range(runs_between):
        discover(job)
    assert_named(discover(job, labels="labels"), SWAPPED)


def test_a_renaming_reaches_a_file_whose_recording_comes_later(job):
    for name in ("a.csv", "z.csv"):
        write_labels(name, table(OLD))
    discover(job, labels="labels", names=SWAPPED)
    document = discover(write_job(job, z=WHOLE), labels="labels")
    for recording in "az":
        assert_named(document, SWAPPED, recording)


@pytest.mark.parametrize("run_between", [False, True])
def test_a_file_may_be_brought_up_to_date_before_its_recording_comes(job, run_between):
    for name in ("a.csv", "z.csv"):
        write_labels(name, table(OLD))
    discover(job, labels="labels", names=SWAPPED)
    write_labels("z.csv", table(SWAPPED))
    if run_between:
        discover(job, labels="labels")
    document = discover(write_job(job, z=WHOLE), labels="labels")
    assert_named(document, SWAPPED, "z")
    assert "z.csv is read with the steps' current names" in notes(document)


@pytest.mark.parametrize(
    ("key", "labels"), [("labels/a", "labels"), ("steps/a.csv", "labels"), ("steps/a.csv", None)]
)
def test_checksums_in_the_older_form_keep_their_meaning(edited, key, labels):
    discover(edited, names=SWAPPED)
    path = Path("procedure/checksums.json")
    checksums = json.loads(path.read_text())
    checksums.pop("label_files", None)
    path.write_text(json.dumps(checksums | {"renamed": {key: {"A": "B", "B": "A"}}}))
    if labels:
        Path("labels").mkdir()
        Path("procedure/steps/a.csv").rename("labels/a.csv")
    for _ in range(2):
        assert_named(discover(edited, labels=labels), SWAPPED)
