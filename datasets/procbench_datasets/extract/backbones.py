"""Extractors that are one pretrained network."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from procbench import Extractor, Floats, InputError
from procbench_datasets.extra import video_extra
from procbench_datasets.extract.rows import BATCH_ROWS

with video_extra():
    import timm
    import torch
    from timm.data.config import resolve_model_data_config
    from torch import Tensor, nn
    from torch.fx.experimental.optimization import fuse

Encoder = Callable[[NDArray[np.uint8]], Floats]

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
        config = model.pretrained_cfg
        if config.get("fixed_input_size") and tuple(config["input_size"][1:]) != (self.size,) * 2:
            model = load_model(self.model, img_size=self.size)
        try:
            layers = _folded(model.eval(), self.size)
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"{self.model} fails at size={self.size}: {error}") from error
        return run_layers(layers, model, device)


class VggConv5(Extractor):
    """The 512 channels of conv5_3, averaged over the picture."""

    def encoder(self, fitted: Mapping[str, NDArray[Any]], device: str) -> Encoder:
        return conv5_encoder(nn.AdaptiveAvgPool2d(1), nn.Flatten(), device=device)


class VggFc2(Extractor):
    """The 4,096 activations of the second fully connected layer."""

    def encoder(self, fitted: Mapping[str, NDArray[Any]], device: str) -> Encoder:
        model = load_model(_VGG16)
        return run_layers(model, model, device)


def conv5_encoder(*after: nn.Module, device: str) -> Encoder:
    """VGG16 up to conv5_3, which gives 512 x 14 x 14 for each picture, and then `after`."""
    model = load_model(_VGG16)
    return run_layers(nn.Sequential(*model.features[:-1], *after), model, device)


def load_model(name: str, **arguments: Any) -> Any:
    try:
        return timm.create_model(name, pretrained=True, num_classes=0, **arguments)
    except Exception as error:  # Names, the hub and weight files each fail in ways of their own.
        raise InputError(
            f"Can't load the timm model {name}: {error}\n"
            "Weights are downloaded from Hugging Face on first use."
        ) from error


@torch.no_grad()
def _folded(model: nn.Module, size: int) -> nn.Module:
    """The model with each batch norm folded into its convolution, if that gives the same answer."""
    trial = torch.rand(1, 3, size, size, generator=torch.Generator().manual_seed(0))
    expected = model(trial)
    if any(type(layer) is nn.BatchNorm2d for layer in model.modules()):
        with suppress(Exception):  # Not every model can be traced.
            folded: nn.Module = fuse(model)
            if torch.allclose(folded(trial), expected, rtol=1e-3, atol=1e-4):
                return folded
    return model


def run_layers(layers: nn.Module, model: nn.Module, device: str) -> Encoder:
    """Apply `layers` to each row's first picture, normalised as `model` was trained."""
    config = resolve_model_data_config(model)  # type: ignore[no-untyped-call]
    mean, deviation = (
        255 * torch.tensor(config[name], device=device).view(3, 1, 1) for name in ("mean", "std")
    )
    layers = layers.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(inputs: Tensor, *, mixed: bool) -> Tensor:
        with torch.autocast(device, enabled=mixed):
            outputs: Tensor = layers(inputs)
        return outputs.float().cpu()

    @torch.inference_mode()
    def encode(batch: NDArray[np.uint8]) -> Floats:
        # Bytes cross to the device, and are already channels-last.
        pictures = torch.from_numpy(batch[:, 0]).to(device).permute(0, 3, 1, 2)
        inputs = pictures.float().sub_(mean).div_(deviation)
        outputs = forward(inputs, mixed=device == "cuda")
        if device == "cuda" and not outputs.isfinite().all():
            outputs = forward(inputs, mixed=False)  # Some networks overflow in half precision.
        return outputs.numpy()

    return _side_by_side(encode) if device == "cpu" else encode


def _side_by_side(encode: Encoder) -> Encoder:
    """Give each core a part of the batch.

    Torch's own threads wait for each other after every layer, so the decoder would stall them all
    whenever it took a core from one.
    """
    cores = torch.get_num_threads()
    parts = min(cores, BATCH_ROWS["cpu"])

    def limit_threads() -> None:
        torch.get_num_threads()  # A thread's first use of torch would undo the limit.
        torch.set_num_threads(cores // parts)

    pool = ThreadPoolExecutor(parts, initializer=limit_threads)
    return lambda batch: np.concatenate(
        list(pool.map(encode, np.array_split(batch, min(parts, len(batch)))))
    )
