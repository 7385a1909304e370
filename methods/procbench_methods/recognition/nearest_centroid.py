"""The baseline of the recognition tables that have labelled videos."""

from collections import Counter

import numpy as np

from procbench import UNLABELLED, FittableMethod, FitTask, Floats, InputError, Segmentation, Video
from procbench_methods.shared.arrays import NamedArrays, to_segmentation
from procbench_methods.shared.centres import nearest_centres


class NearestCentroid(FittableMethod):
    """Each segment takes the label, background included, whose mean feature is nearest."""

    uses_labels = True
    needs_labels = True

    def fit(self, task: FitTask) -> NamedArrays:
        sums: dict[int, Floats] = {}
        counts: Counter[int] = Counter()
        for video, labels in zip(task.videos, task.labels, strict=True):
            if labels is None:
                continue
            features = video.features()
            for label in np.setdiff1d(labels, [UNLABELLED]).tolist():
                rows = features[labels == label]
                sums[label] = sums.get(label, 0) + rows.sum(axis=0, dtype=float)
                counts[label] += len(rows)
        if not sums:
            raise InputError("nearest-centroid needs a video with at least one labelled row.")
        known = sorted(sums)
        centroids = [sums[label] / counts[label] for label in known]
        return {"labels": np.array(known), "centroids": np.array(centroids)}

    def predict(self, fitted: NamedArrays, video: Video) -> Segmentation:
        nearest, confidence = nearest_centres(video.segment_features(), fitted["centroids"])
        return to_segmentation(video, fitted["labels"][nearest], confidence)
