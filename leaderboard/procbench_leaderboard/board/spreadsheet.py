"""The board as CSV: a line for each row of each table, with scores as fractions."""

import csv
import io
from collections.abc import Mapping, Sequence

from procbench_leaderboard.board.columns import csv_columns
from procbench_leaderboard.ranking.sections import Section
from procbench_leaderboard.ranking.standings import Ranking
from procbench_leaderboard.render.escape import csv_cell
from procbench_leaderboard.rounding import without_noise

# CSV has no comments, so its first columns are how we know a file as ours.
SIGNATURE = "data,dataset,options,features,synthetic,supervised_features,track,"


def board_csv(rankings: Mapping[Section, Sequence[Ranking]]) -> str:
    lines = []
    headings: list[str] = []
    metrics: set[str] = set()
    for section, section_rankings in rankings.items():
        for ranking in section_rankings:
            for standing in ranking.standings:
                columns = csv_columns(section, ranking, standing)
                scores = {metric: standing.row.score(metric) for metric in standing.row.metrics}
                lines.append({**scores, **columns})
                headings = list(columns)
                metrics.update(scores)
    headings += sorted(metrics.difference(headings))

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_format(heading) for heading in headings)
    for line in lines:
        writer.writerow(_format(line.get(heading)) for heading in headings)
    return text.getvalue()


def _format(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{without_noise(value):.6f}"
    if isinstance(value, str):
        return csv_cell(value)
    return value
