"""The layouts that we know only from descriptions, on files written to follow them."""

import numpy as np
import pytest
from scipy.io import savemat

from procbench import Caption, InputError
from procbench_datasets.adapters.procel.links import read_links
from tests.datasets.helper import SRT, cells, features, lines, load, truth, write, write_video

TEA = "P03_cam01_P03_tea"
FRAMES = ["SIL"] * 5 + ["pour"] * 20 + ["SIL"] * 5
XML = """<MotionLabeling><Limb>
<MotionLabel name="SIL" startPoint="1" endPoint="5"/>
<MotionLabel name="pour" startPoint="6" endPoint="25"/>
<MotionLabel name="stir" startPoint="26" endPoint="25"/>
<MotionLabel name="SIL" startPoint="26" endPoint="34"/>
</Limb></MotionLabeling>"""
VALUES = features(30, 64)
OFFICIAL = {f"breakfast_data/s1/tea/{TEA}.txt": np.pad(VALUES, ((1, 0), (1, 0)), constant_values=9)}


@pytest.mark.parametrize(
    "files",
    [
        {f"groundTruth/{TEA}": lines(FRAMES), f"features/tea/{TEA}.txt": VALUES},
        {f"groundTruth/{TEA}.txt": lines(FRAMES), f"features/{TEA}.npy": VALUES.T},
        {
            f"groundTruth/{TEA}.txt": lines(int(name == "pour") for name in FRAMES),
            "mapping.txt": "0 SIL\n1 pour\n",
            f"features/{TEA}.npy": VALUES.T,
        },
        {f"segmentation_coarse/tea/{TEA}.txt": "1-5 SIL \n6-25 pour \n26-28 SIL\n", **OFFICIAL},
        {f"segmentation_coarse/tea/{TEA}.xml": XML, **OFFICIAL},
    ],
    ids=["cte", "ms-tcn", "numbered", "official", "xml"],
)
def test_breakfast_layouts_agree(tmp_path, files):
    root = write(tmp_path / "breakfast", files)
    for where in (root, tmp_path, next(path for path in root.iterdir() if path.is_dir())):
        (task,) = load("breakfast", where).tasks
        (video,) = task.videos
        assert (task.name, task.steps, truth(task)) == (
            "tea",
            ("pour",),
            "." * 5 + "p" * 20 + "." * 5,
        )
        assert (video.group, video.fps, video.segment_rows) == ("P03", 15, 10)
        np.testing.assert_array_equal(video.features(), VALUES)


def test_breakfast_lists_gaps_between_spans_and_features(tmp_path):
    write(tmp_path, {f"segmentation_coarse/tea/{TEA}.txt": "1-10 pour\n", **OFFICIAL})
    dataset = load("breakfast", tmp_path)
    assert truth(dataset.tasks[0]) == "p" * 10 + "." * 20
    assert dataset.details["gaps"] == f"{TEA} (spans 10, rows 30)"


def test_breakfast_splits_choose_people(tmp_path):
    people = ["P15", "P16", "P28", "P29", "P54"]
    write(tmp_path, {f"groundTruth/{p}_cam01_{p}_tea": "pour\n" for p in people})
    write(tmp_path, {"groundTruth/README.txt": "hello"})
    dataset = load("breakfast", tmp_path, splits="2,4")
    assert [video.group for video in dataset.tasks[0].videos] == ["P16", "P28", "P54"]
    assert dataset.details["ignored"] == "README"
    with pytest.raises(InputError, match="splits=5"):
        load("breakfast", tmp_path, splits="5")


def test_inria_yti(tmp_path):
    files = {
        "groundTruth/jump_car_0001": "-1\n3\n3\n7\n-1\n",
        "groundTruth/jump_car_0001_idt": "junk",
        "features/jump_car/jump_car_0001.txt": features(5, 40),
    }
    (task,) = load("inria", write(tmp_path, files)).tasks
    (video,) = task.videos
    assert (task.name, truth(task), video.segment_rows) == ("jump_car", ".337.", 1)
    assert video.features().shape == (5, 40)


def test_inria_authors_release(tmp_path):
    marks = np.array([[0, 0, 1], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1]])
    vision = tmp_path / "VISION/cpr"
    files = {
        "NLP/cpr/count_files/cpr_lem_dobj_count": "9 open airway\n4 give breath\n",
        "NLP/cpr/simple_trlst/cpr_0002.trlst": "1 0.5 1\n0 2 3.5\n7 4 5\n",
        "VISION/cpr/features/full_dataset.mat": "",
        "VISION/cpr/videos_info/cpr_0002.mat": "",
    }
    write(tmp_path, files)
    content = {
        "X": cells(features(5), features(3)),
        "Y": cells(marks, marks[:3]),
        "hw3": np.array([[("cpr_0002",), ("cpr_0001",)]], [("clipid", object)]),
    }
    savemat(vision / "features/full_dataset.mat", content)
    for name in ("cpr_0001", "cpr_0002"):
        savemat(vision / f"videos_info/{name}.mat", {"nimgs": 50, "fps": 25})
    (task,) = load("inria", tmp_path).tasks
    first, second = task.videos
    assert (truth(task, 0), truth(task, 1), second.fps) == (".12", ".122.", 2.5)
    assert second.narration == (
        Caption(0.5, 1, "give breath", True),
        Caption(2, 3.5, "open airway", True),
    )
    np.testing.assert_array_equal(first.features(), features(3))


def test_inria_raw_release(tmp_path):
    viper = (
        '<viper xmlns="http://lamp.cfar.umd.edu/viper#"><data><sourcefile>'
        '<object name="ADD" framespan="1:10 31:40"/><object name="BOIL" framespan="11:20"/>'
        "</sourcefile></data></viper>"
    )
    files = {
        "coffee/annot/coffee_0001.xgtf": viper,
        "coffee/annot/coffee_0002.xgtf": viper,
        "coffee/subtitles/manual/coffee_0001.srt": SRT,
    }
    write_video(write(tmp_path, files) / "coffee/videos/coffee_0001.avi", 50, 10)
    dataset = load("inria", tmp_path)
    assert truth(dataset.tasks[0]) == "AAABBB...AAA..."
    assert "1 video whose file is missing" in dataset.notes[0]
    write(tmp_path, {"coffee/features/coffee_0001.npy": features(10), "dataset.yaml": "fps: 2"})
    (task,) = load("inria", tmp_path).tasks
    assert (truth(task), len(task.videos[0].narration)) == ("AABB..AA..", 1)


def write_procel(root, superframes="superframe_time", **changes):
    readme = (
        "https://example.invalid/a\tcpr_0040\t3\t9\n"
        "https://example.invalid/b\tcpr_0041\t0\t5\n"
        "https://example.invalid/c\tcpr_0044\t0\t4\n"
    )
    task = write(root / "ProceL_dataset/perform_cpr", {"readme.txt": readme})
    content = {
        "grammar": cells("breathe", "compress", "wait"),
        "key_steps_time": cells(
            cells([[0.0, 1], [4, 5]], [[0.5, 2]], np.empty((0, 0))),
            cells(np.empty((0, 0)), [[1.0, 3]], np.empty((0, 0))),
        ),
        superframes: cells([[0, 1.4], [1.4, 6]], [[0.0, 4]]),
        "caption": cells(cells("give two breaths"), np.empty((0, 0))),
        "caption_time": cells(cells([[0.5, 2]]), np.empty((0, 0))),
    }
    savemat(task / "data.mat", content | changes)
    return task


@pytest.mark.parametrize("superframes", ["superframe_time", "segment_time"])
def test_procel_official(tmp_path, superframes):
    folder = write_procel(tmp_path, superframes)
    assert [video.rows for video in load("procel", tmp_path).tasks[0].videos] == [18, 12]
    write(folder, {"features/cpr_0040.npy": features(12), "features/cpr_0044.npy": features(8)})
    write(folder, {"superframes/cpr_0040.txt": "0\n7\n"})
    with pytest.raises(InputError, match="rate is unknown"):
        load("procel", tmp_path)
    (task,) = load("procel", folder, fps=2).tasks
    first, second = task.videos
    assert (task.name, task.steps) == ("perform_cpr", ("breathe", "compress"))
    assert (truth(task, 0), second.name, truth(task, 1)) == ("bccc....bb..", "cpr_0044", "..cccc..")
    assert first.bounds.tolist() == [0, 3, 12]
    assert (first.narration, second.narration) == ((Caption(0.5, 2, "give two breaths"),), ())


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"data.mat": "<html>Quota exceeded</html>"}, "data.mat: this is a web page"),
        ({"data.mat": b""}, "data.mat: this is damaged"),
        ({"readme.txt": "https://example.invalid/a\n"}, "lists 1 video, but data.mat annotates 2"),
    ],
)
def test_procel_damaged(tmp_path, damage, cause):
    write(write_procel(tmp_path), damage)
    with pytest.raises(InputError, match=cause):
        load("procel", tmp_path)


def test_procel_with_cells_of_another_shape(tmp_path):
    write_procel(tmp_path, grammar=cells("only one"))
    with pytest.raises(InputError, match=r"data\.mat: expected grammar"):
        load("procel", tmp_path)


@pytest.mark.parametrize(
    ("line", "name", "trim"),
    [
        ("URL", "tie_0001", (0, None)),
        ("URL\tknot_0007", "knot_0007", (0, None)),
        ("URL\t3\t1:10", "tie_0001", (3, 70)),
        ("URL\tknot_0007\t\t9.5", "knot_0007", (0, 9.5)),
        ("link name start end\nURL knot_0007.mp4 3 9", "knot_0007", (3, 9)),
    ],
)
def test_procel_readme(tmp_path, line, name, trim):
    url = "https://example.invalid/watch?v=-a_b"
    (link,) = read_links(write(tmp_path, {"tie/r.txt": line.replace("URL", url)}) / "tie/r.txt")
    assert (link.url, link.name, link.annotated_part()) == (url, name, trim)


def test_procel_readme_names_stay_in_their_folder(tmp_path):
    write(tmp_path, {"r.txt": "https://example.invalid/a\t../up\n"})
    with pytest.raises(InputError, match="can't be the name"):
        read_links(tmp_path / "r.txt")


@pytest.mark.parametrize("mapping", ["fold\npull\n", "1 fold\n2 pull\n", "0 SIL\n1 fold\n2 pull\n"])
def test_procel_converted(tmp_path, mapping):
    files = {
        "tie/mapping.txt": mapping,
        "tie/annotations/v.csv": "2,3.2,9.6\n1,13,14\n",
        "tie/subtitles/v.srt": SRT,
        "tie/video_embd/v_video_embeddings.npy": features(6, 32),
    }
    (task,) = load("procel", write(tmp_path, files)).tasks
    assert (truth(task), task.steps, len(task.videos[0].narration)) == (
        ".pp.f.",
        ("fold", "pull"),
        1,
    )


def test_crosstask(tmp_path):
    files = {
        "crosstask_release/tasks_primary.txt": "7\nMake Tea\nhttps://example.invalid\n3\nstir,pour,stir\n",
        "crosstask_release/annotations/7_-a_b.csv": "3,0.5,2\n1,3,4\n",
        "crosstask_release/annotations/7_other.csv": "2,0,1\n",
        "crosstask_features/-a_b.npy": features(5, 32),
    }
    dataset = load("crosstask", write(tmp_path, files))
    (task,) = dataset.tasks
    assert (task.name, task.steps) == ("make_tea", ("stir (#1)", "stir (#3)"))
    assert task.truth[0].tolist() == [1, 1, -1, 0, -1]
    assert "2 of the 2,750" in dataset.notes[0] and "1 of 2 videos" in dataset.notes[1]
    write(tmp_path, {"crosstask_release/annotations/7_other.csv": "4,0,1\n"})
    with pytest.raises(InputError, match=r"7_other\.csv: step '4'"):
        load("crosstask", tmp_path)


def test_salads_ms_tcn(tmp_path):
    files = {
        "groundTruth/rgb-07-2.txt": lines(["action_start", "cut", "cut", "mix", "action_end"]),
        "features/rgb-07-2.npy": features(5, 32).T,
    }
    dataset = load("50salads", write(tmp_path, files))
    (video,) = dataset.tasks[0].videos
    assert (truth(dataset.tasks[0]), video.group, video.fps) == (".ccm.", "07", 30)
    assert not dataset.supervised_features


def test_salads_never_uses_a_video_that_the_cnn_was_trained_on(tmp_path):
    split = tmp_path / "features/50Salads/SpatialCNN_mid/Split_1"
    split.mkdir(parents=True)
    for name in ("01-1", "02-1"):
        content = {"A": features(3), "S": features(3, 2).T, "Y": [[0], [2], [2]]}
        savemat(split / f"rgb-{name}.avi.mat", content)
    write(tmp_path, {"splits/50Salads/Split_1/test.txt": "02-1\n"})
    dataset = load("50salads", tmp_path)
    assert [video.name for video in dataset.tasks[0].videos] == ["rgb-02-1"]
    assert dataset.supervised_features
    assert len(load("50salads", tmp_path, features="accelerometer").tasks[0].videos) == 2


@pytest.mark.parametrize(
    "name", ["folder", "procel", "inria", "breakfast", "captaincook4d", "50salads", "crosstask"]
)
def test_an_empty_folder_shows_the_layout(tmp_path, name):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=r"(?s)holds none of it.*Expected:"):
        load(name, tmp_path / "empty")
