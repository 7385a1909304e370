"""Fits a method on videos, some of them labelled, and keeps what it learns."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from procbench.api.model import Description, Model
from procbench.api.videos import as_video, prepared
from procbench.cache.generators import seeded_generators
from procbench.cache.store import library_versions
from procbench.contracts.arrays import BACKGROUND, Ints
from procbench.contracts.data import Dataset, Task, Video
from procbench.contracts.fitting import UNLABELLED, FittableMethod, FitTask
from procbench.errors import InputError, MethodError, unknown
from procbench.execution.devices import choose_device
from procbench.execution.machine import limited_threads
from procbench.metrics.order import usual_order
from procbench.planning.methods import choose_method
from procbench.planning.needs import unmet_need
from procbench.planning.request import absolute_steps
from procbench.tracks.fitted import BrokenContractError, Fitted, fit_method, matched_steps
from procbench.tracks.inputs import MOST_CHOSEN_STEPS, check_mode

log = logging.getLogger("procbench")

Labels = Sequence[ArrayLike | None] | Mapping[str, ArrayLike]


def fit(
    method: str | FittableMethod | type[FittableMethod],
    videos: Task | Iterable[Video | ArrayLike],
    steps: int | Literal["auto"] | None = None,
    *,
    max_steps: int = MOST_CHOSEN_STEPS,
    labels: Labels | None = None,
    step_names: Sequence[str] = (),
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
    normalize: str = "center",
    device: str = "auto",
) -> Model:
    """Learn the steps of one task, to label any video of it later.

    Args:
        method: A registered name, "path/to/file.py:Class", a class or an instance. It must have
            `fit` and `predict`.
        videos: A `Task`, whose truth is not read, or each video as a `Video` or as rows x width
            features.
        steps: K, or "auto" for the method to choose. By default, the steps that `labels` and
            `step_names` hold, and without any, "auto".
        max_steps: With "auto", the most that the method may choose, unless the labels hold more.
        labels: For each video None, or for each row a step, `BACKGROUND` or `UNLABELLED`. They may
            also be given by video name. The model's steps have these ids. A method that doesn't
            learn from labels has its clusters matched to them.
        step_names: The names of steps 0, 1 and so on.
        params: The method's parameters.
        seed: The seed of the method's random draws.
        normalize: What is done to each video's features: "center", "zscore", "unit" or "none".
        device: For methods that use torch: "auto", "cpu" or "cuda".

    Returns:
        The fitted model.

    Raises:
        InputError: An argument is wrong, or the videos lack what the method needs.
        MethodError: The method's answer breaks the contract.

    Example:
        >>> import procbench
        >>> task = procbench.load_dataset("demo").tasks[0]
        >>> *old, new = task.videos
        >>> procbench.fit("uniform", old, steps=3).save("model.npz")
        >>> found = procbench.Model.load("model.npz").predict(new)
        >>> found.labels[[0, -1]].tolist(), len(found.confidence) == new.rows
        ([0, 2], True)
    """
    chosen = choose_method(method)
    name, built = chosen.spec.name, chosen.build(params or {})
    if not isinstance(built, FittableMethod):
        raise InputError(f"{name} has no fit and predict, so it can't keep what it learns.")
    task = _as_task(videos)
    reason = unmet_need(task, chosen.spec.needs)
    if reason is not None:
        raise InputError(f"{name} can't be fitted on these videos: {reason}.")
    known = _checked_labels(labels, task.videos)
    if built.needs_labels and all(ids is None for ids in known):
        raise InputError(f"{name} needs a labelled video.")
    if isinstance(step_names, str) or not all(isinstance(step, str) for step in step_names):
        raise InputError(f"step_names must be a list of texts, not {step_names!r}.")
    if len(step_names) > 0 and all(ids is None for ids in known):
        log.warning("No video is labelled, so nothing ties step_names to what the steps show.")
    named = max([len(step_names), *(int(ids.max()) + 1 for ids in known if ids is not None)])
    steps = _checked_steps(steps, named, built, name)
    if max_steps < 1:
        raise InputError(f"max_steps must be at least 1, not {max_steps}.")
    mode = check_mode(normalize)
    given, width = prepared(task.videos, mode, features="features" in chosen.spec.needs)
    fit_task = FitTask(
        name=task.name,
        seed=seed,
        device=choose_device(device),
        videos=given,
        steps=max(max_steps, named) if steps == "auto" else steps,
        choose_steps=steps == "auto",
        labels=known,
        step_names=tuple(step_names),
    )
    try:
        with limited_threads(), seeded_generators(task.name, seed):
            fitted, count, procedure = _fit_steps(built, fit_task, named)
    except BrokenContractError as error:
        raise MethodError(f"{name} broke the contract of fit and predict. {error}") from None
    described = Description(
        method=name,
        registered=chosen.address == name,
        params=built.model_dump(mode="json"),
        normalize=mode,
        width=width,
        fps=given[0].fps,
        segment_rows=given[0].segment_rows,
        steps=count,
        step_names=fit_task.step_names,
        step_of=fitted.step_of.tolist(),
        procedure=tuple(procedure),
        procbench=library_versions()["procbench-suite"],
    )
    return Model(described, fitted)


def _fit_steps(method: FittableMethod, task: FitTask, named: int) -> tuple[Fitted, int, list[int]]:
    """The fitted method, its number of steps, and their order. Labels hold `named` of them."""
    labelled = {index: ids.copy() for index, ids in enumerate(task.labels) if ids is not None}
    fitted = fit_method(method, task)
    clusters = fitted.clusters_of(task.videos)
    own_order = fitted.arrays.get("procedure")
    order = usual_order(clusters) if own_order is None else own_order.tolist()
    step_of: Ints = np.arange(task.steps)
    if task.choose_steps:
        highest = max(named - 1, *order, *(int(ids.max()) for ids in clusters))
        step_of[highest + 1 :] = BACKGROUND
    if labelled and not method.uses_labels:
        in_use = np.flatnonzero(step_of != BACKGROUND)
        found = [clusters[index] for index in labelled]
        step_of = matched_steps(found, list(labelled.values()), task.steps)
        # An unmatched cluster may be a step that has no label, but never one that has.
        unmatched = in_use[step_of[in_use] == BACKGROUND]
        for cluster, step in zip(unmatched, range(named, task.steps), strict=False):
            step_of[cluster] = step
    count = max(named, int(step_of.max()) + 1) if task.choose_steps else task.steps
    procedure = [int(step_of[cluster]) for cluster in order if step_of[cluster] != BACKGROUND]
    return replace(fitted, step_of=step_of), count, procedure


def _as_task(videos: Task | Iterable[Video | ArrayLike]) -> Task:
    if isinstance(videos, Dataset):
        raise InputError("A model is of one task. Give one of the dataset's, as in tasks[0].")
    if isinstance(videos, Video | str | PathLike):
        raise InputError(
            "Give a Task or a list of videos, each a Video or an array. procbench.load_dataset "
            "reads them from a folder."
        )
    if not isinstance(videos, Task):
        each = (as_video(video, f"video{index}") for index, video in enumerate(videos))
        videos = Task("task", tuple(each))
    if not videos.videos:
        raise InputError("There are no videos to fit on.")
    names = [video.name for video in videos.videos]
    if len(set(names)) < len(names):
        raise InputError(f"Two videos are named {max(names, key=names.count)}.")
    return videos


def _checked_steps(
    steps: int | str | None, named: int, method: FittableMethod, name: str
) -> int | Literal["auto"]:
    if steps is None:
        steps = named or "auto"
    checked = absolute_steps(steps)
    if checked == "auto" and not method.chooses_steps:
        raise InputError(f"{name} can't choose the number of steps. Give it, as in steps=7.")
    if checked != "auto" and checked < named:
        raise InputError(f"The labels have {named} steps, which is more than steps={checked}.")
    return checked


def _checked_labels(labels: Labels | None, videos: Sequence[Video]) -> tuple[Ints | None, ...]:
    if labels is None:
        return (None,) * len(videos)
    if isinstance(labels, Mapping):
        names = [video.name for video in videos]
        for name in labels:
            if name not in names:
                raise unknown("labelled video", str(name), names)
        labels = [labels.get(name) for name in names]
    if len(labels) != len(videos):
        raise InputError(
            f"There are labels for {len(labels)} videos of {len(videos)}. "
            "Give None for a video that has none."
        )
    return tuple(map(_video_labels, labels, videos))


def _video_labels(given: ArrayLike | None, video: Video) -> Ints | None:
    if given is None:
        return None
    ids = np.asarray(given)
    if ids.shape != (video.rows,) or ids.dtype.kind not in "iu" or ids.min() < UNLABELLED:
        raise InputError(
            f"The labels of {video.name} must be {video.rows} integers: for each row a step from "
            f"0, or {BACKGROUND} for background, or {UNLABELLED} where it isn't known."
        )
    return None if (ids == UNLABELLED).all() else ids.astype(int)
