"""Writes the output folder of one procedure."""

from pathlib import Path

from procbench import atomic_write
from procbench_discover.document import (
    DOCUMENT_FILE,
    DiscoveryRun,
    format_document,
    read_video_names,
)
from procbench_discover.exports import all_videos_csv, video_chapters, video_csv
from procbench_discover.page import render_page
from procbench_discover.procedure import Procedure

PAGE_FILE = "index.html"


def write_files(out: Path, procedure: Procedure, run: DiscoveryRun) -> None:
    """Replace what an earlier run wrote to `out`. Other files there are left alone."""
    files = {PAGE_FILE: render_page(procedure, run)}
    for timeline in procedure.timelines:
        files[f"steps/{timeline.video.name}.csv"] = video_csv(procedure, timeline)
        files[f"steps/{timeline.video.name}.vtt"] = video_chapters(procedure, timeline)
    files["steps.csv"] = all_videos_csv(procedure)
    files[DOCUMENT_FILE] = format_document(procedure, run)

    _remove_earlier_video_files(out)
    for name, text in files.items():
        with atomic_write(out / name) as file:
            file.write(text.encode(errors="replace"))


def _remove_earlier_video_files(out: Path) -> None:
    """A video that has since been removed would otherwise keep files with outdated steps."""
    videos = read_video_names(out)
    for path in list(out.glob("steps/*")):
        if path.stem in videos and path.suffix in (".csv", ".vtt"):
            path.unlink()
