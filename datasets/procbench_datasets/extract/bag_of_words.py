"""Bags of visual words for appearance and motion, as in Alayrac et al., CVPR 2016."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize

from procbench import Extractor, Floats
from procbench_datasets.extract.backbones import conv5_encoder
from procbench_datasets.extract.flow_histograms import flow_histograms
from procbench_datasets.extract.inference import Encoder
from procbench_datasets.video.scaling import Pictures


class _Descriptors(NamedTuple):
    """The local descriptors of one row."""

    appearance: Floats
    motion: Floats


class BagOfWords(Extractor):
    """A histogram of VGG16 conv5 words, followed by one of optical-flow words."""

    appearance: int = Field(1000, ge=2, le=10_000)
    """The number of words for conv5 descriptors."""
    motion: int = Field(2000, ge=2, le=10_000)
    """The number of words for optical-flow histograms."""

    offsets: ClassVar[tuple[float, ...]] = (0.0, 0.1, 0.2, 0.3)

    def fit(self, sample: Iterable[Pictures], device: str) -> dict[str, Floats]:
        conv5 = conv5_encoder(device=device)
        rows = [row for batch in sample for row in _describe_rows(batch, conv5)]
        appearance = np.concatenate([row.appearance for row in rows])
        motion = np.concatenate([row.motion for row in rows])
        return {
            "appearance": learn_words(appearance, self.appearance),
            "motion": learn_words(motion, self.motion),
        }

    def encoder(self, fitted: Mapping[str, NDArray[Any]], device: str) -> Encoder:
        conv5 = conv5_encoder(device=device)

        def encode(batch: Pictures) -> Floats:
            features = []
            for row in _describe_rows(batch, conv5):
                appearance = word_histogram(row.appearance, fitted["appearance"], self.appearance)
                motion = word_histogram(row.motion, fitted["motion"], self.motion)
                features.append(np.concatenate([appearance, motion]))
            return np.stack(features)

        return encode


def learn_words(descriptors: Floats, size: int) -> Floats:
    """A k-means vocabulary. With no more descriptors than words, each of them is a word."""
    if len(descriptors) <= size:
        return descriptors
    kmeans = MiniBatchKMeans(size, init="random", n_init=1, batch_size=4096, random_state=0)
    words: Floats = kmeans.fit(descriptors).cluster_centers_
    return words


def word_histogram(descriptors: Floats, words: Floats, size: int) -> Floats:
    """The square roots of the words' frequencies, so of unit length. Zero without descriptors."""
    if len(descriptors) == 0 or len(words) == 0:
        return np.zeros(size, np.float32)
    nearest_words = pairwise_distances_argmin(descriptors, words)
    counts = np.bincount(nearest_words, minlength=size)
    roots: Floats = np.sqrt(counts / len(descriptors), dtype=np.float32)
    return roots


def _describe_rows(batch: Pictures, conv5: Encoder) -> list[_Descriptors]:
    rows = []
    for feature_maps, pictures in zip(conv5(batch), batch, strict=True):
        channels = len(feature_maps)
        by_position = feature_maps.reshape(channels, -1).T
        rows.append(_Descriptors(normalize(by_position), flow_histograms(pictures)))
    return rows
