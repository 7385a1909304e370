"""The command that makes a record's row again."""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from procbench.results.record import Record


def run_command(record: Record, method: str, metrics: tuple[str, ...]) -> str:
    settings = record.settings
    words = ["procbench", "run", "--method", method, *_data_words(record)]
    words += _flags(
        steps=settings.steps,
        seen=settings.seen,
        folds=settings.folds,
        seeds=record.seeds if record.seeds > 1 else None,
        normalize=None if settings.normalize == "center" else settings.normalize,
        metrics=",".join(metrics) or None,
    )
    return shlex.join(words + _pairs("-p", record.method.params))


def score_command(record: Record, predictions: Path, metrics: tuple[str, ...]) -> str:
    words = ["procbench", "score", portable(predictions), *_data_words(record)]
    words += _flags(
        steps=record.settings.steps, metrics=",".join(metrics) or None, name=record.method.name
    )
    return shlex.join(words)


def portable(path: Path) -> str:
    """Relative to the working folder where it lies inside it, and otherwise its name alone."""
    path, here = path.resolve(), Path.cwd().resolve()
    return path.relative_to(here).as_posix() if path.is_relative_to(here) else path.name


def _data_words(record: Record) -> list[str]:
    tasks = ",".join(record.cohort) if len(record.cohort) < record.dataset.tasks else None
    return _flags(dataset=record.dataset.name, task=tasks) + _pairs("-o", record.dataset.options)


def _flags(**values: Any) -> list[str]:
    given = {name: value for name, value in values.items() if value is not None}
    return [word for name, value in given.items() for word in (f"--{name}", str(value))]


def _pairs(flag: str, values: Mapping[str, Any]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}={spell(value)}")]


def spell(value: Any) -> str:
    """A value as `-p` and `-o` read it."""
    if value is None or value == []:
        return "none"
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ",".join(map(spell, value))
    return value if isinstance(value, str) else json.dumps(value)
