"""Reads label files whose steps have been renamed since, also to names that other steps had."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

from procbench import InputError
from procbench_discover.labels import LabelFile
from procbench_discover.naming import shared_seconds
from procbench_discover.procedure import Procedure, Step


@dataclass(frozen=True)
class KnownFile:
    """A label file as a run last read it."""

    sha256: str = ""
    videos: tuple[str, ...] = ()
    renamed: dict[str, str] = field(default_factory=dict)
    """What its names for the steps have become."""
    names: tuple[str, ...] = ()
    """Its spans' names, in the order in which they first occur."""


class Renames:
    """A name alone doesn't tell its step: after a swap, A is one step's name and was another's."""

    def __init__(
        self, folder: Path, known: Mapping[str, KnownFile], written_names: Sequence[str]
    ) -> None:
        self._folder = folder.resolve()
        self._known = dict(known)
        """By the path from `folder`. The latest to be read come last."""
        self._written_names = written_names

    def record(self, old_names: Sequence[str], steps: Sequence[Step]) -> None:
        """Follow the steps that had these names, in this order, and now have others."""
        pairs = zip(old_names, steps, strict=False)
        new_names = {old: step.name for old, step in pairs if old in step.former_names}
        for key, known in self._known.items():
            followed = {name: new_names.get(old, old) for name, old in known.renamed.items()}
            self._known[key] = replace(known, renamed=new_names | followed)

    def known_after_writing(self, written: Collection[str]) -> dict[str, KnownFile]:
        """A written file has the current names. The one that was there may turn up elsewhere."""
        kept = {}
        for key, known in self._known.items():
            if key not in written:
                kept[key] = known
            elif known.sha256:
                kept[known.sha256] = replace(known, videos=())
        return kept

    def with_current_names(
        self, files: Sequence[LabelFile], earlier: Procedure | None
    ) -> tuple[list[LabelFile], list[str]]:
        """The files under the names that `earlier` has. Also notes on names with two meanings."""
        parts_by_key = defaultdict(list)
        for file in files:
            parts_by_key[self._key(file.path)].append(file)
        new_keys = self._remember(parts_by_key, earlier)
        if earlier is None:
            return list(files), []
        self.record(self._written_names, earlier.steps)

        current = _as_read({old: step.name for step in earlier.steps for old in step.former_names})
        current |= _as_read({step.name: step.name for step in earlier.steps})
        updated = []
        notes = []
        for key, parts in parts_by_key.items():
            file = parts[0]
            names = current | _as_read(self._known[key].renamed)
            matched = [part for part in parts if part.is_matched]
            # A file whose recordings are all missing may have been brought up to date too.
            judged = matched or parts
            used = list(dict.fromkeys(span.name for part in judged for span in part.spans))
            changed = [name for name in used if names.get(name) != current.get(name)]
            agreement = partial(_agreement, judged, earlier)
            is_new = key in new_keys
            # Whoever edited the file may have brought its names up to date.
            if changed and is_new and agreement(current) > agreement(names):
                names = current
                self._known[key] = replace(self._known[key], renamed={})
                notes.append(f"{file.path.name} is now read with the steps' current names.")
            elif changed and matched:
                pairs = [f"{old} as {names[old]}" for old in used if names.get(old, old) != old]
                notes.append(
                    f"{file.path.name} has the names from before a renaming, and is read "
                    f"so: {', '.join(pairs)}."
                )
            elif matched and not file.is_edit and (is_new or _adds_recording(parts, earlier)):
                notes += _notes_on_new_file(file, used, earlier.steps)
            if matched:
                notes += _check_unmixed(file, used, names, earlier.steps)
            updated += [_with_names(part, names) for part in parts]
        return updated, notes

    def _remember(
        self, parts_by_key: Mapping[str, Sequence[LabelFile]], earlier: Procedure | None
    ) -> set[str]:
        """Store each file with the renamings that it had. The keys of the new and changed ones."""
        checksums = {
            key: hashlib.sha256(parts[0].path.read_bytes()).hexdigest()
            for key, parts in parts_by_key.items()
        }
        before = {key: self._recall(key, parts, checksums) for key, parts in parts_by_key.items()}
        new_keys = {key for key in parts_by_key if before[key].sha256 != checksums[key]}
        for key, parts in parts_by_key.items():
            known = before[key]
            names = _names_in_order(parts)
            renamed = known.renamed
            has_changed = key in new_keys and known.sha256 != ""
            # A change may have brought its names up to date. If the last run can't tell, the
            # file's own earlier names must.
            if has_changed and not _can_be_compared(parts, earlier):
                renamed = renamed if _still_has_old_names(names, known) else {}
            videos = tuple(part.video for part in parts)
            self._known.pop(key, None)
            self._known[key] = KnownFile(checksums[key], videos, renamed, names)
        return new_keys

    def _key(self, path: Path) -> str:
        """Relative, so that the output and the labels can be moved together."""
        path = path.parent.resolve() / path.name
        if path.drive == self._folder.drive:
            path = Path(os.path.relpath(path, self._folder))
        return path.as_posix()

    def _recall(
        self, key: str, parts: Sequence[LabelFile], checksums: Mapping[str, str]
    ) -> KnownFile:
        """The known file with these bytes, or else at this path, or else for these recordings."""
        videos = {part.video for part in parts}
        takes = _takes(videos)
        is_edit = any(part.is_edit for part in parts)
        best = KnownFile()
        best_match = (False, False, False)
        for known_key, known in reversed(self._known.items()):
            same_takes = not takes.isdisjoint(_takes(known.videos))
            has_moved = checksums.get(known_key) != known.sha256
            match = (
                # A copy for another recording is a new file, as is a table with only other ones.
                known.sha256 == checksums[key] and (same_takes or has_moved),
                known_key == key and (same_takes or is_edit),
                # An edit starts from the names that we wrote, whatever other files have.
                not is_edit and not videos.isdisjoint(known.videos),
            )
            if match > best_match:
                best, best_match = known, match
        return best


def _takes(videos: Iterable[str]) -> set[str]:
    """Of alice/take1, take1: recordings may be moved into folders."""
    return {video.rpartition("/")[2] for video in videos}


def _names_in_order(parts: Sequence[LabelFile]) -> tuple[str, ...]:
    names = []
    for part in sorted(parts, key=lambda part: part.video):
        names += [span.name for span in sorted(part.spans, key=lambda span: span.start)]
    return tuple(dict.fromkeys(names))


def _still_has_old_names(names: Sequence[str], known: KnownFile) -> bool:
    """Whether a changed file's names are more like those that it had than like their renamings."""
    renamed = _as_read(known.renamed)
    current = [renamed.get(name, name) for name in known.names]
    like_old = SequenceMatcher(a=names, b=known.names).ratio()
    return like_old > SequenceMatcher(a=names, b=current).ratio()


def _can_be_compared(parts: Sequence[LabelFile], earlier: Procedure | None) -> bool:
    """Whether a file is the output's, or has spans for a recording of the last run."""
    if any(part.is_edit for part in parts):
        return True
    last_run = _takes(timeline.name for timeline in earlier.timelines) if earlier else set()
    return not last_run.isdisjoint(_takes(part.video for part in parts if part.spans))


def _as_read(names: Mapping[str, str]) -> dict[str, str]:
    """Spreadsheets and the readers both take an operation's number, such as 010, for 10."""
    return {old.lstrip("0"): new for old, new in names.items() if old.isdecimal()} | dict(names)


def _with_names(file: LabelFile, names: Mapping[str, str]) -> LabelFile:
    spans = [replace(span, name=names.get(span.name, span.name)) for span in file.spans]
    return replace(file, spans=tuple(spans))


def _agreement(parts: Sequence[LabelFile], earlier: Procedure, names: Mapping[str, str]) -> float:
    """The seconds in which a file, read with these names, has the step that the last run had."""
    step_of_name = {step.name: index for index, step in enumerate(earlier.steps)}
    timelines = {timeline.name: timeline for timeline in earlier.timelines}
    seconds = 0.0
    for part in parts:
        for span in _with_names(part, names).spans:
            if part.video in timelines and span.name in step_of_name:
                before = timelines[part.video].spans_of(step_of_name[span.name])
                seconds += sum(shared_seconds(each, span) for each in before)
    return seconds


def _adds_recording(parts: Sequence[LabelFile], earlier: Procedure) -> bool:
    videos = {timeline.name for timeline in earlier.timelines}
    return any(part.is_matched and part.video not in videos for part in parts)


def _reused_names(steps: Sequence[Step]) -> set[str]:
    """Former names that are also current ones, or that several steps have had."""
    holders = Counter(old for step in steps for old in set(step.former_names))
    current = {step.name for step in steps}
    return {old for old, count in holders.items() if count > 1 or old in current}


def _notes_on_new_file(file: LabelFile, used: Sequence[str], steps: Sequence[Step]) -> list[str]:
    """Nothing tells whether it was written before a renaming or after."""
    doubtful = sorted(_reused_names(steps).intersection(used))
    if not doubtful:
        return []
    return [
        f"{file.path.name} is read with the steps' current names. If it is from before a "
        f"renaming, correct these in it: {', '.join(doubtful)}."
    ]


def _check_unmixed(
    file: LabelFile, used: Sequence[str], names: Mapping[str, str], steps: Sequence[Step]
) -> list[str]:
    """Notes on two names for one step. An error if one of them could as well be another step's."""
    notes = []
    reused = _reused_names(steps)
    for step in steps:
        aliases = [name for name in used if names.get(name) == step.name]
        if len(aliases) > 1 and reused.intersection(aliases):
            raise InputError(
                f"{file.path} has both {aliases[0]} and {aliases[1]}, which since a renaming may "
                f"be one step or two. Use the current names throughout: "
                f"{', '.join(each.name for each in steps)}."
            )
        if len(aliases) > 1:
            notes.append(
                f"{file.path.name} has both {aliases[0]} and {aliases[1]}, which are read as one "
                "step, since one was renamed to the other."
            )
    return notes
