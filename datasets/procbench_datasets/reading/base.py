"""What the adapters share: their options, and finding a layout near the folder that was given."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from procbench import Adapter, InputError, io

if TYPE_CHECKING:
    from procbench_datasets.video.decode import Probe

FEATURE_SUFFIXES = (".npy", ".npz", ".txt", ".csv")
SUBTITLE_SUFFIXES = (".srt", ".vtt")
SETTINGS_FILE = "dataset.yaml"

Rate = Annotated[float, Field(gt=0, le=10_000)]
Rows = Annotated[int, Field(ge=1)]


class Settings(BaseModel):
    """The content of dataset.yaml, which any dataset's folder may hold."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True
    )

    format_version: Literal[1] = 1
    fps: Rate | None = None
    segment_rows: Rows | None = None
    features: str | None = None
    background: tuple[str, ...] | None = None
    synthetic: bool = False

    @field_validator("fps", mode="before")
    @classmethod
    def _with_decimal_comma(cls, value: object) -> object:
        return value.replace(",", ".") if isinstance(value, str) else value

    @field_validator("background", mode="before")
    @classmethod
    def _as_on_the_command_line(cls, value: object) -> object:
        if not isinstance(value, str | int):
            return value
        return [] if str(value).lower() == "none" else [n.strip() for n in str(value).split(",")]


def read_settings(*folders: Path) -> Settings:
    """The settings of several folders, where the earlier has the last word."""
    values: dict[str, object] = {}
    for path in reversed([folder / SETTINGS_FILE for folder in dict.fromkeys(folders)]):
        if not path.is_file():
            continue
        content = io.read_yaml(path)
        if not isinstance(content, dict | None):
            raise InputError(f"{path}: expected lines such as `fps: 2`.")
        try:
            values |= Settings.model_validate(content or {}).model_dump(exclude_unset=True)
        except ValidationError as error:
            first = error.errors()[0]
            known = f"unknown key; known are {', '.join(Settings.model_fields)}"
            cause = known if first["type"] == "extra_forbidden" else first["msg"]
            raise InputError(f"{path}: {first['loc'][0]}: {cause}.") from None
    return Settings.model_validate(values) if values else Settings.model_construct()


class FileAdapter(Adapter):
    """The options of every dataset on disk."""

    background: tuple[str, ...] = io.DEFAULT_BACKGROUND
    """The labels that are no step, or none."""
    mismatch: Literal["error", "trim", "skip"] = "error"
    """What to do with a video whose files differ much in length."""


def locate(root: Path, holds: Callable[[Path], object], *, above: bool = True) -> Path | None:
    """The folder that `holds` a layout: `root`, else the one inside it, else the one above."""
    if holds(root):
        return root
    inside = [folder for folder in io.list_folders(root).values() if _quietly(holds, folder)]
    if len(inside) > 1:
        raise InputError(f"Both {inside[0]} and {inside[1]} hold data. Point --data at one.")
    parent = root.resolve().parent
    return inside[0] if inside else parent if above and _quietly(holds, parent) else None


def _quietly(holds: Callable[[Path], object], folder: Path) -> bool:
    """A neighbouring folder that can't be read is not the user's concern."""
    try:
        return bool(holds(folder))
    except (InputError, OSError):
        return False


def task_folders(root: Path, marks: Sequence[str]) -> dict[str, Path]:
    """The subfolders that hold one of `marks`, by name."""
    return {
        name: folder
        for name, folder in io.list_folders(root).items()
        if _quietly(lambda task: any((task / mark).exists() for mark in marks), folder)
    }


def files(folder: Path, suffixes: Sequence[str]) -> dict[str, Path]:
    """For each name, the file with the earliest of `suffixes`."""
    return {name: paths[0] for name, paths in io.list_files(folder, suffixes).items()}


def probe(path: Path) -> "Probe | None":
    """A video file's length and frame rate, or None without the `video` extra."""
    if find_spec("av") is None:
        return None
    from procbench_datasets.video import decode

    return decode.probe(path)


def read_numbered_spans(path: Path, steps: Sequence[str]) -> list[io.Span]:
    """Spans whose steps are given as numbers from 1, with their names."""
    names = {str(number): step for number, step in enumerate(steps, 1)}
    spans = io.read_spans(path)
    if unknown := [span.name for span in spans if span.name not in names]:
        raise InputError(f"{path}: step {unknown[0]!r} is not a number from 1 to {len(steps)}.")
    return [replace(span, name=names[span.name]) for span in spans]


def distinct(steps: Sequence[str]) -> list[str]:
    """Steps that share a name, such as two rounds of stirring, stay apart by their number."""
    seen = Counter(steps)
    return [step if seen[step] == 1 else f"{step} (#{n})" for n, step in enumerate(steps, 1)]


def slug(title: str) -> str:
    """A task name that needs no quotes on the command line."""
    return re.sub(r"\W+", "_", title.lower()).strip("_")
