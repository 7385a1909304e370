"""The key of a unit: a hash of all on which its prediction depends."""

import secrets
from dataclasses import replace

from procbench.cache.digest import digest
from procbench.cache.store import library_versions
from procbench.results.record import UnitInfo


def with_key(info: UnitInfo, input_code: str | None) -> UnitInfo:
    """`input_code` is that of the unit's track.

    The scoring code is no part of the key, as a change to it needs no new prediction.
    """
    method, dataset = info.method, info.dataset
    key = digest(
        (method.name, _or_unique(method.source), method.params, method.needs),
        (method.variant, method.files),
        (dataset.name, dataset.options, info.task, info.cohort[info.task]),
        (info.track, _or_unique(input_code), info.settings, info.seed, info.fold),
        library_versions(),
    )
    return replace(info, key=key)


def _or_unique(code: str | None) -> str:
    """Code that has no hash, as in a notebook, may have changed, so it matches no stored key."""
    return secrets.token_hex() if code is None else code
