"""dataset.yaml, which any dataset's folder may hold."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from procbench import InputError, io

SETTINGS_FILE = "dataset.yaml"

Rate = Annotated[float, Field(gt=0, le=10_000)]
RowCount = Annotated[int, Field(ge=1)]


class TaskSettings(BaseModel):
    """What dataset.yaml says of one task."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True
    )

    steps: tuple[str, ...] = ()
    """The order in which its steps are numbered."""
    groups: dict[str, str] = Field(default_factory=dict)
    """The person of each video."""
    fps: dict[str, Rate] = Field(default_factory=dict)
    """The rate of each video, where the dataset states none for all."""


class DatasetSettings(io.LabelOptions):
    """The content of dataset.yaml."""

    format_version: Literal[1] = 1
    fps: Rate | None = None
    segment_rows: RowCount | None = None
    features: str | None = None
    background: tuple[str, ...] | None = None
    synthetic: bool = False
    supervised_features: bool = False
    tasks: dict[str, TaskSettings] = Field(default_factory=dict)

    def of_task(self, name: str) -> TaskSettings:
        return self.tasks.get(name) or TaskSettings()

    @field_validator("fps", mode="before")
    @classmethod
    def _accept_comma_in_fps(cls, value: object) -> object:
        return value.replace(",", ".") if isinstance(value, str) else value

    @field_validator("background", mode="before")
    @classmethod
    def _accept_command_line_form(cls, value: object) -> object:
        """`a, b` and `none` mean what they mean after `-o background=`."""
        if not isinstance(value, str | int):
            return value
        text = str(value)
        if text.lower() == "none":
            return []
        return [name.strip() for name in text.split(",")]


def read_settings(*folders: Path) -> DatasetSettings:
    """Merge the settings of several folders. An earlier folder overrides a later one."""
    values: dict[str, Any] = {}
    for folder in reversed(dict.fromkeys(folders)):
        path = folder / SETTINGS_FILE
        if path.is_file():
            values.update(_read_stated_values(path))
    return DatasetSettings.model_validate(values)


def _read_stated_values(path: Path) -> dict[str, Any]:
    content = io.read_yaml(path)
    if content is None:
        return {}
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected lines such as `fps: 2`.")
    try:
        return DatasetSettings.model_validate(content).model_dump(exclude_unset=True)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"]
        if first["type"] == "extra_forbidden":
            cause = f"unknown key; known are {', '.join(DatasetSettings.model_fields)}"
        raise InputError(f"{path}: {first['loc'][0]}: {cause}.") from None
