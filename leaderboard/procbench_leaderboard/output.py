"""Prints the commands' results and writes their files, never over one of the user's own."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from procbench import InputError, atomic_write

_SIGNATURE_WITHIN_BYTES = 300


def require_replaceable(
    path: Path, signature: str, within: int | None = _SIGNATURE_WITHIN_BYTES
) -> None:
    """Refuse a path that can't be written, or whose file lacks the signature near its start."""
    for parent in path.parents:
        if parent.is_file():
            raise InputError(f"Can't write {path}: {parent} is not a folder. Choose another --out.")
    if path.exists() and not has_signature(path, signature, within):
        raise InputError(
            f"{path} wasn't written by this command, so it stays as it is."
            " Move it, or choose another --out."
        )


def has_signature(path: Path, signature: str, within: int | None = _SIGNATURE_WITHIN_BYTES) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return signature.encode() in file.read(within)


def file_format(path: Path, endings: Collection[str], subject: str) -> str:
    """The path's ending, if it is one of these."""
    ending = path.suffix.lower()
    if ending not in endings:
        raise InputError(f"A {subject} can't be {path.name}. End it with: {', '.join(endings)}.")
    return ending


def print_json(value: Mapping[str, Any]) -> None:
    print(json.dumps(value, indent=2))


def print_line(text: str) -> None:
    """Without the control characters by which a name could steer the terminal."""
    print("".join(each if each.isprintable() else repr(each)[1:-1] for each in text))


def write_file(path: Path, content: bytes) -> None:
    try:
        with atomic_write(path) as file:
            file.write(content)
    except OSError as error:
        raise OSError(f"Can't write {path}: {error.strerror or error}.") from error
