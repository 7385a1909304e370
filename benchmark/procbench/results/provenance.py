"""The command that makes a record's row again."""

import csv
import io
import json
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from procbench.results.record import Search, UnitInfo
from procbench.results.scrubbing import escape_undecodable


def run_command(unit: UnitInfo, method: str, metrics: tuple[str, ...]) -> str:
    return shlex.join(["procbench", "run", *_run_words(unit, method, metrics)])


def tune_command(unit: UnitInfo, method: str, metrics: tuple[str, ...], search: Search) -> str:
    words = ["procbench", "tune", *_run_words(unit, method, metrics)]
    for name, values in search.grid.items():
        words += ["--grid", f"{name}={_comma_separated(map(format_value, values))}"]
    words += _flags(validate=_comma_separated(search.validation) or None, metric=search.metric)
    return shlex.join(words)


def _run_words(unit: UnitInfo, method: str, metrics: tuple[str, ...]) -> list[str]:
    """`method` is a registered name, or "path/to/file.py:Class"."""
    file, separator, name = method.rpartition(".py:")
    if separator:
        method = f"{portable(Path(f'{file}.py'))}:{name}"
    settings = unit.settings
    words = ["--method", method, *_data_words(unit)]
    words += _flags(
        steps=settings.steps,
        seen=settings.seen,
        labelled=settings.labelled,
        folds=settings.folds,
        seeds=unit.seeds if unit.seeds > 1 else None,
        normalize=None if settings.normalize == "center" else settings.normalize,
        metrics=",".join(metrics) or None,
    )
    return words + _pairs("-p", unit.method.params)


def score_command(
    unit: UnitInfo,
    predictions: Path,
    metrics: Iterable[str],
    options: Mapping[str, Any],
    seed: int | None,
) -> str:
    """`options` are those that only the predictions were read with."""
    words = ["procbench", "score", portable(predictions), *_data_words(unit)]
    words += _pairs("-o", options)
    words += _flags(
        steps=unit.settings.steps,
        metrics=",".join(metrics) or None,
        name=unit.method.name,
        seed=seed,
    )
    return shlex.join(words)


def portable(path: Path) -> str:
    """Relative to the working folder where it lies inside it, and otherwise its name alone."""
    path, here = path.resolve(), Path.cwd().resolve()
    shown = path.relative_to(here).as_posix() if path.is_relative_to(here) else path.name
    return escape_undecodable(shown)


def _data_words(unit: UnitInfo) -> list[str]:
    # Whoever repeats a suite's result may have the files of more tasks.
    names_tasks = unit.suite is not None or len(unit.cohort) < unit.dataset.tasks
    tasks = _comma_separated(unit.cohort) if names_tasks else None
    return _flags(dataset=unit.dataset.name, task=tasks) + _pairs("-o", unit.dataset.options)


def _comma_separated(names: Iterable[str]) -> str:
    """With quotes around a name that holds a comma, as `--task` reads it."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(names)
    return text.getvalue()


def _flags(**values: Any) -> list[str]:
    words = []
    for name, value in values.items():
        if value is not None:
            words += [f"--{name}", str(value)]
    return words


def _pairs(flag: str, values: Mapping[str, Any]) -> list[str]:
    words = []
    for pair in format_pairs(values):
        words += [flag, pair]
    return words


def format_pairs(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={format_value(value)}" for name, value in values.items()]


def format_value(value: Any) -> str:
    """Write a parameter or option as `-p` and `-o` read it.

    Args:
        value: A value of a record's `method.params` or `dataset.options`.

    Returns:
        The text that goes after `name=`.

    Example:
        >>> import procbench
        >>> [procbench.format_value(value) for value in ([64, 32], None, True)]
        ['64,32', 'none', 'true']
    """
    if value is None or value == []:
        return "none"
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ",".join(map(format_value, value))
    if isinstance(value, str):
        return value
    return json.dumps(value, sort_keys=True, ensure_ascii=False)
