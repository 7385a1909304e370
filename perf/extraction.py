"""Extraction against one job, bare decoding and its bare backbone, and its peak memory."""

import contextlib
import io
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import joblib
import numpy as np
import timm
import torch

from perf.common import Line, at_most, best_of, speedup
from procbench import Extractor, choose_device
from procbench.execution.machine import peak_memory_mb
from procbench_datasets.extract.backbones import Timm
from procbench_datasets.extract.folder import extract_folder
from procbench_datasets.extract.rows import BATCH_ROWS

SECONDS = 24
LAPS = 5
VIDEOS = 8
REPEATS = 2
RATE = 30
FPS = 2


class Free(Extractor):
    """A network that costs nothing, so that all the time is decoding's."""

    def encoder(self, fitted, device):
        return lambda batch: batch[:, 0, ::14, ::7, 0].reshape(len(batch), -1)


def measure() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        short, long, eight = render(folder / "short"), folder / "long", folder / "eight"
        repeat(short / "video.mp4", long / "video.mp4", 10)
        for number in range(VIDEOS):
            repeat(short / "video.mp4", eight / f"video{number}.mp4", LAPS)
        # Speed doesn't depend on the weights, so nothing is downloaded.
        backbone = timm.create_model(Timm().model, num_classes=0).eval()
        timm.models.save_for_hf(backbone, folder / "model", safe_serialization=True)
        params = {"model": f"local-dir:{folder / 'model'}"}

        yield from with_free_network(eight)
        yield against_bare_backbone(eight, backbone, params)
        if choose_device() == "cuda":
            yield on_gpu(eight, params)
        else:
            print("Extraction on a GPU is not measured: there is none.", file=sys.stderr)

        peaks = []
        for videos in (long, short):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                peaks.append(fresh.submit(peak_megabytes, videos, params).result())
        yield Line(
            f"Peak memory of extracting {10 * SECONDS} s of video, against {SECONDS} s",
            *(f"{peak:.0f} MB" for peak in peaks),
            f"{peaks[0] / peaks[1]:.2f}x",
            "at most 1.2x",
            peaks[0] / peaks[1] <= 1.2,
        )


def with_free_network(videos: Path) -> Iterator[Line]:
    free = f"{__file__}:Free"
    one_job = best_extraction(videos, extractor=free, jobs=1)
    all_jobs = best_extraction(videos, extractor=free)
    work = f"Extract {VIDEOS} 2-minute 480p videos with a free network"
    agree = all_jobs.files == one_job.files
    cores = joblib.cpu_count()
    yield speedup(f"{work}, on {cores} cores", all_jobs.seconds, one_job.seconds, 1.7, agree=agree)
    decoding = min(decode_needed_frames(videos) for _ in range(REPEATS))
    yield at_most(f"{work}, in processor time", all_jobs.processor_seconds, decoding, 1.25)


def against_bare_backbone(videos: Path, backbone: torch.nn.Module, params: dict[str, str]) -> Line:
    """Our time includes loading the model, which a real run does once for hours of video."""
    rows = VIDEOS * LAPS * SECONDS * FPS
    # Both get every core, as users' runs do, so decoding has none to spare.
    cores = joblib.cpu_count()
    torch.set_num_threads(cores)
    bare, _ = best_of(1, lambda: run_bare(backbone, rows))
    ours = extract(videos, params=params).seconds
    torch.set_num_threads(1)
    return Line(
        f"The same videos through ResNet-18, on {cores} cores",
        f"{rows / ours:.1f} frames/s",
        f"{rows / bare:.1f} frames/s",
        f"{bare / ours:.0%}",
        "at least 85%",
        bare / ours >= 0.85,
    )


def on_gpu(videos: Path, params: dict[str, str]) -> Line:
    """`--jobs 1` decodes as 0.1.0 did. The target is an estimate for 16 cores."""
    one_job = best_extraction(videos, params=params, device="cuda", jobs=1)
    all_jobs = best_extraction(videos, params=params, device="cuda")
    work = f"The same on a GPU, with {joblib.cpu_count()} cores"
    agree = all_jobs.files.keys() == one_job.files.keys()
    return speedup(work, all_jobs.seconds, one_job.seconds, 8, agree=agree)


def decode_needed_frames(videos: Path) -> float:
    """The processor time for each row's frame, and for those that any frame is predicted from."""
    started = time.process_time()
    frames_a_row = RATE // FPS
    for video in videos.iterdir():
        with av.open(str(video)) as container:
            stream = container.streams.video[0]
            stream.thread_count = 1
            for packet in container.demux(stream):
                if packet.pts is not None:
                    number = round(packet.pts * packet.time_base * RATE)
                    is_shown = number % frames_a_row == frames_a_row // 2
                    stream.codec_context.skip_frame = "DEFAULT" if is_shown else "NONREF"
                packet.decode()
    return time.process_time() - started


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


def repeat(video: Path, longer: Path, times: int) -> None:
    longer.parent.mkdir(exist_ok=True)
    with av.open(str(video)) as source, av.open(str(longer), "w") as target:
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


class Extraction(NamedTuple):
    seconds: float
    processor_seconds: float
    files: dict[Path, bytes]


def extract(videos: Path, device: str = "cpu", **arguments) -> Extraction:
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()):
        out = Path(name)
        wall, processor = time.perf_counter(), time.process_time()
        summary = extract_folder(videos, out=out, fps=FPS, device=device, **arguments)
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        assert not summary.broken, summary.broken
        files = {path.relative_to(out): path.read_bytes() for path in out.glob("*/*")}
    return Extraction(wall, processor, files)


def best_extraction(videos: Path, **arguments) -> Extraction:
    return min(extract(videos, **arguments) for _ in range(REPEATS))


@torch.inference_mode()
def run_bare(backbone: torch.nn.Module, rows: int) -> None:
    """The same batches and memory format as extraction, on pictures that are ready."""
    backbone = backbone.to(memory_format=torch.channels_last)
    batch = torch.randn(BATCH_ROWS["cpu"], 3, 224, 224).to(memory_format=torch.channels_last)
    for _ in range(rows // len(batch)):
        backbone(batch)


def peak_megabytes(videos: Path, params: dict[str, str]) -> float:
    """Of a process of its own."""
    extract(videos, params=params)
    return peak_memory_mb()
