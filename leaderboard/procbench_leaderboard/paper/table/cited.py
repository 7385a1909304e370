"""Figures from other papers, which a user lists in a YAML file."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from procbench import InputError, io
from procbench_leaderboard.paper.table.columns import Source
from procbench_leaderboard.selection import same_name

LATEX_KEY = r"^[A-Za-z0-9_:.+/-]+$"
"""What may stand in \\label or \\cite, where nothing can be escaped."""

log = logging.getLogger("procbench")


def _as_percent(value: Any) -> Any:
    if value is None or isinstance(value, bool):
        raise ValueError("give a number in percent, with a decimal point and no comma")
    if isinstance(value, int | float) and 0 < value <= 1:
        raise ValueError(f"scores are in percent, so write {100 * value:g}, or else {value:g}%")
    return value.strip().removesuffix("%") if isinstance(value, str) else value


_Percent = Annotated[float, BeforeValidator(_as_percent), Field(ge=0, le=100)]


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)


class Cited(_Written):
    """One row of reported figures."""

    method: str = Field(min_length=1)
    source: str = Field(min_length=1)
    cite: str | None = Field(default=None, pattern=LATEX_KEY)
    scores: dict[str, dict[str, _Percent]]
    """By column, then by metric."""


class _CitedFile(_Written):
    format_version: Literal[1] = 1
    reported: list[Cited]


def read_cited(path: Path) -> list[Cited]:
    content = io.read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold a list of methods under the key `reported`.")
    try:
        return _CitedFile.model_validate(content).reported
    except ValidationError as error:
        first = error.errors()[0]
        keys = [f"entry {key + 1}" if isinstance(key, int) else key for key in first["loc"]]
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{path}: {', '.join(keys)}: {cause}.") from None


def place_scores(cited: Cited, sources: Sequence[Source]) -> dict[Source, float]:
    """Each figure as a fraction, in its column. One that has no column is warned of."""
    placed: dict[Source, float] = {}
    for key, scores in cited.scores.items():
        for metric, percent in scores.items():
            with_metric = [source for source in sources if same_name(metric, source.metric)]
            fitting = [it for it in with_metric if same_name(key, _full_key(it))]
            fitting = fitting or [it for it in with_metric if _abbreviates(key, it)]
            subject = f"{cited.method}'s reported {metric} on {key}"
            if len(fitting) > 1:
                choices = "; ".join(map(_full_key, fitting))
                raise InputError(f"{subject} fits several columns. Write one of: {choices}.")
            if not fitting:
                log.warning("The table has no column for %s.", subject)
            elif fitting[0] in placed:
                raise InputError(f"{subject} is given twice.")
            else:
                placed[fitting[0]] = percent / 100
    return placed


def _full_key(source: Source) -> str:
    return ", ".join(filter(None, [source.data, source.setting, source.task]))


def _abbreviates(key: str, source: Source) -> bool:
    """Whether it names the column by its data alone, or with a setting that all columns share."""
    table = source.table
    for data in (source.data, table.example.dataset.name):
        for setting in (None, table.varied_setting):
            if same_name(key, ", ".join(filter(None, [data, setting, source.task]))):
                return True
    return False
