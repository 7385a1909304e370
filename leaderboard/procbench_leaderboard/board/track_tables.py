"""The front page's table for each track: methods down, and datasets across."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from procbench import TRACKS, Track
from procbench_leaderboard.board import links
from procbench_leaderboard.board.about import about
from procbench_leaderboard.board.descriptions import front_name, tags_across_tables
from procbench_leaderboard.board.front_data import FrontData
from procbench_leaderboard.board.notes import cautions
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.means import Mean, rank_means
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.sections import setting_order
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.render.cells import BLANK, Cell, score_cell, time_cell
from procbench_leaderboard.text import counted, listed

_MOST_CAUTIONS = 4

_MethodKey = tuple[str, bool]
"""The name that the front page shows, and whether these are outside predictions."""


@dataclass(frozen=True, eq=False)
class ColumnGroup:
    """The development data, or the held-out. Each has a mean of its own."""

    title: str
    """Empty where the board has no held-out data."""
    data: Sequence[FrontData]

    @property
    def has_mean(self) -> bool:
        return len(self.data) > 1

    @property
    def headings(self) -> list[str]:
        headings = [data.heading for data in self.data]
        return ["Mean", *headings] if self.has_mean else headings


@dataclass(frozen=True, eq=False)
class MethodLine:
    name: str
    baseline: bool
    mean: float | None
    """Over the first group of columns, as is `seconds`."""
    seconds: float | None
    cells: Sequence[Cell]


@dataclass(frozen=True)
class Block:
    """The lines of one setting."""

    setting: str
    metric: str
    lines: Sequence[MethodLine]
    left_out: int = 0

    @property
    def title(self) -> str:
        title = f"{self.setting}: {self.metric}"
        if self.left_out:
            return f"{title}, without the last {counted(self.left_out, 'row')}"
        return title

    def shortened(self, most: int) -> "Block":
        """Its first lines. The best baseline is always among them."""
        kept = list(self.lines[:most])
        baselines = [line for line in self.lines if line.baseline]
        if baselines and baselines[0] not in kept:
            kept[-1] = baselines[0]
        return replace(self, lines=kept, left_out=len(self.lines) - len(kept))


@dataclass(frozen=True)
class TrackTable:
    title: str
    summary: str
    groups: Sequence[ColumnGroup]
    blocks: Sequence[Block]
    notes: Sequence[str]


def track_tables(front: Sequence[FrontData]) -> list[TrackTable]:
    titled = any(data.held_out for data in front)
    tables = []
    for track in TRACKS.values():
        rankings = {
            data: [ranking for ranking in data.rankings if ranking.table.track is track]
            for data in front
        }
        present = {data: members for data, members in rankings.items() if members}
        if present:
            tables.append(_track_table(track, present, titled=titled))
    return tables


def split_title(data: Sequence[FrontData]) -> str:
    """Such as "Held out, 0.1.0", with the releases that made the results."""
    releases = {release for it in data for row in it.section.rows for release in row.releases}
    title = "Held out" if data[0].held_out else "Development"
    return f"{title}, {listed(sorted(releases))}" if releases else title


def _track_table(
    track: Track, rankings: Mapping[FrontData, Sequence[Ranking]], *, titled: bool
) -> TrackTable:
    by_split = group_by(rankings, lambda data: data.held_out)
    groups = [ColumnGroup(split_title(data) if titled else "", data) for data in by_split.values()]

    placed = [(data, ranking) for data, members in rankings.items() for ranking in members]
    placed.sort(key=lambda pair: setting_order(pair[1].table))
    by_setting = group_by(placed, lambda pair: (pair[1].table.setting, pair[1].metric))
    return TrackTable(
        title=track.name.capitalize(),
        summary=about().track(track.name).summary,
        groups=groups,
        blocks=[
            Block(setting, metric, _lines(dict(pairs), groups))
            for (setting, metric), pairs in by_setting.items()
        ],
        notes=_cautions([ranking for _, ranking in placed]),
    )


def _lines(
    rankings: Mapping[FrontData, Ranking], groups: Sequence[ColumnGroup]
) -> list[MethodLine]:
    methods: dict[_MethodKey, dict[Ranking, MethodRow]] = {}
    for ranking in rankings.values():
        for row in ranking.rows:
            key = front_name(row), row.example.method.outside
            methods.setdefault(key, {})[ranking] = row

    tables = {group: [rankings[it] for it in group.data if it in rankings] for group in groups}
    means = {group: rank_means(methods, tables[group]) for group in groups}
    first = groups[0]

    lines = []
    for key in _order(methods, list(means.values())):
        name, _ = key
        rows = methods[key]
        first_mean = means[first].get(key)
        seconds = None if first_mean is None else _total_seconds([rows[it] for it in tables[first]])
        cells = [_name_cell(name, rows, rankings)]
        for group in groups:
            if group.has_mean:
                cells.append(_mean_cell(means[group].get(key)))
            cells += [_score_cell(rankings.get(data), rows) for data in group.data]
        cells.append(time_cell(seconds))
        baseline = all(row.example.method.baseline for row in rows.values())
        mean = None if first_mean is None else first_mean.score
        lines.append(MethodLine(name, baseline, mean, seconds, cells))
    return lines


def _order(
    methods: Mapping[_MethodKey, Mapping[Ranking, MethodRow]],
    means: Sequence[Mapping[_MethodKey, Mean]],
) -> list[_MethodKey]:
    """By the first mean. A method's earlier algorithm follows its present one."""
    by_mean = list(dict.fromkeys([*(key for group in means for key in group), *methods]))

    def own_name(key: _MethodKey) -> _MethodKey:
        row = next(iter(methods[key].values()))
        return row.name, row.example.method.outside

    return [key for keys in group_by(by_mean, own_name).values() for key in keys]


def _name_cell(
    name: str, rows: Mapping[Ranking, MethodRow], rankings: Mapping[FrontData, Ranking]
) -> Cell:
    shown = {data: rows[ranking] for data, ranking in rankings.items() if ranking in rows}
    development = [row for data, row in shown.items() if not data.held_out]
    held_out = [row for data, row in shown.items() if data.held_out]
    method = next(iter(rows.values())).example.method
    return Cell(
        name, tags=tags_across_tables(development, held_out), link=links.method_link(method.name)
    )


def _mean_cell(mean: Mean | None) -> Cell:
    return BLANK if mean is None else score_cell(mean.score, bold=mean.leads_or_ties)


def _score_cell(ranking: Ranking | None, rows: Mapping[Ranking, MethodRow]) -> Cell:
    if ranking is None or ranking not in rows:
        return BLANK
    standing = ranking.standing_of[rows[ranking]]
    return score_cell(standing.score, bold=standing.leads_or_ties)


def _total_seconds(rows: Sequence[MethodRow]) -> float | None:
    times = [row.seconds for row in rows if row.seconds is not None]
    return sum(times) if len(times) == len(rows) else None


def _cautions(rankings: Sequence[Ranking]) -> list[str]:
    distinct = cautions(rankings)
    if len(distinct) <= _MOST_CAUTIONS:
        return distinct
    more = counted(len(distinct) - _MOST_CAUTIONS, "more such note")
    return [*distinct[:_MOST_CAUTIONS], f"The datasets' pages have {more}."]
