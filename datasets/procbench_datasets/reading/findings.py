"""Collects what an adapter finds: an entry for each video, and every problem with the files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from procbench import InputError
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.notes import VideoNotes
from procbench_datasets.reading.settings import DatasetSettings

Content = TypeVar("Content")


@dataclass
class Findings:
    """An adapter fills this in, and `build_dataset` turns it into a dataset.

    A bad file becomes a line of `problems` and loading goes on, so that a user sees all of them
    at once. Read a video's files with `read`, then `add` its entry.
    """

    adapter: FileAdapter
    root: Path
    layout: str
    """The name of the layout that was found, for `data check`."""
    settings: DatasetSettings
    entries: list[VideoEntry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    video_notes: VideoNotes = field(default_factory=VideoNotes)
    step_order: dict[str, Sequence[str]] = field(default_factory=dict)
    """For the tasks whose dataset lists the steps, that list."""
    task_folders: dict[str, Path] = field(default_factory=dict)
    files: dict[tuple[str, str], list[Path]] = field(default_factory=dict)
    """The files of each task and video, for the adapters that name the unused ones."""
    unused: dict[Path, str] = field(default_factory=dict)
    """Why a file was passed over."""
    shared_labels: dict[Path, list[str]] = field(default_factory=dict)
    """For each file that may label several tasks, the videos that it names."""
    _next_entry_has_problem: bool = False

    @contextmanager
    def catch_problem(self) -> Iterator[None]:
        """Record an `InputError` as a problem, and go on after the block."""
        try:
            yield
        except InputError as error:
            self.problems.append(str(error))

    def read(self, reader: Callable[[Path], Content], path: Path | None) -> Content | None:
        """Read a file of the next entry. None if there is no such file, or it has a problem."""
        if path is None:
            return None
        try:
            return reader(path)
        except InputError as error:
            self._reject_next_entry(str(error))
            return None

    def single_file(self, paths: Sequence[Path]) -> Path | None:
        """The next entry's file of one kind, if it has any. Two are a problem."""
        if len(paths) > 1:
            self._reject_next_entry(f"{paths[0]} and {paths[1].name} are for one video. Keep one.")
        return paths[0] if paths else None

    def add(self, entry: VideoEntry, *, has_problem: bool = False) -> None:
        """Add an entry, unless one of its files had a problem."""
        if not has_problem and not self._next_entry_has_problem:
            self.entries.append(entry)
        self._next_entry_has_problem = False

    def leave_unused(self, path: Path, error: InputError) -> None:
        self.unused[path] = str(error).removeprefix(str(path)).lstrip(":, ").rstrip(".")

    def note_ignored_file(self, name: str) -> None:
        """Note a file that is not named like a video of this dataset."""
        self.video_notes.add("ignored", name)

    def note_coverage(self, published: int) -> None:
        """Note it if there are fewer videos than the published dataset has."""
        if self.settings.synthetic or self.problems:
            return
        found = len(self.entries)
        if 0 < found < published:
            self.notes.append(f"Coverage: found {found:,} of the {published:,} videos.")

    def require_rate(self) -> None:
        """Spans in seconds can't be laid on features of an unknown rate."""
        if self.settings.fps is None:
            option = ", or pass -o fps=2" if hasattr(self.adapter, "fps") else ""
            raise InputError(
                f"{self.root}: the features' rate is unknown. Put a line such as `fps: 2` (rows a "
                f"second) in dataset.yaml there{option}."
            )

    def _reject_next_entry(self, problem: str) -> None:
        self.problems.append(problem)
        self._next_entry_has_problem = True
