"""Reads label files whose steps have been renamed since, also to names that other steps had."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from procbench import InputError
from procbench_discover.labels import LabelFile
from procbench_discover.naming import shared_seconds
from procbench_discover.procedure import Procedure, Step


class Renames:
    """A name alone doesn't tell its step: after a swap, A is one step's name and was another's."""

    def __init__(self, by_file: Mapping[str, dict[str, str]], written_names: Sequence[str]) -> None:
        self.by_file = dict(by_file)
        """For each label file, what its names for the steps have become."""
        self._written_names = written_names

    def record(self, old_names: Sequence[str], steps: Sequence[Step]) -> None:
        """Follow the steps that had these names, in this order, and now have others."""
        pairs = zip(old_names, steps, strict=False)
        new_names = {old: step.name for old, step in pairs if old in step.former_names}
        for key, renamed in self.by_file.items():
            followed = {name: new_names.get(old, old) for name, old in renamed.items()}
            self.by_file[key] = new_names | followed

    def with_current_names(
        self, files: Sequence[LabelFile], earlier: Procedure | None
    ) -> tuple[list[LabelFile], list[str]]:
        """The files under the names that `earlier` has. Also notes on names with two meanings."""
        parts_by_file = defaultdict(list)
        for file in files:
            parts_by_file[file.path].append(file)
        for parts in parts_by_file.values():
            known = self._known_renaming(parts)
            self.by_file |= {part.key: known for part in parts}
        if earlier is None:
            return list(files), []
        self.record(self._written_names, earlier.steps)

        current = _as_read({old: step.name for step in earlier.steps for old in step.former_names})
        current |= _as_read({step.name: step.name for step in earlier.steps})
        updated = []
        notes = []
        recorded = dict(self.by_file)
        for parts in parts_by_file.values():
            names = current | _as_read(recorded[parts[0].key])
            used = list(dict.fromkeys(span.name for part in parts for span in part.spans))
            changed = [name for name in used if names.get(name) != current.get(name)]
            # The user may have brought the file's names up to date.
            if changed and _agreement(parts, current, earlier) > _agreement(parts, names, earlier):
                names = current
                self.by_file |= {part.key: {} for part in parts}
                notes.append(f"{parts[0].path.name} is now read with the steps' current names.")
            elif changed:
                pairs = [f"{old} as {names[old]}" for old in used if names.get(old, old) != old]
                notes.append(
                    f"{parts[0].path.name} has the names from before a renaming, and is read "
                    f"so: {', '.join(pairs)}."
                )
            notes += _check_unmixed(parts[0], used, names, earlier.steps)
            updated += [_with_names(part, names) for part in parts]
        return updated, notes

    def _known_renaming(self, parts: Sequence[LabelFile]) -> dict[str, str]:
        """A file under --labels may be one of the output's edited files, moved or copied there."""
        keys = [part.key for part in parts]
        if not parts[0].is_edit:
            folder = {".eaf": "elan"}.get(parts[0].path.suffix, "steps")
            keys += [f"{folder}/{part.video}{part.path.suffix}" for part in parts]
            keys.append(parts[0].path.name)
        return next(filter(None, map(self.by_file.get, keys)), {})


def _as_read(names: Mapping[str, str]) -> dict[str, str]:
    """Spreadsheets and the readers both take an operation's number, such as 010, for 10."""
    return {old.lstrip("0"): new for old, new in names.items() if old.isdecimal()} | dict(names)


def _with_names(file: LabelFile, names: Mapping[str, str]) -> LabelFile:
    spans = [replace(span, name=names.get(span.name, span.name)) for span in file.spans]
    return replace(file, spans=tuple(spans))


def _agreement(parts: Sequence[LabelFile], names: Mapping[str, str], earlier: Procedure) -> float:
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


def _check_unmixed(
    file: LabelFile, used: Sequence[str], names: Mapping[str, str], steps: Sequence[Step]
) -> list[str]:
    """Notes on two names for one step. An error if one of them could as well be another step's."""
    notes = []
    reused = {step.name for step in steps} & {old for step in steps for old in step.former_names}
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
