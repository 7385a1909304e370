"""Fills a table of methods by datasets."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from procbench import InputError
from procbench_leaderboard.board.descriptions import tags
from procbench_leaderboard.board.notes import lacks_seeds
from procbench_leaderboard.paper.naming import DisplayNames, in_asked_order
from procbench_leaderboard.paper.table.cited import LATEX_KEY, place_scores, read_cited
from procbench_leaderboard.paper.table.columns import Source, choose_sources, headings
from procbench_leaderboard.paper.table.formats import PaperTable
from procbench_leaderboard.paper.table.parts import Column, Footnotes, Letters, Row, Score
from procbench_leaderboard.ranking.grouping import group_by
from procbench_leaderboard.ranking.rows import MethodRow
from procbench_leaderboard.ranking.standings import Standing, rank_table, scores_best_first
from procbench_leaderboard.rounding import without_noise
from procbench_leaderboard.selection import Names, Results, Selection, as_selection, split_names

SPREADS = {
    "seeds": "± is the standard deviation over seeds.",
    "interval": "± is half the width of the 95% interval.",
    "none": "",
}


def table(
    results: Selection | Results = "results",
    *,
    metrics: Names = None,
    by_task: bool = False,
    spread: str = "seeds",
    names: Mapping[str, str] | None = None,
    reported: str | Path | None = None,
    caption: str | None = None,
    label: str = "tab:results",
) -> PaperTable:
    """Make a table of methods by datasets, with the best in bold and its ties marked.

    Args:
        results: A results folder, several, records, or what `select` kept of them. Rows and
            columns follow the order of its `methods` and `datasets`.
        metrics: A column for each. By default, the metric that ranks.
        by_task: Whether each task also gets its own columns.
        spread: What follows ±: the deviation over `seeds`, the 95% `interval`, or `none`.
        names: What to show in place of the name of a method, row, dataset, task or metric.
        reported: A YAML file of figures from other papers, which join it marked as reported.
        caption: Plain text. By default, it names the metrics and the settings.
        label: For LaTeX's references.

    Returns:
        The table, which can be saved as LaTeX, Markdown or CSV.

    Raises:
        InputError: A metric or a name fits nothing, or the YAML file is wrong.

    Example:
        >>> from procbench_leaderboard import select, table
        >>> outcome = procbench.run("uniform", "demo", tasks="brew_coffee", out="results")
        >>> chosen = select("results", methods="constant,uniform")
        >>> made = table(chosen, names={"uniform": "Equal parts"})
        >>> [(row["name"], row["scores"][0]["mark"]) for row in made.as_dict()["rows"]]
        [('constant', None), ('Equal parts', 'best')]
        >>> made.save("results.tex")
    """
    if spread not in SPREADS:
        raise InputError(f"The spread can't be {spread!r}. Choose from: {', '.join(SPREADS)}.")
    if not re.fullmatch(LATEX_KEY, label):
        raise InputError(f"A label has only letters, digits and _:.+/-, unlike {label!r}.")
    selection = as_selection(results)
    sources = choose_sources(selection, split_names(metrics), by_task)
    if not sources:
        raise InputError("No row is complete, so there is no score. Choose its tasks with --task.")

    display = DisplayNames(names)
    footnotes = Footnotes()
    standings = {source: _standings(source) for source in sources}
    columns = [
        _column(source, heading, standings[source], footnotes)
        for source, heading in zip(sources, headings(sources, display), strict=True)
    ]
    rows = _own_rows(standings, selection.methods, spread, display, footnotes)
    if reported is not None:
        rows += _reported_rows(Path(reported), sources, display, footnotes)
    default_caption = _default_caption(sources, display)
    display.require_all_used()

    shows_spread = any(score and score.spread is not None for row in rows for score in row.scores)
    return PaperTable(
        caption=caption or default_caption,
        label=label,
        columns=columns,
        rows=rows,
        spread_note=SPREADS[spread] if shows_spread else "",
        footnotes=footnotes.by_letter,
    )


def _standings(source: Source) -> list[Standing]:
    """Best first. A metric that can't rank has no intervals, so only equal scores tie."""
    if source.metric in source.table.rankable:
        return list(rank_table(source.table, source.metric).standings)
    scores = scores_best_first(source.table.rows, source.metric)
    unscored = [Standing(row) for row in source.table.rows if row not in scores]
    return [*(Standing(row, score) for row, score in scores.items()), *unscored]


def _column(
    source: Source, heading: tuple[str, ...], standings: Sequence[Standing], footnotes: Footnotes
) -> Column:
    table = source.table
    dataset = table.example.dataset
    about_data = []
    if dataset.synthetic:
        about_data.append("synthetic data")
    if table.features and dataset.supervised_features:
        about_data.append("features that were trained on this data's labels")
    if len(table.labels) < dataset.tasks:
        about_data.append(f"on {len(table.labels)} of its {dataset.tasks} tasks")
    letters = [footnotes.letters(about_data), *[()] * (len(heading) - 1)]
    if any(it.score is not None and it.margin is None for it in standings):
        letters[-1] += footnotes.letters(["no intervals, so ties weren't tested"])
    return Column(dataset.name, table.title, source.task, source.metric, heading, tuple(letters))


def _own_rows(
    standings: Mapping[Source, Sequence[Standing]],
    methods: Sequence[str],
    spread: str,
    display: DisplayNames,
    footnotes: Footnotes,
) -> list[Row]:
    """In the order asked for, or else in that of the first column that has each."""
    scores: dict[MethodRow, dict[Source, Standing]] = {}
    for source, column in standings.items():
        for standing in column:
            scores.setdefault(standing.row, {})[source] = standing

    rows = []
    in_order = in_asked_order(scores, methods)
    for members in group_by(in_order, lambda row: (row.name, row.example.method.outside)).values():
        found = {source: it for row in members for source, it in scores[row].items()}
        marks = {source: _marks(standing, source) for source, standing in found.items()}
        # What holds in every column is said once, at the name.
        first_marks = next(iter(marks.values()))
        shared = [it for it in first_marks if all(it in each for each in marks.values())]
        name_letters = footnotes.letters(shared)
        cells: list[Score | None] = []
        for source, column in standings.items():
            if source in found:
                own = [it for it in marks[source] if it not in shared]
                if found[source].margin is not None and found[source].verdict is None:
                    own.append("not tested against the best, which is other code of this method")
                letters = footnotes.letters(own)
                cells.append(_score(found[source], column[0], source.metric, spread, letters))
            else:
                cells.append(None)
        rows.append(Row(members[0].name, display.of_row(members[0]), name_letters, tuple(cells)))
    return rows


def _marks(standing: Standing, source: Source) -> list[str]:
    """Those of the board's tags and cautions that bear on how a score is read."""
    row = standing.row
    devices = {record.device for record in row.records.values()}
    marks = [tag for tag in tags(row) if tag != "baseline" and tag not in devices]
    if standing.margin is not None and lacks_seeds(row, source.table):
        marks.append("one seed, so the tests leave out the luck of seeds")
    return marks


def _score(standing: Standing, best: Standing, metric: str, spread: str, letters: Letters) -> Score:
    if standing.score is None or best.score is None:
        return Score(None, letters=letters)
    spreads = {"seeds": standing.row.seed_deviation(metric), "interval": standing.margin}
    mark = None
    if without_noise(standing.score) == without_noise(best.score):
        mark = "best"
    elif standing.verdict == "tie":
        mark = "tie"
    return Score(standing.score, spreads.get(spread), mark, letters)


def _reported_rows(
    path: Path, sources: Sequence[Source], display: DisplayNames, footnotes: Footnotes
) -> list[Row]:
    rows = []
    for cited in read_cited(path):
        placed = place_scores(cited, sources)
        if placed:
            cells = tuple(Score(placed[it]) if it in placed else None for it in sources)
            letters = footnotes.letters([f"as reported in {cited.source}"])
            name = display.of(cited.method)
            rows.append(Row(cited.method, name, letters, cells, cited.source, cited.cite))
    return rows


def _default_caption(sources: Sequence[Source], display: DisplayNames) -> str:
    metrics = dict.fromkeys(display.of(source.metric) for source in sources)
    titles = {source.table.title for source in sources}
    tracks = dict.fromkeys(source.table.track.name for source in sources)
    subject = titles.pop() if len(titles) == 1 else " and ".join(tracks).capitalize()
    return f"{subject}: {', '.join(metrics)} in percent."
