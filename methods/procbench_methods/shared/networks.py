"""What the methods that train a network share: inputs, seeding, the optimiser, stored weights."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from procbench import Floats, InputError, Video
from procbench_methods.shared.projection import fit_projection


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """Layers built inside take their weights from `rng`. torch's own generator is put back."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        yield


class Adam:
    """The update of `torch.optim.Adam`, whose class spends two seconds importing the compiler."""

    def __init__(self, network: nn.Module, rate: float, decay: float = 0.0) -> None:
        self.rate, self.decay = rate, decay
        self.state = [
            (weight, torch.zeros_like(weight), torch.zeros_like(weight), weight.new_zeros(()))
            for weight in network.parameters()
        ]

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients gathered since the last step, and clear them."""
        used = [(weight, weight.grad, *rest) for weight, *rest in self.state]
        used = [row for row in used if row[1] is not None]
        if not used:
            return
        weights, gradients, means, squares, counts = map(list, zip(*used, strict=True))
        adam(
            weights,
            gradients,
            means,
            squares,
            [],
            counts,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.rate,
            weight_decay=self.decay,
            eps=1e-8,
            maximize=False,
        )
        for weight in weights:
            weight.grad = None


def to_array(tensor: Tensor) -> Floats:
    """A network's output, checked so that no method goes on to choose among NaNs."""
    array = tensor.detach().cpu().numpy()
    if not np.isfinite(array).all():
        raise InputError("Training diverged. Lower the method's learning rate or loss weights.")
    return array


def export_weights(network: nn.Module) -> dict[str, Floats]:
    return {name: to_array(weight) for name, weight in network.state_dict().items()}


def load_weights(network: nn.Module, arrays: Mapping[str, Floats]) -> None:
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})


def spread(arrays: list[Floats]) -> float:
    """The root mean square of all entries, or 1 if they are all 0.

    Dividing by it lets one learning rate serve features of any scale.
    """
    squares = sum(float(np.square(array, dtype=np.float64).sum()) for array in arrays)
    return (squares / sum(array.size for array in arrays)) ** 0.5 if squares else 1.0


def segment_inputs(
    videos: Sequence[Video], dimensions: int | None, device: str, held_out: Sequence[Video] = ()
) -> list[Tensor]:
    """Segment means of `videos`, then of `held_out`, projected and scaled as the former set."""
    projection = fit_projection(videos, dimensions) if dimensions else None
    means = (video.segment_features() for video in (*videos, *held_out))
    arrays = list(map(projection.apply, means) if projection else means)
    scale = spread(arrays[: len(videos)])
    return [torch.from_numpy(array).to(device).div_(scale) for array in arrays]
