"""Checks the sizes that a .mat file states, before SciPy sets memory aside for them.

A file of version 5 to 7 is a list of elements, each a type, a length and that many bytes. A
variable is an element of type matrix, alone or inside a compressed one, whose own elements are its
flags, its shape, its name, and then its values or further matrices.
"""

import math
import struct
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO

from procbench import InputError

MAX_BYTES = 2**31
MAX_EXPANSION = 100
"""How many times its own size a file may take in memory, beyond `SMALL_BYTES`."""
SMALL_BYTES = 2**27
MAX_CELLS = 500_000
MAX_DEPTH = 32

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_CELL, _STRUCT, _OBJECT, _CHAR, _SPARSE = 1, 2, 3, 4, 5
_FUNCTION, _OPAQUE = 16, 17
_NUMBER_TYPES = (1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18)
_MAX_HEAD_BYTES = 2**16
_BLOCK_BYTES = 2**16


def check_matlab_limits(file: BinaryIO, path: Path, names: Collection[str]) -> None:
    """Raises `InputError` beyond a limit, and other errors where the file is damaged."""
    size = file.seek(0, 2)
    file.seek(0)
    header = file.read(_HEADER_BYTES)
    if 0 in header[:4] and size <= MAX_BYTES:
        return  # Version 4 has neither compression nor cells.
    order = {b"\x00\x01IM": "<", b"\x01\x00MI": ">"}.get(header[124:])
    if order is None and header[124:] in (b"\x00\x02IM", b"\x02\x00MI"):
        raise InputError(f"{path}: a MATLAB 7.3 file. Save it again with the -v7 flag.")
    if order is None:
        raise ValueError("it has no header")
    walk = _Walk(path, order, min(max(MAX_EXPANSION * size, SMALL_BYTES), MAX_BYTES), names)
    while file.tell() < size:
        kind, length = struct.unpack(f"{order}II", file.read(8))
        end = file.tell() + length
        stream = _Stream(file, length, is_compressed=kind == _COMPRESSED)
        if kind == _COMPRESSED:
            kind, length = struct.unpack(f"{order}II", stream.read(8))
        if kind != _MATRIX:
            raise ValueError("an element is no variable")
        walk.matrix(stream, length, depth=0)
        file.seek(end)


class _Stream:
    """The bytes of one variable, unpacked as they are read."""

    def __init__(self, file: BinaryIO, length: int, *, is_compressed: bool) -> None:
        self.position = 0
        self._file = file
        self._left = length
        self._unpacker = zlib.decompressobj() if is_compressed else None
        self._block = b""
        self._offset = 0

    def read(self, count: int, *, keep: bool = True) -> bytes:
        self.position += count
        parts = []
        while count:
            if self._offset == len(self._block):
                self._block, self._offset = self._next_block(), 0
            step = min(count, len(self._block) - self._offset)
            if keep:
                parts.append(self._block[self._offset : self._offset + step])
            self._offset += step
            count -= step
        return b"".join(parts)

    def _next_block(self) -> bytes:
        unpacker = self._unpacker
        if unpacker is not None and unpacker.unconsumed_tail and not unpacker.eof:
            return unpacker.decompress(unpacker.unconsumed_tail, _BLOCK_BYTES)
        stored = self._file.read(min(self._left, _BLOCK_BYTES))
        self._left -= len(stored)
        block = stored if unpacker is None else unpacker.decompress(stored, _BLOCK_BYTES)
        if not stored and not block:
            raise ValueError("it ends early")
        return block


class _Walk:
    """Adds up what the wanted variables would take."""

    def __init__(self, path: Path, order: str, limit: int, names: Collection[str]) -> None:
        self._path, self._order, self._limit, self._names = path, order, limit, names
        self._bytes = self._cells = 0

    def matrix(self, stream: _Stream, length: int, depth: int) -> None:
        if length == 0:
            return
        end = stream.position + length
        flags = self._head(stream, end)
        if len(flags) != 8:
            raise ValueError("an array has no flags")
        kind = struct.unpack(f"{self._order}I", flags[:4])[0] & 0xFF
        if kind == _OPAQUE and depth == 0:
            return  # SciPy finds no name for it, so it is never asked for.
        dimensions = self._head(stream, end)
        shape = struct.unpack(f"{self._order}{len(dimensions) // 4}I", dimensions[:128])
        if not shape:  # SciPy would crash the process on such text.
            raise ValueError("an array has no shape")
        name = self._head(stream, end).decode("latin-1")
        if depth == 0 and name not in self._names:
            return
        if kind in (_OBJECT, _FUNCTION, _OPAQUE):
            raise InputError(f"{self._path}: it holds MATLAB objects. Save plain arrays and cells.")

        values = math.prod(shape)
        cells = values if kind == _CELL else 0
        if kind == _STRUCT:
            (name_bytes,) = struct.unpack(f"{self._order}I", self._head(stream, end))
            cells = values * (len(self._head(stream, end)) // name_bytes)
        self._cells += max(cells, values) if kind == _STRUCT else cells
        self._bytes += length if depth == 0 else 0
        # Text takes four bytes a letter, and a sparse matrix is used as a full one.
        self._bytes += {_CHAR: 3, _SPARSE: 8}.get(kind, 0) * values
        self._check(depth)

        holds_matrices = kind in (_CELL, _STRUCT)
        elements = cells if holds_matrices else _count_value_elements(kind, flags, self._order)
        for _ in range(elements):
            inner_kind, inner_length, inline = self._tag(stream, end)
            if holds_matrices and inner_kind == _MATRIX and inline is None:
                self.matrix(stream, inner_length, depth + 1)
            elif holds_matrices or inner_kind not in _NUMBER_TYPES:
                raise ValueError("an element has the wrong type")
            elif inline is None:
                stream.read(min(_padded(inner_length), end - stream.position), keep=False)
        if stream.position != end:
            raise ValueError("an array is longer than its content")

    def _check(self, depth: int) -> None:
        if self._bytes > self._limit:
            raise InputError(
                f"{self._path}: it unpacks to {self._bytes // 2**20:,} MB or more, beyond the "
                f"limit of {self._limit // 2**20:,} MB for a .mat file of its size."
            )
        if self._cells > MAX_CELLS or depth > MAX_DEPTH:
            raise InputError(
                f"{self._path}: beyond the limits of {MAX_CELLS:,} cells and {MAX_DEPTH} levels."
            )

    def _tag(self, stream: _Stream, end: int) -> tuple[int, int, bytes | None]:
        """An element's type and length, and its bytes if they are so few that the tag has them."""
        tag = stream.read(8)
        kind, length = struct.unpack(f"{self._order}II", tag)
        if kind >> 16:
            return kind & 0xFFFF, kind >> 16, tag[4 : 4 + (kind >> 16)]
        if stream.position + length > end:
            raise ValueError("an element is longer than its array")
        return kind, length, None

    def _head(self, stream: _Stream, end: int) -> bytes:
        _, length, inline = self._tag(stream, end)
        if length > _MAX_HEAD_BYTES:
            raise ValueError("an array's header is too long")
        return stream.read(_padded(length))[:length] if inline is None else inline


def _count_value_elements(kind: int, flags: bytes, order: str) -> int:
    """A sparse matrix has two of indices before its values, and a complex one has two parts."""
    is_complex = struct.unpack(f"{order}I", flags[:4])[0] & 0x800
    parts = 2 if is_complex and kind != _CHAR else 1
    return parts + 2 if kind == _SPARSE else parts


def _padded(length: int) -> int:
    return -(-length // 8) * 8
