"""Label files that change after a renaming, while their recordings are missing."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from procbench import InputError
from tests.discover.scripted import WHOLE, discover, spans, write_job
from tests.discover.test_corrections import names, write_labels
from tests.discover.test_renames import OLD, SHIFTED, SWAPPED, assert_named, table

RENAMED = [*"XYCDE"]
WRONG_TIME = table(OLD).replace("28", "27")


@contextmanager
def set_aside(job, file_name):
    (recording,) = Path(job).rglob(file_name)
    recording.rename("aside.npy")
    yield
    Path("aside.npy").rename(recording)


@pytest.mark.parametrize("last", [SWAPPED, RENAMED])
@pytest.mark.parametrize("run_between", [False, True])
def test_a_time_may_be_corrected_before_the_recording_comes(job, run_between, last):
    write_labels("a.csv", table(OLD))
    write_labels("z.csv", WRONG_TIME)
    for given in (SWAPPED, last):
        discover(job, labels="labels", names=given)
    write_labels("z.csv", table(OLD))
    if run_between:
        discover(job, labels="labels")
    assert_named(discover(write_job(job, z=WHOLE), labels="labels"), last, "z")


@pytest.mark.parametrize("saved_names", [OLD, SWAPPED])
@pytest.mark.parametrize("run_before", [False, True])
def test_a_file_may_be_edited_while_its_recording_is_set_aside(job, run_before, saved_names):
    write_labels("b.csv", table(OLD))
    write_labels("a.csv", WRONG_TIME)
    discover(job, labels="labels", names=SWAPPED)
    with set_aside(job, "a.npy"):
        if run_before:
            discover(job, labels="labels")
        write_labels("a.csv", table(saved_names))
        discover(job, labels="labels")
    assert_named(discover(job, labels="labels"), SWAPPED)


@pytest.mark.parametrize("saved_names", [OLD, SWAPPED])
@pytest.mark.parametrize(
    ("old", "new"), [("E,40,50\n", ""), ("D,30", "background,28,30\nD,30")], ids=["less", "more"]
)
def test_so_may_its_rows_be_added_and_deleted(job, old, new, saved_names):
    for name in ("a.csv", "b.csv"):
        write_labels(name, table(OLD))
    discover(job, labels="labels", names=SWAPPED)
    with set_aside(job, "a.npy"):
        write_labels("a.csv", table(saved_names).replace(old, new))
        discover(job, labels="labels")
    document = discover(job, labels="labels")
    assert names(document) == SWAPPED
    assert spans(document, "a")[:2] == [("B", 0, 10), ("A", 10, 20)]


@pytest.mark.parametrize("new", [SWAPPED, SHIFTED])
@pytest.mark.parametrize("rows_before", [slice(0, 1), slice(1, 5), slice(2, 5)], ids=str)
def test_so_may_it_be_finished_with_the_old_names(job, rows_before, new):
    heading, *rows = table(OLD).splitlines(keepends=True)
    write_labels("a.csv", "".join([heading, *rows[rows_before]]))
    write_labels("b.csv", table(OLD))
    discover(job, labels="labels", names=new)
    with set_aside(job, "a.npy"):
        write_labels("a.csv", table(OLD))
        discover(job, labels="labels")
    assert_named(discover(job, labels="labels"), new)


def test_a_new_file_with_names_that_two_steps_have_had_is_refused(job):
    write_labels("a.csv", table(OLD))
    for given in (SWAPPED, RENAMED):
        discover(job, labels="labels", names=given)
    write_labels("b.csv", table(OLD))
    with pytest.raises(InputError, match=r"b\.csv has both A and B"):
        discover(job, labels="labels")
