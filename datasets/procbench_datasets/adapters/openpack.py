"""OpenPack (Yoshimura et al.): packing work, recorded by four worn motion sensors."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

import numpy as np

from procbench import Dataset, Floats, InputError, Ints, io
from procbench_datasets.adapters.csv_lines import CsvLine, read_csv
from procbench_datasets.reading.base import FileAdapter
from procbench_datasets.reading.builder import build_dataset, without_sources
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.files import files_by_name, locate, nonblank_lines, task_folders
from procbench_datasets.reading.findings import Findings
from procbench_datasets.reading.matrices import FeatureMatrix
from procbench_datasets.reading.settings import read_settings

_OPERATIONS_FOLDER = "annotation/openpack-operations"
_SENSORS = ("atr01", "atr02", "atr03", "atr04")
_CHANNELS = ("acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z")
_TASK = "packing"
_ROW_MILLISECONDS = 500
_SEGMENT_ROWS = 2
_DEVIATION_FLOOR = 0.001


class OpenPack(FileAdapter):
    """A row is half a second of the four sensors, and a video is one box or one session."""

    layout = f"""\
  <user>/{_OPERATIONS_FOLDER}/<session>.csv
  <user>/atr/atr01/<session>.csv, and likewise atr02 to atr04"""
    obtain = """\
  procbench data fetch openpack   gets the published sample: one worker packing 20 boxes
  procbench data fetch standard   gets all that `procbench run standard` needs"""

    background: tuple[str, ...] = (*io.DEFAULT_BACKGROUND, "Null")
    """The labels that are no step, or none."""
    cycles: Literal["separate", "joined"] = "separate"
    """Whether each box is a video, or each session is one unbroken video."""

    def load(self, root: Path) -> Dataset:
        folder = locate(root, lambda candidate: bool(_users(candidate)))
        if folder is None:
            return Dataset(())
        findings = Findings(self, folder, "OpenPack", read_settings(folder))
        users = _users(folder)
        for user, user_folder in users.items():
            sessions = files_by_name(user_folder / _OPERATIONS_FOLDER, (".csv",))
            for name, label_file in sessions.items():
                with findings.catch_problem():
                    session = _read_session(user_folder, label_file)
                    for video, rows in self._videos(f"{user}_{name}", session).items():
                        # A lone worker's videos can only be told apart from each other.
                        group = user if len(users) > 1 else video
                        findings.add(session.entry(video, rows, group))
        if len(users) == 1:
            findings.notes.append("All of the work is by one person.")
        # A video's features come from five files, the annotation among them.
        return without_sources(build_dataset(findings, "imu"))

    def _videos(self, name: str, session: "_Session") -> dict[str, slice]:
        if self.cycles == "joined":
            return {name: slice(None)}
        return {f"{name}_box{box.zfill(2)}": rows for box, rows in session.boxes.items()}


@dataclass(frozen=True)
class _Session:
    label_file: Path
    features: Floats
    labels: io.Labels
    boxes: dict[str, slice]
    """The rows from each box's first operation to its last."""

    def entry(self, name: str, rows: slice, group: str) -> VideoEntry:
        features = self.features[rows]
        return VideoEntry(
            task=_TASK,
            name=name,
            labels=replace(self.labels, ids=self.labels.ids[rows]),
            label_file=self.label_file,
            features=FeatureMatrix(self.label_file, features.shape, features.copy, rows_first=True),
            fps=1000 / _ROW_MILLISECONDS,
            segment_rows=_SEGMENT_ROWS,
            group=group,
        )


def _users(root: Path) -> dict[str, Path]:
    return task_folders(root, (_OPERATIONS_FOLDER,))


def _read_session(user_folder: Path, label_file: Path) -> _Session:
    sensor_files = [user_folder / "atr" / sensor / label_file.name for sensor in _SENSORS]
    first_time, features = _read_features(sensor_files)
    middles = first_time + _ROW_MILLISECONDS * (np.arange(len(features)) + 0.5)

    names: dict[str, int] = {}
    ids = np.full(len(features), -1, np.int32)
    rows_by_box: dict[str, list[int]] = {}
    for line in read_csv(label_file, "box", "operation", "start", "end"):
        start, end = _milliseconds(line, "start"), _milliseconds(line, "end")
        if end < start:
            raise InputError(f"{line.where}: the operation ends before it starts.")
        rows = np.flatnonzero((middles >= start) & (middles < end))
        ids[rows] = names.setdefault(line.cells["operation"], len(names))
        rows_by_box.setdefault(line.cells["box"], []).extend(rows.tolist())

    if not rows_by_box:
        raise InputError(f"{label_file}: no operations.")
    boxes = {}
    for box, box_rows in rows_by_box.items():
        if not box_rows:
            raise InputError(f"{label_file}: the sensors recorded nothing during box {box}.")
        boxes[box] = slice(min(box_rows), max(box_rows) + 1)
    return _Session(label_file, features, io.Labels(tuple(names), ids), boxes)


def _milliseconds(line: CsvLine, column: str) -> int:
    """A time of the annotation on the sensors' clock."""
    text = line.cells[column]
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"{line.where}: {text!r} is not an ISO date and time.") from None
    if moment.tzinfo is None:
        raise InputError(f"{line.where}: {text!r} has no time zone.")
    return round(moment.timestamp() * 1000)


def _read_features(sensor_files: list[Path]) -> tuple[int, Floats]:
    """The first timestamp, and the standardised statistics of each row from then on."""
    sensors = {path: _read_sensor(path) for path in sensor_files}
    first_time = min(int(times.min()) for times, _ in sensors.values())
    last_time = max(int(times.max()) for times, _ in sensors.values())
    row_count = (last_time - first_time) // _ROW_MILLISECONDS + 1

    columns = []
    for path, (times, samples) in sensors.items():
        rows = (times - first_time) // _ROW_MILLISECONDS
        missing = row_count - len(np.unique(rows))
        if missing:
            raise InputError(
                f"{path}: no samples in {missing:,} of the session's {row_count:,} half seconds."
            )
        means = _row_means(samples, rows)
        variances = _row_means((samples - means[rows]) ** 2, rows)
        columns += [means, np.log(np.sqrt(variances) + _DEVIATION_FLOOR)]

    features = np.hstack(columns)
    deviation = features.std(axis=0)
    deviation[np.ptp(features, axis=0) == 0] = 1
    return first_time, ((features - features.mean(axis=0)) / deviation).astype(np.float32)


def _row_means(samples: Floats, rows: Ints) -> Floats:
    sums = np.column_stack([np.bincount(rows, weights=channel) for channel in samples.T])
    means: Floats = sums / np.bincount(rows)[:, None]
    return means


def _read_sensor(path: Path) -> tuple[Ints, Floats]:
    """Each sample's time in milliseconds, and its six channels."""
    wanted = ("unixtime", *_CHANNELS)
    lines = nonblank_lines(path)
    header = [cell.strip('" ') for cell in lines[0].split(",")] if lines else []
    if len(lines) < 2 or not set(wanted) <= set(header):
        raise InputError(f"{path}: expected samples under the header {','.join(wanted)}.")
    positions = [header.index(column) for column in wanted]
    try:
        table = np.loadtxt(lines[1:], delimiter=",", quotechar='"', usecols=positions, ndmin=2)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    if not np.isfinite(table).all():
        raise InputError(f"{path}: holds values that are NaN or infinite.")
    return table[:, 0].astype(np.int64), table[:, 1:]
