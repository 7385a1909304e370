"""A page for each dataset, with every one of its tables in full."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from procbench_leaderboard.board import baselines, grids, links, sweeps
from procbench_leaderboard.board.about import about
from procbench_leaderboard.board.both_tracks import both_tracks_grids
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.sections import Section
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.render.cells import Grid, Link


@dataclass(frozen=True)
class BoardTable:
    """A main table, and what folds out beneath it."""

    main: Grid
    folded: bool
    all_metrics: Grid
    by_task: Grid
    metrics_of_each_task: Sequence[Grid]
    commands: Sequence[str]
    missing_baselines: Sequence[str]
    baselines_command: str


@dataclass(frozen=True)
class BoardSection:
    link: Link
    title: str
    notes: Sequence[str]
    tables: Sequence[BoardTable]
    sweeps: Sequence[Grid]
    both_tracks: Sequence[Grid]


@dataclass(frozen=True)
class DatasetPage:
    link: Link
    title: str
    sections: Sequence[BoardSection]


def dataset_pages(rankings: Mapping[Section, Sequence[Ranking]]) -> list[DatasetPage]:
    by_dataset = group_by(rankings, lambda section: section.example.dataset.name)
    return [
        DatasetPage(
            link=links.dataset_link(name),
            title=about().dataset(name).title,
            sections=[_lay_out_section(section, rankings[section]) for section in sections],
        )
        for name, sections in by_dataset.items()
    ]


def _lay_out_section(section: Section, rankings: Sequence[Ranking]) -> BoardSection:
    found_sweeps = sweeps.find_sweeps(rankings)
    # A sweep's own grid sums its tables up, so only the first of them stands open.
    folded = {ranking.table for sweep in found_sweeps for ranking in sweep[1:]}
    return BoardSection(
        link=links.section_link(section),
        title=section.title,
        notes=section.notes,
        tables=[_lay_out_table(ranking, folded=ranking.table in folded) for ranking in rankings],
        sweeps=[sweeps.sweep_grid(sweep) for sweep in found_sweeps],
        both_tracks=list(both_tracks_grids(rankings)),
    )


def _lay_out_table(ranking: Ranking, folded: bool) -> BoardTable:
    table = ranking.table
    missing = baselines.missing_baselines(table)
    commands = [command for row in ranking.rows for command in row.commands]
    # With one task, its metrics are those of the whole table.
    tasks = table.tasks if len(table.tasks) > 1 else ()
    return BoardTable(
        main=grids.main_grid(ranking),
        folded=folded,
        all_metrics=grids.metrics_grid(ranking),
        by_task=grids.tasks_grid(ranking),
        metrics_of_each_task=[grids.metrics_grid(ranking, task) for task in tasks],
        commands=list(dict.fromkeys(commands)),
        missing_baselines=missing,
        baselines_command=baselines.run_command(missing, table),
    )
