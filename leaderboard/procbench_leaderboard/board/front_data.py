"""Chooses the data that the front page shows, and names it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from procbench_leaderboard.board.about import about
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.sections import Section
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.ranking.tables import DEFAULT_NORMALIZE
from procbench_leaderboard.ranking.tuning import Split

_FEWEST_VIDEOS = 10


@dataclass(frozen=True, eq=False)
class FrontData:
    """A column of the front page's tables: one section, under one normalisation."""

    heading: str
    section: Section
    rankings: Sequence[Ranking]

    @property
    def held_out(self) -> bool:
        return self.section.split is Split.HELD_OUT


def choose_front_data(rankings: Mapping[Section, Sequence[Ranking]]) -> list[FrontData]:
    """Development data comes first, and then the held-out."""
    chosen = []
    for section in _front_sections(list(rankings)):
        by_normalize = group_by(rankings[section], lambda ranking: ranking.table.normalize)
        chosen += [FrontData("", section, members) for members in by_normalize.values()]
    chosen.sort(key=lambda data: data.held_out)

    headings = {data: _heading(data, chosen) for data in chosen}
    repeats = Counter((headings[data], data.held_out) for data in chosen)
    named = []
    for data in chosen:
        heading = headings[data]
        if repeats[heading, data.held_out] > 1:
            heading = ", ".join([data.section.title, *_normalize(data)])
        named.append(replace(data, heading=heading))
    return named


def _front_sections(sections: Sequence[Section]) -> list[Section]:
    """Those that say the most about methods, among the ones that the records make."""

    def weakness(section: Section) -> tuple[bool, bool, bool]:
        few_videos = section.videos is not None and section.videos < _FEWEST_VIDEOS
        return not section.has_features, section.example.dataset.synthetic, few_videos

    least = min(map(weakness, sections), default=None)
    candidates = [section for section in sections if weakness(section) == least]

    # A run on development and held-out tasks together adds nothing to the tables of each.
    by_split = group_by(candidates, lambda section: section.split)
    held_out = by_split.pop(Split.HELD_OUT, [])
    split_up = {section.example.dataset.name for section in held_out}
    mixed = [it for it in by_split.get(Split.MIXED, []) if it.example.dataset.name not in split_up]
    return [*_fullest([*by_split.get(Split.DEVELOPMENT, []), *mixed]), *_fullest(held_out)]


def _fullest(sections: Sequence[Section]) -> list[Section]:
    """Data on which few methods ran would leave all the others without a mean."""
    most = max(map(_count_methods, sections), default=0)
    full = [section for section in sections if 2 * _count_methods(section) >= most]
    return [one for one in full if not any(_is_part_of(one, other) for other in full)]


def _is_part_of(one: Section, other: Section) -> bool:
    """Such as the tasks that a search didn't use up."""
    part, whole = one.tables[0], other.tables[0]
    return part.labels < whole.labels and part.features <= whole.features


def _count_methods(section: Section) -> int:
    return len({row.example.method.name for row in section.rows})


def _heading(data: FrontData, every: Sequence[FrontData]) -> str:
    """The dataset, and its features if it has several kinds."""
    dataset = data.section.example.dataset
    namesakes = [
        it.section.example.dataset
        for it in every
        if it.section.example.dataset.name == dataset.name
    ]
    parts = [about().dataset(dataset.name).title]
    if any(other.features != dataset.features for other in namesakes):
        parts.append(about().features(dataset.name, dataset.features).short)
    return ", ".join([*parts, *_normalize(data)])


def _normalize(data: FrontData) -> list[str]:
    normalize = data.rankings[0].table.normalize
    return [] if normalize in (None, DEFAULT_NORMALIZE) else [f"normalize {normalize}"]
