"""How steps and curves are told apart, also by readers who are colour-blind.

No set of twenty colours is safe, so there are seven, from Okabe and Ito's palette, and each further
seven steps take another hatching. Pages also print a step's number wherever it fits.
"""

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#f0e442", "#cc79a7", "#56b4e9", "#d55e00")

_STRIPES = "repeating-linear-gradient({angle}deg, var(--hatch) 0 2px, transparent 2px 6px)"
HATCHES = (
    "none",
    _STRIPES.format(angle=45),
    _STRIPES.format(angle=0),
    _STRIPES.format(angle=135),
    "radial-gradient(var(--hatch) 30%, transparent 35%) 0 0 / 6px 6px",
    f"{_STRIPES.format(angle=45)}, {_STRIPES.format(angle=135)}",
)


def step_class(step: int) -> str:
    """The CSS classes that paint an element as a step, or as background if `step` is negative."""
    if step < 0:
        return "step step-none"
    colour = step % len(COLOURS)
    hatch = (step // len(COLOURS)) % len(HATCHES)
    return f"step colour-{colour} hatch-{hatch}"
