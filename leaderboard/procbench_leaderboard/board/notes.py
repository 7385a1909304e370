"""The notes beneath a main table."""

from collections.abc import Iterator, Sequence

from procbench_leaderboard.board.descriptions import is_earlier_algorithm, told_to_all
from procbench_leaderboard.ranking.code_versions import all_records, differing_libraries
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.intervals import FEWEST_GROUPS, RELIABLE_GROUPS, Groups
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.scorers import metrics_scored_differently
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.ranking.tables import Table
from procbench_leaderboard.text import counted, first_few, format_pairs, listed


def table_notes(ranking: Ranking) -> list[str]:
    return [
        *_told(ranking),
        *_searches(ranking),
        *_spare_clusters(ranking),
        *_releases(ranking),
        *_library_versions(ranking),
        *_seed_deviations(ranking),
        *_resampled_groups(ranking),
        *cautions([ranking]),
    ]


def cautions(rankings: Sequence[Ranking]) -> list[str]:
    """The notes that say what is amiss in any of the tables. The front page repeats them."""
    notes = [*_single_seeds(rankings)]
    for ranking in rankings:
        notes += _unmet_rank_by(ranking)
        notes += _unchecked_scores(ranking)
        notes += _code_versions(ranking)
        notes += _variants(ranking)
        notes += _too_few_groups(ranking)
        notes += _limited_folds(ranking)
        notes += _unranked_rows(ranking)
    return list(dict.fromkeys(notes))


def _told(ranking: Ranking) -> Iterator[str]:
    told = told_to_all(ranking.rows)
    if told is not None:
        yield f"Told to every method: {told}."


def _searches(ranking: Ranking) -> Iterator[str]:
    for row in ranking.rows:
        search = row.example.method.search
        if search is not None:
            choosers = first_few(search.validation) or "the other tasks, for each task in turn"
            yield (
                f"{row.name}: chosen from {' and '.join(format_pairs(search.grid))}"
                f" by {search.metric} on {choosers}."
            )


def _spare_clusters(ranking: Ranking) -> Iterator[str]:
    steps = ranking.table.example.settings.steps
    for row in ranking.rows:
        if row.example.settings.steps != steps:
            yield f"The predictions of {row.name} stand here because they use more than K clusters."


def _releases(ranking: Ranking) -> Iterator[str]:
    releases = sorted({release for row in ranking.rows for release in row.releases})
    if releases:
        yield f"Made with procbench {listed(releases)}."
    earlier = {row.example.method.name for row in ranking.rows if is_earlier_algorithm(row)}
    for name in sorted(earlier):
        yield f"Today's {name} is a different algorithm from the one marked as earlier."


def _unmet_rank_by(ranking: Ranking) -> Iterator[str]:
    track = ranking.table.track
    for metric in ranking.table.suite_metrics:
        if metric not in track.rankable:
            yield (
                f"A suite asked to rank by {metric}, which can't rank a {track.name} table."
                f" It is ranked by {ranking.metric}."
            )
        elif metric != ranking.metric:
            yield f"Ranked by {ranking.metric}, though a suite asked for {metric}."


def _unchecked_scores(ranking: Ranking) -> Iterator[str]:
    """Records of another scorer still rank where the table has none of the installed one."""
    installed = ranking.table.track.scorer()
    records = all_records(standing.row for standing in ranking.ranked)
    if any(ranking.metric in metrics_scored_differently(it, installed) for it in records):
        yield f"Some scores come from another version of {ranking.metric}, so they are unchecked."


def _code_versions(ranking: Ranking) -> Iterator[str]:
    methods = {row.example.method.name for row in ranking.rows if row.code_version is not None}
    for method in sorted(methods):
        yield (
            f"The rows of {method} come from different versions of its code, so a gap between"
            " them says nothing about their parameters. Run them all again to compare them."
        )


def _variants(ranking: Ranking) -> Iterator[str]:
    by_name = group_by(ranking.rows, lambda row: row.example.method.name)
    for name, rows in sorted(by_name.items()):
        if len({row.method_key for row in rows}) > 1:
            yield (
                f"The variants of {name} are different classes or objects that share a name, so"
                " each counts as a method of its own."
            )


def _library_versions(ranking: Ranking) -> Iterator[str]:
    by_method = group_by(ranking.rows, lambda row: row.example.method.name)
    for method, rows in sorted(by_method.items()):
        libraries = differing_libraries(all_records(rows))
        if libraries:
            yield f"The results of {method} come from several versions of {first_few(libraries)}."


def _seed_deviations(ranking: Ranking) -> Iterator[str]:
    """On the front page, the same sign stands for the 95% margin."""
    if any(len(row.seeds) > 1 for row in ranking.rows):
        yield "After a score, ± is the standard deviation over seeds."


def _resampled_groups(ranking: Ranking) -> Iterator[str]:
    groups = ranking.groups
    if groups is not None and not any(_too_few_groups(ranking)):
        yield f"Intervals resample {_describe_groups(groups)}."


def _describe_groups(groups: Groups) -> str:
    kinds = []
    if groups.people:
        kinds.append(f"{groups.people:,} people")
    if groups.single_videos:
        kinds.append(counted(groups.single_videos, "video"))
    return " and ".join(kinds)


def _too_few_groups(ranking: Ranking) -> Iterator[str]:
    groups = ranking.groups
    if groups is None:
        return
    described = _describe_groups(groups)
    if not groups.allow_intervals:
        yield (
            f"Too few groups for intervals or ties ({described}), so the order may be chance."
            f" They need {FEWEST_GROUPS} of about equal size, and two in every task."
        )
    elif groups.people + groups.single_videos < RELIABLE_GROUPS:
        yield f"Intervals resample {described}, too few to be sure of 95% coverage."


def _single_seeds(rankings: Sequence[Ranking]) -> Iterator[str]:
    names = set()
    for ranking in rankings:
        for row in ranking.bootstraps:
            if lacks_seeds(row, ranking.table):
                names.add(row.name)
    if names:
        yield (
            f"One seed only for {first_few(sorted(names))}. The luck of seeds is left out, so for a"
            " method that draws at random, the interval is too narrow and a gap may be chance."
        )


def lacks_seeds(row: MethodRow, table: Table) -> bool:
    """Whether the row has one seed, though its score may depend on the seed."""
    if len(row.seeds) > 1:
        return False
    if table.track.seed_changes_input:
        return True
    method = row.example.method
    is_fixed_baseline = method.baseline and not method.needs
    return not is_fixed_baseline


def _limited_folds(ranking: Ranking) -> Iterator[str]:
    folds = ranking.table.example.settings.folds
    if folds is not None:
        yield f"Only the videos of {counted(folds, 'fold')} were tested."


def _unranked_rows(ranking: Ranking) -> Iterator[str]:
    for standing in ranking.standings:
        if standing.rank is None:
            reasons = standing.row.problems or [f"it has no {ranking.metric}"]
            yield f"Unranked: {standing.row.name}: {'; '.join(reasons)}."
