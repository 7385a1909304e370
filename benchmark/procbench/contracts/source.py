"""Where a dataset comes from: the description behind `DatasetSpec.fetch`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from procbench.errors import InputError


@dataclass(frozen=True, kw_only=True)
class SourceFile:
    """One file of a dataset. It is used only if its size and checksum are as stated."""

    path: str
    """Where it goes in the dataset's folder, with forward slashes. A mirror has it there too."""
    url: str
    """Its official address, which should name a fixed version, such as a commit."""
    size: int
    """In bytes."""
    sha256: str
    """In hexadecimal."""
    tasks: tuple[str, ...] = ()
    """The tasks that need it, so that a suite fetches only its own. By default, all do."""
    held_out: bool = False
    """Whether it is fetched only for a suite that names one of its `tasks`."""

    def __post_init__(self) -> None:
        # Read as Windows would, which knows every separator and drive letter.
        path = PureWindowsPath(self.path)
        if not path.parts or path.anchor or ".." in path.parts:
            raise InputError(f"The file {self.path!r} would not be inside the dataset's folder.")


@dataclass(frozen=True, kw_only=True)
class Source:
    """What `procbench data fetch` shows, downloads and unpacks."""

    terms: str
    """Who made the data and on what conditions, shown before anything is downloaded."""
    size: str = "not stated"
    """How large the archives and what `finish` gets are, such as "2 GB"."""
    files: Sequence[SourceFile] = ()
    """The files to get one by one. With these, `archives` serve only where `--from` has them."""
    archives: Mapping[str, str] = field(default_factory=dict)
    """The address of each zip or tar archive, under the file name that a mirror has it by."""
    folder: str = ""
    """Of an archive that holds this folder, only the folder's content is unpacked."""
    finish: str | None = None
    """A "module:name" function of the dataset's folder, called after unpacking to get the rest.

    It returns one message for each thing that it couldn't get. If it has a parameter `cookies`,
    that takes the path of `--cookies`.
    """
    manual: str = ""
    """The steps that are left to the user, printed last."""
