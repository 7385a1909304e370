"""A view for each method: its place in every table of the board."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from procbench_leaderboard.board import links
from procbench_leaderboard.board.about import about
from procbench_leaderboard.board.columns import gap_cell
from procbench_leaderboard.board.descriptions import tags
from procbench_leaderboard.bundled import bundled_spec
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.sections import Section
from procbench_leaderboard.ranking.standings import Ranking, Standing
from procbench_leaderboard.render.cells import BLANK, Cell, Grid, Link, score_cell, time_cell

_HEADER = ("Data", "Table", "Score", "Metric", "Rank", "To the leader", "Time", "Release")


@dataclass(frozen=True)
class MethodView:
    name: str
    link: Link
    summary: str
    citation: str
    """The paper that it re-implements, if any."""
    other_algorithm_in: Sequence[str]
    """The releases in which its name meant another algorithm."""
    results: Grid


def method_views(rankings: Mapping[Section, Sequence[Ranking]]) -> list[MethodView]:
    places = [
        (section, ranking, standing)
        for section, members in rankings.items()
        for ranking in members
        for standing in ranking.standings
    ]
    by_name = group_by(places, lambda place: place[2].row.example.method.name)
    views = []
    for name in sorted(by_name, key=lambda name: (name.lower(), name)):
        members = by_name[name]
        spec = bundled_spec(members[0][2].row.example)
        views.append(
            MethodView(
                name=name,
                link=links.method_link(name),
                summary="" if spec is None else spec.summary,
                citation="" if spec is None else spec.citation,
                other_algorithm_in=about().other_algorithm_in.get(name, []),
                results=Grid(name, _HEADER, [_cells(*place) for place in members]),
            )
        )
    return views


def _cells(section: Section, ranking: Ranking, standing: Standing) -> list[Cell]:
    row = standing.row
    parameters = row.name.removeprefix(row.example.method.name).strip()
    rank = BLANK
    if standing.rank is not None:
        rank = Cell(f"{standing.rank} of {len(ranking.ranked)}", value=standing.rank)
    return [
        Cell(section.title, link=links.section_link(section)),
        Cell(ranking.table.title, detail=parameters, tags=tags(row)),
        score_cell(standing.score, standing.margin),
        Cell(ranking.metric),
        rank,
        gap_cell(ranking, standing),
        time_cell(row.seconds),
        Cell(", ".join(row.releases)),
    ]
