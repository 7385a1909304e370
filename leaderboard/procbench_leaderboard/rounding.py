"""Keeps ranks and printed scores the same on every machine."""


def without_noise(value: float) -> float:
    """Drop the last digits, which differ between machines, before comparing or printing."""
    return round(value, 9) + 0.0  # Adding zero turns -0.0 into 0.0.
