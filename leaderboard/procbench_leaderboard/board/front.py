"""The front page: which method to use for which data, and how far to trust that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from procbench_leaderboard.board import links
from procbench_leaderboard.board.about import about
from procbench_leaderboard.board.descriptions import TUNED, front_name, is_earlier_algorithm
from procbench_leaderboard.board.front_data import FrontData, choose_front_data
from procbench_leaderboard.board.overview import overview_grid
from procbench_leaderboard.board.time_picture import TimePicture, time_picture
from procbench_leaderboard.board.track_tables import TrackTable, track_tables
from procbench_leaderboard.bundled import bundled_spec
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.sections import Section
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.render.cells import Cell, Grid

_MOST_LINES = 76
"""In all the tracks' tables together, which keeps the standard board's README.md to 150 lines."""
_FEWEST_LINES_OF_A_SETTING = 3


@dataclass(frozen=True)
class FrontPage:
    overview: Grid
    tracks: Sequence[TrackTable]
    picture: TimePicture | None
    metrics: Mapping[str, str]
    """What each one that ranks a table means."""
    synthetic: bool
    has_tuned: bool
    has_both_splits: bool
    """Whether it shows both development and held-out tasks."""
    releases_differ: bool
    """Whether the held-out results come from another release than the others."""
    earlier_algorithms: Sequence[str]
    own_methods: Sequence[str]
    reimplemented: Sequence[str]
    label_only: Sequence[Cell]
    """Links to the datasets that have tables without features."""
    other_data: Sequence[Cell]
    """Links to the other sections that the front page leaves out."""


def lay_out_front(rankings: Mapping[Section, Sequence[Ranking]]) -> FrontPage:
    front = choose_front_data(rankings)
    rows = [row for data in front for row in data.section.rows]
    tracks = _shortened(track_tables(front))
    blocks = [block for track in tracks for block in track.blocks]
    meanings = about().metrics

    shown = {data.section for data in front}
    apart = [section for section in rankings if section not in shown]
    return FrontPage(
        overview=overview_grid(front),
        tracks=tracks,
        picture=time_picture(tracks[0]) if tracks else None,
        metrics={it.metric: meanings[it.metric] for it in blocks if it.metric in meanings},
        synthetic=any(section.example.dataset.synthetic for section in shown),
        has_tuned=any(TUNED in line.cells[0].tags for block in blocks for line in block.lines),
        has_both_splits=len({data.held_out for data in front}) > 1,
        releases_differ=_releases_differ(front),
        earlier_algorithms=sorted({front_name(row) for row in rows if is_earlier_algorithm(row)}),
        own_methods=sorted({row.example.method.name for row in rows if _is_our_own(row)}),
        reimplemented=sorted({row.example.method.name for row in rows if _is_from_a_paper(row)}),
        label_only=_dataset_links([section for section in apart if not section.has_features]),
        other_data=[
            Cell(section.title, link=links.section_link(section))
            for section in apart
            if section.has_features
        ],
    )


def _releases_differ(front: Sequence[FrontData]) -> bool:
    by_split = group_by(front, lambda data: data.held_out).values()
    releases = {
        frozenset(release for it in split for row in it.section.rows for release in row.releases)
        for split in by_split
    }
    return len(releases) > 1


def _is_our_own(row: MethodRow) -> bool:
    spec = bundled_spec(row.example)
    return spec is not None and spec.name in about().own_methods


def _is_from_a_paper(row: MethodRow) -> bool:
    spec = bundled_spec(row.example)
    return spec is not None and bool(spec.citation) and not spec.baseline


def _dataset_links(sections: Sequence[Section]) -> list[Cell]:
    """To the first of each dataset's sections."""
    by_dataset = group_by(sections, lambda section: section.example.dataset.name)
    return [
        Cell(about().dataset(name).title, link=links.section_link(members[0]))
        for name, members in by_dataset.items()
    ]


def _shortened(tracks: Sequence[TrackTable]) -> list[TrackTable]:
    """Cut the longest settings' last lines, until the page is short enough."""
    lengths = [len(block.lines) for track in tracks for block in track.blocks]

    def total(most: int) -> int:
        return sum(1 + min(length, most) for length in lengths)

    most = max(lengths, default=0)
    while most > _FEWEST_LINES_OF_A_SETTING and total(most) > _MOST_LINES:
        most -= 1
    return [
        replace(track, blocks=[block.shortened(most) for block in track.blocks]) for track in tracks
    ]
