"""An exported dataset holds what the original does."""

import json
from dataclasses import replace

import numpy as np
import pytest

import procbench
from procbench import Dataset, InputError
from procbench_datasets import export_dataset
from tests.harness.helpers import task_of


def content(dataset):
    facts = [dataset.synthetic, dataset.supervised_features]
    for task in dataset.tasks:
        facts.append((task.name, task.steps, [ids.tolist() for ids in task.truth or ()]))
        for video in task.videos:
            features = video.read and video.features().tolist()
            words = [(round(it.start, 3), round(it.end, 3), it.text) for it in video.narration]
            facts.append((video.name, video.fps, video.group, video.bounds.tolist()))
            facts.append((features, words))
    return facts


def renamed(task, *names):
    videos = [replace(video, name=name) for video, name in zip(task.videos, names, strict=True)]
    return replace(task, videos=tuple(videos))


def test_the_demo_loads_again_as_it_was(cli):
    done = cli("data", "export", "demo", "-o", "videos=3", "--out", "copy", "--json")
    assert set(json.loads(done.stdout)["tasks"].values()) == {3}
    original = procbench.load_dataset("demo", options={"videos": 3})
    copy = procbench.load_dataset("folder", "copy")
    assert (content(copy), copy.features) == (content(original), original.features)
    assert "not an empty folder" in cli("data", "export", "demo", "--out", "copy").stderr


def test_people_rates_segments_and_odd_names_are_kept(tmp_path):
    tea = task_of("CC.AB/BBAA./.CCAAB", "thé 1.0", groups=["no", "007", None], segment_rows=2)
    tea = renamed(replace(tea, steps=("pour, then stir", "Background", "7")), "a.b", "on", "x y")
    said = (procbench.Caption(0.5, 3700.25, "a <b> & c"),)
    toast = task_of("AAB/ABBB", "toast", fps=2.5, segment_rows=3, narration=said)
    original = Dataset((tea, toast), supervised_features=True)
    export_dataset(original, tmp_path)
    assert content(procbench.load_dataset("folder", tmp_path)) == content(original)


def test_labels_alone_and_features_alone_can_be_written(tmp_path):
    task = task_of("AAB./ABBB")
    bare = replace(task, videos=tuple(replace(video, read=None) for video in task.videos))
    export_dataset(Dataset((bare,)), tmp_path / "bare")
    assert content(procbench.load_dataset("folder", tmp_path / "bare")) == content(Dataset((bare,)))
    export_dataset(Dataset((task,)), tmp_path / "blind", labels=False)
    (blind,) = procbench.load_dataset("folder", tmp_path / "blind").tasks
    assert (blind.truth, blind.steps, len(blind.videos)) == (None, (), 2)
    notes = export_dataset(Dataset((bare,)), tmp_path / "cte", layout="cte")["notes"]
    assert "Both programs need features" in " ".join(notes)
    with pytest.raises(InputError, match="can't leave them out"):
        export_dataset(Dataset((task,)), tmp_path / "asot", layout="asot", labels=False)


@pytest.mark.parametrize(
    ("task", "layout", "message"),
    [
        (renamed(task_of("AB/AB"), "../../../up", "b"), "folder", "can't name a file"),
        (task_of("AB/AB", ".."), "asot", "can't name a file"),
        (replace(task_of("AB/AB"), steps=("cut ", "cut")), "folder", "wouldn't load again"),
        (replace(task_of("AB/AB"), steps=("a b", "a_b")), "cte", "which is taken"),
        (renamed(task_of("AB/AB"), "a-1", "a_1"), "cte", "both be written"),
        (task_of("AB/AB"), "other", "Unknown layout"),
    ],
)
def test_what_a_layout_cannot_hold_is_refused_and_leaves_no_file(task, layout, message, tmp_path):
    with pytest.raises(InputError, match=message):
        export_dataset(Dataset((task,)), tmp_path / "out", layout=layout)
    assert [path.name for path in tmp_path.rglob("*")] in ([], ["out"])


@pytest.mark.parametrize(
    ("name", "videos", "files", "task_of_file"),
    [
        ("tea", ("P1_tea", "P2_tea"), ("P1_tea", "P2_tea"), lambda name: name.split("_")[-1]),
        ("a_b", ("a_b_1", "x_y"), ("a_b_1", "a_b_x-y"), lambda name: name.rpartition("_")[0]),
    ],
)
def test_the_layout_of_cte_and_asot_reads_by_their_rules(
    name, videos, files, task_of_file, tmp_path
):
    task = renamed(replace(task_of("AAB./.BBAA", name), steps=("boil it", "pour")), *videos)
    export_dataset(Dataset((task,)), tmp_path, layout="asot")
    lines = (tmp_path / "mapping/mapping.txt").read_text().splitlines()
    numbers = {label: int(number) for number, label in (line.split(" ") for line in lines)}
    for file, video, truth in zip(files, task.videos, task.truth, strict=True):
        labels = (tmp_path / "groundTruth" / file).read_text().splitlines()
        assert [numbers[label] for label in labels] == truth.tolist()
        features = np.load(tmp_path / "features" / task_of_file(file) / f"{file}.npy")
        assert features.tolist() == video.features().tolist()
    assert (tmp_path / "names.json").exists() == (files != videos)
