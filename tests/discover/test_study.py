"""Variation, deviations, times and suggested names, on recordings whose steps are known."""

from pathlib import Path

from tests.discover.scripted import WHOLE, deviations, discover, read_csv, video, write_job


def test_what_several_do_is_variation_and_not_a_deviation(job):
    write_job(job, **dict.fromkeys("efgh", (1, 3, 2, 5)))
    document = discover(job)
    assert document["stages"] == [[1], [2, 3], [4], [5]]
    assert [step["step"] for step in document["steps"] if step["optional"]] == [4]
    assert [step["any_order_with"] for step in document["steps"]] == [[], [3], [2], [], []]
    assert deviations(document) == {}


def test_no_step_is_both_optional_and_skipped(job):
    write_job(job, e=(1, 3, 2, 5), f=(1, 3, 2, 5))
    document = discover(job)
    assert (document["steps"][3]["optional"], document["stages"][1]) == (True, [2, 3])
    assert deviations(document) == {}


def test_what_one_does_is_a_deviation(job):
    write_job(
        job,
        skips=(1, (2, 2), 4, 5),
        repeats=(1, (2, 5), 3, (2, 4), 4, 5),
        pauses=(1, (2, 5), 0, (2, 5), 3, 4, 5),
        moves=(2, 3, 4, 1, 5),
        dawdles=(1, 2, 3, (4, 30), 5),
        hurries=(1, 2, 3, 4, (5, 3)),
    )
    document = discover(job)
    assert deviations(document) == {
        "skips": [("skipped", 3)],
        "repeats": [("repeated", 2)],
        "moves": [("out_of_order", 1)],
        "dawdles": [("long", 4)],
        "hurries": [("short", 5)],
    }
    (skipped,) = video(document, "skips")["deviations"]
    assert (skipped["at"], skipped["confidence"]) == (12, 0.909)
    assert video(document, "moves")["deviations"][0]["other_steps"] == [2, 3, 4]
    assert document["stages"] == [[1], [2], [3], [4], [5]]


def test_a_visit_is_told_from_the_total_of_a_video(job):
    write_job(job, **dict.fromkeys("abcd", (1, (2, 2), 3, 4, 5) * 3))
    step = discover(job)["steps"][1]
    assert step["seconds"] == 6
    assert step["visit_seconds"] == {"count": 12, "median": 2, "shortest": 2, "longest": 2}


def test_subfolders_are_people_and_tables_have_a_row_for_each_cycle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orders = {"alice/take": WHOLE * 2, "bob/take": (0, 1, (2, 14), 4, 5), "loose": WHOLE}
    document = discover(write_job(tmp_path / "job", **orders), names=["=1", "sauté"])
    assert [
        (person["name"], person["cycle_seconds"]["median"]) for person in document["people"]
    ] == [
        ("alice", 50),
        ("bob", 44),
    ]
    assert Path("procedure/times.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    header, *rows = read_csv(Path("procedure/times.csv"))
    assert header[5:8] == ["cycle seconds", "'=1", "sauté"]
    assert [",".join(row) for row in rows] == [
        "loose,,1,0.0,50.0,50.0,10.0,10.0,10.0,10.0,10.0",
        "alice/take,alice,1,0.0,50.0,50.0,10.0,10.0,10.0,10.0,10.0",
        "alice/take,alice,2,50.0,100.0,50.0,10.0,10.0,10.0,10.0,10.0",
        "bob/take,bob,1,10.0,54.0,44.0,10.0,14.0,,10.0,10.0",
    ]
    by_step = [row[:6] for row in read_csv(Path("procedure/step-times.csv")) if row[1] == "sauté"]
    assert by_step == [
        ["", "sauté", "4", "10.0", "10.0", "14.0"],
        ["alice", "sauté", "2", "10.0", "10.0", "10.0"],
        ["bob", "sauté", "1", "14.0", "14.0", "14.0"],
    ]
    assert Path("procedure/steps/bob/take.csv").is_file()


def test_a_name_is_suggested_from_what_is_said_only_during_its_step(job):
    lines = [
        "Carefully, rinse the cup",
        "Carefully! Now slice the lemon.",
        "Carefully",
        "Pour",
        "So",
    ]
    cues = [f"00:00:{i}2,000 --> 00:00:{i}8,000\n{line}\n" for i, line in enumerate(lines)]
    for name in "ab":
        (job / f"{name}.srt").write_text("\n".join(cues))
    steps = discover(job, names=["", "", "", "Mine"])["steps"]
    assert [step["suggested_name"] for step in steps] == [
        "rinse the cup",
        "slice the lemon",
        None,
        None,
        None,
    ]
    assert steps[0]["name"] == "Step 1"


def test_too_few_cycles_get_a_warning(job):
    assert "equal slices" in discover(job / "a.npy")["notes"][0]
    write_job(job, a=WHOLE * 3)
    assert discover(job / "a.npy")["notes"] == []
