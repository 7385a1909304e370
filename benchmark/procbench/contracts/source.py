"""Where a dataset comes from: the description behind `DatasetSpec.fetch`."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Source:
    """What `procbench data fetch` shows, downloads and unpacks."""

    terms: str
    """Who made the data and on what conditions, shown before anything is downloaded."""
    size: str = "not stated"
    """How large the download is, such as "2 GB"."""
    archives: Mapping[str, str] = field(default_factory=dict)
    """The address of each zip or tar archive, under the file name that a mirror has it by."""
    folder: str = ""
    """Of an archive that holds this folder, only the folder's content is unpacked."""
    finish: str | None = None
    """A "module:name" function of the dataset's folder, called after unpacking to get the rest.

    It returns one message for each thing that it couldn't get.
    """
    manual: str = ""
    """The steps that are left to the user, printed last."""
