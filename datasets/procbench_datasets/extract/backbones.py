"""Extractors that are one pretrained network."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray
from pydantic import Field

from procbench import Extractor, InputError
from procbench_datasets.extra import video_extra
from procbench_datasets.extract.inference import Encoder, fold_batch_norms, make_encoder

with video_extra():
    import timm
    from torch import nn

_VGG16 = "vgg16.tv_in1k"


class Timm(Extractor):
    """The pooled features of a timm model, without its classifier."""

    model: str = "resnet18.a1_in1k"
    """A timm name, or `local-dir:PATH` for a folder with its config.json and weights."""
    size: int = Field(224, ge=32, le=1024)
    """The side, in pixels, of the square that each whole picture is scaled to."""

    def picture_size(self) -> tuple[int, int]:
        return self.size, self.size

    def encoder(self, fitted: Mapping[str, NDArray[Any]], device: str) -> Encoder:
        model = load_model(self.model)
        if _requires_other_size(model, self.size):
            model = load_model(self.model, img_size=self.size)
        try:
            layers = fold_batch_norms(model.eval(), self.size)
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"{self.model} fails at size={self.size}: {error}") from error
        return make_encoder(layers, model, device)


class VggConv5(Extractor):
    """The 512 channels of conv5_3, averaged over the picture."""

    def encoder(self, fitted: Mapping[str, NDArray[Any]], device: str) -> Encoder:
        return conv5_encoder(nn.AdaptiveAvgPool2d(1), nn.Flatten(), device=device)


class VggFc2(Extractor):
    """The 4,096 activations of the second fully connected layer."""

    def encoder(self, fitted: Mapping[str, NDArray[Any]], device: str) -> Encoder:
        model = load_model(_VGG16)
        return make_encoder(model, model, device)


def conv5_encoder(*after: nn.Module, device: str) -> Encoder:
    """VGG16 up to conv5_3, which gives 512 x 14 x 14 for each picture, and then `after`."""
    model = load_model(_VGG16)
    convolutions = model.features[:-1]  # Without the last pooling.
    return make_encoder(nn.Sequential(*convolutions, *after), model, device)


def load_model(name: str, **arguments: Any) -> Any:
    """A pretrained timm model without its classifier."""
    try:
        return timm.create_model(name, pretrained=True, num_classes=0, **arguments)
    except Exception as error:  # Names, the hub and weight files each fail in ways of their own.
        raise InputError(
            f"Can't load the timm model {name}: {error}\n"
            "Weights are downloaded from Hugging Face on first use."
        ) from error


def _requires_other_size(model: Any, size: int) -> bool:
    """Transformers take only the size that they were built for."""
    config = model.pretrained_cfg
    if not config.get("fixed_input_size"):
        return False
    _, height, width = config["input_size"]
    return (height, width) != (size, size)
