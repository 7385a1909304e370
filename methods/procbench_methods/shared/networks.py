"""What the methods that train a network share: seeding, the optimiser, stored weights.

No method chooses a device. Each uses `task.device`, which the harness has chosen.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from procbench import Floats, InputError

Network = TypeVar("Network", bound=nn.Module)


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """Layers built inside take their weights from `rng`. torch's own generator is put back."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        yield


def adam(network: nn.Module, rate: float, weight_decay: float = 0.0) -> torch.optim.Adam:
    """Adam with the fused update, which takes all weights in one call."""
    return torch.optim.Adam(network.parameters(), rate, weight_decay=weight_decay, fused=True)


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


def restore(build: Callable[[], Network], arrays: Mapping[str, Floats]) -> Network:
    """A new network with stored weights. torch's own generator is left as it was."""
    with torch.random.fork_rng(devices=[]):
        network = build()
    load_weights(network, arrays)
    return network


def root_mean_square(arrays: Sequence[Floats]) -> float:
    """The root mean square of all entries, or 1 if they are all 0.

    Dividing by it lets one learning rate serve features of any scale.
    """
    squares = sum(float(np.square(array, dtype=np.float64).sum()) for array in arrays)
    if squares == 0:
        return 1.0
    entries = sum(array.size for array in arrays)
    return float((squares / entries) ** 0.5)


def mixed_precision(device: torch.device) -> torch.autocast:
    """Compute in bfloat16 on a GPU that has it, and in float32 anywhere else."""
    supported = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=supported)


def shuffled_batches(
    count: int, size: int, rng: np.random.Generator, device: torch.device
) -> Sequence[Tensor]:
    """The indices 0 to `count` - 1 in a random order, in batches of `size`."""
    order = torch.from_numpy(rng.permutation(count)).to(device)
    batches: Sequence[Tensor] = order.split(size)
    return batches
