"""The output folder. It remembers what was written, so that no edit of the user's is lost."""

import hashlib
import itertools
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from procbench import InputError, atomic_write, io
from procbench_discover.document import read_document
from procbench_discover.editors import LABEL_STUDIO_TASKS
from procbench_discover.exports import span_files
from procbench_discover.labels import LabelFile, read_spans_by_video
from procbench_discover.naming import with_former_names
from procbench_discover.renames import KnownFile, Renames
from procbench_discover.spreadsheets import with_original_names, without_quote

_CHECKSUMS_FILE = "checksums.json"
_KEPT_FOLDER = "kept"
_SHARED_SPAN_FILES = ("steps.csv", LABEL_STUDIO_TASKS)
_VIDEO_SPAN_FILES = {"steps": (".csv", ".vtt"), "elan": (".eaf",)}


class _Written(BaseModel, defer_build=True):
    """One file as we wrote it."""

    sha256: list[str]
    """Two while it is being replaced, so that an interrupted run doesn't look like an edit."""
    spans: dict[str, str] = {}
    """A checksum of each video's spans, to tell which the user has changed."""


class _Checksums(BaseModel, defer_build=True):
    format_version: Literal[1] = 1
    files: dict[str, _Written]
    step_names: list[str] = []
    """As in procedure.json, to tell which the user has renamed there."""
    label_files: dict[str, KnownFile] = {}
    renamed: dict[str, dict[str, str]] = Field(default={}, exclude=True)
    """The older form of `label_files`, by an edited file's name or by labels/<recording>."""

    def known_files(self) -> dict[str, KnownFile]:
        known = {}
        # Of two for one recording the later counts, which must be that of --labels.
        for key in sorted(self.renamed, key=lambda key: key.startswith("labels/")):
            if key.startswith("labels/"):
                videos = [key.removeprefix("labels/")]
            else:
                videos = list(self.files[key].spans) if key in self.files else [_video_of(key)]
            known[key] = KnownFile(videos=tuple(videos), renamed=self.renamed[key])
        return known | self.label_files


class OutputFolder:
    """A changed file with other spans stays, and is a label. Any other moves to kept/."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.earlier = read_document(path)
        checksums = self._read_checksums()
        if self.earlier is not None:
            procedure = with_former_names(self.earlier.procedure, checksums.step_names)
            self.earlier = replace(self.earlier, procedure=procedure)
        self._earlier_known = checksums.known_files()
        self.renames = Renames(path, self._earlier_known, checksums.step_names)
        self._written = checksums.files
        self._edited: set[str] = set()

    def read_edits(self, videos: Collection[str]) -> list[LabelFile]:
        """The spans that the user has changed, also for recordings that are now gone."""
        edits = []
        for name in self._present_span_files():
            written = self._written.get(name)
            if written is None and name not in _SHARED_SPAN_FILES and _video_of(name) not in videos:
                continue  # A file of the user's own, such as notes.
            if self._is_as_written(name):
                continue
            before = written.spans if written else {}
            path = self.path / name
            try:
                spans_by_video = _read_spans(path, name)
                if name in _SHARED_SPAN_FILES:
                    spans_by_video = with_original_names(path, spans_by_video, before, videos)
            except InputError as error:
                raise InputError(f"{error} Correct the file, or delete it.") from None
            for video in dict.fromkeys([*spans_by_video, *before]):
                spans = spans_by_video.get(video, ())
                if _spans_checksum(spans) != before.get(video):
                    edits.append(LabelFile(path, video, spans, is_edit=True))
                    self._edited.add(name)
        return edits

    def write(self, files: Mapping[str, bytes], step_names: Sequence[str]) -> list[str]:
        """Replace what the last run wrote. Returns messages on the files that were changed."""
        files = {name: content for name, content in files.items() if name not in self._edited}
        written = {name: _describe(name, content) for name, content in files.items()}
        written |= {name: self._written[name] for name in self._edited & self._written.keys()}
        # Names come from the disk, so that a changed checksums.json can't point outside it.
        present = [path.relative_to(self.path).as_posix() for path in self.path.rglob("*.*")]
        ours = (files.keys() | self._written.keys()) - self._edited
        replaced = sorted(name for name in present if name in ours)
        messages = [self._set_aside(name) for name in replaced if not self._is_as_written(name)]
        for name in sorted(self._edited.intersection(_SHARED_SPAN_FILES)):
            messages.append(f"{name} stays as you edited it. The files in steps/ are up to date.")

        either = dict(self._written)
        for name, new in written.items():
            old = self._written.get(name, new)
            either[name] = _Written(sha256=[*old.sha256, *new.sha256], spans=new.spans)
        self._write_checksums(_Checksums(files=either, label_files=self._earlier_known))
        for name, content in files.items():
            with atomic_write(self.path / name) as file:
                file.write(content)
        for name in replaced:
            if name not in files:
                (self.path / name).unlink(missing_ok=True)
        known = self.renames.known_after_writing(files)
        self._write_checksums(
            _Checksums(files=written, step_names=list(step_names), label_files=known)
        )
        return messages

    def _present_span_files(self) -> Iterator[str]:
        for path in sorted(self.path.rglob("[!.]*.*")):
            name = path.relative_to(self.path).as_posix()
            if _holds_spans(name) and path.is_file():
                yield name

    def _is_as_written(self, name: str) -> bool:
        written = self._written.get(name)
        return written is not None and _checksum((self.path / name).read_bytes()) in written.sha256

    def _set_aside(self, name: str) -> str:
        first_choice = self.path / _KEPT_FOLDER / name
        target = first_choice
        for number in itertools.count(2):
            if not target.exists():
                break
            target = first_choice.with_stem(f"{first_choice.stem}-{number}")
        target.parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).rename(target)
        return f"{name} may hold changes of yours, so it was moved to {target}."

    def _read_checksums(self) -> _Checksums:
        path = self.path / _CHECKSUMS_FILE
        if path.is_file():
            try:
                return _Checksums.model_validate_json(path.read_bytes())
            except ValidationError:
                raise InputError(
                    f"{path} is damaged, or from a newer procbench. Delete it."
                ) from None
        if self.earlier is None:
            return _Checksums(files={})
        # 0.1.0 kept no checksums, but its span files follow from procedure.json.
        files = span_files(self.earlier.procedure)
        return _Checksums(files={name: _describe(name, content) for name, content in files.items()})

    def _write_checksums(self, checksums: _Checksums) -> None:
        with atomic_write(self.path / _CHECKSUMS_FILE) as file:
            file.write(checksums.model_dump_json(indent=1).encode())


def _holds_spans(name: str) -> bool:
    path = PurePosixPath(name)
    return name in _SHARED_SPAN_FILES or path.suffix in _VIDEO_SPAN_FILES.get(path.parts[0], ())


def _video_of(name: str) -> str:
    """Of steps/alice/take1.csv, alice/take1."""
    return name.partition("/")[2].rpartition(".")[0]


def _read_spans(path: Path, name: str) -> dict[str, tuple[io.Span, ...]]:
    if name in _SHARED_SPAN_FILES:
        return read_spans_by_video(path)
    if path.suffix == ".vtt":
        spans = [io.Span(cue.text, cue.start, cue.end) for cue in io.read_subtitles(path)]
    else:
        spans = [replace(span, name=without_quote(span.name)) for span in io.read_spans(path)]
    return {_video_of(name): tuple(spans)}


def _describe(name: str, content: bytes) -> _Written:
    written = _Written(sha256=[_checksum(content)])
    if _holds_spans(name):
        # Read back, so that the spans are spelled and rounded as those of an edited file will be.
        # The readers refuse some files without any span.
        with tempfile.TemporaryDirectory() as folder, suppress(InputError):
            path = Path(folder, f"spans{PurePosixPath(name).suffix}")
            path.write_bytes(content)
            for video, spans in _read_spans(path, name).items():
                written.spans[video] = _spans_checksum(spans)
    return written


def _spans_checksum(spans: Sequence[io.Span]) -> str:
    return _checksum(ascii(sorted((span.start, span.end, span.name) for span in spans)).encode())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
