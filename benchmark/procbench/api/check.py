"""Tries a method or a dataset as the harness will use it, and on awkward input."""

import logging
import os
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from procbench.api.fit import fit
from procbench.api.model import Model
from procbench.cache.digest import digest, file_stamp
from procbench.cache.generators import seeded_generators
from procbench.contracts.arrays import BACKGROUND, Floats, Ints
from procbench.contracts.data import Caption, Dataset, Task, Video
from procbench.contracts.fitting import UNLABELLED, FittableMethod
from procbench.contracts.method import Method
from procbench.errors import InputError, MethodError, explain
from procbench.execution.machine import limited_threads
from procbench.planning.methods import ChosenMethod, choose_method
from procbench.registry.datasets import data_folder, load_dataset
from procbench.results.fingerprints import feature_fingerprint, fingerprint
from procbench.results.record import Steps
from procbench.tracks.inputs import Trial, normalize
from procbench.tracks.protocol import SettingLists

log = logging.getLogger("procbench")

_WORDS = ("Open the lid.", "Pour the water.", "Stir the tea.", "Close the box.")
_STEPS = len(_WORDS)


@dataclass(frozen=True)
class Check:
    name: str
    problem: str | None


@dataclass(frozen=True)
class _Case:
    features: Sequence[Floats]
    truth: Sequence[Ints]
    steps: Steps = _STEPS
    segment_rows: int = 2


def _planted(lengths: Sequence[int], width: int = 8) -> _Case:
    rng = np.random.default_rng(0)
    script = np.array([0, 0, 1, 1, BACKGROUND, 2, 2, 3, 3])
    centroids = 2 * rng.normal(size=(len(_WORDS) + 1, width))
    truth = [script[np.arange(rows) * len(script) // rows] for rows in lengths]
    features = [centroids[steps] + rng.normal(size=(len(steps), width)) for steps in truth]
    return _Case(features, truth)


def _cases() -> dict[str, _Case]:
    small = _planted([40, 31, 45, 36])
    outlying = [features.copy() for features in small.features]
    outlying[0][7] = 1e6
    return {
        "a small task": small,
        "constant features": replace(small, features=[np.ones_like(f) for f in small.features]),
        "one outlying row": replace(small, features=outlying),
        "one video": _planted([40]),
        "videos shorter than K": _planted([1, 2, 3]),
        "short and long videos": replace(_planted([1, 30, 3, 25]), segment_rows=1),
        "one feature a row": _planted([20, 25, 30], width=1),
        "K = 1": replace(small, steps=1, truth=[np.minimum(steps, 0) for steps in small.truth]),
    }


def check_method(method: str | Method, params: Mapping[str, Any] | None = None) -> Iterator[Check]:
    chosen = choose_method(method)
    chosen.build(params or {})  # Wrong parameters are the user's error, not the method's.
    cases = _cases()
    handed: list[tuple[Floats, Floats]] = []

    def answer(case: _Case) -> str:
        videos = _videos(case, handed if "features" in chosen.spec.needs else None)
        return _answer(chosen, chosen.build(params or {}), case, videos)

    def repeats() -> None:
        with _empty_cache():
            first, reused = answer(cases["a small task"]), answer(cases["a small task"])
        with _empty_cache():
            _require(
                answer(cases["a small task"]) == first,
                "Two runs with one seed differ. Draw every random number from task.rng().",
            )
        _require(reused == first, "Its answer changes once the cache is filled.")

    def unchanged() -> None:
        same = all(np.array_equal(given, original) for given, original in handed)
        _require(same, "It wrote to an array that video.features() gave it.")

    with limited_threads(), _empty_cache():
        for name, case in cases.items():
            yield _try(name, partial(answer, case))
        if getattr(chosen.kind, "chooses_steps", False):
            for name in ("a small task", "constant features", "videos shorter than K"):
                yield _try(
                    f"chooses K: {name}", partial(answer, replace(cases[name], steps="auto"))
                )
        yield _try("repeats for a seed", repeats)
        if issubclass(chosen.kind, FittableMethod):
            yield from _check_fitting(chosen, params or {}, cases["a small task"])
        yield _try("leaves its input unchanged", unchanged)


def _check_fitting(chosen: ChosenMethod, params: Mapping[str, Any], case: _Case) -> Iterator[Check]:
    method = chosen.build(params)
    assert isinstance(method, FittableMethod)
    *old, new = _videos(case, [])
    partly = np.where(np.arange(old[1].rows) < old[1].rows // 2, case.truth[1], UNLABELLED)
    labels = [case.truth[0], partly, None]

    @cache
    def model() -> Model:
        return fit(method, old, _STEPS, labels=labels if method.needs_labels else None)

    def short_video() -> None:
        for rows in (1, 3):
            model().predict(new.features()[:rows])

    def keeps_nothing() -> None:
        first = digest(model().predict(new))
        model().predict(old[0])
        _require(
            digest(model().predict(new)) == first,
            "It gave two answers for one video. predict must keep nothing, and draw no numbers.",
        )

    def reloads() -> None:
        with tempfile.TemporaryDirectory() as folder:
            model().save(Path(folder) / "model.npz")
            # `fit` worked on a copy, so this object is as new as another process's would be.
            loaded = Model.load(Path(folder) / "model.npz", method)
        _require(
            digest(loaded.predict(new)) == digest(model().predict(new)),
            "Its answer changes on loading. fit must return all that predict needs.",
        )

    yield _try("labels a new video", lambda: model().predict(new))
    yield _try("labels a very short new video", short_video)
    yield _try("labels each video alone", keeps_nothing)
    yield _try("gives the same labels after saving and loading", reloads)
    if method.uses_labels:
        yield _try(
            "takes partly labelled videos", lambda: fit(method, old, labels=labels).predict(new)
        )


def _videos(case: _Case, handed: list[tuple[Floats, Floats]] | None) -> list[Video]:
    """`handed` gains each array that the method reads, beside its original."""

    def read(original: Floats) -> Floats:
        assert handed is not None
        given = original.copy()
        handed.append((given, original))
        return given

    videos = []
    for index, (features, truth) in enumerate(zip(case.features, case.truth, strict=True)):
        centred = normalize(features.astype(np.float32), "center")
        starts = zip(*np.unique(truth, return_index=True), strict=True)
        narration = [Caption(float(t), t + 2.0, _WORDS[step]) for step, t in starts if step >= 0]
        videos.append(
            Video(
                f"video{index}",
                len(truth),
                read=None if handed is None else partial(read, centred),
                segment_rows=case.segment_rows,
                narration=tuple(narration),
            )
        )
    return videos


def _answer(chosen: ChosenMethod, method: Method, case: _Case, videos: Sequence[Video]) -> str:
    """A hash of the method's answer, once its track has accepted it."""
    track = chosen.track
    truth = list(case.truth)
    if len(videos) < track.fewest_videos:
        # A track with folds needs a video on each side, so a lone one stands on both.
        videos, truth = [videos[0], replace(videos[0], name="copy")], truth * 2
    # Two people, so that a fold tests half of the videos.
    videos = tuple(replace(video, group=f"person{i % 2}") for i, video in enumerate(videos))
    task = Task("task", videos, tuple(truth), _WORDS)
    (settings,) = track.settings(SettingLists(steps=(case.steps,)))
    last_fold = max(track.folds(task, settings), default=None)
    given = track.give(Trial(task, videos, settings, seed=0, fold=last_fold))
    with seeded_generators(task.name, 0, last_fold):
        return digest(track.run(method, given, chosen.spec.name))


@contextmanager
def _empty_cache() -> Iterator[None]:
    before = os.environ.get("PROCBENCH_CACHE", "")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PROCBENCH_CACHE"] = folder
        try:
            yield
        finally:
            os.environ["PROCBENCH_CACHE"] = before


def check_dataset(name: str, data: Path | None, options: Mapping[str, Any]) -> Iterator[Check]:
    root = data_folder(name, data)
    before = _stamps(root)
    dataset = load_dataset(name, data, options=options, strict=False)

    def usable() -> None:
        _require(not dataset.problems, " ".join(dataset.problems[:3]))

    def repeats() -> None:
        again = load_dataset(name, data, options=options, strict=False)
        _require(_content(again) == _content(dataset), "Loading it twice gives different data.")

    def empty_folder() -> None:
        with tempfile.TemporaryDirectory() as folder, suppress(InputError):
            load_dataset(name, folder, options=options)

    yield _try("loads, with truth that fits its videos", usable)
    yield _try("has finite features of one width", partial(_content, dataset))
    yield _try("repeats", repeats)
    yield _try("doesn't crash on an empty folder", empty_folder)
    yield _try(
        "leaves its folder unchanged",
        lambda: _require(_stamps(root) == before, f"Loading it wrote to {root}."),
    )


def _content(dataset: Dataset) -> list[tuple[str, str | None]]:
    return [
        (fingerprint(task), feature_fingerprint(task) if task.videos[0].read else None)
        for task in dataset.tasks
    ]


def _stamps(root: Path) -> set[object]:
    return {file_stamp(path) for path in root.rglob("*") if path.is_file()}


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise MethodError(problem)


def _try(name: str, attempt: Callable[[], object]) -> Check:
    try:
        attempt()
    except Exception as error:
        log.debug("%s:\n%s", name, traceback.format_exc())
        return Check(name, explain(error))
    return Check(name, None)
