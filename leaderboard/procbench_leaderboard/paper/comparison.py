"""Whether one method beats another: a paired test in each table that has both."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from statistics import fmean
from typing import Any

from procbench import InputError
from procbench_leaderboard.board.descriptions import tags
from procbench_leaderboard.board.notes import table_notes
from procbench_leaderboard.paper.significance import holm, p_value
from procbench_leaderboard.ranking import intervals
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.sections import Section, make_sections
from procbench_leaderboard.ranking.standings import Ranking, rank_table, require_rankable
from procbench_leaderboard.ranking.steps import cluster_steps, confusion, step_ious
from procbench_leaderboard.ranking.tables import Table
from procbench_leaderboard.rounding import without_noise
from procbench_leaderboard.selection import (
    Results,
    Selection,
    as_selection,
    names_row,
    same_name,
    with_methods,
)


@dataclass(frozen=True)
class Difference:
    """Both methods on one task, or on one of its steps. It is not tested.

    Attributes:
        task: The task's name.
        step: The step's name, or None for the whole task.
        score_a: A's mean over seeds: of the metric, or of a step's intersection over union.
        score_b: The same for B.
        difference: A less B.
    """

    task: str
    step: str | None
    score_a: float
    score_b: float
    difference: float


@dataclass(frozen=True)
class Comparison:
    """Two rows of one table. Scores are fractions. With too few people or videos, there is no test.

    Attributes:
        dataset: The dataset's name.
        data: Its title on the board, with its features and options.
        table: The track and its settings, such as "Discovery, true K".
        metric: The metric that was compared.
        a: The name of A's row.
        b: The name of B's row.
        score_a: A's mean over tasks and seeds.
        score_b: The same for B.
        difference: A less B.
        low: The lower end of the difference's own 95% interval.
        high: Its upper end.
        p: The two-sided p-value, with Holm's correction for all the comparisons of one call.
        p_uncorrected: The same without it. It is below 0.05 where the interval excludes zero.
        wins: On how many tasks A scores higher.
        losses: On how many B does.
        tasks: Each task, with A's best first.
        steps: Each step of each task, in the same order. Empty where no row was given a cluster.
        notes: What a reader must know, such as that a method was tuned on this data.
    """

    dataset: str
    data: str
    table: str
    metric: str
    a: str
    b: str
    score_a: float
    score_b: float
    difference: float
    low: float | None
    high: float | None
    p: float | None
    p_uncorrected: float | None
    wins: int
    losses: int
    tasks: tuple[Difference, ...]
    steps: tuple[Difference, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Comparisons:
    """What `compare` found.

    Attributes:
        comparisons: One for each table in which both methods have a score.
        skipped: Each other table that has both, and why it couldn't be compared.
    """

    comparisons: tuple[Comparison, ...]
    skipped: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        """Give the same as plain values.

        Returns:
            What `procbench compare --json` prints.
        """
        return asdict(self)


def compare(
    a: str, b: str, results: Selection | Results = "results", *, metric: str | None = None
) -> Comparisons:
    """Test whether one method scores higher than another, in each table that has both.

    Args:
        a: A method, or a row as the board names it, such as `kmeans (dimensions=8)`.
        b: The other. Differences are A less B.
        results: A results folder, several, records, or what `select` kept of them.
        metric: One that can rank. By default, the one that ranks each table.

    Returns:
        The comparisons, whose p-values are corrected for their number.

    Raises:
        InputError: A name fits no row or several, or no table has a score for both.

    Example:
        >>> from procbench_leaderboard import compare
        >>> outcome = procbench.run("uniform", "demo", out="results")
        >>> (found,) = compare("uniform", "constant", "results").comparisons
        >>> found.metric, found.low > 0, found.p < 0.05, found.losses
        ('jaccard', True, True, 0)
    """
    if metric is not None:
        require_rankable(metric)
    sections = make_sections(with_methods(as_selection(results).records, [a, b]))
    found = []
    skipped = []
    for section, table in _tables_of_both(sections, a, b):
        ranking = rank_table(table, metric)
        obstacles = list(_obstacles(ranking, metric))
        if obstacles:
            skipped.append(f"{section.title}. {table.title}: {'; '.join(obstacles)}.")
        else:
            found.append(_compare_rows(section, ranking))
    if not found:
        reasons = skipped or ["They must be two rows with the same data, track and settings."]
        raise InputError("\n".join([f"No table has a score for both {a} and {b}.", *reasons]))
    corrected = holm([comparison.p_uncorrected for comparison in found])
    comparisons = [replace(each, p=p) for each, p in zip(found, corrected, strict=True)]
    return Comparisons(tuple(comparisons), tuple(skipped))


def _tables_of_both(sections: Sequence[Section], a: str, b: str) -> Iterator[tuple[Section, Table]]:
    """Each table that has both, with only A's row and then B's."""
    rows = [row for section in sections for table in section.tables for row in table.rows]
    rows_of_a = _named_rows(a, rows)
    rows_of_b = _named_rows(b, rows)
    for section in sections:
        for table in section.tables:
            ones = [row for row in table.rows if row in rows_of_a]
            others = [row for row in table.rows if row in rows_of_b]
            if not ones or not others:
                continue
            for name, candidates in ((a, ones), (b, others)):
                if len(candidates) > 1:
                    choices = "; ".join(row.name for row in candidates)
                    raise InputError(f"{name} has several rows. Name one of: {choices}.")
            if ones != others:
                yield section, replace(table, rows=(*ones, *others))


def _named_rows(name: str, rows: Sequence[MethodRow]) -> set[MethodRow]:
    """Those with just this name or, where there are none, all of the method's."""
    exact = {row for row in rows if same_name(name, row.name)}
    return exact or {row for row in rows if names_row(name, row)}


def _obstacles(ranking: Ranking, metric: str | None) -> Iterator[str]:
    if metric not in (None, ranking.metric):
        yield f"{metric} can't rank it"
        return
    for standing in ranking.standings:
        if standing.score is None:
            reasons = standing.row.problems or [f"it has no {ranking.metric}"]
            yield f"{standing.row.name}: {', '.join(reasons)}"


def _compare_rows(section: Section, ranking: Ranking) -> Comparison:
    """All but the corrected p-value, which depends on the other comparisons."""
    table, metric = ranking.table, ranking.metric
    a, b = table.rows
    score_a, score_b = _score(a, metric), _score(b, metric)
    difference = without_noise(score_a - score_b)

    low = high = p = None
    if ranking.bootstraps:
        resampled_a, resampled_b = ranking.bootstraps[a], ranking.bootstraps[b]
        margin = intervals.paired_margin(resampled_a, resampled_b)
        low, high = difference - margin, difference + margin
        p = p_value(difference, resampled_a, resampled_b)

    tasks = [
        _difference(task, None, _score(a, metric, task), _score(b, metric, task))
        for task in table.tasks
    ]
    ious_a, ious_b = _mean_step_ious(a, metric), _mean_step_ious(b, metric)
    steps = [_difference(*key, ious_a[key], ious_b[key]) for key in ious_a if key in ious_b]
    marks = [f"{row.name}: {', '.join(tags(row))}." for row in (a, b) if tags(row)]
    return Comparison(
        dataset=table.example.dataset.name,
        data=section.title,
        table=table.title,
        metric=metric,
        a=a.name,
        b=b.name,
        score_a=score_a,
        score_b=score_b,
        difference=difference,
        low=low,
        high=high,
        p=None,
        p_uncorrected=p,
        wins=sum(task.difference > 0 for task in tasks),
        losses=sum(task.difference < 0 for task in tasks),
        tasks=_best_for_a_first(tasks),
        steps=_best_for_a_first(steps),
        notes=(*marks, *table_notes(ranking)),
    )


def _score(row: MethodRow, metric: str, task: str | None = None) -> float:
    score = row.score(metric, task)
    assert score is not None, "Only ranked rows are compared."
    return score


def _difference(task: str, step: str | None, score_a: float, score_b: float) -> Difference:
    return Difference(task, step, score_a, score_b, without_noise(score_a - score_b))


def _best_for_a_first(differences: Sequence[Difference]) -> tuple[Difference, ...]:
    return tuple(sorted(differences, key=lambda each: -each.difference))


def _mean_step_ious(row: MethodRow, metric: str) -> dict[tuple[str, str], float]:
    """Over seeds, by task and step."""
    ious: dict[tuple[str, str], list[float]] = {}
    for record in row.records.values():
        counts = confusion(record, cluster_steps(record, metric))
        for step, iou in step_ious(counts).items():
            ious.setdefault((record.task, record.steps[step]), []).append(iou)
    return {key: fmean(values) for key, values in ious.items()}
