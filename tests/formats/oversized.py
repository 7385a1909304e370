"""Small files that would fill the memory, and larger ones that are past a limit.

`python -m tests.formats.oversized FOLDER` reads each under a cap of 2 GB, and prints as JSON how
it was refused and the CPU seconds that this took.
"""

import json
import resource
import struct
import sys
import time
import zlib
from pathlib import Path

import h5py
import numpy as np

from procbench import InputError, io
from procbench_datasets.reading.matlab import read_matlab

MATLAB_HEADER = b"MATLAB 5.0 MAT-file".ljust(124) + b"\x00\x01IM"
CELL, STRUCT, CHAR, DOUBLE = 1, 2, 4, 6


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def matrix(kind, shape, content=b"", more=0):
    """A MATLAB variable `a`, which claims `more` bytes than it has."""
    head = element(6, struct.pack("<II", kind, 0)) + element(5, struct.pack("<II", *shape))
    body = head + element(1, b"a") + content
    return struct.pack("<II", 14, len(body) + more) + body


def matlab(variable):
    packed = zlib.compress(variable)
    return MATLAB_HEADER + struct.pack("<II", 15, len(packed)) + packed


def write_files(folder):
    values = struct.pack("<II", 9, 3 * 2**30)
    fields = element(5, struct.pack("<I", 2)) + element(1, b"b\0")
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    files = {
        "zeros.mat": matlab(matrix(DOUBLE, (3 * 2**27, 1), values, more=3 * 2**30)),
        "cells.mat": matlab(matrix(CELL, (30_000, 30_000))),
        "inner cells.mat": matlab(matrix(CELL, (1, 1), matrix(CELL, (30_000, 30_000)))),
        "structs.mat": matlab(matrix(STRUCT, (30_000, 30_000), fields)),
        "text.mat": matlab(matrix(CHAR, (1, 2**31 - 1), element(16, b""))),
        "entities.eaf": f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a>&e12;</a>'.encode(),
        "tags.xml": b"<a>" + b"<b/>" * 1_000_001 + b"</a>",
        "values.json": b"[" + b"[]," * 2_500_001 + b"[]]",
        "deep.json": b"[" * 100_000,
        "rows.csv": b"step,start,end\n" + b"a,1,2\n" * 2_000_001,
        "via.csv": b"# CSV_HEADER = a,b\n" + b"a,b\n" * 2_000_001,
        "values.yaml": b"[" + b"1," * 100_001 + b"1]",
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)
    for name, size in {"long.eaf": 2**27, "long.json": 2**27, "long.srt": 2**25}.items():
        with (folder / name).open("wb") as file:
            file.truncate(size)
    for name, shape in {"shape.h5": (10**9, 64), "zeros.h5": (2**20, 1024)}.items():
        with h5py.File(folder / name, "w") as file:
            file.create_dataset("features", shape, np.float32, compression="gzip")
    with h5py.File(folder / "chunks.h5", "w") as file:
        file.create_dataset("features", (2**20, 8), np.float32, chunks=(1, 1))


def main(folder):
    write_files(folder)
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
    readers = {".mat": lambda path: read_matlab(path, "a"), ".h5": io.read_features}
    readers |= {".srt": io.read_subtitles, ".yaml": io.read_yaml}
    outcomes = {}
    for path in sorted(folder.iterdir()):
        started, message = time.process_time(), "read"
        try:
            readers.get(path.suffix, io.read_label_file)(path)
        except InputError as error:
            message = str(error).removeprefix(str(path))
        outcomes[path.name] = message, round(time.process_time() - started, 3)
    print(json.dumps(outcomes, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
