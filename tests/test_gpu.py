"""Each method and extractor that uses torch, on CUDA against the CPU."""

import numpy as np
import pytest

import procbench

pytestmark = pytest.mark.gpu

TORCH_METHODS = ["asot", "cnc", "cte", "dpplstm", "hvq", "sps-fl", "sps-lc", "unsup-fl", "unsup-lc"]
EXTRACTORS = [spec.name for spec in procbench.available(procbench.ExtractorSpec)]


@pytest.mark.parametrize("method", TORCH_METHODS)
def test_a_method_scores_alike(method):
    """Training in another order of sums gives other weights, so only the mean scores agree."""
    scores = {}
    for device in ("cpu", "cuda"):
        outcome = procbench.run(method, "demo", seeds=3, device=device)
        assert outcome.failed == []
        (result,) = outcome.results
        assert {record.device for record in result.records} == {device}
        scores[device] = result.metrics["jaccard"]
    assert scores["cuda"] == pytest.approx(scores["cpu"], abs=0.05)


@pytest.mark.parametrize("name", EXTRACTORS)
def test_an_extractor_gives_alike_features(name, monkeypatch):
    import timm
    import torch

    from tests.videos.footage import texture

    def with_random_weights(model, **arguments):
        torch.manual_seed(0)
        return timm.create_model(model, num_classes=0, **arguments)

    monkeypatch.setattr("procbench_datasets.extract.backbones.load_model", with_random_weights)
    extractor = procbench.load_target(procbench.find(procbench.ExtractorSpec, name).target)()
    scene, offsets = texture(448), range(len(extractor.offsets))
    height, width = extractor.picture_size()
    batch = np.array(
        [[scene[60 * row :, 3 * step :][:height, :width] for step in offsets] for row in range(3)]
    )
    fitted = extractor.fit([batch], "cpu")
    on_cpu, on_gpu = (np.array(extractor.encoder(fitted, it)(batch)) for it in ("cpu", "cuda"))
    # Half precision may move a descriptor to the next word.
    tolerance = 0.3 if fitted else 0.02
    assert np.linalg.norm(on_gpu - on_cpu) <= tolerance * np.linalg.norm(on_cpu)
