"""The descriptions of the methods that come with procbench.

Other plugins' are left out, so that a board doesn't depend on which of them are installed.
"""

from collections.abc import Mapping
from functools import cache

import procbench
from procbench import MethodSpec, Record

_PACKAGE = "procbench_methods."


def bundled_spec(record: Record) -> MethodSpec | None:
    """None for a plugin's method, and for outside predictions of any name."""
    if record.method.outside:
        return None
    return _specs().get(record.method.name)


@cache
def _specs() -> Mapping[str, MethodSpec]:
    specs = procbench.available(MethodSpec)
    return {spec.name: spec for spec in specs if spec.target.startswith(_PACKAGE)}
