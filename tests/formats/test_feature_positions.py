"""A feature table's frames or times must agree with reading its rows as evenly spaced."""

import pytest

from procbench import InputError
from tests.datasets.helper import lines, load, write


def notes(tmp_path, heading, positions, fps=1):
    rows = lines(f"{position},0.{n % 3},0.5" for n, position in enumerate(positions))
    files = {"dataset.yaml": f"fps: {fps}\n", "t/features/v.csv": f"{heading},x,y\n{rows}"}
    found = load("folder", write(tmp_path, files)).notes
    return [note for note in found if "only place a row" not in note]


@pytest.mark.parametrize(
    ("heading", "positions", "cause"),
    [
        ("frame", [0, 1, 10, 11, 2, 3], "line 6: the column 'frame' falls from 11 to 2"),
        ("", [2, 0, 1], "line 3: the first column falls"),
    ],
)
def test_rows_out_of_order_are_refused(tmp_path, heading, positions, cause):
    with pytest.raises(InputError, match=rf"v\.csv, {cause}"):
        notes(tmp_path, heading, positions)


@pytest.mark.parametrize(
    ("heading", "positions", "doubt"),
    [
        ("time", [0, 1, 2, 9, 10], "'time' rises unevenly"),
        ("time", ["23:59:58", "23:59:59", "00:00:00"], "though the column 'time' falls"),
        ("frame", [0, 1, 3, 4], "'frame' rises unevenly"),
        ("frame", [0, 0, 1, 1], "'frame' rises unevenly"),
        ("time", [0, 2, 4, 6], "rise by 2 a row, but rows were read at 1 a second"),
    ],
)
def test_uneven_rows_and_another_rate_are_noted(tmp_path, heading, positions, doubt):
    (note,) = notes(tmp_path, heading, positions)
    assert doubt in note


@pytest.mark.parametrize(
    ("heading", "positions"),
    [
        ("start", [0, 16, 32, 48]),
        ("frame", [7, 22, 36, 51]),
        ("time", [0, 0.49, 1.02, 1.5]),
        ("timestamp", [1700000000000 + 500 * n for n in range(4)]),
        ("time", [f"2026-01-01T10:00:0{n}" for n in range(4)]),
    ],
)
def test_even_rows_at_the_stated_rate_need_no_note(tmp_path, heading, positions):
    assert notes(tmp_path, heading, positions, fps=2) == []
