"""Feeds damaged files to one parser, which must return or raise `InputError`, and nothing else.

    python -m tests.formats.fuzz PARSER [--seconds 600] [--seed 0] [--out FOLDER]

It is no part of the test run. The first input of each kind of failure is kept in FOLDER. After a
crash of the process, its input is still in a subfolder of FOLDER.
"""

import argparse
import faulthandler
import io as memory
import json
import logging
import os
import random
import re
import resource
import struct
import sys
import tempfile
import time
import traceback
import warnings
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from procbench import InputError, Video, io
from procbench_datasets.reading.matlab import read_matlab
from tests.datasets.helper import cells
from tests.formats import samples

MEMORY_BYTES = 2**31
SLOW_CPU_SECONDS = 2
SPANS = [("open lid", 200, 600), ("café, black", 700, 1200), ("stir", 1200, 1450)]
ROWS = ["open", "open", "", "pour", "pour", "3"]
VALUES = [[0.5, -1.25, 3], [12.5, 0, 2], [1, 2, 3]]
PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t ,;|\"'#:.-<>[]{}\\&\x00\xff01"),
    *b"-1 1e999 1e300 nan inf null true [] {} --> START STOP frame start end time video".split(),
    *b"tier label duration Total \\ud800 &a *a !!set <<: 1,234 0:00 99999999999999999999".split(),
    *(letter.encode() for letter in "\ufeff\xa0\u2212\u00b2\u0663\u2028\x1c"),
    b"9" * 5000,
    b"\xff\xff\xff\x7f",
]
JSON_VALUES = [
    None,
    True,
    0,
    -1,
    2.5,
    1e308,
    10**400,
    float("nan"),
    "",
    "a",
    "1:02",
    [],
    {},
    [1, 2],
]
OPTIONS = [
    {},
    {},
    {"unit": "frames"},
    {"unit": "frames", "frame_rate": 25, "first_frame": 1, "end_frame": "exclusive"},
    {"unit": "milliseconds", "tier": "what"},
    {"label_fps": "fit"},
    {"label_fps": 30, "frame_rate": 30},
    {"columns": "start,end,step,step"},
    {"columns": "time,status,step"},
    {"columns": "step=1,video=2"},
    {"columns": "-=1"},
]


def read_labels(path, generator):
    times = generator.choice([None, lambda: np.arange(151) / 10])
    video = Video("v", generator.choice([1, 6, 15]), 1.0, frame_times=times)
    way = generator.randrange(5)
    if way == 0:
        io.read_prediction(path, video, mismatch=generator.choice(["error", "trim", "skip"]))
    elif way == 1:
        generator.choice([io.read_annotation, io.read_labels, io.read_spans])(path)
    else:
        io.read_video_spans(path, generator.choice([[], [video]]), generator.choice(OPTIONS))


def read_features(path, _):
    shape = io.feature_shape(path)
    assert io.read_features(path).shape == shape


def saved(save, *arguments):
    buffer = memory.BytesIO()
    save(buffer, *arguments)
    return buffer.getvalue()


def label_files(*suffixes):
    files = [(name, writer(SPANS)) for name, writer, _ in samples.SPAN_FORMS.values()]
    files += [(name, writer(ROWS)) for name, writer in samples.ROW_FORMS.values()]
    files += [("v.txt", "0:00 intro\n0:12 chop\n"), ("v.txt", "Title\n\n1\n1\n2\n")]
    files += [("v.txt", "### Frame level recognition: ###\nSIL a a b\n")]
    return [(name, text.encode()) for name, text in files if name.endswith(suffixes)]


def feature_tables():
    return [("v.csv", writer(VALUES).encode()) for writer in samples.FEATURE_FORMS.values()]


def numpy_files():
    values = np.array(VALUES)
    return [("v.npy", saved(np.save, values)), ("v.npz", saved(np.savez_compressed, values))]


def hdf5_files():
    import h5py

    buffer = memory.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.create_dataset("v/features", data=VALUES, compression="gzip")
    return [("v.h5", buffer.getvalue())]


def subtitle_files():
    return [(name, writer(SPANS).encode()) for name, writer in samples.SUBTITLE_FORMS.items()]


def yaml_files():
    return [("a.yaml", b"fps: 2\na: &x {b: [1, 2.5]}\nc: {<<: *x, d: 2024-01-02}\ne:\n  - f\n")]


def matlab_files():
    from scipy.io import savemat

    content = {"a": cells("text", np.eye(2), cells(np.arange(3))), "b": {"c": 1.5, "d": "e"}}
    return [("a.mat", saved(savemat, content))]


def read_matlab_file(path, generator):
    """Half the time, the first variable is compressed after it was damaged."""
    data = path.read_bytes()
    if generator.random() < 0.5:
        packed = zlib.compress(data[128:])
        path.write_bytes(data[:128] + struct.pack("<II", 15, len(packed)) + packed)
    read_matlab(path, "a", "b")


PARSERS = {
    "label-text": (lambda: label_files(".txt", ".csv", ".tsv"), read_labels),
    "label-json": (lambda: label_files(".json"), read_labels),
    "label-xml": (lambda: label_files(".xml", ".eaf"), read_labels),
    "feature-text": (feature_tables, read_features),
    "numpy": (numpy_files, read_features),
    "hdf5": (hdf5_files, read_features),
    "subtitles": (subtitle_files, lambda path, _: io.read_subtitles(path)),
    "yaml": (yaml_files, lambda path, _: io.read_yaml(path)),
    "matlab": (matlab_files, read_matlab_file),
}


def damage_json(value, generator):
    """Damage that keeps the syntax, and so reaches the code behind the JSON parser."""
    if not isinstance(value, dict | list) or not value or generator.random() < 0.15:
        return generator.choice([*JSON_VALUES, [value], {"labels": value}, {"v": value}])
    copy = value.copy()
    key = generator.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if generator.random() < 0.1:
        del copy[key]
    else:
        copy[key] = damage_json(copy[key], generator)
    return copy


def damage(data, others, generator):
    for _ in range(generator.choice([1, 1, 2, 3, 8])):
        at = generator.randrange(len(data) + 1)
        way = generator.randrange(7)
        if way == 0:
            data = data[:at] + generator.choice(PIECES) + data[at:]
        elif way == 1:
            data = data[:at] + data[at + generator.choice([1, 2, 8, 40, 10**6]) :]
        elif way == 2:
            data = data[:at] + generator.randbytes(1) + data[at + 1 :]
        elif way == 3:
            other = generator.choice(others)[1]
            start = generator.randrange(len(other))
            data = data[:at] + other[start : start + generator.randrange(80)] + data[at:]
        elif way == 4:
            lines = data.split(b"\n")
            data = b"\n".join(generator.choices(lines, k=generator.randint(1, len(lines) + 1)))
        else:
            # A whole value is replaced, so that JSON and XML often stay well-formed.
            values = list(re.finditer(rb'"[^"\n]*"|[\w.]+' if way == 5 else rb"[\w.]+", data))
            if values:
                value = generator.choice(values)
                data = data[: value.start()] + generator.choice(PIECES) + data[value.end() :]
    return data


def fuzz(parser, seconds, seed, scratch, out):
    make_files, read = PARSERS[parser]
    files = make_files()
    generator = random.Random(seed)
    counts, failures = Counter(), set()
    started = time.monotonic()
    while time.monotonic() - started < seconds:
        name, data = generator.choice(files)
        if name.endswith(".json") and generator.random() < 0.7:
            data = json.dumps(damage_json(json.loads(data), generator)).encode()
        else:
            data = damage(data, files, generator)
        # A new name each time, as the shape of a feature file is cached by its name and stamp.
        path = (
            scratch / f"{counts.total()}{Path(name).suffix}"
            if "feature" in parser
            else scratch / name
        )
        path.write_bytes(data)
        before, failure = time.process_time(), None
        try:
            read(path, generator)
            outcome = "read"
        except InputError:
            outcome = "refused"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            failure = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
        if failure is None and time.process_time() - before > SLOW_CPU_SECONDS:
            failure = "slow"
        if failure is not None:
            outcome = "failed"
            if failure not in failures:
                failures.add(failure)
                kept = out / f"{parser}-{len(failures)}-{name}"
                kept.write_bytes(path.read_bytes())
                print(f"{failure}: {kept}", flush=True)
        counts[outcome] += 1
        path.unlink()
    print(
        f"{parser}: {time.monotonic() - started:.0f} s, {time.process_time():.0f} s of CPU, "
        f"{counts.total():,} inputs: {counts['read']:,} read, {counts['refused']:,} refused, "
        f"{counts['failed']:,} failed"
    )
    return 1 if failures else 0


def main():
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("parser", choices=PARSERS)
    flags.add_argument("--seconds", type=float, default=600)
    flags.add_argument("--seed", type=int, default=0)
    flags.add_argument("--out", type=Path, default=Path(tempfile.gettempdir(), "procbench-fuzz"))
    given = flags.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    logging.disable()
    warnings.simplefilter("ignore")
    faulthandler.enable()
    given.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=given.out) as scratch:
        os.environ["PROCBENCH_CACHE"] = str(Path(scratch, "cache"))
        return fuzz(given.parser, given.seconds, given.seed, Path(scratch), given.out)


if __name__ == "__main__":
    sys.exit(main())
