"""Bags of visual words for appearance and motion, as in Alayrac et al., CVPR 2016."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize

from procbench import Extractor, Floats
from procbench_datasets.extract.backbones import Encoder, conv5_encoder
from procbench_datasets.video.motion import flow_histograms

_KINDS = ("appearance", "motion")


class BagOfWords(Extractor):
    """A histogram of VGG16 conv5 words, followed by one of optical-flow words."""

    appearance: int = Field(1000, ge=2, le=10_000)
    """The number of words for conv5 descriptors."""
    motion: int = Field(2000, ge=2, le=10_000)
    """The number of words for optical-flow histograms."""

    offsets: ClassVar[tuple[float, ...]] = (0.0, 0.1, 0.2, 0.3)

    def fit(self, sample: Iterable[NDArray[np.uint8]], device: str) -> dict[str, Floats]:
        conv5 = conv5_encoder(device=device)
        rows = [row for batch in sample for row in _describe(batch, conv5)]
        return {
            kind: learn_words(np.concatenate([row[kind] for row in rows]), getattr(self, kind))
            for kind in _KINDS
        }

    def encoder(self, fitted: Mapping[str, NDArray[Any]], device: str) -> Encoder:
        conv5 = conv5_encoder(device=device)

        def bags(row: Mapping[str, Floats]) -> list[Floats]:
            return [bag(row[kind], fitted[kind], getattr(self, kind)) for kind in _KINDS]

        return lambda batch: np.stack([np.hstack(bags(row)) for row in _describe(batch, conv5)])


def learn_words(descriptors: Floats, size: int) -> Floats:
    """A k-means vocabulary. With no more descriptors than words, each of them is a word."""
    if len(descriptors) <= size:
        return descriptors
    kmeans = MiniBatchKMeans(size, init="random", n_init=1, batch_size=4096, random_state=0)
    words: Floats = kmeans.fit(descriptors).cluster_centers_
    return words


def bag(descriptors: Floats, words: Floats, size: int) -> Floats:
    """The square roots of the words' frequencies, so of unit length. Zero without descriptors."""
    if not len(descriptors) or not len(words):
        return np.zeros(size, np.float32)
    counts = np.bincount(pairwise_distances_argmin(descriptors, words), minlength=size)
    roots: Floats = np.sqrt(counts / len(descriptors), dtype=np.float32)
    return roots


def _describe(batch: NDArray[np.uint8], conv5: Encoder) -> list[dict[str, Floats]]:
    """For each row, its local descriptors of each kind."""
    return [
        {
            "appearance": normalize(maps.reshape(len(maps), -1).T),
            "motion": flow_histograms(pictures),
        }
        for maps, pictures in zip(conv5(batch), batch, strict=True)
    ]
