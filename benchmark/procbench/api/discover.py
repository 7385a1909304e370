"""One discovery method on one task, with no truth, scores or store."""

from collections.abc import Mapping
from typing import Any

from procbench.contracts.data import Task
from procbench.contracts.method import Discovery, DiscoveryMethod, DiscoveryTask
from procbench.errors import InputError
from procbench.execution.machine import limited_threads, resolve_device
from procbench.planning.resolve import choose_method
from procbench.results.fingerprints import feature_fingerprint
from procbench.tracks.discovery import check_discovery
from procbench.tracks.inputs import blind, check_mode


def discover(
    method: str | DiscoveryMethod,
    task: Task,
    steps: int,
    *,
    params: Mapping[str, Any] | None = None,
    seed: int = 0,
    normalize: str = "center",
    device: str = "auto",
) -> Discovery:
    """Find at most `steps` key-steps, as a run with this seed would. No labels are needed."""
    chosen = choose_method(method)
    name, needs, built = chosen.spec.name, chosen.spec.needs, chosen.build(params or {})
    if not isinstance(built, DiscoveryMethod):
        raise InputError(f"{name} is a completion method, which needs labels. Choose another.")
    if steps < 1:
        raise InputError(f"The number of steps must be at least 1, not {steps}.")
    if "narration" in needs and not any(video.narration for video in task.videos):
        raise InputError(f"{name} needs narration, and {task.name} has none.")
    features = feature_fingerprint(task) if "features" in needs else None
    videos = blind(task, check_mode(normalize), features)
    given = DiscoveryTask(
        name=task.name, seed=seed, device=resolve_device(device), videos=videos, steps=steps
    )
    with limited_threads():
        return check_discovery(built.discover(given), videos, steps, name)
