"""What a user can state about label files that don't say it themselves."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, field_validator

from procbench.contracts.options import Options

Unit = Literal["seconds", "milliseconds", "frames"]
Rate = Annotated[float, Field(ge=1e-6, le=1e6)]

ROLES = ("step", "start", "end", "duration", "time", "frame", "video", "tier", "status")
IGNORED = "-"


class LabelOptions(Options):
    """How to read label files that don't settle their own meaning. A header that does, wins."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    unit: Unit | None = None
    """What the times count: seconds, milliseconds or frames."""
    frame_rate: Rate | None = None
    """Frames a second, for spans in frames. By default, the video file's own frame times."""
    first_frame: Annotated[int, Field(ge=0, le=1)] | None = None
    """The number of a video's first frame. By default 0 if a file has a frame 0, or else 1."""
    end_frame: Literal["inclusive", "exclusive"] | None = None
    """Whether a span's end is its last frame, as by default, or the frame after it."""
    label_fps: Rate | Literal["fit"] | None = None
    """Labels a second, where that isn't the features' rate. `fit` spreads them over the video."""
    columns: tuple[str, ...] = ()
    """What a table's columns hold: all in order, as in start,end,step,- or some by their heading
    or number, as in step=narration. The role - skips a column."""
    tier: str | None = None
    """The tier, subject or attribute that holds the steps, where a file has several."""

    @field_validator("frame_rate", "label_fps", mode="before")
    @classmethod
    def _accept_decimal_comma(cls, value: object) -> object:
        return value.replace(",", ".") if isinstance(value, str) else value

    @field_validator("columns", mode="before")
    @classmethod
    def _accept_text_or_mapping(cls, value: object) -> object:
        if isinstance(value, Mapping):
            return [f"{role}={heading}" for role, heading in value.items()]
        if value is None or (isinstance(value, str) and value.lower() in ("", "none")):
            return []
        if isinstance(value, str) and not value.startswith("["):
            return [part.strip() for part in value.split(",")]
        return value

    @field_validator("columns")
    @classmethod
    def _check_roles(cls, columns: tuple[str, ...]) -> tuple[str, ...]:
        if len({"=" in column for column in columns}) > 1:
            raise ValueError("give either every column in order, or role=heading for some")
        roles = [column.partition("=")[0].strip() for column in columns]
        for role in roles:
            if role not in (*ROLES, IGNORED):
                raise ValueError(f"{role!r} is not one of {', '.join(ROLES)} and {IGNORED}")
            if role not in ("step", IGNORED) and roles.count(role) > 1:
                raise ValueError(f"only one column can be the {role}")
        return columns
