"""`discover` and `apply`, which the commands of those names call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from procbench import InputError, Model, Task, format_value, io
from procbench_datasets.reading.settings import DatasetSettings
from procbench_discover.document import DOCUMENT_FILE
from procbench_discover.editors import ELAN, LABEL_STUDIO
from procbench_discover.extraction import ExtractorChoice
from procbench_discover.files import MODEL_FILE, Output, write_files
from procbench_discover.labels import LabelFile, choose_labels, find_label_files
from procbench_discover.learning import MethodChoice, learn
from procbench_discover.naming import (
    lost_names,
    name_steps,
    relabelled_steps,
    unlabelled_steps,
    with_earlier_names,
)
from procbench_discover.output import OutputFolder
from procbench_discover.procedure import Procedure, label_recordings
from procbench_discover.recordings import Recordings, load_alike, load_new
from procbench_discover.result import Result, Run
from procbench_discover.suggestions import with_suggestions
from procbench_discover.timeline import GivenLabels, is_background
from procbench_discover.unused import notes_on_unused
from procbench_leaderboard.text import counted, first_few

_EXTRACTOR_PREFIX = "extractor."
_MIN_CYCLES = 3


def discover(
    folder: str | Path,
    *,
    steps: int | str = "auto",
    exact: bool = False,
    labels: str | Path | None = None,
    label_options: Mapping[str, Any] | None = None,
    names: Sequence[str] = (),
    export: Sequence[str] = (),
    out: str | Path = "procedure",
    method: str = "keystep",
    params: Mapping[str, Any] | None = None,
    extractor: str | None = None,
    fps: float | None = None,
    seed: int = 0,
    device: str = "auto",
) -> list[Output]:
    """Find the steps of a job in recordings of it, and write the procedure's folder.

    Args:
        folder: Videos or feature files of one job, one such file, or the `folder` layout.
        steps: The most steps to look for, or "auto".
        exact: Whether to look for just `steps` steps, and not for as many as fit best.
        labels: A file or folder with spans for some of the recordings, or for parts of them.
        label_options: How to read those files: the fields of `io.LabelOptions`.
        names: Names for steps 1, 2 and so on. An empty one leaves that step's name as it is.
        export: The editors to write files for: "elan" and "label-studio".
        out: Where to write. Files there that the user has edited stay, and count as labels.
        method: A discovery method's registered name, or "path/to/file.py:Class".
        params: The method's parameters, and the extractor's as "extractor.NAME".
        extractor: Extract with this, also where there are features.
        fps: Rows a second, to extract or in the feature files.
        seed: The seed of the method's random draws.
        device: "auto", "cpu" or "cuda".

    Returns:
        What was written for each task. Only the `folder` layout has several.

    Raises:
        InputError: An argument or a file is wrong.
        MethodError: The method's answer breaks its contract.

    Example:
        >>> import procbench_discover
        >>> Path("job").mkdir()
        >>> for name in "abc":
        ...     np.save(f"job/{name}.npy", np.eye(2).repeat(10, axis=0))
        >>> (found,) = procbench_discover.discover("job", steps=2, method="uniform", names=["Cut"])
        >>> [step["name"] for step in found.document["steps"]]
        ['Cut', 'Step 2']
    """
    source, out = _checked_paths(folder, out)
    exports = _checked_exports(export)
    names = _checked_names(names)
    limit = _checked_steps(steps, exact, names)
    method_params, extractor_params = _split_params(params or {})
    choice = MethodChoice(method, method_params, limit, exact, seed, device)
    choice.check()
    io.LabelOptions.parse(label_options or {}, kind="label option")
    if labels is not None and not Path(labels).expanduser().exists():
        raise InputError(f"--labels {labels} doesn't exist.")

    recordings = load_new(source, ExtractorChoice(extractor, extractor_params, fps), device)
    tasks = recordings.dataset.tasks
    if len(tasks) > 1 and (names or labels is not None):
        raise InputError(f"--names and --labels are for one task, but {folder} has {len(tasks)}.")
    outputs = []
    for task in tasks:
        output = OutputFolder(out / task.name if len(tasks) > 1 else out)
        label_files: list[LabelFile] = []
        notes: list[str] = []
        if labels is not None:
            label_files, notes = find_label_files(
                Path(labels).expanduser(), task.videos, label_options or {}
            )
        result, model = _discover_task(task, recordings, output, label_files, choice, names)
        outputs.append(
            write_files(output, _finish(result, output, notes, exports), model, recordings)
        )
    return outputs


def apply(
    procedure: str | Path,
    recordings: str | Path,
    *,
    out: str | Path = "applied",
    export: Sequence[str] = (),
    method: str | None = None,
    device: str = "auto",
) -> Output:
    """Label new recordings with a procedure's steps, and list where they depart from it.

    Args:
        procedure: A folder that `discover` wrote. It is only read.
        recordings: A video, a feature file, or a folder of either.
        out: Where to write. It gets the same files as a procedure's folder.
        export: The editors to write files for: "elan" and "label-studio".
        method: The procedure's method, if that is not a registered one but "path/to/file.py:Class".
        device: Where to extract features: "auto", "cpu" or "cuda".

    Returns:
        What was written.

    Raises:
        InputError: The procedure has no model, or the recordings' features are of another kind.
        MethodError: The method's answer breaks its contract.

    Example:
        >>> import procbench_discover
        >>> Path("job").mkdir()
        >>> for name in "abc":
        ...     np.save(f"job/{name}.npy", np.eye(2).repeat(10, axis=0))
        >>> _ = procbench_discover.discover("job", steps=2, method="uniform")
        >>> np.save("new.npy", np.eye(2).repeat(30, axis=0))
        >>> (video,) = procbench_discover.apply("procedure", "new.npy").document["videos"]
        >>> [(each["kind"], each["step"]) for each in video["deviations"]]
        [('long', 1), ('long', 2)]
    """
    folder = Path(procedure).expanduser()
    source, out = _checked_paths(recordings, out)
    exports = _checked_exports(export)
    known = _read_procedure(folder)
    output = OutputFolder(out)
    holds_procedure = output.earlier is not None and output.earlier.reference is None
    if holds_procedure or out.resolve() == folder.resolve():
        raise InputError(f"{out} holds a procedure, which stays as it is. Choose another --out.")
    model = Model.load(folder / MODEL_FILE, method)

    run = known.run
    settings = DatasetSettings(fps=run.fps, segment_rows=run.segment_rows, features=run.features)
    loaded = load_alike(source, ExtractorChoice.read(folder), settings, device)
    if len(loaded.dataset.tasks) > 1:
        raise InputError(f"{recordings} has {len(loaded.dataset.tasks)} tasks. Give one's folder.")
    (task,) = loaded.dataset.tasks

    reference = replace(known.reference or known.procedure, steps=known.procedure.steps)
    # Edited files call the steps as the procedure does, and speak of this folder's recordings.
    earlier = replace(
        reference, timelines=output.earlier.procedure.timelines if output.earlier else ()
    )
    labels, notes = _read_labels(task, output, [], earlier)
    answers = [model.predict(video) for video in task.videos]
    found = label_recordings(reference, task.videos, answers, labels)
    changes = {
        "name": task.name,
        "applied_from": run.applied_from or run.name,
        "synthetic": loaded.dataset.synthetic,
        "notes": [*loaded.notes, *notes_on_unused(source, loaded.unused)],
    }
    result = Result(run.model_copy(update=changes), found, replace(reference, steps=found.steps))
    return write_files(output, _finish(result, output, notes, exports), model, loaded)


def _discover_task(
    task: Task,
    recordings: Recordings,
    output: OutputFolder,
    label_files: Sequence[LabelFile],
    choice: MethodChoice,
    names: Sequence[str],
) -> tuple[Result, Model | None]:
    earlier = output.earlier.procedure if output.earlier else None
    labels, label_notes = _read_labels(task, output, label_files, earlier)
    learned = learn(task, labels, choice, unlabelled_steps(earlier, labels))
    as_before = with_earlier_names(learned.procedure, earlier)
    procedure = with_suggestions(name_steps(as_before, names), task.videos)
    output.renames.record([step.name for step in as_before.steps], procedure.steps)

    label_paths = [file.path for file in label_files]
    unused = notes_on_unused(recordings.source, recordings.unused_by(task.name), label_paths)
    notes = [*recordings.notes, *unused, *learned.notes, *label_notes]
    if len(procedure.cycles) < _MIN_CYCLES and not labels:
        notes.append(
            f"With only {counted(len(procedure.cycles), 'cycle')} of the job, the result is little "
            "better than equal slices. Record the job more often, or give --labels."
        )
    notes += _notes_on_names(learned.procedure, procedure, earlier, names)
    run = Run(
        name=task.name,
        method=Path(choice.name).name,  # Of path/file.py:Class, the path stays private.
        params=dict(choice.params),
        max_steps=learned.max_steps,
        seed=choice.seed,
        features=recordings.dataset.features,
        synthetic=recordings.dataset.synthetic,
        notes=notes,
        fps=task.videos[0].fps,
        segment_rows=task.videos[0].segment_rows,
    )
    return Result(run, procedure), learned.model


def _read_labels(
    task: Task, output: OutputFolder, label_files: Sequence[LabelFile], earlier: Procedure | None
) -> tuple[dict[str, GivenLabels], list[str]]:
    """The labels in these files and in the output's edited ones, and notes on them."""
    files = [*label_files, *output.read_edits([video.name for video in task.videos])]
    files, name_notes = output.renames.with_current_names(files, earlier)
    labels, notes = choose_labels(files, task.videos, earlier)
    return labels, [*notes, *name_notes]


def _notes_on_names(
    as_labelled: Procedure, procedure: Procedure, earlier: Procedure | None, names: Sequence[str]
) -> list[str]:
    notes = []
    changes = [f"{old} as {new}" for old, new in relabelled_steps(as_labelled, earlier)]
    if changes:
        notes.append(
            f"Your labels name steps of the last run otherwise: {', '.join(changes)}. If you "
            "didn't mean that, correct the names in the labels."
        )
    spare = [name for name in names[len(procedure.steps) :] if name]
    if spare:
        notes.append(f"There are more names than steps. Not used: {', '.join(spare)}.")
    lost = lost_names(procedure, earlier)
    if lost:
        notes.append(f"No step now matches these of the last run: {', '.join(lost)}.")
    return notes


def _finish(
    result: Result, output: OutputFolder, notes: Sequence[str], exports: Sequence[str]
) -> Result:
    """Add notes and exports. Those of the last run go on, as their files would be outdated."""
    earlier_exports = output.earlier.run.exports if output.earlier else []
    changes = {
        "notes": [*result.run.notes, *notes],
        "exports": sorted({*earlier_exports, *exports}),
    }
    return replace(result, run=result.run.model_copy(update=changes))


def _read_procedure(folder: Path) -> Result:
    known = OutputFolder(folder).earlier
    if known is None:
        tasks = [str(path.parent) for path in sorted(folder.glob(f"*/{DOCUMENT_FILE}"))]
        advice = f"Give one of {first_few(tasks)}." if tasks else "`procbench discover` writes one."
        raise InputError(f"{folder} is not a procedure's folder. {advice}")
    if not (folder / MODEL_FILE).is_file():
        raise InputError(
            f"{folder} has no {MODEL_FILE}: it is from procbench 0.1.0, or its method keeps no "
            f"model. Run `procbench discover` again with --out {folder} and the default method."
        )
    return known


def _checked_paths(recordings: str | Path, out: str | Path) -> tuple[Path, Path]:
    source = Path(recordings).expanduser()
    out = Path(out).expanduser()
    if not source.exists():
        raise InputError(f"{source} is not a folder or a file.")
    if out.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{out} is in {source}, which is only read. Choose a place with --out.")
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is not a folder.")
    # A link to a file keeps its own name, which is the recording's.
    return (source.resolve() if source.is_dir() else source.parent.resolve() / source.name), out


def _checked_exports(export: Sequence[str]) -> list[str]:
    exports = [export] if isinstance(export, str) else list(export)
    for name in exports:
        if name not in (ELAN, LABEL_STUDIO):
            raise InputError(f"--export takes {ELAN} and {LABEL_STUDIO}, not {name!r}.")
    return exports


def _checked_names(names: Sequence[str]) -> list[str]:
    for name in names:
        if is_background(name.strip()):
            raise InputError(f"In label files, {name!r} means no step. Choose another name.")
    return [" ".join(name.split()) for name in names]


def _checked_steps(steps: int | str, exact: bool, names: Sequence[str]) -> int | None:
    if steps == "auto":
        if exact:
            raise InputError("--exact needs a number of --steps.")
        return None
    if not str(steps).isdecimal() or int(steps) < 1:
        raise InputError(f"--steps takes a number from 1, or auto, not {steps!r}.")
    if len(names) > int(steps):
        raise InputError(f"--names has {len(names)} names, but --steps is {steps}.")
    return int(steps)


def _split_params(params: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """The method's parameters, and the extractor's without their prefix."""
    method_params = {}
    extractor_params = {}
    for name, value in params.items():
        text = value if isinstance(value, str) else format_value(value)
        if name.startswith(_EXTRACTOR_PREFIX):
            extractor_params[name.removeprefix(_EXTRACTOR_PREFIX)] = text
        else:
            method_params[name] = text
    return method_params, extractor_params
