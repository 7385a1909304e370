"""What settles a file's meaning, and what is said where nothing does."""

import json
import logging

import h5py
import numpy as np
import pytest

import procbench
from procbench import Caption, FormatSpec, InputError, Video, io
from procbench.io import formats
from procbench_datasets.check.display import print_report
from procbench_datasets.check.report import build_report
from tests.datasets.helper import lines, load, spelt, truth, write
from tests.formats import samples

NOISE = np.random.default_rng(0).normal(size=(12, 3)).astype(np.float32)
TABLE = "video,step,start,end\nv.mp4,a,0,6\nv.mp4,b,6,12\nw.mp4,b,2,9\n"


def spans(tmp_path, name, text, **options):
    path = write(tmp_path, {name: text}) / name
    found = io.read_video_spans(path, [Video("v", 12)], options)
    return [(span.name, span.start, span.end) for span in found["v"]]


def folder(tmp_path, files, **options):
    base = {"dataset.yaml": "fps: 1\n", "t/features/v.npy": NOISE}
    return load("folder", write(tmp_path / "data", base | files), **options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("label,a,b\nopen,4,12\npour,14,24\n", "'a' is not understood"),
        ("was,x,y\nopen,4,12\n", "no column is known to hold the steps"),
        ("label,start,last\nopen,4,12\npour,14,24\n", "'last' is not understood"),
        ("frame,gt,pred\n0,a,b\n1,a,b\n", "several columns may hold the steps"),
        ("frame,gt_label,y_pred\n0,a,0\n1,a,1\n", "several columns may hold the steps"),
        ("label,predicted\na,b\na,b\n", "several columns may hold the steps"),
        ("action,pred_idx,start,end\na,1,0,5\n", "several columns may hold the steps"),
        (",label\n2,b\n0,a\n1,a\n", "line 3: the row numbers fall"),
        ("step,start,end\na,day 1 0:00:02,day 1 0:00:05\n", "line 2.*not a time"),
        ("v,2,6,open\nw,3,9,stir\n", "-o columns="),
        ('step,start_ms,end_ms\nopen,"2,000","6,000"\n', "thousands separator"),
        ("open,1,2\nstep,start,end\npour,3,4\n", "line 1: this row stands above the header"),
        ("open,1\npour,3,4\nstir,5,6\n", "line 1: expected step, start, end"),
        ("start,end,step\n1,2,cut, stir\n", "needs quotes"),
        ('step,start,end\n"open,1,2\npour,3,4\n', "line 2: a quote is never closed"),
        ("frame,label\n0,a\n1,a\n0,b\n1,b\n", "line 4.*several videos"),
        ("frame,label\n#DIV/0!,a\n1,a\n", "line 2.*not a time"),
        ("Time,Behavior,Status\n1,a,START\n2,a,STOP\n3,b,START\n", "'b' starts but never stops"),
        ("tier,start,end,value\nhands,0,1,up\nwork,0,2,a\n", "several tiers.*'hands', 'work'"),
        ("who,step,start,end\nA,a,0,5\nA,b,5,9\nB,a,1,5\nB,b,5,9\n", "columns=tier=who"),
        ("step,start,duration_ms\na,2,4000\n", "'start' has none"),
        ("step,start,duration (min)\na,2,4\n", "not in seconds"),
        ("step,start (hh:mm),end (hh:mm)\na,0:02,0:04\n", "not in seconds"),
        ("step,cam_start,mic_start,end\na,2,3,4\n", "several columns may hold the starts"),
        ("0 intro\n5 chop\n7 fry\n", "unit=seconds"),
        ("open 0:02-0:06\npour 0:07-0:12\n", "-o columns="),
    ],
)
def test_an_open_meaning_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"v\.csv.*{cause}"):
        spans(tmp_path, "v.csv", text)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("step,start_ms,end_ms\na,0,5000\nb,5000,12000\n", {"unit": "frames"}),
        ("step,start,end\na,0,5\nb,5,12\n", {"columns": "start,end,step"}),
        ("was,x,y\na,0,5\nb,5,12\n", {"columns": "step,start,end"}),
        ("tier,start,end,value\nhands,0,1,up\nwork,0,5,a\nwork,5,12,b\n", {"tier": "work"}),
        ("Begin Time,End Time,hands,work\n0,5,,a\n0,1,up,\n5,12,,b\n", {"tier": "work"}),
        ("step,video_start,video_end,offset,start,stop\na,0,12,3,0,5\nb,0,12,9,5,12\n", {}),
        ("clip,step,start,end\nv,a,0,5\nv,b,5,12\nw,c,8,9\n", {}),
        ("clip,step,start,end\n1,a,0,5\n2,b,5,12\n", {}),
        ("name,behavior,start,end\nAnn,a,0,5\nAnn,b,5,12\n", {}),
        ("step,start,end,predecessor,pred_score\na,0,5,,1\nb,5,12,a,1\n", {}),
        ("label,y_pred,start,end\nc,a,0,5\nc,b,5,12\n", {"columns": "step=y_pred"}),
        (
            "step,start,end\na,0 days 00:00:00,0 days 00:00:05\nb,0 days 00:00:05,0 days 00:00:12",
            {},
        ),
        (",label\n" + lines(f"{n % 6},{'ab'[n > 4]}" for n in range(12)), {"columns": "-=1"}),
        ("step,start,duration_ms\na,0,5000\nb,5,7000\n", {"unit": "seconds"}),
        ("video,step,start_frame,end_frame\nv,a,1,5\nv,b,6,12\nw,c,1,2\n", {}),
        ("step,start,end,observation\na,0,5,slow\nb,5,12,\n", {}),
        ("step,start,end,file\na,0,5,1.mp4\nb,5,12,2.mp4\n", {"columns": "-=file"}),
        ("steps\t\t0.0\t5.0\ta\nhands\t\t1.0\t2.0\tup\nsteps\t\t5.0\t12.0\tb\n", {}),
        ("1-5 a\n6-12 b\n", {}),
        ("step,start_frame,end_frame\na,0,4\nb,5,11\n", {}),
        ("0.000000\t5.000000\ta\n\\\t80.0\t900.0\n5.000000\t12.000000\tb\n", {}),
        ("Chapters\n0:00 - a\n0:05 - b\n", {}),
        ("a 0:00\nb 0:05\n", {}),
        ("frame,label\n0,a\n50,b\n", {"frame_rate": 10, "columns": "start=frame"}),
        (lines(f"{n / 2},{'a' if n < 10 else 'b'}" for n in range(24)), {}),
        (lines("a" * 15 + "b" * 21), {"label_fps": "fit"}),
    ],
)
def test_a_header_an_option_or_the_length_settles_it(tmp_path, text, options):
    assert spans(tmp_path, "v.csv", text, **options) == [("a", 0, 5), ("b", 5, 12)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\na\n\n\nb\nb\n", "aa..bb"),
        ("\n\na\na\nb\nb\n", "..aabb"),
        ("a\na\nb\nb\n\n\n", "aabb.."),
        ("a\n\nb\nb\nb\nb\n", "a.bbbb"),
        ("a\na\na\n\nb\nb\nb\n", "aaabbb"),
        ("frame,label\n0,\n1,\n2,\n3,\n4,\n5,\n", "......"),
    ],
)
def test_an_empty_label_shifts_no_row(tmp_path, text, expected):
    path = write(tmp_path, {"v.txt": text}) / "v.txt"
    assert "".join(spelt(io.read_prediction(path, Video("v", 6)))) == expected


@pytest.mark.parametrize("names", [["1.1", "1.2"], ["-1", "3"]])
def test_a_step_s_number_is_no_start(tmp_path, names):
    text = "{},2,6\n{},7,12\n".format(*names)
    assert spans(tmp_path, "v.csv", text) == [(names[0], 2, 6), (names[1], 7, 12)]


def test_a_repeated_line_leaves_ranges_ranges(tmp_path):
    found = spans(tmp_path, "v.txt", "1-5 a\n6-12 b\n6-12 b\n", unit="frames")
    assert found == [("a", 0, 5), ("b", 5, 12), ("b", 5, 12)]


def test_trials_that_follow_each_other_are_one_video(tmp_path):
    text = "trial,step,start,end\n1,a,0,2\n1,b,2,6.2\n2,a,6,8\n2,b,8,12\n"
    assert len(spans(tmp_path, "v.csv", text)) == 4


def test_rows_that_start_late_keep_their_place(tmp_path):
    text = "frame,label\n" + lines(f"{n},{'a' if n < 9 else 'b'}" for n in range(4, 13))
    assert spans(tmp_path, "v.csv", text) == [("a", 3, 8), ("b", 8, 12)]


def test_json_follows_the_stated_unit(tmp_path):
    text = json.dumps({"v": [{"label_id": 4, "label": "a", "segment": [500, 9000]}]})
    assert spans(tmp_path, "all.json", text, unit="milliseconds") == [("a", 0.5, 9)]


@pytest.mark.parametrize(
    "content",
    [
        {"videos": ["v"], "annotations": [{"video": "v", "label": "a", "segment": [0, 9]}]},
        {"labels": ["a", "b"], "database": {"v": [{"label": "a", "segment": [0, 9]}]}},
    ],
)
def test_a_list_of_names_in_json_is_no_list_of_spans(tmp_path, content):
    assert spans(tmp_path, "all.json", json.dumps(content)) == [("a", 0, 9)]


def test_a_key_means_the_same_in_each_video_of_a_json_file(tmp_path):
    found = [{"activity": "tea", "label": name, "segment": [0, 9]} for name in "ab"]
    text = json.dumps({"w": found, "v": found[:1]})
    assert spans(tmp_path, "all.json", text) == [("a", 0, 9)]


def test_frames_follow_a_variable_rate(tmp_path):
    times = np.array([0, 1, 2, 2.25, 2.5, 2.75, 3])
    path = write(tmp_path, {"v.csv": "step,start_frame,end_frame\na,0,1\nb,2,5\n"}) / "v.csv"
    found = io.read_video_spans(path, [Video("v", 3, frame_times=lambda: times)])
    assert found["v"] == (io.Span("a", 0, 2), io.Span("b", 2, 3))


def test_a_folder_of_labels_names_what_it_leaves(tmp_path, caplog):
    write(tmp_path, {"all.csv": TABLE, "x.eaf": samples.eaf([("c", 100, 200)]), "plan.docx": ""})
    with caplog.at_level(logging.WARNING):
        found = io.read_video_spans(tmp_path, [Video(name, 12) for name in "vwx"])
    assert {name: len(own) for name, own in found.items()} == {"v": 2, "w": 1, "x": 1}
    assert "plan.docx is not used" in caplog.text
    write(tmp_path, {"w.csv": "a,0,1\n"})
    with pytest.raises(InputError, match=r"label video w\. Keep one"):
        io.read_video_spans(tmp_path)


@pytest.mark.parametrize("where", ["labels.csv", "t/labels.csv", "t/labels/steps.csv"])
def test_one_table_labels_every_video(tmp_path, where):
    dataset = folder(tmp_path, {where: TABLE, "t/features/w.npy": NOISE})
    assert [truth(dataset.tasks[0], n) for n in (0, 1)] == ["aaaaaabbbbbb", "..bbbbbbb..."]
    assert (dataset.notes, dataset.unused_files) == ((), {})


def test_unused_files_are_named_with_the_reason(tmp_path, capsys):
    files = {
        "t/labels/v.csv": "a,2,9\n",
        "t/labels/v.json": '{"made by": "a script"}',
        "t/features/w.npy": NOISE,
        "t/subtitles/v.de.srt": "",
        "t/subtitles/v.ass": "",
        "t/frames/1.jpg": "",
    }
    report = build_report("folder", folder(tmp_path, files), "")
    reasons = {name: reason.split()[:3] for name, reason in report["unused_files"].items()}
    assert reasons == {
        "t/frames": ["this", "folder", "has"],
        "t/features/w.npy": ["its", "video", "is"],
        "t/labels/v.json": ["not", "labels", "as"],
        "t/subtitles/v.ass": ["subtitles", "in", "this"],
        "t/subtitles/v.de.srt": ["it", "is", "named"],
    }
    assert "elan" in [row["name"] for row in json.loads(json.dumps(report))["formats"]]
    print_report(report)
    printed = capsys.readouterr().out
    assert "2-9 s, rows 2-8: a" in printed and "5 files not used" in printed


@pytest.mark.parametrize("name", ["t/labels/v.xlsx", "t/labels/v.json", "t/labels/v.xml"])
def test_labels_in_an_unknown_format_are_a_problem(tmp_path, name):
    with pytest.raises(InputError, match=name):
        folder(tmp_path, {name: "<a/>"})


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (lines(f"f{n}.jpg a" for n in range(12)), "Nearly every row has a label of its own"),
        ("a,0.1,0.2\n", "cover only the video's start"),
        ("2.0\t2.0\ta\n7.0\t7.0\tb\n", "Most spans have no length"),
        ("a,0,5\nb,5,9\na,1,5\nb,5,8\n", "overlap heavily"),
        ("id,step,start,end\nv,a,0,5\nv,b,5,12\nw,c,8,9\n", "columns=video=id"),
        ("task,start,end,category\na,0,5,x\nb,5,9,y\n", "Of several columns"),
        ("step,start,end,file\na,0,5,1.mp4\nb,5,7,2.mp4\nc,8,9,3.mp4\n", "clips of one video"),
        (
            "frame,label,output\n" + lines(f"{n},{'ab'[n > 4]},{n // 6}" for n in range(12)),
            "Of sev",
        ),
        ("label,start,end,guess\na,0,5,b\nb,5,9,b\n", "Of several columns, 'label'"),
        ("name,task,start,end\nAnn,a,0,5\nAnn,b,5,9\n", "Of several columns, 'name'"),
        ("step,start,end,predicted\na,0,5,True\nb,5,9,False\n", "Of several columns, 'step'"),
        ("label,start,end,score\na,0,9,0.9\nb,1,3,0.01\n", "Scores were not used"),
        ("NA\n" * 6 + "a\n" * 6, "NA was read as a step"),
        ("Time offset (s),Behavior,Start (s),Stop (s)\n1,a,2,9\n", "offset was not applied"),
    ],
)
def test_doubtful_labels_get_a_note(tmp_path, text, doubt):
    (note,) = folder(tmp_path, {"t/labels/v.txt": text}).notes
    assert doubt in note


@pytest.mark.parametrize(
    ("text", "cause"),
    [("step,start,end\na,0,6\n", "names no video"), (TABLE.replace("v.", "x."), "such as x.*v")],
)
def test_a_table_for_none_of_the_videos_is_a_problem(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"labels\.csv.*{cause}"):
        folder(tmp_path, {"t/labels.csv": text})


def test_a_table_s_other_videos_are_noted(tmp_path):
    (note,) = folder(tmp_path, {"labels.csv": TABLE}).notes
    assert note == "labels.csv labels 1 video without other files, such as w."


def test_a_table_finds_its_videos_among_streams_and_arrays(tmp_path):
    write(tmp_path, {"t/features/v_r21d.npy": NOISE, "t/labels.csv": TABLE})
    with h5py.File(tmp_path / "t/features/all.h5", "w") as file:
        file["w.mp4"] = NOISE
    (task,) = load("folder", tmp_path).tasks
    assert [truth(task, n) for n in (0, 1)] == ["aaaaaabbbbbb", "..bbbbbbb..."]


@pytest.mark.parametrize("count", [0, 12 * 64])
def test_timestamps_of_frames_give_no_rate_of_rows(tmp_path, count):
    files = {"features/v_rgb.npy": NOISE, "features/v_timestamps_ms.npy": np.arange(count) * 40.0}
    assert load("folder", write(tmp_path, files)).tasks[0].videos[0].fps == 1


def test_an_archive_names_its_features(tmp_path):
    np.savez(tmp_path / "v.npz", times=np.arange(12), features=NOISE)
    np.testing.assert_array_equal(io.read_features(tmp_path / "v.npz"), NOISE)


def test_missing_features_shift_no_row_in_silence(tmp_path):
    write(tmp_path, {"a.csv": "x,y\n1,2\n,\n3,4\n", "b.csv": "x,y\nNA,NA\n1,2\n"})
    assert "Rows of empty cells" in io.describe_features(tmp_path / "a.csv").notes[0]
    with pytest.raises(InputError, match="line 2: 'NA' is not a number"):
        io.read_features(tmp_path / "b.csv")


def test_a_column_that_counts_is_noted_and_can_be_dropped(tmp_path):
    files = {"t/features/v.npy": np.column_stack([np.arange(12) / 25, NOISE])}
    (note,) = folder(tmp_path, files).notes
    assert "column 1 only counts" in note and "drop_columns=1" in note
    dataset = folder(tmp_path, files, drop_columns="1")
    np.testing.assert_array_equal(dataset.tasks[0].videos[0].features(), NOISE)
    assert dataset.notes == ()


def test_hdf5_holds_one_video_or_many(tmp_path):
    (tmp_path / "t/features").mkdir(parents=True)
    with h5py.File(tmp_path / "t/features/u.h5", "w") as file:
        file["features"], file["times"] = NOISE, np.arange(12)
    with h5py.File(tmp_path / "t/features/all.hdf5", "w") as file:
        file["v/c3d"], file["w/c3d"] = NOISE[:5], NOISE[:7]
    videos = load("folder", tmp_path).tasks[0].videos
    assert [video.name for video in videos] == ["u", "v", "w"]
    for video, rows in zip(videos, (12, 5, 7), strict=True):
        np.testing.assert_array_equal(video.features(), NOISE[:rows])


def test_options_hold_for_predictions_unless_they_have_their_own(tmp_path):
    in_frames = "a,1,60\nb,61,120\n"
    settings = "fps: 1\nunit: frames\nframe_rate: 10\n"
    folder(tmp_path, {"dataset.yaml": settings, "t/labels/v.csv": in_frames})

    def score(text, **options):
        write(tmp_path, {"found/v.csv": text})
        more = {"data": tmp_path / "data", "options": options, "name": "x", "out": tmp_path / "out"}
        return procbench.score(tmp_path / "found", "folder", **more).results[0].metrics["jaccard"]

    assert score(in_frames) == 1
    assert score("a,0,6000\nb,6000,12000\n", **{"predictions.unit": "milliseconds"}) == 1
    (record,) = [r for r in procbench.read_records(tmp_path / "out") if r.method.outside]
    assert "-o predictions.unit=milliseconds" in record.command


def test_one_file_predicts_every_video(tmp_path, caplog):
    folder(tmp_path, {"t/labels.csv": TABLE, "t/features/w.npy": NOISE})
    write(tmp_path, {"found/steps.csv": TABLE, "found/plot.png": ""})
    for source in ("found", "found/steps.csv"):
        (result,) = procbench.score(tmp_path / source, "folder", data=tmp_path / "data").results
        assert (result.metrics["jaccard"], result.notes) == (1, [])
    assert "plot.png (it is not in a format of labels)" in caplog.text


def read_steps(path):
    words = path.read_text().split()
    return [io.Span(words[1], 0, float(words[2]))] if words[0] == "mine" else None


def read_ones(path):
    return np.ones((12, 2))


def read_speech(path):
    return [Caption(0, 1, path.read_text())]


def test_a_plugin_adds_formats(tmp_path, monkeypatch, request):
    specs = [
        FormatSpec(name=name, target=f"{__name__}:{name}", content=content, suffixes=suffixes)
        for name, content, suffixes in [
            ("read_steps", "labels", (".steps", ".txt")),
            ("read_ones", "features", (".ones",)),
            ("read_speech", "subtitles", (".said",)),
        ]
    ]
    installed = procbench.available(FormatSpec)
    monkeypatch.setattr(formats, "uncontested", lambda kind: [*specs, *installed])
    formats._formats.cache_clear()
    request.addfinalizer(formats._formats.cache_clear)
    files = {"features/v.ones": "", "labels/v.steps": "mine a 9", "subtitles/v.said": "hello"}
    files |= {"features/w.ones": "", "labels/w.txt": lines("b" * 12)}
    (task,) = load("folder", write(tmp_path, files)).tasks
    assert (truth(task, 0), truth(task, 1)) == ("aaaaaaaaa...", "b" * 12)
    assert (task.videos[0].features().sum(), task.videos[0].narration[0].text) == (24, "hello")
