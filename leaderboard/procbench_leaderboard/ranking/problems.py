"""What keeps a row from being ranked. Each function gives its reasons, ready to print."""

from collections import Counter
from collections.abc import Iterable, Sequence

from procbench import Record
from procbench_leaderboard.ranking.code_versions import differing_imports
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import TaskAndSeed, task_and_seed
from procbench_leaderboard.ranking.scorers import Scorer, metrics_scored_differently
from procbench_leaderboard.text import first_few

_SCORE_TOLERANCE = 1e-6
_LONGEST_REASON = 200


def failures(records: Sequence[Record]) -> list[str]:
    errors = [record.error for record in records if record.error is not None]
    if not errors:
        return []
    tasks = sorted({record.task for record in records if record.error is not None})
    first_line = errors[0].strip().partition("\n")[0]
    return [f"failed on {first_few(tasks)} ({first_line[:_LONGEST_REASON]})"]


def missing_results(
    units: Iterable[TaskAndSeed], tasks: Sequence[str], seeds: Sequence[int]
) -> list[str]:
    seeds_found = Counter(task for task, _ in units)
    absent = [task for task in tasks if seeds_found[task] == 0]
    partial = [task for task in tasks if 0 < seeds_found[task] < len(seeds)]
    problems = []
    if absent:
        problems.append(f"no result for {first_few(absent)}")
    if partial:
        problems.append(f"fewer than its {len(seeds)} seeds for {first_few(partial)}")
    return problems


def conflicts(records: Sequence[Record]) -> list[str]:
    """Why the finished records can't be averaged."""
    finished = [record for record in records if record.error is None]
    problems = []
    if not all(record.videos for record in finished):
        problems.append("a record has no videos")
    imports = differing_imports(finished)
    if len({record.method.source for record in finished}) > 1:
        problems.append("its records come from different versions of its code")
    elif imports:
        problems.append(f"its records imported different versions of {first_few(imports)}")
    elif len({record.method.files for record in finished}) > 1:
        problems.append("its records come from different versions of a file that a parameter names")
    elif any(_scores_differ(copies) for copies in group_by(finished, task_and_seed).values()):
        problems.append("two records of the same task and seed disagree")
    return problems


def _scores_differ(copies: Sequence[Record]) -> bool:
    preferred, *others = copies
    for other in others:
        for metric in preferred.scores.keys() & other.scores.keys():
            if abs(preferred.scores[metric] - other.scores[metric]) > _SCORE_TOLERANCE:
                return True
    return False


def other_scorer(records: Sequence[Record], scorer: Scorer) -> list[str]:
    metrics: set[str] = set()
    for record in records:
        metrics |= metrics_scored_differently(record, scorer)
    if not metrics:
        return []
    return [
        f"it was scored by another version of {first_few(sorted(metrics))} (run the same command"
        " again: it rescores the saved predictions without running the method)"
    ]
