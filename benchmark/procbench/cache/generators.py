"""The global random generators of `random`, NumPy and torch, which a method may draw from.

None of this imports torch, which takes seconds.
"""

# ruff: noqa: NPY002

import importlib.util
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

from procbench.cache.digest import digest
from procbench.contracts.seeds import derive_rng


@contextmanager
def seeded_generators(task: str, seed: int, fold: int | None = None) -> Iterator[None]:
    """Seed all three for one unit, and then put the caller's states back."""
    rng = derive_rng(task, seed, f"global generators/{fold}")
    python_seed, numpy_seed, torch_seed = rng.integers(2**32, size=3).tolist()
    with _states_kept(), ExitStack() as stack:
        random.seed(python_seed)
        np.random.seed(numpy_seed)

        def seed_torch() -> None:
            torch = sys.modules["torch"]
            devices = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
            stack.enter_context(torch.random.fork_rng(devices))
            torch.manual_seed(torch_seed)

        if _torch() is None:
            finder = _AfterTorchImport(seed_torch)
            sys.meta_path.insert(0, finder)
            stack.callback(sys.meta_path.remove, finder)
        else:
            seed_torch()
        yield


class DrawDetector:
    """Tells whether any of the three has been used since it was made."""

    def __init__(self) -> None:
        self._states = _python_and_numpy_states()
        self._torch_states = None if _torch() is None else _torch_states()

    def has_drawn(self) -> bool:
        if _python_and_numpy_states() != self._states:
            return True
        torch = _torch()
        if torch is None:
            return False
        if self._torch_states is not None:
            return _torch_states() != self._torch_states
        unused = torch.Generator().manual_seed(torch.initial_seed())
        return not torch.equal(torch.get_rng_state(), unused.get_state())


def _torch() -> Any:
    return sys.modules.get("torch")


def _python_and_numpy_states() -> object:
    return random.getstate(), digest(np.random.get_state(legacy=False))


def _torch_states() -> str:
    torch = _torch()
    on_gpus = torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else []
    return digest([state.numpy() for state in (torch.get_rng_state(), *on_gpus)])


@contextmanager
def _states_kept() -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


class _AfterTorchImport:
    """An import finder that calls a function as soon as torch has been imported."""

    def __init__(self, then: Callable[[], None]) -> None:
        self._then = then
        self._searching = False

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != "torch" or self._searching:
            return None
        self._searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._searching = False
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_call(module: ModuleType) -> None:
            # Only a process's first unit imports it, and that one must draw as the others do.
            with _states_kept():
                execute(module)
            self._then()

        spec.loader.exec_module = execute_and_call
        found: ModuleSpec = spec
        return found
