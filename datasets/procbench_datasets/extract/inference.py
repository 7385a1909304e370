"""Runs a PyTorch network on batches of pictures, quickly on a CPU and on a GPU."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from procbench import Floats
from procbench_datasets.extra import video_extra
from procbench_datasets.extract.rows import BATCH_ROWS
from procbench_datasets.video.scaling import Pictures

with video_extra():
    import torch
    from timm.data.config import resolve_model_data_config
    from torch import Tensor, nn
    from torch.fx.experimental.optimization import fuse

Encoder = Callable[[Pictures], Floats]


def make_encoder(layers: nn.Module, model: nn.Module, device: str) -> Encoder:
    """Applies `layers` to each row's first picture, normalised as the timm `model` was trained."""
    config: dict[str, Any] = resolve_model_data_config(model)  # type: ignore[no-untyped-call]
    mean = 255 * torch.tensor(config["mean"], device=device).view(3, 1, 1)
    deviation = 255 * torch.tensor(config["std"], device=device).view(3, 1, 1)
    layers = layers.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(inputs: Tensor, *, mixed_precision: bool) -> Tensor:
        with torch.autocast(device, enabled=mixed_precision):
            outputs: Tensor = layers(inputs)
        return outputs.float().cpu()

    @torch.inference_mode()
    def encode(batch: Pictures) -> Floats:
        # Pictures go to the device as bytes, and are already laid out channels-last.
        pictures = torch.from_numpy(batch[:, 0]).to(device).permute(0, 3, 1, 2)
        inputs = pictures.float().sub_(mean).div_(deviation)
        if device == "cuda":
            outputs = forward(inputs, mixed_precision=True)
            if outputs.isfinite().all():  # Some networks overflow in half precision.
                return outputs.numpy()
        return forward(inputs, mixed_precision=False).numpy()

    return _split_over_cores(encode) if device == "cpu" else encode


@torch.no_grad()
def fold_batch_norms(model: nn.Module, size: int) -> nn.Module:
    """The model with each batch norm folded into its convolution, if that gives the same answer.

    Raises what the model raises on a picture of `size` x `size` pixels.
    """
    trial = torch.rand(1, 3, size, size, generator=torch.Generator().manual_seed(0))
    expected = model(trial)
    if not any(type(layer) is nn.BatchNorm2d for layer in model.modules()):
        return model
    try:
        folded: nn.Module = fuse(model)
        is_equivalent = torch.allclose(folded(trial), expected, rtol=1e-3, atol=1e-4)
    except Exception:  # Not every model can be traced.
        return model
    return folded if is_equivalent else model


def _split_over_cores(encode: Encoder) -> Encoder:
    """Give each core a part of the batch.

    Torch's own threads wait for each other after every layer, so the decoder would stall them all
    whenever it took a core from one.
    """
    cores = torch.get_num_threads()
    workers = min(cores, BATCH_ROWS["cpu"])

    def limit_threads() -> None:
        torch.get_num_threads()  # A thread's first use of torch would undo the limit.
        torch.set_num_threads(cores // workers)

    pool = ThreadPoolExecutor(workers, initializer=limit_threads)

    def encode_in_parts(batch: Pictures) -> Floats:
        parts = np.array_split(batch, min(workers, len(batch)))
        return np.concatenate(list(pool.map(encode, parts)))

    return encode_in_parts
