"""The trivial baselines that a table lacks, and the command that adds them."""

import shlex
from collections.abc import Sequence

from procbench_leaderboard.ranking.tables import DEFAULT_NORMALIZE, Table
from procbench_leaderboard.text import format_pairs


def missing_baselines(table: Table) -> list[str]:
    expected = table.track.expected_baselines(table.example.settings, features=bool(table.features))
    present = {row.name for row in table.rows if not row.example.method.outside}
    return [name for name in expected if name not in present]


def run_command(methods: Sequence[str], table: Table) -> str:
    """The command that runs these methods with the table's data, settings and seeds."""
    dataset = table.example.dataset
    settings = table.example.settings
    seeds = max(len(row.seeds) for row in table.rows)

    words = ["procbench", "run", "--method", ",".join(methods), "--dataset", dataset.name]
    for option in format_pairs(dataset.options):
        words += ["-o", option]
    if len(table.tasks) < dataset.tasks:
        words += ["--task", ",".join(table.tasks)]
    if settings.steps is not None:
        words += ["--steps", str(settings.steps)]
    if settings.seen is not None:
        words += ["--seen", settings.seen]
    if settings.labelled is not None:
        words += ["--labelled", str(settings.labelled)]
    if settings.folds is not None:
        words += ["--folds", str(settings.folds)]
    if table.normalize is not None and table.normalize != DEFAULT_NORMALIZE:
        words += ["--normalize", table.normalize]
    if seeds > 1:
        words += ["--seeds", str(seeds)]
    return shlex.join(words)
