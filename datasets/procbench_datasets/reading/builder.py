"""From what an adapter found to a `Dataset`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from procbench import Dataset, Task, io
from procbench_datasets.reading.coverage import usable_entries
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.orientation import Orientation, find_orientation
from procbench_datasets.reading.truth import check_background, labelled_task
from procbench_datasets.reading.videos import BuiltVideo, build_video


def build_dataset(
    findings: Findings, feature_kind: str = "features", *, supervised: bool = False
) -> Dataset:
    """Check the entries against each other, and group them into tasks.

    The feature set is named `<feature_kind>-<width>`, unless dataset.yaml names it. `supervised`
    says that the features come from a network that was trained on this dataset's labels.
    """
    entries = usable_entries(findings)
    orientation = find_orientation(entries)
    videos_by_task = _build_videos(entries, orientation, findings)
    background = _choose_background(videos_by_task, findings)
    tasks = _build_tasks(videos_by_task, background, findings)

    has_features = orientation.width > 0
    feature_set = findings.settings.features or f"{feature_kind}-{orientation.width}"
    return Dataset(
        tuple(tasks),
        features=feature_set if has_features else "",
        synthetic=findings.settings.synthetic,
        supervised_features=has_features and (supervised or findings.settings.supervised_features),
        background=background,
        notes=(*findings.notes, *findings.video_notes.sentences()),
        problems=tuple(dict.fromkeys(findings.problems)),
        details={
            "layout": findings.layout,
            "folder": str(findings.root),
            **findings.video_notes.details(),
        },
        label_options=findings.settings.model_dump(
            include=set(io.LabelOptions.model_fields), exclude_defaults=True
        ),
    )


def without_sources(dataset: Dataset) -> Dataset:
    """For features that are computed from several files, of which none stands for a video."""
    tasks = []
    for task in dataset.tasks:
        videos = tuple(replace(video, sources=()) for video in task.videos)
        tasks.append(replace(task, videos=videos))
    return replace(dataset, tasks=tuple(tasks))


def _build_videos(
    entries: Sequence[VideoEntry], orientation: Orientation, findings: Findings
) -> dict[str, list[BuiltVideo]]:
    videos_by_task = defaultdict(list)
    for entry in entries:
        if findings.settings.segment_rows is not None:
            entry = replace(entry, segment_rows=findings.settings.segment_rows)
        stated = findings.settings.of_task(entry.task)
        entry = replace(entry, group=stated.groups.get(entry.name, entry.group))
        if findings.settings.fps is None:
            entry = replace(entry, fps=stated.fps.get(entry.name, entry.fps))
        with findings.catch_problem():
            built = build_video(
                entry,
                orientation,
                findings.settings,
                findings.adapter.mismatch,
                findings.video_notes,
            )
            if built is not None:
                videos_by_task[entry.task].append(built)
    if entries and not videos_by_task and not findings.problems:
        findings.problems.append(
            f"{findings.root}: no video's features and labels agree in length."
        )
    return videos_by_task


def _choose_background(
    videos_by_task: Mapping[str, list[BuiltVideo]], findings: Findings
) -> tuple[str, ...]:
    """The user's option, else that of dataset.yaml, else the adapter's default."""
    adapter = findings.adapter
    if "background" in adapter.model_fields_set:
        # After a problem, the label may be in one of the files that couldn't be read.
        if not findings.problems:
            every_video = [built for videos in videos_by_task.values() for built in videos]
            check_background(adapter.background, _labels_of(every_video))
        return adapter.background
    if findings.settings.background is not None:
        return findings.settings.background
    return adapter.background


def _build_tasks(
    videos_by_task: Mapping[str, list[BuiltVideo]], background: Sequence[str], findings: Findings
) -> list[Task]:
    tasks = []
    for name, built_videos in videos_by_task.items():
        videos = tuple(built.video for built in built_videos)
        labels = _labels_of(built_videos)
        if not labels:
            tasks.append(Task(name, videos))
            continue
        order = findings.settings.of_task(name).steps or findings.step_order.get(name, ())
        task = labelled_task(name, videos, labels, background, order)
        if task.steps:
            tasks.append(task)
        else:
            findings.problems.append(f"{findings.root}: every label of task {name} is background.")
    return tasks


def _labels_of(videos: Sequence[BuiltVideo]) -> list[io.Labels]:
    return [built.labels for built in videos if built.labels is not None]
