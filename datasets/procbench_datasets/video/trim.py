"""Cuts a video to a span of time without encoding it again."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from procbench import InputError
from procbench_datasets.extra import video_extra
from procbench_datasets.video.container import TIME_TOLERANCE, open_video

with video_extra():
    import av
    from av.container import InputContainer


def trim(source: Path, file: BinaryIO, start: float, end: float | None) -> None:
    """Write the picture from `start` to `end` as an MP4 whose time 0 is `start`.

    The frames from the keyframe before `start` get negative times, which MP4 stores as an edit
    list: they are decoded but never shown. So the start is exact, and the cut lossless and quick.
    The end may come a few frames early, where the last ones are predicted from one beyond it.
    """
    with open_video(source) as (container, stream), av.open(file, "w", format="mp4") as output:
        try:
            output_stream = output.add_stream_from_template(stream, opaque=True)
        except ValueError as error:
            raise InputError(f"{source}: can't be trimmed ({error}).") from error
        pending: list[av.Packet[av.VideoStream]] = []
        past_start = False
        for pts, packet in _shifted_packets(container, stream, start, end):
            if pts > 0:
                past_start = True
            if packet.is_keyframe and not past_start:
                pending.clear()  # Nothing after a keyframe is predicted from what came before.
            packet.stream = output_stream
            pending.append(packet)
            if past_start:
                output.mux(pending)
                pending.clear()
        if not past_start:
            raise InputError(f"{source}: the video has no picture after {start:g} s.")


def _shifted_packets(
    container: InputContainer, stream: av.VideoStream, start: float, end: float | None
) -> Iterator[tuple[int, "av.Packet[av.VideoStream]"]]:
    """The packets up to `end`, each with its timestamp, moved so that `start` is at 0."""
    time_base = stream.time_base or 1
    shift = (stream.start_time or 0) + round(start / time_base)
    for packet in container.demux(stream):
        if packet.pts is None:
            continue
        packet.pts -= shift
        if packet.dts is not None:
            packet.dts -= shift
        if end is not None and packet.pts * time_base >= end - start - TIME_TOLERANCE:
            return
        yield packet.pts, packet
