"""Short phrases that titles, notes and commands share."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from procbench import format_value

SHORT_HASH_DIGITS = 6
_MOST_NAMES = 3


def counted(number: int, noun: str) -> str:
    """Such as "1 video" or "1,712 videos"."""
    plural = "" if number == 1 else "s"
    return f"{number:,} {noun}{plural}"


def first_few(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(names[:_MOST_NAMES])
    if len(names) > _MOST_NAMES:
        return f"{shown} and {len(names) - _MOST_NAMES} more"
    return shown


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def canonical_json(value: Any) -> str:
    """JSON that is the same for equal values, so that it can serve as a key."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def format_pairs(values: Mapping[str, Any]) -> list[str]:
    """Parameters or options, as they are typed after -p or -o."""
    return [f"{name}={format_value(values[name])}" for name in sorted(values)]


def short_hash(value: Any) -> str:
    """A few hex digits that tell two titles or names apart."""
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()[:SHORT_HASH_DIGITS]
