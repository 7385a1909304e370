"""One discovery method on one task, with no truth, scores or store."""

from collections.abc import Mapping
from typing import Any, Literal

from procbench.cache.generators import seeded_generators
from procbench.contracts.data import Task
from procbench.contracts.method import Discovery, DiscoveryMethod
from procbench.errors import InputError
from procbench.execution.devices import choose_device
from procbench.execution.machine import limited_threads
from procbench.planning.methods import choose_method
from procbench.planning.needs import unmet_need
from procbench.planning.request import absolute_steps
from procbench.results.fingerprints import feature_fingerprint
from procbench.results.record import Settings
from procbench.tracks import DISCOVERY
from procbench.tracks.discovery import procedure_of
from procbench.tracks.inputs import Trial, blind, check_mode


def discover(
    method: str | DiscoveryMethod,
    task: Task,
    steps: int | Literal["auto"],
    *,
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
    normalize: str = "center",
    device: str = "auto",
) -> Discovery:
    """Find a task's key-steps, as a run with this seed would. No labels are needed.

    Args:
        method: A discovery method's registered name, "path/to/file.py:Class", or an instance.
        task: The videos. Its truth, if it has any, is not read.
        steps: The most steps to find, or "auto" for the method to choose.
        params: The method's parameters.
        seed: The seed of the method's random draws.
        normalize: What is done to each video's features: "center", "zscore", "unit" or "none".
        device: For methods that use torch: "auto", "cpu" or "cuda".

    Returns:
        Each video's labels, and the procedure.

    Raises:
        InputError: An argument is wrong, or the task lacks what the method needs.
        MethodError: The method's answer breaks the protocol.

    Example:
        >>> import procbench
        >>> task = procbench.load_dataset("demo").tasks[0]
        >>> procbench.discover("uniform", task, steps=3).procedure
        (0, 1, 2)
    """
    chosen = choose_method(method)
    name, needs = chosen.spec.name, chosen.spec.needs
    built = chosen.build(params or {})
    if not DISCOVERY.takes(chosen.kind):
        raise InputError(
            f"{name} is a {chosen.track.name} method, which needs labels. Choose another."
        )
    settings = Settings(steps=absolute_steps(steps), normalize=check_mode(normalize))
    reason = DISCOVERY.refusal(chosen.kind, settings) or unmet_need(task, needs)
    if reason is not None:
        raise InputError(f"{name} can't run on {task.name}: {reason}.")
    features = feature_fingerprint(task) if "features" in needs else None
    trial = Trial(task, blind(task, settings.normalize, features), settings, seed)
    given = DISCOVERY.give(trial, device=choose_device(device))
    with limited_threads(), seeded_generators(task.name, seed):
        answer = DISCOVERY.run(built, given, name)
    return Discovery(answer.prediction.labels, procedure_of(answer), answer.notes)
