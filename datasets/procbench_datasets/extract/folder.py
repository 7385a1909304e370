"""Extracts a whole folder: decides what is left to do, and has it done here or on a cluster."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from numpy.typing import NDArray

from procbench import Extractor, InputError, atomic_write, choose_device, io
from procbench_datasets.extract.choice import (
    choose_decoders,
    choose_extractor,
    choose_fps,
    refuse_to_mix,
)
from procbench_datasets.extract.cluster import on_cluster
from procbench_datasets.extract.encoding import LoadedExtractor, encode_videos
from procbench_datasets.extract.locking import sole_writer
from procbench_datasets.extract.manifest import Manifest, read_fitted, write_fitted
from procbench_datasets.extract.own_file import file_version, warn_if_edited
from procbench_datasets.extract.paths import VideoPaths, find_videos, set_aside
from procbench_datasets.extract.rows import BATCH_ROWS
from procbench_datasets.extract.sampling import sample_batches
from procbench_datasets.extract.saving import remove_partial_files, save_videos
from procbench_datasets.progress import progress_bar
from procbench_datasets.reading.settings import SETTINGS_FILE, read_settings
from procbench_datasets.video.container import probe
from procbench_datasets.video.seek import thumbnail


@dataclass(frozen=True)
class ExtractionSummary:
    extracted: int
    already_done: int
    broken: list[str]
    """A message for each video that has no features."""

    @property
    def with_features(self) -> int:
        return self.extracted + self.already_done


def extract_folder(
    data: Path,
    *,
    out: Path | None = None,
    extractor: str | None = None,
    params: Mapping[str, Any] | None = None,
    fps: float | None = None,
    device: str = "auto",
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> ExtractionSummary:
    """Bring the features of the videos in `data` up to date, and print what was done.

    They are written beside the videos, or into `out`. An extractor, parameter or rate that isn't
    given stays as in the last extraction there. `force` sets existing features aside.
    `jobs` videos decode at once, by default one for each core, unless a Dask `scheduler` is given.
    """
    root, videos = find_videos(data, out)
    return extract_videos(
        root,
        videos,
        extractor=extractor,
        params=params,
        fps=fps,
        device=device,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
    )


def extract_videos(
    root: Path,
    videos: Sequence[VideoPaths],
    *,
    extractor: str | None = None,
    params: Mapping[str, Any] | None = None,
    fps: float | None = None,
    device: str = "auto",
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    fitted: Mapping[str, NDArray[Any]] | None = None,
) -> ExtractionSummary:
    """As `extract_folder`, for chosen videos. `fitted` is what the extractor learned elsewhere."""
    if jobs is not None and scheduler is not None:
        raise InputError("Give --jobs or --scheduler, not both: workers decode a video a thread.")
    with ExitStack() as stack:
        stack.enter_context(sole_writer(root))
        model, manifest = _choose_features(root, extractor, params or {}, fps, force=force)
        version = file_version(manifest.extractor)
        warn_if_edited(root, manifest, version)

        unfinished = [paths for paths in videos if not manifest.is_finished(paths)]
        decoders = choose_decoders(jobs, len(unfinished))
        durations, broken = _probe_videos(unfinished, videos)
        if durations:
            files = [paths.video for paths in durations]
            # With a scheduler, "cuda" speaks of the workers, and this machine needn't have it.
            own_device = choose_device("auto" if scheduler and device.lower() == "cuda" else device)
            # Once a video has been extracted with what was fitted, that must not change.
            if manifest.any_finished:
                fitted = read_fitted(root)
            elif fitted is None:
                sample = sample_batches(files, list(durations.values()), model, manifest.fps)
                fitted = dict(model.fit(sample, own_device))
            if scheduler is None:
                encoder = model.encoder(fitted, own_device)
                loaded = LoadedExtractor(model, encoder, BATCH_ROWS[own_device])
                events = encode_videos(files, loaded, manifest.fps, decoders)
            else:
                cluster = on_cluster(scheduler, manifest, version, fitted, device)
                events = stack.enter_context(cluster)(files)
            stack.enter_context(closing(events))
            # Nothing is written until here, when the extractor has loaded.
            remove_partial_files(videos)
            _prepare_folder(root, manifest, fitted, force=force)
            rows = sum(durations.values()) * manifest.fps
            with progress_bar("Extracting", total=rows) as advance:
                broken += save_videos(events, durations, manifest, version, advance)
        elif manifest.videos:
            _update_settings(root / SETTINGS_FILE, manifest)

    summary = ExtractionSummary(
        extracted=len(unfinished) - len(broken),
        already_done=len(videos) - len(unfinished),
        broken=broken,
    )
    _print_summary(summary, manifest, root)
    return summary


def _choose_features(
    root: Path, extractor: str | None, params: Mapping[str, Any], fps: float | None, *, force: bool
) -> tuple[Extractor, Manifest]:
    """The extractor, and the manifest to go on with: the folder's own, or else a new one."""
    settings = read_settings(root)
    earlier = Manifest.read(root)
    fps = choose_fps(fps, earlier, settings)
    name, model = choose_extractor(extractor, params, earlier)
    manifest = Manifest(extractor=name, params=model.model_dump(mode="json"), fps=fps)
    if not force:
        refuse_to_mix(root, manifest, earlier)
        if earlier is not None and earlier.has_same_features(manifest):
            return model, earlier
    return model, manifest


def _probe_videos(
    unfinished: Sequence[VideoPaths], all_videos: Sequence[VideoPaths]
) -> tuple[dict[VideoPaths, float], list[str]]:
    """The duration of each unfinished video that opens, and a message for each of the others."""
    key_counts = Counter(paths.key for paths in all_videos)
    durations = {}
    broken = []
    for paths in unfinished:
        if key_counts[paths.key] > 1:
            broken.append(f"{paths.video}: another video has the same name. Rename one.")
            continue
        try:
            duration = probe(paths.video).duration
            thumbnail(paths.video, 0)  # A file may open, and have colours that can't be converted.
            durations[paths] = duration
        except InputError as error:
            broken.append(str(error))
    return durations, broken


def _prepare_folder(
    root: Path, manifest: Manifest, fitted: Mapping[str, NDArray[Any]], *, force: bool
) -> None:
    if force:
        for folder in set_aside(root):
            print(f"Moved the earlier files to {folder}.")
    write_fitted(root, fitted)
    manifest.write(root)
    _update_settings(root / SETTINGS_FILE, manifest)


def _update_settings(path: Path, manifest: Manifest) -> None:
    """Put the rate and the feature set's name into dataset.yaml, and keep its other keys."""
    stored: dict[str, Any] = {}
    if path.exists():
        stored = io.read_yaml(path) or {}
    stored_fps = read_settings(path.parent).fps
    if stored_fps is not None and stored_fps != manifest.fps:
        print(
            f"{path}: fps was {stored['fps']} and is now {manifest.fps:g}. Labels in seconds or "
            "for each frame still fit; labels for each row at the old rate don't."
        )
    updated = {"format_version": 1, **stored, "fps": manifest.fps, "features": manifest.feature_set}
    if updated != stored:
        with atomic_write(path) as file:
            yaml.safe_dump(updated, file, encoding="utf-8", allow_unicode=True, sort_keys=False)


def _print_summary(summary: ExtractionSummary, manifest: Manifest, root: Path) -> None:
    print(
        f"{summary.extracted} extracted, {summary.already_done} already done, "
        f"{len(summary.broken)} broken: {manifest.feature_set} at {manifest.fps:g} fps, in {root}",
        flush=True,
    )
    for message in summary.broken:
        print(f"Broken: {message}", file=sys.stderr)
