"""Small datasets in the forms that people bring. Each folder of `cases/` has its right value."""

from itertools import groupby
from pathlib import Path

import pytest

import procbench
from procbench import Caption, InputError
from tests.datasets.helper import load

CASES = Path(__file__).parent / "cases"
LID_AND_WATER = [("open lid", 2, 6), ("pour water", 7, 12)]
HALVES = [("open", 0, 6), ("pour", 6, 12)]
SPOKEN = Caption(1, 3, "open the lid")

# The options, and each step with its first row and the row after its last.
STEPS = {
    "audacity-txt": ({}, LID_AND_WATER),
    "boris-aggregated": ({}, LID_AND_WATER),
    "boris-start-stop-rows": ({}, LID_AND_WATER),
    "clip-features-frame-labels": ({"label_fps": "16"}, [("open", 0, 5), ("pour", 5, 10)]),
    "egoprocel-csv": ({}, [("1 open lid", 2, 6), ("2 pour water", 7, 12)]),
    "elan-seconds-header": ({}, LID_AND_WATER),
    "elan-tab-export": ({}, LID_AND_WATER),
    "epic-narration-column": ({}, LID_AND_WATER),
    "frame-column-in-features": ({}, HALVES),
    "frame-start-header": (
        {"frame_rate": "2", "first_frame": "0", "end_frame": "exclusive"},
        [("open lid", 4, 12), ("pour water", 14, 24)],
    ),
    "frames-then-name-then-id": ({"unit": "frames"}, [("open_lid", 0, 4), ("pour_water", 4, 12)]),
    "frames-verb-object": (
        {"unit": "frames", "first_frame": "0", "columns": "start,end,step,step,-,-"},
        [("fit wheel", 20, 60), ("fit door", 60, 120)],
    ),
    "gtea-ranges": ({}, [("open jar", 4, 40), ("scoop jam,spoon", 47, 90), ("close jar", 94, 120)]),
    "headerless-frames": (
        {"unit": "frames"},
        [("fit_wheel", 9, 40), ("fit_door", 40, 90), ("test_drive", 90, 150)],
    ),
    "label-in-fourth-column": ({}, LID_AND_WATER),
    "many-videos-one-table": ({}, LID_AND_WATER),
    "pandas-header-features": ({}, [("boil", 0, 2), ("pour", 2, 3)]),
    "phase-every-25th-frame": ({}, [("0", 0, 3), ("1", 3, 6)]),
    "quoted-rows": ({}, [("boil", 0, 2), ("pour", 2, 4)]),
    "rate-not-given": ({"fps": "30"}, [("open lid", 0, 120), ("pour water", 120, 300)]),
    "rolling-srt": ({}, HALVES),
    "row-number-space-label": ({}, HALVES),
    "start-times-only": ({}, [("intro", 0, 36), ("chop onion", 36, 120), ("fry onion", 120, 121)]),
    "unread-label-ending": ({}, LID_AND_WATER),
    "vfr-frame-labels": ({}, [("dark", 0, 10), ("light", 10, 20)]),
    "via-csv": ({}, LID_AND_WATER),
    "video-features-output": ({}, HALVES),
    "whisper-subtitles": ({}, HALVES),
}
REFUSED = {
    "clip-features-frame-labels": r"v\.txt.*16 labels for each row.*label_fps=16(?!.*trim)",
    "frame-start-header": r"v\.csv: the spans count frames.*frame_rate",
    "frames-then-name-then-id": r"v\.txt.*extra column.*unit=frames",
    "frames-verb-object": r"v\.csv.*in seconds.*header.*columns=",
    "headerless-frames": r"v\.csv.*10 times the video's length.*unit=frames",
    "unread-feature-ending": r"v\.h5: can't be read as HDF5.*\.npy",
}


def case(name, **options):
    return load("folder", CASES / name / "data", **options)


def runs(task, video=0):
    found, row = [], 0
    for step, rows in groupby(task.truth[video].tolist()):
        first, row = row, row + len(list(rows))
        if step >= 0:
            found.append((task.steps[step], first, row))
    return found


def test_every_case_is_tested():
    assert {path.name for path in CASES.iterdir()} == STEPS.keys() | REFUSED.keys()


@pytest.mark.parametrize("name", STEPS)
def test_the_steps_are_read(name):
    options, expected = STEPS[name]
    (task,) = case(name, **options).tasks
    assert task.videos[0].name == "v"
    assert runs(task) == expected


@pytest.mark.parametrize("name", REFUSED)
def test_what_a_file_leaves_open_is_asked_for(name):
    with pytest.raises(InputError, match=REFUSED[name]):
        case(name)


def test_an_assumed_rate_is_noted():
    (note,) = case("rate-not-given").notes
    assert "1 row a second was assumed" in note and "fps=" in note


@pytest.mark.parametrize("name", ["phase-every-25th-frame", "row-number-space-label"])
def test_numbered_predictions_are_perfect(name):
    (result,) = procbench.score(CASES / name / "pred", "folder", data=CASES / name / "data").results
    assert (result.metrics["jaccard"], result.clusters) == (1, {"t": 2})


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("frame-column-in-features", (12, 2), [-0.87, 0.29]),
        ("pandas-header-features", (3, 2), [0.5, 0.25]),
        ("video-features-output", (12, 8), [0.04, 0.56, 0.16, -1.93, 1.13, 0.65, -0.5, 0.23]),
    ],
)
def test_only_features_are_features(name, shape, first):
    (video,) = case(name).tasks[0].videos
    assert video.features().shape == shape
    assert video.features()[0].tolist() == pytest.approx(first)


def test_video_features_gives_the_rate_of_its_rows():
    assert case("video-features-output").tasks[0].videos[0].fps == 1000 / 640


def test_subtitles():
    rolling = case("rolling-srt").tasks[0].videos[0].narration
    assert [(c.start, c.text) for c in rolling] == [(1, "open the lid"), (3, "pour the water")]
    assert [v.narration for v in case("whisper-subtitles").tasks[0].videos] == [(SPOKEN,)] * 2


def test_the_manual_lists_every_format():
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text()
    for spec in procbench.available(procbench.FormatSpec):
        (row,) = [line for line in page.splitlines() if line.startswith(f"| `{spec.name}` |")]
        assert all(f"`{suffix}`" in row for suffix in spec.suffixes)
