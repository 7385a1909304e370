"""Shares videos among Dask workers. They only compute, so a lost one leaves nothing behind."""

import threading
import uuid
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike, NDArray

import procbench
from procbench import InputError
from procbench_datasets.extract.choice import choose_extractor
from procbench_datasets.extract.decoding import Broken, Decoders
from procbench_datasets.extract.encoding import Event, LoadedExtractor, encode_videos
from procbench_datasets.extract.manifest import Manifest
from procbench_datasets.extract.own_file import absolute_name, file_version
from procbench_datasets.extract.rows import BATCH_ROWS
from procbench_datasets.video.scaling import Pictures

# Held to load the model and to call it, since an extractor needn't be safe for threads.
_model_lock = threading.Lock()


@dataclass(frozen=True)
class _Order:
    """What a worker needs to load the model. Each command's is unlike any other's."""

    extractor: str = field(compare=False)
    file_version: str | None = field(compare=False)
    params: Mapping[str, Any] = field(compare=False)
    fitted: Mapping[str, NDArray[Any]] = field(compare=False)
    fps: float = field(compare=False)
    device: str = field(compare=False)
    command: uuid.UUID = field(default_factory=uuid.uuid4)


@contextmanager
def on_cluster(
    address: str,
    manifest: Manifest,
    version: str | None,
    fitted: Mapping[str, NDArray[Any]],
    device: str,
) -> Iterator[Callable[[Sequence[Path]], Generator[Event, None, None]]]:
    """Gives a function like `encode_videos`, once a worker has loaded the model."""
    extractor = absolute_name(manifest.extractor)
    order = _Order(extractor, version, manifest.params, fitted, manifest.fps, device)
    with procbench.cluster_client(address) as client:
        from distributed import KilledWorker, as_completed

        def encode(videos: Sequence[Path]) -> Generator[Event, None, None]:
            under_way = {
                client.submit(_encode_video, checked, video.absolute(), pure=False): video
                for video in videos
            }
            for future in as_completed(under_way, loop=client.loop):
                video = under_way.pop(future)
                try:
                    events = future.result()
                except KilledWorker:
                    events = [Broken(video, f"{video}: every worker that tried it died.")]
                yield from (replace(event, video=video) for event in events)

        # As a task's result, the order goes to each worker once, and not with each video.
        checked = client.submit(_check, order, pure=False)
        try:
            checked.result()
        except KilledWorker:
            raise InputError(
                f"Every worker that loaded {manifest.extractor} died. Their logs may say why."
            ) from None
        yield encode


def _check(order: _Order) -> _Order:
    with _model_lock:
        _load(order)
    return order


def _encode_video(order: _Order, video: Path) -> list[Event]:
    if not video.is_file():
        raise InputError(f"A worker has no file {video}. All need the videos at the same path.")
    # The choice of a GPU holds for one thread, and a worker may have several.
    procbench.choose_device(order.device, spread=True)
    with _model_lock:
        loaded = _load(order)
    return list(encode_videos([video], loaded, order.fps, Decoders()))


@lru_cache(maxsize=1)
def _load(order: _Order) -> LoadedExtractor:
    device = procbench.choose_device(order.device, spread=True)
    _, extractor = choose_extractor(order.extractor, order.params, earlier=None)
    if file_version(order.extractor) != order.file_version:
        raise InputError(
            f"A worker has another version of {order.extractor} than this command began with."
        )
    encode = extractor.encoder(order.fitted, device)

    def encode_in_turn(batch: Pictures) -> ArrayLike:
        with _model_lock:
            return encode(batch)

    return LoadedExtractor(extractor, encode_in_turn, BATCH_ROWS[device])
