"""From the name of a dataset or suite to what must be fetched, from where and into which folder."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import procbench
from procbench import DatasetSpec, InputError, Source, SourceFile, SuiteSpec
from procbench_datasets.fetch.archives import Archive, choose_archives
from procbench_datasets.fetch.origins import Origin, archive_name, parse_origin, subfolder


@dataclass(frozen=True)
class Download:
    """What to get of one dataset: either listed files or archives."""

    dataset: str
    source: Source
    root: Path
    origins: Sequence[Origin]
    files: Sequence[SourceFile] = ()
    archives: Sequence[Archive] = ()


def plan_downloads(name: str, data: str | Path | None, origins: Sequence[str]) -> list[Download]:
    """`name` is a dataset's, or else a suite's name or file."""
    parsed = [parse_origin(origin) for origin in origins]
    if not _is_suite(name):
        return [_plan_dataset(procbench.find(DatasetSpec, name), data, parsed, task_lists=None)]

    for origin in parsed:
        if archive_name(origin):
            raise InputError(f"--from {origin}: a suite needs the folder that holds its datasets.")
    task_lists = defaultdict(list)
    for dataset, tasks in procbench.suite_tasks(name):
        task_lists[dataset].append(tasks)
    downloads = []
    for dataset in task_lists:
        spec = procbench.find(DatasetSpec, dataset)
        if spec.fetch is not None:
            folder = None if data is None else Path(data) / dataset
            own_origins = [subfolder(origin, dataset) for origin in parsed]
            downloads.append(_plan_dataset(spec, folder, own_origins, task_lists[dataset]))
    if not downloads:
        raise InputError(f"There is nothing to download for {name}.")
    return downloads


def _is_suite(name: str) -> bool:
    datasets = [spec.name.lower() for spec in procbench.available(DatasetSpec)]
    suites = [spec.name.lower() for spec in procbench.available(SuiteSpec)]
    if name.lower() in datasets:
        return False
    if name.lower() in suites or name.lower().endswith((".yaml", ".yml")):
        return True
    raise InputError(
        f"Unknown dataset or suite {name!r}.\n"
        f"Datasets: {', '.join(datasets)}.\nSuites: {', '.join(suites)}."
    )


def _plan_dataset(
    spec: DatasetSpec,
    data: str | Path | None,
    origins: Sequence[Origin],
    task_lists: Sequence[Sequence[str]] | None,
) -> Download:
    """`task_lists` has the tasks of each of a suite's runs, and is None without a suite."""
    if spec.fetch is None:
        advice = procbench.load_target(spec.target).obtain
        raise InputError(f"There is nothing to download for {spec.name}.\n{advice}".strip())
    source: Source = procbench.load_target(spec.fetch)
    root = procbench.data_folder(spec.name, data)
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is not a folder.")

    if source.files and task_lists is not None:
        source = replace(source, archives={})  # They hold other features than the suite's.
    if source.files and not any(_offers_archive(origin, source) for origin in origins):
        needed = {file for tasks in task_lists or [()] for file in _files_for(source, tasks)}
        files = [file for file in source.files if file in needed]
        return Download(spec.name, source, root, origins, files=files)
    return Download(spec.name, source, root, origins, archives=choose_archives(source, origins))


def _offers_archive(origin: Origin, source: Source) -> bool:
    if archive_name(origin):
        return True
    return isinstance(origin, Path) and any((origin / name).exists() for name in source.archives)


def _files_for(source: Source, tasks: Sequence[str]) -> list[SourceFile]:
    wanted = {task.lower() for task in tasks}
    listed = {task.lower() for file in source.files for task in file.tasks}
    # A task that the source doesn't list may need any file.
    needs_everything = not wanted or not wanted <= listed
    files = []
    for file in source.files:
        is_asked_for = any(task.lower() in wanted for task in file.tasks)
        if is_asked_for or not file.tasks or (needs_everything and not file.held_out):
            files.append(file)
    return files
