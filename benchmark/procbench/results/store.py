"""Where records and predictions lie in a results folder, and how they get there whole."""

import json
import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from procbench.cache.digest import digest
from procbench.cache.files import atomic_write, safe_name
from procbench.errors import InputError
from procbench.results.merging import refreshed, replacing
from procbench.results.prediction import (
    Prediction,
    load_prediction,
    prediction_digest,
    save_prediction,
)
from procbench.results.record import FORMAT_VERSION, Record, UnitInfo

log = logging.getLogger("procbench")

TRIALS = ".trials"
"""The subfolder for the trials of searches. It is a results folder that others don't include."""


def method_folder(folder: Path, record: Record | UnitInfo) -> Path:
    return folder / safe_name(record.dataset.name) / safe_name(record.method.name)


def record_path(folder: Path, record: Record | UnitInfo) -> Path:
    """The same on every machine, and different for other settings or data, so folders merge."""
    method = record.method
    full_name = method.name if method.variant is None else (method.name, method.variant)
    variant = digest(
        (record.dataset.name, record.dataset.options, record.cohort[record.task]),
        (full_name, method.params, record.settings.model_dump()),
    )
    if method.search is not None:
        variant = digest(variant, method.search.model_dump())
    folder = method_folder(folder, record)
    name = f"{safe_name(record.task)}.{variant[:10]}.seed{record.seed}"
    if record.fold is not None:
        folder, name = folder / "folds", f"{name}.fold{record.fold}"
    # A failure has a file of its own, so that it never replaces a finished result.
    failed = isinstance(record, Record) and record.error is not None
    return folder / (f"{name}.failed.json" if failed else f"{name}.json")


def prepare_folder(folder: Path) -> None:
    """Refuse before the work, not after it, a folder that results can't go to."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise InputError(f"Can't write results to {folder}: {cause}.") from error


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold this from reading a record to writing it, as several runs may share a folder."""
    with FileLock(folder / ".lock"):
        yield


def save_unit(folder: Path, record: Record, prediction: Prediction | None) -> None:
    with locked(folder):
        stored = read_record(record_path(folder, record), quiet=True)
        write_record(folder, replacing(stored, record), prediction)


def refresh(folder: Path, stored: Record, planned: UnitInfo) -> Record:
    """Tell a stored record of the run that reuses it, which may have more tasks or seeds."""
    current = refreshed(stored, planned)
    if current != stored:
        with locked(folder):
            latest = read_record(record_path(folder, planned), quiet=True)
            if latest is not None and latest.key == stored.key:
                write_record(folder, refreshed(latest, planned))
    return current


def delete_record(path: Path) -> None:
    # The record goes first: it is what marks the unit as finished.
    path.unlink(missing_ok=True)
    path.with_suffix(".npz").unlink(missing_ok=True)


def forget_failure(path: Path) -> None:
    path.with_suffix(".failed.json").unlink(missing_ok=True)


def write_record(folder: Path, record: Record, prediction: Prediction | None = None) -> None:
    path = record_path(folder, record)
    try:
        # The record goes last: it is what marks the unit as finished.
        if prediction is not None:
            with atomic_write(path.with_suffix(".npz")) as file:
                save_prediction(file, prediction)
        with atomic_write(path) as file:
            file.write(_as_text(record).encode())
        if record.error is None:
            forget_failure(path)
    except OSError as error:
        raise OSError(
            f"Can't write {path}: {error.strerror or error}. The results saved so far are whole, "
            "and the same command goes on from them."
        ) from error


def _as_text(record: Record) -> str:
    """JSON with a line for each field and for each video: small, and readable in a diff."""
    fields = record.model_dump(mode="json")
    videos = ",\n".join(f"  {json.dumps(v, separators=(',', ':'))}" for v in fields.pop("videos"))
    lines = [f" {json.dumps(name)}: {json.dumps(value)}" for name, value in fields.items()]
    return "{\n" + ",\n".join([*lines, f' "videos": [\n{videos}\n ]']) + "\n}\n"


def read_record(path: Path, *, quiet: bool = False) -> Record | None:
    """None, with a warning, for a damaged file. One from a later release is an error."""
    try:
        fields = json.loads(path.read_bytes())
        version = fields.get("format_version") if isinstance(fields, dict) else None
        if not isinstance(version, int) or version <= FORMAT_VERSION:
            return _checked(Record.model_validate(fields))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, RecursionError) as error:
        if not quiet:
            log.warning("%s is damaged (%s); ignoring it.", path, _cause(error))
        return None
    raise InputError(
        f"{path} has format version {version}, and this procbench reads up to {FORMAT_VERSION}. "
        "Upgrade procbench."
    )


def _checked(record: Record) -> Record:
    if record.task not in record.cohort:
        raise ValueError("its task is not in its cohort")
    for video in record.videos:
        for cluster, step, _ in video.overlaps:
            if not (-1 <= cluster < record.clusters and -1 <= step < len(record.steps)):
                raise ValueError(f"video {video.name} has a cluster or step out of range")
    return record


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    return str(error)


def read_records(*folders: str | Path) -> list[Record]:
    """Read every finished or failed record under some folders. Damaged ones get a warning.

    Args:
        *folders: Results folders, or folders that hold some.

    Returns:
        The records, in the order of the folders and then of their paths.

    Raises:
        InputError: A folder doesn't exist, or a record is from a later release.

    Example:
        >>> import procbench
        >>> outcome = procbench.run("uniform", "demo", tasks="brew_coffee", out="results")
        >>> [record.method.name for record in procbench.read_records("results")]
        ['constant', 'uniform']
    """
    records: list[Record] = []
    for folder in map(Path, folders):
        if not folder.is_dir():
            raise InputError(f"There is no results folder {folder}.")
        records.extend(records_by_path(folder).values())
    return records


def records_by_path(folder: Path) -> dict[Path, Record]:
    """The records under a folder, less those of single folds."""
    return dict(iter_records(folder))


def iter_records(folder: str | Path) -> Iterator[tuple[Path, Record]]:
    """Read the records that `read_records` does, one at a time.

    Args:
        folder: A results folder, or a folder that holds some.

    Yields:
        Each record's file, and the record.

    Example:
        >>> outcome = procbench.run("uniform", "demo", tasks="brew_coffee", out="results")
        >>> [path.parent.name for path, record in procbench.iter_records("results")]
        ['constant', 'uniform']
    """
    for path in _files(Path(folder), "[!.]*.seed*.json"):
        record = None if ".fold" in path.name else read_record(path)
        if record is not None:
            yield path, record


def _files(folder: Path, pattern: str) -> list[Path]:
    """Those at any depth, less the trials of searches."""
    depth = len(folder.parts)
    return sorted(path for path in folder.rglob(pattern) if TRIALS not in path.parts[depth:])


def read_prediction(folder: str | Path, record: Record) -> Prediction | None:
    """Read the prediction that a record scored.

    Args:
        folder: The folder from which the record was read.
        record: A finished record.

    Returns:
        The prediction. None if it is absent or, with a warning, damaged.

    Example:
        >>> import procbench
        >>> outcome = procbench.run("uniform", "demo", tasks="brew_coffee", out="results")
        >>> record = outcome.results[0].records[0]
        >>> len(procbench.read_prediction("results", record).labels) == len(record.videos)
        True
    """
    path = record_path(Path(folder), record).with_suffix(".npz")
    if path.exists():
        return prediction_at(path, record)
    # The folder may hold several results folders, copied in from other machines.
    return PredictionIndex(folder).read(record)


class PredictionIndex:
    """Reads the predictions of many records, with one search of the folders for them all.

    Example:
        >>> outcome = procbench.run("uniform", "demo", tasks="brew_coffee", out="results")
        >>> index = procbench.PredictionIndex("results")
        >>> [index.read(record) is not None for record in procbench.read_records("results")]
        [True, True]
    """

    def __init__(self, *folders: str | Path) -> None:
        self._paths: dict[str, list[Path]] = {}
        for folder in folders:
            for path in _files(Path(folder), "*.npz"):
                self._paths.setdefault(path.name, []).append(path)

    def read(self, record: Record) -> Prediction | None:
        """Read the prediction that a record scored.

        Args:
            record: A finished record from one of the folders.

        Returns:
            The prediction. None if it is absent or, with a warning, damaged.
        """
        paths = self._paths.get(record_path(Path(), record).with_suffix(".npz").name, [])
        # Another folder may hold another run of the same unit, which is no damage.
        for path in paths:
            prediction = prediction_at(path, record, quiet=path != paths[-1])
            if prediction is not None:
                return prediction
        return None


def prediction_at(path: Path, record: Record, *, quiet: bool = False) -> Prediction | None:
    try:
        with path.open("rb") as file:
            prediction = load_prediction(file)
        if prediction_digest(prediction) != record.prediction:
            raise ValueError("it is not the one that its record scored")
    except FileNotFoundError:
        return None
    except Exception as error:  # A damaged archive fails in many ways, all with the same remedy.
        if not quiet:
            log.warning("%s is damaged (%s); ignoring it.", path, error)
        return None
    return prediction
