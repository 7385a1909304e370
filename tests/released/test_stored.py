"""What users stored with 0.1.0 opens whole, and so do the formats that 0.2.0 added."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import procbench
from tests.released.outputs import STORED
from tests.released.surface import breaks, json_keys


@pytest.fixture
def stored(cli, tmp_path):
    """A copy of the stored files, in the folder where `cli` runs."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    return tmp_path


def assert_holds(opened, written, where):
    """Everything in `written` is in `opened`, which may have more keys."""
    if isinstance(written, dict):
        for key in written.keys() - {"format_version"}:
            assert_holds(opened[key], written[key], f"{where}.{key}")
    elif isinstance(written, list):
        for part, written_part in zip(opened, written, strict=True):
            assert_holds(part, written_part, f"{where}[]")
    else:
        assert opened == written, where


def test_records_and_predictions():
    folder = STORED / "results"
    records = {record.method.name: record for record in procbench.read_records(folder)}
    assert records.keys() == {"uniform", "uniform-spaced"}
    for name, record in records.items():
        (path,) = (folder / "demo" / name).glob("*.json")
        assert_holds(record.model_dump(mode="json"), json.loads(path.read_text()), name)
        prediction = procbench.read_prediction(folder, record)
        rows = record.overlap_counts().sum(axis=(1, 2))
        assert [len(labels) for labels in prediction.labels] == rows.tolist()
        with np.load(path.with_suffix(".npz")) as arrays:
            for part in {"labels", "representatives", "assignment", "seen"} & set(arrays):
                videos = getattr(prediction, part)
                assert [len(ids) for ids in videos] == arrays[f"{part}_lengths"].tolist()
                assert np.concatenate(videos).tolist() == arrays[part].tolist()


def test_a_record_of_format_2(cli, stored):
    folder = stored / "0.2.0/results"
    (path,) = (folder / "demo/nearest-centroid").glob("*.json")
    written = json.loads(path.read_text())
    assert written["format_version"] == 2
    (record,) = procbench.read_records(folder)
    assert_holds(record.model_dump(mode="json"), written, "record")
    assert (record.track, record.settings.labelled) == ("recognition", 1)
    labels = procbench.read_prediction(folder, record).labels
    assert [len(ids) for ids in labels] == record.overlap_counts().sum(axis=(1, 2)).tolist()
    with np.load(path.with_suffix(".npz")) as arrays:
        assert np.concatenate(labels).tolist() == arrays["labels"].tolist()
    assert cli("leaderboard", "0.2.0/results").returncode == 0
    pages = [page.read_text() for page in folder.rglob("*.md")]
    assert any("nearest-centroid" in page for page in pages)


def test_a_saved_model():
    model = procbench.Model.load(STORED / "0.2.0/kmeans.npz")
    assert (model.method, model.steps, model.procedure) == ("kmeans", 3, (2, 0, 1))
    assert model.step_names == ("boil", "pour", "stir")
    steps = [2, 2, 0, 0, 1, 1]
    found = model.predict(5 * np.eye(3)[steps] + np.arange(6)[:, None] / 4)
    assert found.labels.tolist() == steps
    np.testing.assert_allclose(
        found.confidence, [0.9772, 0.9912, 0.999, 0.9988, 0.9914, 0.9768], atol=1e-3
    )


def test_records_make_a_leaderboard_and_a_report(cli, stored):
    assert cli("leaderboard", "results").returncode == 0
    assert cli("report", "results").returncode == 0
    for page in ("README.md", "report.html"):
        assert "uniform-spaced" in (stored / "results" / page).read_text()


def test_dataset_settings():
    dataset = procbench.load_dataset("folder", STORED / "dataset")
    (task,) = dataset.tasks
    assert (dataset.features, dataset.synthetic) == ("one-hot", True)
    assert set(task.steps) == {"boil", "pour"}
    assert [(video.fps, video.segment_rows) for video in task.videos] == [(2, 2)] * 2


def test_suite(cli, stored):
    assert cli("run", "suite.yaml", "--out", "out").returncode == 0
    records = procbench.read_records("out")
    swept = [record for record in records if record.method.name == "kmeans"]
    points = [(r.method.params["dimensions"], r.settings.steps, r.seed) for r in swept]
    assert sorted(points) == [(2, 2, 0), (2, 2, 1), (3, 2, 0), (3, 2, 1)]
    for record in swept:
        assert (record.suite, record.rank_by, record.task) == ("suite", "step_f1", "tea")
        assert record.settings.normalize == "zscore"
        assert "video_mof" in record.scores
    (completed,) = [record for record in records if record.track == "completion"]
    assert (completed.settings.seen, completed.settings.folds) == ("1", 1)
    assert completed.dataset.options == {"rows": 40, "tasks": 1, "videos": 5, "steps": 3}


def test_an_extraction_goes_on_with_what_it_fitted(cli, stored):
    features = stored / "extraction/features"
    first, written = np.load(features / "a.npy"), (features / "a.npy").stat().st_mtime_ns
    shutil.copy("extraction/a.mp4", "extraction/added.mp4")
    assert cli("data", "extract", "folder", "--data", "extraction").returncode == 0
    assert (features / "a.npy").stat().st_mtime_ns == written
    # Decoders may differ by a level of colour. Fitting again would move the mean by far more.
    np.testing.assert_allclose(np.load(features / "added.npy"), first, atol=2)
    dataset = procbench.load_dataset("folder", "extraction")
    assert dataset.features == "colours.py:Colours-1"
    assert [video.fps for video in dataset.tasks[0].videos] == [3] * 3


def test_a_procedure_is_replaced_by_one_with_the_same_keys_and_files(cli, stored):
    before = json.loads(Path("procedure/procedure.json").read_text())
    for video in before["videos"]:
        spans = procbench.io.read_spans(Path(f"procedure/steps/{video['name']}.csv"))
        times = [(span["start"], span["end"]) for span in video["spans"]]
        assert [(span.start, span.end) for span in spans] == times

    for path in Path("dataset/tea").glob("*/b.*"):
        path.rename(path.with_stem("c"))
    words = ["discover", "dataset", "--method", "kmeans", "--steps", "3", "--out", "procedure"]
    assert cli(*words).returncode == 0
    after = json.loads(Path("procedure/procedure.json").read_text())
    assert breaks(json_keys("procedure", before), json_keys("procedure", after)) == []
    files = {path.name for path in Path("procedure").rglob("*")}
    assert files >= {"index.html", "steps.csv", "a.csv", "a.vtt", "c.csv", "c.vtt"}
    assert not files & {"b.csv", "b.vtt"}
