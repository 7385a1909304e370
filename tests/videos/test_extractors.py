import numpy as np
import pytest
import timm
import torch

from procbench import InputError
from procbench_datasets.extract import backbones
from procbench_datasets.extract.backbones import Timm, VggConv5, VggFc2
from procbench_datasets.extract.bag_of_words import BagOfWords, word_histogram
from procbench_datasets.extract.flow_histograms import cell_histograms, flow_histograms
from tests.videos.footage import texture


@pytest.fixture
def slim_vgg(monkeypatch):
    """timm's VGG with the layers of VGG16, an eighth of its channels, and random weights."""
    torch.manual_seed(0)
    layers = [n if n == "M" else n // 8 for n in timm.models.vgg.cfgs["vgg16"]]
    model = timm.models.vgg.VGG(layers, num_classes=0, mlp_ratio=0.02).eval()
    monkeypatch.setattr(backbones, "load_model", lambda name: model)
    return model


def sliding(across, down):
    """Four pictures of a square that slides over a still scene."""
    pictures = np.stack([texture(224)] * 4)
    for index, picture in enumerate(pictures):
        top, left = 80 + down * index, 80 + across * index
        picture[top : top + 64, left : left + 64] = texture(64)
    return pictures


def as_trained(picture):
    normalised = (picture / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.tensor(normalised, dtype=torch.float32).permute(2, 0, 1)[None]


@torch.inference_mode()
def test_timm_features_are_the_models_own(tiny_model):
    model = timm.create_model(tiny_model, pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(
        (3, 64, 64), crop_pct=1, mean=model.pretrained_cfg["mean"], std=model.pretrained_cfg["std"]
    )
    expected = model(transform(torch.tensor(texture(64)).permute(2, 0, 1) / 255)[None])
    found = Timm(model=tiny_model, size=64).encoder({}, "cpu")(texture(64)[None, None])
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_transformer_of_a_fixed_size_takes_ours(tmp_path):
    timm.models.save_for_hf(timm.create_model("test_vit"), tmp_path, safe_serialization=True)
    encode = Timm(model=f"local-dir:{tmp_path}", size=64).encoder({}, "cpu")
    assert encode(texture(64)[None, None]).shape == (1, 64)


def test_an_unknown_model_is_an_input_error():
    with pytest.raises(InputError, match="Can't load the timm model resnet19"):
        Timm(model="resnet19").encoder({}, "cpu")


@torch.inference_mode()
def test_the_vgg_layers(slim_vgg):
    inputs, batch = as_trained(texture(224)), texture(224)[None, None]
    convolutions = [layer for layer in slim_vgg.features if isinstance(layer, torch.nn.Conv2d)]
    seen = {}
    convolutions[12].register_forward_hook(lambda _, __, out: seen.update(conv5=out.relu()))
    slim_vgg.pre_logits.fc2.register_forward_hook(lambda _, __, out: seen.update(fc2=out.relu()))
    slim_vgg(inputs)
    conv5, fc2 = seen["conv5"].mean(dim=(2, 3)), seen["fc2"].flatten(1)
    for extractor, expected in ((VggConv5(), conv5), (VggFc2(), fc2)):
        found = extractor.encoder({}, "cpu")(batch)
        np.testing.assert_allclose(found, expected, atol=1e-4 * float(expected.max()))


def test_cell_histograms_match_a_literal_count():
    flow = np.random.default_rng(0).normal(3, 1, (32, 48, 2)).astype(np.float32)
    expected = np.zeros((2, 3, 9))
    relative = flow - np.median(flow[::4, ::4], axis=(0, 1))
    for down, across in np.ndindex(32, 48):
        vector = complex(*relative[down, across])
        direction = round(np.angle(vector, deg=True) / 45) % 8
        slot, weight = (8, 1) if abs(vector) < 0.4 else (direction, abs(vector))
        expected[down // 16, across // 16, slot] += weight
    np.testing.assert_allclose(cell_histograms(flow), expected, rtol=1e-5)


@pytest.mark.parametrize(("across", "down", "direction"), [(3, 0, 0), (0, 3, 2), (-3, 0, 4)])
def test_flow_histograms_point_where_things_go(across, down, direction):
    descriptors = flow_histograms(sliding(across, down))
    assert np.linalg.norm(descriptors, axis=1) == pytest.approx(1, abs=1e-5)
    assert descriptors.reshape(-1, 9, 4).sum(axis=(0, 2))[:8].argmax() == direction


def test_a_bag_holds_the_roots_of_frequencies():
    descriptors, words = np.array([[0.1], [0.9], [1.2], [5.0]]), np.array([[0.0], [1.0]])
    assert word_histogram(descriptors, words, 3) ** 2 == pytest.approx([0.25, 0.75, 0])


def test_words_tell_motion_apart_where_the_pictures_start_alike(slim_vgg):
    batch = np.stack([sliding(3, 0), sliding(2, 0), sliding(0, 3), sliding(0, 0)])
    extractor = BagOfWords(appearance=20, motion=12)
    features = extractor.encoder(extractor.fit([batch], "cpu"), "cpu")(batch)
    appearance, (right, slower, down, still) = features[:, :20], features[:, 20:]
    assert features.shape == (4, 32)
    assert appearance @ appearance[0] == pytest.approx([1] * 4)
    assert right @ slower > right @ down + 0.3
    assert not still.any()


def test_videos_too_short_or_still_for_a_vocabulary_keep_the_full_width(slim_vgg):
    batch = sliding(0, 0)[None]
    features = BagOfWords().encoder(BagOfWords().fit([batch], "cpu"), "cpu")(batch)
    assert features.shape == (1, 3000)
    assert np.linalg.norm(features) == pytest.approx(1)
