"""The board as CSV: a line for each row of each table, with scores as fractions."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from procbench_leaderboard.ranking.rows import canonical
from procbench_leaderboard.ranking.standings import Ranking, steady
from procbench_leaderboard.ranking.tables import Section
from procbench_leaderboard.render.cells import tags, told
from procbench_leaderboard.render.escape import csv_cell

# It has no comments, so its first columns are how we know a file as ours.
SIGNATURE = "data,dataset,options,features,synthetic,supervised_features,track,"
_COLUMNS = (
    SIGNATURE + "steps,seen,folds,normalize,method,params,marks,told,seeds,seconds,problems,"
    "rank_by,rank,score,seed_sd,low,high,gap,gap_margin,verdict,command"
).split(",")


def write_csv(rankings: Mapping[Section, Sequence[Ranking]]) -> str:
    lines = [
        line for section in rankings for it in rankings[section] for line in _lines(section, it)
    ]
    metrics = sorted({name for line in lines for name in line}.difference(_COLUMNS))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, _COLUMNS + metrics))
    writer.writerows([_cell(line.get(name)) for name in _COLUMNS + metrics] for line in lines)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{steady(value):.6f}"
    return csv_cell(value) if isinstance(value, str) else value


def _lines(section: Section, ranking: Ranking) -> Iterator[dict[str, Any]]:
    table = ranking.table
    dataset, settings = table.example.dataset, table.example.settings
    for standing in ranking.standings:
        row = standing.row
        low, high = standing.interval or (None, None)
        yield {name: row.score(name) for name in row.metrics} | {
            "data": section.title,
            "dataset": dataset.name,
            "options": canonical(dataset.options),
            "features": dataset.features if table.features else None,
            "synthetic": dataset.synthetic,
            "supervised_features": bool(table.features) and dataset.supervised_features,
            "track": table.example.track,
            "steps": settings.steps,
            "seen": settings.seen,
            "folds": settings.folds,
            "normalize": table.normalize,
            "method": row.example.method.name,
            "params": canonical(row.example.method.params),
            "marks": "; ".join(tags(row)),
            "told": told(row),
            "seeds": len(row.seeds),
            "seconds": row.seconds,
            "problems": "; ".join(row.problems),
            "rank_by": ranking.metric,
            "rank": standing.rank,
            "score": standing.score,
            "seed_sd": row.spread(ranking.metric),
            "low": low,
            "high": high,
            "gap": standing.gap,
            "gap_margin": standing.gap_margin,
            "verdict": standing.verdict,
            "command": " && ".join(row.commands),
        }
