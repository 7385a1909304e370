"""The names of generated tasks and of their steps."""

from procbench_datasets.synthetic.options import named_rng

PROCEDURES = {
    "brew_coffee": "grind beans, fill tank, insert filter, fill filter, close lid, heat pot, "
    "pour coffee, stir coffee",
    "fix_flat_tire": "remove wheel, remove tube, find hole, apply glue, press patch, insert tube, "
    "pump tire, attach wheel",
    "repot_plant": "cover hole, add gravel, remove plant, loosen roots, place plant, add soil, "
    "press soil, water plant",
}


def name_steps(task: str, count: int) -> list[str]:
    """Distinct "verb object" names: the task's own where it has some, then made-up ones."""
    known = [step.split() for steps in PROCEDURES.values() for step in steps.split(", ")]
    verbs = sorted({verb for verb, _ in known})
    things = sorted({thing for _, thing in known})
    pairs = [f"{verb} {thing}" for verb in verbs for thing in things]
    made_up = [pairs[index] for index in named_rng(0, task).permutation(len(pairs))]
    own = PROCEDURES[task].split(", ") if task in PROCEDURES else []
    return list(dict.fromkeys(own + made_up))[:count]
