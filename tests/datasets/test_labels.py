import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from procbench import InputError, Task, Video, io
from tests.datasets.helper import SAVED_AS, lines, spelt, write

LABELS = ["SIL", "take cup", "take cup", "café, black", "café, black", "stir", "SIL"]
SPANS = (io.Span("take cup", 0.5, 3.25), io.Span("café", 61.5, 3725))
TABLE = "take cup,0.5,3.25\ncafé,61.5,3725\n"


def read(tmp_path, name, content):
    return io.read_annotation(write(tmp_path, {name: content}) / name)


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, save):
    assert spelt(read(tmp_path, "a.txt", save(lines(LABELS)))) == LABELS
    assert read(tmp_path, "a.csv", save(TABLE)) == SPANS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "label\n" + lines(LABELS)),
        ("a.txt", "# made by a script\n" + lines(LABELS)),
        ("a.txt", "Kitchen study\n\n" + lines(LABELS)),
        ("a.txt", unicodedata.normalize("NFD", lines(LABELS))),
        ("a.csv", "sep=,\nStep\n" + lines(f'"{label}"' for label in LABELS)),
        ("a.csv", ",label\n" + lines(f'{n},"{label}"' for n, label in enumerate(LABELS))),
        ("a.txt", lines(f"{n}\t{label}" for n, label in enumerate(LABELS, 1))),
        ("a.csv", "frame;score;label\n" + lines(f"{n};0,5;{x}" for n, x in enumerate(LABELS))),
    ],
)
def test_titles_quotes_and_row_numbers_are_no_labels(tmp_path, name, text):
    assert spelt(read(tmp_path, name, text)) == LABELS


@pytest.mark.parametrize(
    "content",
    [
        "-1\n0\n0\n12\n",
        "my clusters\n-1.0\n0\n0,0\n1.200000000000000000e+01\n",
        np.array([-1, 0, 0, 12]),
        np.array([[-1.0], [0], [0], [12]]),
        np.array([b"-1", b"0", b"0", b"12"]),
    ],
)
def test_whole_numbers_have_one_name(tmp_path, content):
    labels = read(tmp_path, "a.txt" if isinstance(content, str) else "a.npy", content)
    assert spelt(labels) == ["-1", "0", "0", "12"]
    assert sorted(labels.names) == ["-1", "0", "12"]


def test_a_first_step_of_one_row_is_kept(tmp_path):
    assert spelt(read(tmp_path, "a.txt", "open\npour\npour\n")) == ["open", "pour", "pour"]
    assert spelt(read(tmp_path, "a.txt", "SIL\n1\n2\n")) == ["SIL", "1", "2"]


RUNS = st.tuples(st.sampled_from(["a", "aa", "ab", "b a", "7"]), st.sampled_from([1, 2, 9, 700]))


@given(st.lists(RUNS, max_size=40))
def test_stepping_over_runs_equals_splitting(tmp_path_factory, runs):
    labels = ["SIL"] + [name for name, length in runs for _ in range(length)]
    assert spelt(read(tmp_path_factory.getbasetemp(), "runs.txt", lines(labels))) == labels


def test_many_distinct_labels(tmp_path):
    labels = [str(number) for number in range(600)]
    assert spelt(read(tmp_path, "a.txt", lines(labels))) == labels


def test_result_files_of_ms_tcn_and_nn_viterbi(tmp_path):
    text = "### Score: ###\n-3.5\n### Frame level recognition: ###\nSIL a\xa0a  b\n"
    assert spelt(read(tmp_path, "video", text)) == ["SIL", "a", "a", "b"]


@pytest.mark.parametrize(
    "text",
    [
        "Kitchen study,,\nexported,2024-05-01\n,,\nStep,Start (s),End (s)\n" + TABLE,
        "Schritt;Anfang;Ende\ntake cup;0,5;3,25\ncafé;61,5;3725\n",
        "take cup\t0:00.5\t0:03.25\ncafé\t1:01.5\t1:02:05\n",
        "id,end_time,start_time,label,note\n1,3.25,0.5,take cup,ok\n2,3725,61.5,café\n",
        "0.5\t3.25\ttake cup\n61.5\t3725\tcafé\n",
        '"take cup", "0,5", "3,25",\n"café", "61,5", "3725",\n',
        f"step,start,end\n{TABLE}Total,62,3728.25\n",
    ],
)
def test_span_tables_as_spreadsheets_write_them(tmp_path, text):
    assert read(tmp_path, "a.csv", text) == SPANS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", " \n", "no labels"),
        ("a.txt", "<!DOCTYPE html>\n<html>Quota exceeded</html>", "web page"),
        ("a.txt", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.txt", "SIL\ncafé\n".encode("cp1252"), "line 2: not Unicode"),
        ("a.txt", "SIL\nSIL\n\0\0\0", "not a text file"),
        ("a.txt", "a " * 2000, "one label on each line"),
        ("a.txt", "0.1 0.9\n0.8 0.2\n", "one label a line"),
        ("a.npy", np.ones((5, 3)), r"shape is \(5, 3\)"),
        ("a.npy", np.array([0.5, 1]), "whole numbers"),
        ("a.npy", np.array(["a", None]), "pickled"),
        ("a.csv", "", "empty"),
        ("a.csv", "pour,1,2\nstir,5,3\n", "line 2: the span ends at 3, before"),
        ("a.csv", "pour,n/a,2\nstir,3,5\n", "line 1: 'n/a' is not a time"),
        ("a.csv", "pour,-1,2\nstir,3,5\n", "line 1: '-1' is not a time"),
        ("a.csv", "pour,1,2\nstir,3,inf\n", "line 2: 'inf' is not a time"),
        ("a.csv", "pour,1,2\nstir,3\n", "line 2: expected step, start, end"),
        ("a.csv", "pour,1,5,2,5\n", "line 1: expected step, start, end"),
        ("a.csv", "pour;0.5;1,234\n", "thousands separator"),
        ("a.csv", "step,start_frame,end_frame\npour,30,60\n", "in seconds"),
        ("a.csv", "step,start (min),end (min)\npour,30,60\n", "not in seconds"),
        ("a.csv", "SIL,sure\npour,unsure\n", "one label a line"),
    ],
)
def test_bad_files_are_named_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    ("spans", "fps", "rows", "expected"),
    [
        ([("a", 0.9, 2.1)], 1, 4, "aaa."),
        ([("a", 0.1 + 0.2, 0.7)], 10, None, "...aaaa"),
        ([("a", 2, 2)], 1, None, "..a"),
        ([("b", 1, 2), ("a", 0, 4)], 1, None, "abaa"),
        ([("b", 0, 3), ("a", 0, 1)], 1, None, "bbb"),
        ([("a", 1, 9), ("b", 20, 30)], 1, 3, ".aa"),
    ],
)
def test_the_rows_that_spans_cover(spans, fps, rows, expected):
    assert "".join(spelt(io.label_rows([io.Span(*span) for span in spans], fps, rows))) == expected


@pytest.mark.parametrize(
    ("first", "second", "agree"),
    [(50, 60, True), (50, 61, False), (5000, 5050, True), (5000, 5060, False)],
)
def test_the_tolerance_is_ten_rows_or_one_percent(first, second, agree):
    assert io.lengths_agree(first, second) is agree


def tasks(**videos):
    return [Task(task, tuple(Video(name, 20) for name in names)) for task, names in videos.items()]


def test_predictions_are_found_in_every_layout(tmp_path):
    names = ["tea/a.txt", "tea/b.NPY", "c", "d.1.csv", "e.2", "tea/._f.txt", "tea/cafe\u0301.txt"]
    write(tmp_path, dict.fromkeys(names, ""))
    found = io.find_predictions(tmp_path, tasks(tea=["a", "b", "c", "d.1", "e.2", "f", "café"]))
    assert list(found.values()) == [tmp_path / name for name in names if "._" not in name]
    assert found["tea", "café"].parent.name == "tea"


@pytest.mark.parametrize(
    ("names", "cause"), [(["tea/a.txt", "a.npy"], "Keep one"), (["b.txt"], "tea or toast")]
)
def test_an_ambiguous_prediction_is_refused(tmp_path, names, cause):
    write(tmp_path, dict.fromkeys(names, ""))
    with pytest.raises(InputError, match=cause):
        io.find_predictions(tmp_path, tasks(tea=["a", "b"], toast=["b"]))


def test_a_prediction_is_fitted_to_its_video(tmp_path):
    def prediction(name, text, **options):
        path = write(tmp_path, {name: text}) / name
        return "".join(spelt(io.read_prediction(path, Video("v", 20, fps=2), **options)))

    assert prediction("v.csv", "a,1,2\nb,9,99\n") == "..aa" + "." * 14 + "bb"
    assert prediction("v.txt", lines("a" * 25)) == "a" * 20
    assert prediction("v.txt", lines("a" * 15)) == "a" * 15
    assert prediction("v.txt", "My method\n" + lines("a" * 19 + "b")) == "a" * 19 + "b"
    assert prediction("v.txt", lines("a" * 40), mismatch="trim") == "a" * 20
    with pytest.raises(InputError, match="40 rows, but video v has 20"):
        prediction("v.txt", lines("a" * 40))
    with pytest.raises(InputError, match=r"v\.csv.*beyond the limit"):
        prediction("v.csv", "a,0,1e12\n")


def test_loading_labels_imports_nothing_heavy(tmp_path):
    write(tmp_path, {"groundTruth/P03_cam01_P03_tea": "SIL\npour\n"})
    code = (
        "import sys, procbench; procbench.load_dataset('breakfast', sys.argv[1]);"
        "print(*{'scipy', 'sklearn', 'torch', 'numba', 'av', 'yaml'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path]).strip() == b""
