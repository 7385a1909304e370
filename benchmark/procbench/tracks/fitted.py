"""Fits a method and applies it, with its answers checked and its clusters turned into steps.

`procbench.fit` and the recognition track share this, so the track scores what users get.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from procbench.contracts.arrays import BACKGROUND, Floats, Ints
from procbench.contracts.copies import own_copy
from procbench.contracts.data import Video
from procbench.contracts.fitting import UNLABELLED, FittableMethod, FitTask, Segmentation
from procbench.metrics.matched import match
from procbench.metrics.overlaps import as_ids, overlap_counts

Arrays = Mapping[str, NDArray[Any]]


class BrokenContractError(ValueError):
    """What a method's `fit` or `predict` returned breaks a rule. The text says which."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """A method with what it has learned."""

    method: FittableMethod
    arrays: Arrays
    step_of: Ints
    """For each cluster that the method may use, its step or BACKGROUND."""

    def predict(self, video: Video, steps: int) -> Segmentation:
        """The method's answer in steps, of which there are `steps`."""
        # A copy, so that the method can't carry anything from one video to the next.
        returned = own_copy(self.method).predict(MappingProxyType(self.arrays), video)
        try:
            found = _checked_segmentation(returned, video, clusters=len(self.step_of))
        except (TypeError, ValueError) as error:
            raise BrokenContractError(error) from None
        # BACKGROUND is -1, so it indexes the added entry.
        labels = np.append(self.step_of, BACKGROUND)[found.labels]
        presence = None
        if found.presence is not None:
            presence = np.zeros((len(found.presence), steps))
            for cluster, column in enumerate(found.presence.T):
                if self.step_of[cluster] != BACKGROUND:
                    presence[:, self.step_of[cluster]] = column
        return replace(found, labels=labels, presence=presence)

    def clusters_of(self, videos: Sequence[Video]) -> list[Ints]:
        """Each video's labels, in the method's own numbering."""
        own = replace(self, step_of=np.arange(len(self.step_of)))
        return [own.predict(video, len(self.step_of)).labels for video in videos]


def fit_method(method: FittableMethod, task: FitTask) -> Fitted:
    """A method that doesn't use labels gets none. Its clusters keep their own numbers."""
    if not method.uses_labels:
        task = replace(task, labels=(None,) * len(task.videos), step_names=())
    # The caller may fit its object again, which must not change this result.
    method = own_copy(method)
    returned = method.fit(task)
    try:
        arrays = checked_arrays(returned, task.steps)
    except (TypeError, ValueError) as error:
        raise BrokenContractError(error) from None
    return Fitted(method, arrays, step_of=np.arange(task.steps))


def matched_steps(clusters: Sequence[Ints], labels: Sequence[Ints], count: int) -> Ints:
    """For each of `count` clusters, the step that `jaccard` matches it to, or BACKGROUND."""
    known = [ids != UNLABELLED for ids in labels]
    counts = overlap_counts(
        [ids[rows] for ids, rows in zip(labels, known, strict=True)],
        [ids[rows] for ids, rows in zip(clusters, known, strict=True)],
    )
    step_of = np.full(count, BACKGROUND)
    for cluster, step in match("jaccard", counts).items():
        step_of[cluster] = step
    return step_of


def checked_arrays(returned: Any, clusters: int) -> Arrays:
    """Read-only copies, so that labelling one video can't change how the next is labelled."""
    if not isinstance(returned, Mapping):
        raise ValueError(f"Its fit returned a {type(returned).__name__}, not a dict of arrays.")
    arrays = {}
    for name, value in returned.items():
        if not isinstance(name, str):
            raise ValueError(f"Its fit must name each array with text, not {name!r}.")
        arrays[name] = np.array(value)
        if arrays[name].dtype.hasobject:
            raise ValueError(f"What its fit returned as {name} is no array of numbers or text.")
        arrays[name].flags.writeable = False
    procedure = as_ids(arrays.get("procedure", []), "The procedure")
    if not all(0 <= cluster < clusters for cluster in procedure):
        raise ValueError(f"Its procedure must list clusters from 0 to {clusters - 1}.")
    return arrays


def checked_labels(given: Any, video: Video, clusters: int) -> Ints:
    ids = as_ids(given, f"The labels of {video.name}")
    if len(ids) != video.rows:
        hint = " Use video.expand() on labels of segments." if len(ids) == video.segments else ""
        raise ValueError(
            f"It gave {len(ids)} labels for the {video.rows} rows of {video.name}.{hint}"
        )
    if ids.max() >= clusters:
        raise ValueError(f"It used cluster {ids.max()} in {video.name}, but K is {clusters}.")
    return ids.astype(np.int32)


def _checked_segmentation(returned: Any, video: Video, clusters: int) -> Segmentation:
    if not isinstance(returned, Segmentation):
        raise ValueError(f"Its predict returned a {type(returned).__name__}, not a Segmentation.")
    labels = checked_labels(returned.labels, video, clusters)
    confidence = _shares(returned.confidence, f"The confidence of {video.name}")
    if confidence.shape != (video.rows,):
        raise ValueError(f"It must give a confidence for each of {video.name}'s {video.rows} rows.")
    starts = as_ids(list(returned.cycle_starts), f"The cycle starts of {video.name}")
    rising = len(starts) > 0 and (np.diff(starts) > 0).all()
    if not rising or starts[0] < 0 or starts[-1] >= video.rows:
        raise ValueError(f"The cycle starts of {video.name} must be some of its rows, in order.")
    presence = None
    if returned.presence is not None:
        presence = _shares(returned.presence, f"The presence of {video.name}")
        if presence.ndim != 2 or len(presence) != len(starts) or presence.shape[1] > clusters:
            raise ValueError(f"The presence of {video.name} must have the shape cycles x steps.")
    typicality = None
    if returned.typicality is not None:
        typicality = float(_shares(returned.typicality, f"The typicality of {video.name}"))
    return Segmentation(labels, confidence, tuple(starts.tolist()), presence, typicality)


def _shares(values: Any, what: str) -> Floats:
    shares = np.array(values, dtype=float)
    # A sum of probabilities may pass 1 by rounding.
    if not ((shares >= -1e-4) & (shares <= 1 + 1e-4)).all():
        raise ValueError(f"{what} must be from 0 to 1.")
    clipped: Floats = np.clip(shares, 0, 1)
    return clipped
