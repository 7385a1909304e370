"""Results as plain rows or a pandas frame, with intervals and the scores of single steps."""

from collections.abc import Iterator
from statistics import fmean
from typing import TYPE_CHECKING, Any

from procbench import InputError
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.sections import make_sections
from procbench_leaderboard.ranking.standings import Ranking, rank_table, require_rankable
from procbench_leaderboard.ranking.steps import cluster_steps, confusion, step_ious
from procbench_leaderboard.selection import Results, Selection, as_selection

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]


def score_rows(
    results: Selection | Results = "results", *, by: str = "method", metric: str | None = None
) -> list[dict[str, Any]]:
    """List the board's scores, as fractions and as means over seeds.

    Args:
        results: An `Outcome`, a `Result`, records, results folders, or what `select` kept.
        by: "method" for one row for each row of the board, "task" for one for each of its tasks,
            or "step" for one for each true step of those.
        metric: The one that gets an interval, and by whose matching steps are scored. A table
            that it can't rank takes its own, as do all by default.

    Returns:
        Dictionaries with `data`, `dataset`, `track`, `setting`, `method` and `seeds`. By method or
        task they add `metric`, its `score`, `low` and `high` (the 95% interval, or None with too
        few videos), `seed_sd`, `rank`, `problems`, and the mean of every metric. By step they add
        `task`, `step`, its true `rows`, and its `iou`, `precision` and `recall`.

    Raises:
        InputError: There are no results, or `by` or `metric` is unknown.

    Example:
        >>> from procbench_leaderboard import score_rows
        >>> outcome = procbench.run("uniform", "demo", tasks="brew_coffee")
        >>> (row,) = score_rows(outcome)
        >>> row["low"] < row["jaccard"] < row["high"]
        True
        >>> score_rows(outcome, by="step")[0]["step"]
        'grind beans'
    """
    levels = {"method": _by_method, "task": _by_task, "step": _by_step}
    if by not in levels:
        raise InputError(f"Can't list scores by {by!r}. Choose from: {', '.join(levels)}.")
    if metric is not None:
        require_rankable(metric)
    rows = []
    for section in make_sections(as_selection(results).records):
        for table in section.tables:
            about = {
                "data": section.title,
                "dataset": table.example.dataset.name,
                "track": table.track.name,
                "setting": ", ".join([table.varied_setting, *table.other_settings]),
            }
            rows += [about | row for row in levels[by](rank_table(table, metric))]
    return rows


def score_frame(
    results: Selection | Results = "results", *, by: str = "method", metric: str | None = None
) -> "pandas.DataFrame":
    """Give `score_rows` as a frame. It needs pandas.

    Args:
        results: As in `score_rows`.
        by: "method", "task" or "step".
        metric: As in `score_rows`.

    Returns:
        A frame with a column for each key of those rows.

    Example:
        >>> from procbench_leaderboard import score_frame
        >>> outcome = procbench.run("uniform,constant", "demo", tasks="brew_coffee")
        >>> score_frame(outcome)["method"].tolist()
        ['uniform', 'constant']
    """
    import pandas

    return pandas.DataFrame(score_rows(results, by=by, metric=metric))


def _by_method(ranking: Ranking, **place: str) -> Iterator[Row]:
    for standing in ranking.standings:
        row = standing.row
        low, high = standing.interval or (None, None)
        own = {
            **_about(row),
            **place,
            "metric": ranking.metric,
            "score": standing.score,
            "low": low,
            "high": high,
            "seed_sd": row.seed_deviation(ranking.metric),
            "rank": standing.rank,
            "problems": "; ".join(row.problems),
        }
        yield own | {name: row.score(name) for name in sorted(row.metrics - own.keys())}


def _by_task(ranking: Ranking) -> Iterator[Row]:
    for task in ranking.table.tasks:
        yield from _by_method(rank_table(ranking.table.on_task(task), ranking.metric), task=task)


def _by_step(ranking: Ranking) -> Iterator[Row]:
    for standing in ranking.ranked:
        row = standing.row
        for task in row.tasks:
            records = [row.records[task, seed] for seed in row.seeds]
            counts = [confusion(it, cluster_steps(it, ranking.metric)) for it in records]
            ious = [step_ious(own) for own in counts]
            for step, name in enumerate(records[0].steps):
                # Where seeds test other videos, a step may have no row in some.
                held = [(own, it[step]) for own, it in zip(counts, ious, strict=True) if step in it]
                if not held:
                    continue
                yield {
                    **_about(row),
                    "task": task,
                    "step": name,
                    "rows": round(fmean(own[step].sum() for own, _ in held)),
                    "iou": fmean(iou for _, iou in held),
                    "precision": fmean(
                        own[step, step] / max(own[:, step].sum(), 1) for own, _ in held
                    ),
                    "recall": fmean(own[step, step] / own[step].sum() for own, _ in held),
                }


def _about(row: MethodRow) -> Row:
    return {"method": row.label, "seeds": len(row.seeds)}
