"""Extraction against its bare backbone, and its peak memory on a video ten times as long."""

import contextlib
import io
import multiprocessing
import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
import cv2
import numpy as np
import timm
import torch

from perf.common import Line, best_of
from procbench.execution.machine import peak_memory_mb
from procbench_datasets.extract.backbones import Timm
from procbench_datasets.extract.folder import extract_folder
from procbench_datasets.extract.rows import BATCH_ROWS

SECONDS = 24
LAPS = 30
RATE = 30
FPS = 2


def measure() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        short, long = render(folder / "short"), folder / "long"
        repeat(short / "video.mp4", long, 10)
        # Speed doesn't depend on the weights, so nothing is downloaded.
        backbone = timm.create_model(Timm().model, num_classes=0).eval()
        timm.models.save_for_hf(backbone, folder / "model", safe_serialization=True)
        params = {"model": f"local-dir:{folder / 'model'}"}

        # Our time includes loading the model, which a real run does once for hours of video.
        timed = folder / "timed"
        repeat(short / "video.mp4", timed, LAPS)
        rows = LAPS * SECONDS * FPS
        # Both get every core, as users' runs do, so decoding has none to spare.
        cores = os.cpu_count() or 1
        torch.set_num_threads(cores)
        bare, _ = best_of(1, lambda: run_bare(backbone, rows))
        ours, _ = best_of(1, lambda: extract(timed, params, folder / "timed-features"))
        torch.set_num_threads(1)
        yield Line(
            f"Extract {FPS} rows a second from 480p H.264 at {RATE} fps, against bare ResNet-18, "
            f"on {cores} cores",
            f"{rows / ours:.1f} frames/s",
            f"{rows / bare:.1f} frames/s",
            f"{bare / ours:.0%}",
            "at least 80%",
            bare / ours >= 0.8,
        )

        peaks = []
        for videos in (long, short):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                out = videos.with_name(f"{videos.name}-features")
                peaks.append(fresh.submit(peak_megabytes, videos, params, out).result())
        yield Line(
            f"Peak memory of extracting {10 * SECONDS} s of video, against {SECONDS} s",
            *(f"{peak:.0f} MB" for peak in peaks),
            f"{peaks[0] / peaks[1]:.2f}x",
            "at most 1.2x",
            peaks[0] / peaks[1] <= 1.2,
        )


def render(folder: Path) -> Path:
    """A camera that wanders over a textured scene, at the 1 Mbit/s of 480p on the web."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    coarse, fine = (rng.integers(0, 128, (*shape, 3), np.uint8) for shape in ((12, 20), (200, 330)))
    scene = cv2.resize(coarse, (1200, 720)) + cv2.resize(fine, (1200, 720))
    with av.open(str(folder / "video.mp4"), "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast"})
        stream.width, stream.height, stream.bit_rate = 854, 480, 1_000_000
        for second in np.arange(SECONDS * RATE) / RATE:
            centre = (600 + 150 * np.sin(second), 360 + 100 * np.sin(0.7 * second))
            picture = cv2.getRectSubPix(scene, (854, 480), centre)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return folder


def repeat(video: Path, folder: Path, times: int) -> None:
    folder.mkdir()
    with av.open(str(video)) as source, av.open(str(folder / video.name), "w") as target:
        stream = source.streams.video[0]
        copy = target.add_stream_from_template(stream)
        for lap in range(times):
            source.seek(0)
            for packet in source.demux(stream):
                if packet.size:
                    packet.pts += lap * stream.duration
                    packet.dts += lap * stream.duration
                    packet.stream = copy
                    target.mux(packet)


def extract(videos: Path, params: dict[str, str], out: Path) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        summary = extract_folder(videos, out=out, params=params, fps=FPS, device="cpu")
    assert not summary.broken, summary.broken


@torch.inference_mode()
def run_bare(backbone: torch.nn.Module, rows: int) -> None:
    """The same batches and memory format as extraction, on pictures that are ready."""
    backbone = backbone.to(memory_format=torch.channels_last)
    batch = torch.randn(BATCH_ROWS["cpu"], 3, 224, 224).to(memory_format=torch.channels_last)
    for _ in range(rows // len(batch)):
        backbone(batch)


def peak_megabytes(videos: Path, params: dict[str, str], out: Path) -> float:
    """Of a process of its own."""
    extract(videos, params, out)
    return peak_memory_mb()
