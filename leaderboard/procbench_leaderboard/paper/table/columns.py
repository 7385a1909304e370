"""Chooses a table's columns, and gives each a heading that tells it from the others."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from procbench import TRACKS, InputError
from procbench_leaderboard.paper.naming import DisplayNames
from procbench_leaderboard.ranking.sections import Section, make_sections
from procbench_leaderboard.ranking.standings import choose_metric
from procbench_leaderboard.ranking.tables import Table
from procbench_leaderboard.ranking.tuning import Split
from procbench_leaderboard.selection import (
    HELD_OUT,
    Selection,
    asked_split,
    names_dataset,
    names_row,
    not_found,
)
from procbench_leaderboard.text import first_few, format_pairs

log = logging.getLogger("procbench")


@dataclass(frozen=True, eq=False)
class Source:
    """Where one column's scores come from."""

    table: Table
    metric: str
    data: str
    """The dataset, with its features and options where they are needed to tell it apart."""
    setting: str
    """The track and its settings, as far as they differ between columns."""
    task: str | None
    """None for the mean over tasks."""


def choose_sources(selection: Selection, metrics: Sequence[str], by_task: bool) -> list[Source]:
    sections = _on_chosen_tracks(_in_asked_order(selection), selection)
    tables = [table for section in sections for table in section.tables]
    sources = []
    for section in sections:
        data = _data_name(section, sections)
        for table in section.tables:
            setting = _setting_name(table, tables)
            for task in (*table.tasks, None) if by_task else (None,):
                part = table if task is None else table.on_task(task)
                for metric in metrics or [choose_metric(table)]:
                    if any(row.score(metric) is not None for row in part.rows):
                        sources.append(Source(part, metric, data, setting, task))
    for metric in metrics:
        if not any(source.metric == metric for source in sources):
            known = {name for table in tables for row in table.rows for name in row.metrics}
            missing = not_found("metric", metric, known - {metric})
            raise InputError(f"{missing} `procbench run --metrics` adds others.")
    return sources


def headings(sources: Sequence[Source], names: DisplayNames) -> list[tuple[str, ...]]:
    """For each column, a text for each line of the header."""
    lines = [[_shown_data(source, names) for source in sources]]
    if any(source.setting for source in sources):
        lines.append([names.of(source.setting) for source in sources])
    if any(source.task is not None for source in sources):
        lines.append([names.of(source.task or "Mean") for source in sources])
    if len({source.metric for source in sources}) > 1:
        lines.append([names.of(source.metric) for source in sources])
    return list(zip(*lines, strict=True))


def _shown_data(source: Source, names: DisplayNames) -> str:
    dataset = source.table.example.dataset.name
    for_dataset = names.of(dataset) + source.data.removeprefix(dataset)
    for_column = names.of(source.data)
    return for_dataset if for_column == source.data else for_column


def _in_asked_order(selection: Selection) -> list[Section]:
    def place(section: Section) -> int:
        held_out = section.split is Split.HELD_OUT
        for index, name in enumerate(selection.datasets):
            if names_dataset(name, section.example) and asked_split(name) in (None, held_out):
                return index
        return len(selection.datasets)

    return sorted(make_sections(selection.records), key=place)


def _on_chosen_tracks(sections: Sequence[Section], selection: Selection) -> list[Section]:
    """Tracks have few methods in common, so a table holds no more of them than was asked for."""
    tables = [table for section in sections for table in section.tables]
    present = [name for name in TRACKS if any(table.track.name == name for table in tables)]
    chosen = set(selection.tracks)
    if not chosen:
        for method in selection.methods:
            with_it = [it for it in tables if any(names_row(method, row) for row in it.rows)]
            chosen.add(min((table.track.name for table in with_it), key=present.index))
    chosen = chosen or {present[0]}
    left_out = [name for name in present if name not in chosen]
    if left_out:
        log.warning("The table leaves out %s. Choose with --track.", " and ".join(left_out))

    kept = []
    for section in sections:
        own = tuple(table for table in section.tables if table.track.name in chosen)
        if own:
            kept.append(replace(section, tables=own))
    return kept


def _data_name(section: Section, sections: Sequence[Section]) -> str:
    """The dataset, with only those details that tell the section from the others."""
    name = section.example.dataset.name
    alike = [it for it in sections if it is not section and it.example.dataset.name == name]
    details = []
    for index, detail in enumerate(_details(section)):
        still_alike = [other for other in alike if _details(other)[index] == detail]
        if detail and still_alike != alike:
            details.append(detail)
        alike = still_alike
    if alike:
        return section.title
    return f"{name} ({', '.join(details)})" if details else name


def _details(section: Section) -> list[str]:
    dataset = section.example.dataset
    tasks = section.tables[0].tasks
    return [
        dataset.features if section.has_features else "labels only",
        ", ".join(format_pairs(dataset.options)),
        HELD_OUT if section.split is Split.HELD_OUT else "",
        first_few(tasks) if len(tasks) < dataset.tasks else "",
    ]


def _setting_name(table: Table, tables: Sequence[Table]) -> str:
    if len({other.track.name for other in tables}) > 1:
        return table.title
    if len({other.title for other in tables}) > 1:
        return ", ".join([table.varied_setting, *table.other_settings])
    return ""
