"""The table at the top of the board, which names the best methods for each kind of data."""

from collections.abc import Sequence

from procbench import TRACKS, Track
from procbench_leaderboard.board import links
from procbench_leaderboard.board.about import about
from procbench_leaderboard.board.descriptions import front_name, tags_across_tables
from procbench_leaderboard.board.front_data import FrontData
from procbench_leaderboard.board.track_tables import split_title
from procbench_leaderboard.ranking.sections import setting_order
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.render.cells import BLANK, Cell, Grid, percent
from procbench_leaderboard.text import counted, first_few, format_pairs


def overview_grid(front: Sequence[FrontData]) -> Grid:
    """A line for each set of data, and a column for one setting of each track."""
    rankings = [ranking for data in front for ranking in data.rankings]
    columns = []
    for track in TRACKS.values():
        own = [ranking for ranking in rankings if ranking.table.track is track]
        if own:
            columns.append(_heading(_featured(track, own)))

    rows = []
    for data in front:
        by_heading = {_heading(ranking): ranking for ranking in data.rankings}
        cells = [_leader_cell(by_heading.get(column), data) for column in columns]
        rows.append([_data_cell(data), *cells, _kind_cell(data)])
    return Grid("The best method for each kind of data", ["Data", *columns, "What it is"], rows)


def _heading(ranking: Ranking) -> str:
    table = ranking.table
    return f"{table.track.name.capitalize()}, {table.setting} ({ranking.metric})"


def _featured(track: Track, rankings: Sequence[Ranking]) -> Ranking:
    featured = [it for it in rankings if it.table.setting == about().track(track.name).featured]
    return min(featured or rankings, key=lambda ranking: setting_order(ranking.table))


def _data_cell(data: FrontData) -> Cell:
    tags = (split_title([data]).lower(),) if data.held_out else ()
    return Cell(data.heading, tags=tags, link=links.section_link(data.section))


def _kind_cell(data: FrontData) -> Cell:
    section = data.section
    dataset = section.example.dataset
    facts = format_pairs({name: it for name, it in dataset.options.items() if name != "features"})
    if section.videos is not None:
        facts.append(counted(section.videos, "video"))
    people = max((it.groups.people for it in data.rankings if it.groups is not None), default=0)
    if people:
        facts.append(f"{people:,} people")
    facts += section.marks

    if data.held_out:
        kind = f"{counted(len(section.tables[0].tasks), 'task')} that no default was tuned on"
    else:
        kind = about().features(dataset.name, dataset.features).kind
    if not kind or dataset.synthetic:
        return Cell("; ".join(facts))
    return Cell(kind, detail=f"({'; '.join(facts)})")


def _leader_cell(ranking: Ranking | None, data: FrontData) -> Cell:
    if ranking is None:
        return BLANK
    if not ranking.ranked:
        return Cell("no complete row")
    leader = ranking.ranked[0]
    score = percent(leader.score or 0)
    if leader.margin is not None:
        score += f"\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}{percent(leader.margin)}"
    development, held_out = ([], [leader.row]) if data.held_out else ([leader.row], [])
    return Cell(
        front_name(leader.row),
        bold=True,
        detail="; ".join([score, *_rivals(ranking)]),
        tags=tags_across_tables(development, held_out),
    )


def _rivals(ranking: Ranking) -> list[str]:
    tied = [front_name(it.row) for it in ranking.ranked if it.verdict == "tie"]
    untested = [it.row.name for it in ranking.ranked if it.verdict is None]
    parts = []
    if tied:
        parts.append(f"tied with {first_few(tied)}")
    elif len(ranking.ranked) > 1:
        second = ranking.ranked[1]
        parts.append(f"next {front_name(second.row)} {percent(second.score or 0)}")
    if not ranking.bootstraps:
        parts.append("too few groups to tell")
    elif untested:
        # With enough groups, only other code of the leader's own method goes untested.
        parts.append(f"can't tell for {first_few(untested)}, whose code differs")
    return parts
