"""Every file of one procedure's folder."""

import json
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from procbench import Model
from procbench_discover.document import DOCUMENT_FILE, make_document
from procbench_discover.editors import ELAN, LABEL_STUDIO, elan_files, label_studio_files
from procbench_discover.exports import span_files, time_study_files
from procbench_discover.media import playable_videos
from procbench_discover.output import OutputFolder
from procbench_discover.page import render_page
from procbench_discover.recordings import Recordings
from procbench_discover.result import Result

PAGE_FILE = "index.html"
MODEL_FILE = "model.npz"


@dataclass(frozen=True)
class Output:
    """One procedure's folder, as a run has left it."""

    folder: Path
    """It holds index.html and the other files."""
    document: dict[str, Any]
    """The content of procedure.json."""
    messages: tuple[str, ...]
    """What was done with files that the user had changed."""
    broken: tuple[str, ...]
    """A message for each video that couldn't be read."""


def write_files(
    output: OutputFolder,
    result: Result,
    model: Model | None,
    recordings: Recordings,
) -> Output:
    out = output.path.resolve()
    videos = {
        line.name: recordings.video_files[result.run.name, line.name]
        for line in result.procedure.timelines
        if (result.run.name, line.name) in recordings.video_files
    }
    playable, notes = playable_videos(videos, out)
    run = result.run.model_copy(update={"notes": [*result.run.notes, *notes]})
    result = replace(result, run=run)
    procedure = result.procedure

    files = {**span_files(procedure), **time_study_files(result)}
    files[PAGE_FILE] = render_page(result, playable, out).encode(errors="replace")
    if ELAN in run.exports:
        files |= elan_files(procedure, playable, out)
    if LABEL_STUDIO in run.exports:
        root = Path(os.path.commonpath([recordings.source.parent, out]))
        files |= label_studio_files(procedure, playable, root, run.fps or 1)
    if model is not None:
        files[MODEL_FILE] = _model_content(model)
        if recordings.extractor is not None:
            files |= recordings.extractor.files()
    document = make_document(result)
    files[DOCUMENT_FILE] = f"{json.dumps(document, indent=1)}\n".encode()
    messages = output.write(files, [step.name for step in procedure.steps])
    return Output(output.path, document, tuple(messages), tuple(recordings.broken))


def _model_content(model: Model) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, MODEL_FILE)
        model.save(path)
        return path.read_bytes()
