"""Runs the method on one job's recordings, with the labels that the user has given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

import procbench
from procbench import (
    BACKGROUND,
    UNLABELLED,
    DiscoveryMethod,
    FittableMethod,
    InputError,
    Ints,
    Model,
    Segmentation,
    Task,
    Video,
    io,
)
from procbench_discover.procedure import Procedure, build_procedure, label_names
from procbench_discover.timeline import GivenLabels, is_background
from procbench_leaderboard.text import first_few

_ASSUMED_STEPS = 7
_MOST_STEPS = 64


@dataclass(frozen=True)
class MethodChoice:
    name: str
    params: Mapping[str, str]
    steps: int | None
    """None to leave it to the method."""
    exact: bool
    """Whether `steps` is the number to look for, and not its upper limit."""
    seed: int
    device: str

    def method_class(self) -> type[DiscoveryMethod]:
        name = self.name
        target = name if ":" in name else procbench.find(procbench.MethodSpec, name).target
        found = procbench.load_target(target)
        if not (isinstance(found, type) and issubclass(found, DiscoveryMethod)):
            raise InputError(f"{name} is not a discovery method. See `procbench list methods`.")
        return found

    def check(self) -> None:
        """Refuse a mistyped name or parameter now, and not after an hour of extraction."""
        self.method_class().parse(self.params, kind=f"{self.name} parameter")


@dataclass(frozen=True)
class Learned:
    procedure: Procedure
    """Only the steps that the labels name have names."""
    model: Model | None
    """None for a method without `fit`."""
    max_steps: int
    notes: list[str]


def learn(
    task: Task, labels: Mapping[str, GivenLabels], choice: MethodChoice, unlabelled: Sequence[str]
) -> Learned:
    """`unlabelled` names the steps that the job is known to have beside those of the labels."""
    method_class = choice.method_class()
    is_fittable = issubclass(method_class, FittableMethod)
    names = label_names(labels)
    if choice.steps is not None and choice.steps < len(names):
        raise InputError(f"The labels name {len(names)} steps, but --steps is {choice.steps}.")

    notes = []
    chooses = is_fittable and method_class.chooses_steps and not choice.exact
    steps = choice.steps or max(_MOST_STEPS, len(names))
    has_whole_labels = any(given.is_whole for given in labels.values())
    if has_whole_labels and unlabelled and len(names) < steps and not choice.exact:
        # Left to choose, a method may take a labelled recording to show every step there is.
        chooses = False
        steps = min(steps, len(names) + len(unlabelled))
        notes.append(
            f"Your labels lack {first_few(unlabelled)} of the last run, so the method looked for "
            f"{steps} steps. To have only those of the labels, give --steps {len(names)} once."
        )
    elif choice.steps is None and not chooses:
        steps = len(names) if names and has_whole_labels else max(_ASSUMED_STEPS, len(names))
        notes.append(f"The method doesn't choose the number of steps, so {steps} were assumed.")

    if not is_fittable:
        notes.append(
            "The method keeps no model, so it learns nothing from labels, and this procedure can't "
            "be applied to new recordings."
        )
        return Learned(_discover(task, labels, choice, steps), None, steps, notes)

    row_labels = {
        video.name: _row_labels(labels[video.name], video, names)
        for video in task.videos
        if video.name in labels
    }
    fit = partial(
        procbench.fit,
        choice.name,
        task,
        labels=row_labels or None,
        step_names=names,
        params=choice.params,
        seed=choice.seed,
        device=choice.device,
    )
    # A limit only cuts down a free choice. Told of it, a method may settle for fewer steps than
    # the limit although the job has more, and a skip within a merged step is not seen.
    model = fit("auto", max_steps=max(steps, _MOST_STEPS)) if chooses else fit(steps)
    if model.steps > steps:
        model = fit(steps)
    answers = [model.predict(video) for video in task.videos]
    cluster_names = [*names, *[None] * (model.steps - len(names))]
    procedure = build_procedure(task.videos, answers, labels, cluster_names, model.procedure)
    return Learned(procedure, model, steps, notes)


def _discover(
    task: Task, labels: Mapping[str, GivenLabels], choice: MethodChoice, steps: int
) -> Procedure:
    found = procbench.discover(
        choice.name, task, steps, params=choice.params, seed=choice.seed, device=choice.device
    )
    answers = [
        Segmentation(np.asarray(ids), np.full(np.shape(ids), np.nan)) for ids in found.labels
    ]
    clusters = max(int(answer.labels.max()) for answer in answers) + 1
    order = [int(cluster) for cluster in found.procedure or () if cluster < clusters]

    # Clusters and names are paired so that they share the most labelled rows.
    names = label_names(labels)
    overlaps = np.zeros((clusters, len(names)))
    for video, answer in zip(task.videos, answers, strict=True):
        if video.name in labels:
            given = _row_labels(labels[video.name], video, names)
            in_both = (given >= 0) & (answer.labels >= 0)
            np.add.at(overlaps, (answer.labels[in_both], given[in_both]), 1)
    cluster_names: list[str | None] = [None] * clusters
    for cluster, step in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True):
        if overlaps[cluster, step] > 0:
            cluster_names[cluster] = names[step]
    return build_procedure(task.videos, answers, labels, cluster_names, order)


def _row_labels(given: GivenLabels, video: Video, names: Sequence[str]) -> Ints:
    # Background comes first, so that a step takes the row that they share.
    ids = np.full(video.rows, BACKGROUND if given.is_whole else UNLABELLED)
    pauses = [span for span in given.spans if is_background(span.name)]
    ids[io.label_rows(pauses, video.fps, video.rows).ids >= 0] = BACKGROUND
    spans = [span for span in given.spans if not is_background(span.name)]
    rows = io.label_rows(spans, video.fps, video.rows)
    for number, name in enumerate(rows.names):
        ids[rows.ids == number] = names.index(name)
    return ids
