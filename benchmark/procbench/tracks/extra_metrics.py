"""Calls the registered metrics that a run adds to its track's own."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from procbench.contracts.specs import MetricSpec
from procbench.errors import MethodError, wrap_plugin_errors
from procbench.registry.plugins import find
from procbench.registry.targets import load_target


def call_metrics(names: Sequence[str], *arguments: Any, **offered: Any) -> dict[str, float]:
    """The scores of the named metrics, less those that return None.

    Each gets all of `arguments`, and those of `offered` that its description says it needs.
    """
    scores = {}
    for name in names:
        spec = find(MetricSpec, name)
        with wrap_plugin_errors(f"The metric {name}", MethodError):
            metric = load_target(spec.target)
            needed = {need: offered[need] for need in spec.needs}
            value = metric(*map(_read_only, arguments), **needed)
            if value is None:
                continue
            scores[name] = float(value)
        if not np.isfinite(scores[name]):
            raise MethodError(f"The metric {name} returned {value}.")
    return scores


def _read_only(arrays: Any) -> Any:
    """Views for a plugin's metric, which must not change what later ones see."""
    if not isinstance(arrays, np.ndarray):
        return [_read_only(array) for array in arrays]
    view = arrays.view()
    view.flags.writeable = False
    return view
