"""One fold of recognition: the videos and labels that a method is fitted on, and the test after.

An edit here runs recognition again, as it may change the predictions.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from procbench.contracts.arrays import Ints
from procbench.contracts.data import Video
from procbench.contracts.fitting import FittableMethod, FitTask
from procbench.contracts.method import Epoch
from procbench.contracts.seeds import SEEN, derive_rng
from procbench.errors import InputError
from procbench.results.record import Labelled
from procbench.tracks.fitted import fit_method, matched_steps
from procbench.tracks.folds import tested_videos
from procbench.tracks.inputs import Trial, truth_of


@dataclass(frozen=True, eq=False)
class Fold:
    """A method gets `train`, and later each test video alone. It never gets this object."""

    train: FitTask
    test: tuple[Video, ...]
    matching_truth: dict[int, Ints]
    """For some training videos, the truth by which the harness matches clusters to steps."""
    true_steps: int


def parse_labelled(labelled: int | str) -> Labelled:
    """The one spelling of a `--labelled` value."""
    text = str(labelled).strip().lower()
    if text == "all":
        return "all"
    if not (text.isascii() and text.isdecimal() and len(text) < 7):
        raise InputError(f"--labelled takes a number of videos or `all`, not {labelled!r}.")
    return int(text)


def recognition_fold(
    trial: Trial, *, device: str = "cpu", report: Callable[[Epoch], None] = FitTask.report
) -> Fold:
    task, tested = trial.task, tested_videos(trial)
    training = [index for index in range(len(task.videos)) if index not in tested]
    truth = [truth_of(task)[index] for index in training]
    labelled = _labelled_places(trial, len(training))
    train = FitTask(
        name=task.name,
        seed=trial.seed,
        device=device,
        # An epoch's answer labels the training videos, which this track doesn't score.
        report=lambda epoch: report(replace(epoch, predict=None)),
        videos=tuple(trial.videos[index] for index in training),
        steps=len(task.steps) if labelled else trial.steps,
        choose_steps=trial.settings.steps == "auto",
        labels=tuple(ids.copy() if place in labelled else None for place, ids in enumerate(truth)),
        step_names=task.steps if labelled else (),
    )
    matching_truth = {place: truth[place] for place in labelled or range(len(training))}
    test = tuple(trial.videos[index] for index in tested)
    return Fold(train, test, matching_truth, true_steps=len(task.steps))


def _labelled_places(trial: Trial, training: int) -> list[int]:
    """Which of the training videos come with labels. A larger number adds to a smaller one's."""
    if trial.settings.labelled == "all":
        return list(range(training))
    rng = derive_rng(trial.task.name, trial.seed, f"{SEEN}labelled/{trial.fold}")
    return sorted(rng.permutation(training)[: trial.settings.labelled].tolist())


def fit_and_test(method: FittableMethod, fold: Fold) -> list[Ints]:
    """For each test video, the step of each row."""
    fitted = fit_method(method, fold.train)
    has_labels = any(labels is not None for labels in fold.train.labels)
    if not (method.uses_labels and has_labels):
        clusters = fitted.clusters_of([fold.train.videos[place] for place in fold.matching_truth])
        step_of = matched_steps(clusters, list(fold.matching_truth.values()), fold.train.steps)
        fitted = replace(fitted, step_of=step_of)
    return [fitted.predict(video, fold.true_steps).labels for video in fold.test]
