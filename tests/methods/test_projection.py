import tracemalloc

import numpy as np
import pytest
from sklearn.decomposition import PCA

from procbench import Video
from procbench_methods.shared import projection
from procbench_methods.shared.projection import fit_projection, project_segments


def videos_of(arrays, **details):
    return [Video.from_features(str(n), array, **details) for n, array in enumerate(arrays)]


@pytest.mark.parametrize(("rows", "width"), [(60, 12), (9, 40), (9000, 6)])
def test_equals_scikit_learn(rows, width):
    rng = np.random.default_rng(0)
    scales = np.geomspace(5, 0.1, width)
    arrays = [rng.normal(100 + n, scales, (rows + n, width)) for n in range(3)]
    videos = videos_of(arrays, segment_rows=2)
    means = np.concatenate([video.segment_features() for video in videos])
    expected = PCA(4, svd_solver="full").fit_transform(means.astype(float))
    found = project_segments(videos, 4)
    assert [len(part) for part in found] == [video.segments for video in videos]
    np.testing.assert_allclose(np.concatenate(found), expected, atol=1e-3)
    np.testing.assert_allclose(fit_projection(videos, 4).apply(means), expected, atol=1e-3)


def test_keeps_only_the_dimensions_that_the_data_has():
    rng = np.random.default_rng(0)
    flat = rng.normal(size=(50, 3)) @ rng.normal(size=(3, 20))
    assert project_segments(videos_of([flat]), 64)[0].shape == (50, 3)
    assert project_segments(videos_of([rng.normal(size=(5, 20))]), 64)[0].shape == (5, 4)


@pytest.mark.parametrize("rows", [1, 31])
@pytest.mark.parametrize("value", [0, 0.1])
def test_constant_features_become_one_column_of_zeros(rows, value):
    (found,) = project_segments(videos_of([np.full((rows, 5), value)], segment_rows=3), 4)
    assert found.shape[1] == 1
    assert not found.any()


def test_a_sample_of_a_large_task_finds_the_same_direction(monkeypatch):
    monkeypatch.setattr(projection, "_MAX_SEGMENTS", 200)
    rng = np.random.default_rng(1)
    videos = videos_of(rng.normal(0, [1, 9, 1], (rows, 3)) for rows in (2, 1, 3000))
    assert fit_projection(videos, 1).components[1, 0] > 0.99


def test_memory_follows_a_block_and_not_the_task():
    def read():
        return np.random.default_rng(0).random((1000, 64), dtype=np.float32)

    videos = [Video(str(n), 1000, read=read, digest=f"memory{n}") for n in range(200)]
    tracemalloc.start()
    project_segments(videos, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(videos) * read().nbytes / 3
