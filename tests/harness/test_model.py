"""`procbench.fit`, and the model that it gives."""

import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

import procbench
from procbench import BACKGROUND, UNLABELLED, InputError, Model, Segmentation
from procbench.api.check import check_method


def planted(count=4):
    rng = np.random.default_rng(0)
    truth = [np.repeat([2, 0, 1], rng.integers(8, 14, size=3)) for _ in range(count)]
    return [5 * np.eye(3)[ids] + 0.1 * rng.normal(size=(len(ids), 3)) for ids in truth], truth


def test_a_saved_model_gives_the_same_answer_in_another_process(tmp_path):
    (*old, new), _ = planted()
    model = procbench.fit("kmeans", old, 3, step_names=["wash", "déjà", "dry"])
    model.save(tmp_path / "model")
    np.save(tmp_path / "new.npy", new)
    script = (
        "import numpy, procbench; model = procbench.Model.load('model');"
        "found = model.predict(numpy.load('new.npy'));"
        "numpy.savez('found', found.labels, found.confidence, model.step_names)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    labels, confidence, names = np.load(tmp_path / "found.npz").values()
    assert np.array_equal(labels, model.predict(new).labels)
    assert np.array_equal(confidence, model.predict(new).confidence)
    assert names.tolist() == ["wash", "déjà", "dry"]


def test_labels_number_the_clusters_of_a_method_that_uses_none():
    (*old, new), truth = planted()
    model = procbench.fit("kmeans", old, labels={"video1": truth[1]})
    assert (model.steps, model.procedure) == (3, (2, 0, 1))
    assert np.array_equal(model.predict(new).labels, truth[-1])


@pytest.mark.parametrize("steps", [3, "auto"])
def test_a_cluster_without_labels_never_takes_a_labelled_step(steps):
    (*old, new), truth = planted()
    only_one_step = np.where(truth[0] == 1, 0, UNLABELLED)
    model = procbench.fit("kmeans", old, steps, labels=[only_one_step, None, None])
    found = model.predict(new).labels
    assert np.array_equal(found == 0, truth[-1] == 1)
    assert BACKGROUND not in found and model.steps == found.max() + 1


def test_a_chosen_k_keeps_within_its_limit():
    assert procbench.fit("kmeans", planted()[0]).steps == 3
    assert procbench.fit("kmeans", planted()[0], max_steps=2).steps == 2


def test_it_agrees_with_discover():
    videos = tuple(procbench.Video.from_features(f"v{i}", it) for i, it in enumerate(planted()[0]))
    task = procbench.Task("job", videos)
    model = procbench.fit("kmeans", task, 5, seed=3)
    found = procbench.discover("kmeans", task, 5, seed=3)
    assert model.procedure == found.procedure
    for video, labels in zip(videos, found.labels, strict=True):
        assert np.array_equal(model.predict(video).labels, labels)


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("sener", {"steps": 3}, "no fit and predict"),
        ("uniform", {}, "can't choose the number of steps"),
        ("nearest-centroid", {"steps": 3}, "needs a labelled video"),
        ("kmeans", {"steps": 0}, "at least 1"),
        ("kmeans", {"steps": 1, "step_names": ["a", "b"]}, "more than steps=1"),
        ("kmeans", {"step_names": "abc"}, "a list of texts"),
        ("kmeans", {"labels": [None]}, "labels for 1 videos of 4"),
        ("kmeans", {"labels": {"video9": [0]}}, "video9"),
        ("kmeans", {"labels": {"video0": [0]}}, "The labels of video0 must be"),
    ],
)
def test_wrong_arguments_are_refused(method, arguments, cause):
    with pytest.raises(InputError, match=cause):
        procbench.fit(method, planted()[0], **arguments)


def test_what_is_no_list_of_videos_is_refused():
    video = procbench.Video.from_features("a", planted()[0][0])
    dataset = procbench.Dataset((procbench.Task("job", (video,)),))
    for given, cause in [(dataset, "one task"), (video, "a list"), ("videos/", "a list")]:
        with pytest.raises(InputError, match=cause):
            procbench.fit("kmeans", given, 3)


def test_names_without_labels_and_another_rate_get_a_warning(caplog):
    (*old, new), truth = planted()
    model = procbench.fit("kmeans", old, labels=truth[:-1], step_names=["a", "b", "c"])
    model.predict(procbench.Video.from_features("new", new, fps=1.2))
    assert caplog.messages == []
    model.predict(procbench.Video.from_features("new", new, fps=30))
    procbench.fit("kmeans", old, step_names=["a", "b", "c"])
    rate, names = caplog.messages
    assert "new has 30 rows a second" in rate and "No video is labelled" in names


def test_a_model_can_be_sent_to_another_process():
    (*old, new), _ = planted()
    model = procbench.fit("kmeans", old, 3)
    sent = pickle.loads(pickle.dumps(model))
    assert np.array_equal(sent.predict(new).labels, model.predict(new).labels)


def test_other_features_are_refused():
    model = procbench.fit("kmeans", planted()[0], 3)
    with pytest.raises(InputError, match="has 5 features a row, but the model was fitted on 3"):
        model.predict(np.ones((9, 5)))
    with pytest.raises(InputError, match="NaN"):
        model.predict(np.full((9, 3), np.nan))


def test_files_that_are_no_usable_model_are_named(tmp_path):
    path = tmp_path / "model.npz"
    with pytest.raises(InputError, match="Can't read the model"):
        Model.load(path)
    procbench.fit("uniform", planted()[0], 3).save(path)
    stored = dict(np.load(path))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=r"model\.npz is damaged"):
        Model.load(path)
    np.savez(path, **stored | {"format_version": 2})
    with pytest.raises(InputError, match="Upgrade procbench"):
        Model.load(path)
    np.savez(path, **stored | {"fitted/x": np.array([{}])})
    with pytest.raises(InputError, match="damaged"):
        Model.load(path)


class Threshold(procbench.FittableMethod):
    scale: float = 1

    def fit(self, task):
        return {}

    def predict(self, fitted, video):
        return Segmentation((video.features()[:, 0] * self.scale > 0) * 1, np.ones(video.rows))


def test_a_file_never_chooses_the_code_that_runs(tmp_path):
    (*old, new), _ = planted()
    model = procbench.fit(f"{__file__}:Threshold", old, 2, params={"scale": -1})
    model.save(tmp_path / "model.npz")
    with pytest.raises(InputError, match="no installed plugin offers"):
        Model.load(tmp_path / "model.npz")
    loaded = Model.load(tmp_path / "model.npz", Threshold)
    assert np.array_equal(loaded.predict(new).labels, model.predict(new).labels)


def test_a_class_with_a_registered_name_never_loads_as_that_method(tmp_path):
    class Uniform(Threshold):
        pass

    procbench.fit(Uniform, planted()[0], 2).save(tmp_path / "model.npz")
    with pytest.raises(InputError, match="no installed plugin offers"):
        Model.load(tmp_path / "model.npz")


class Limited(Threshold):
    limit: float | None = math.inf

    def predict(self, fitted, video):
        return Segmentation(np.full(video.rows, int(self.limit is None)), np.ones(video.rows))


@pytest.mark.parametrize(("params", "label"), [({}, 0), ({"limit": None}, 1)])
def test_an_infinite_parameter_is_not_stored_as_none(tmp_path, params, label):
    (*old, new), _ = planted()
    procbench.fit(Limited, old, 2, params=params).save(tmp_path / "model.npz")
    assert Model.load(tmp_path / "model.npz", Limited).predict(new).labels[0] == label


class Remembers(Threshold):
    _label: int = 0

    def fit(self, task):
        self._label = task.steps - 1
        return {}

    def predict(self, fitted, video):
        labels = np.full(video.rows, self._label)
        self._label = BACKGROUND
        return Segmentation(labels, np.ones(video.rows))


def test_neither_a_later_fit_nor_another_video_changes_a_model():
    (*old, new), _ = planted()
    method = Remembers()
    model = procbench.fit(method, old, 3)
    procbench.fit(method, old, 2)
    assert [model.predict(new).labels[0] for _ in range(2)] == [2, 2]


def test_plugin_check_finds_an_object_that_keeps_what_it_learned():
    failed = [check.name for check in check_method(Remembers()) if check.problem]
    assert failed == ["gives the same labels after saving and loading"]


def test_plugin_check_finds_a_predict_that_draws_or_keeps_state(tmp_path):
    (tmp_path / "faulty.py").write_text(
        "import numpy as np, procbench\n"
        "class Draws(procbench.FittableMethod):\n"
        "    def fit(self, task): return {}\n"
        "    def predict(self, fitted, video):\n"
        "        sure = np.random.random(video.rows)\n"
        "        return procbench.Segmentation(np.zeros(video.rows, int), sure)\n"
        "class Keeps(procbench.FittableMethod):\n"
        "    _label: int = -1\n"
        "    def fit(self, task):\n"
        "        self._label = 0\n"
        "        return {}\n"
        "    def predict(self, fitted, video):\n"
        "        labels = np.full(video.rows, self._label)\n"
        "        return procbench.Segmentation(labels, np.ones(video.rows))\n"
    )

    def failed(name):
        checks = check_method(f"{tmp_path / 'faulty.py'}:{name}")
        return [check.name for check in checks if check.problem]

    assert "labels each video alone" in failed("Draws")
    assert failed("Keeps") == ["gives the same labels after saving and loading"]
