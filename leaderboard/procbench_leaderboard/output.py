"""Writes the commands' files, and never over one that they didn't generate."""

from pathlib import Path

from procbench import InputError, atomic_write

_SIGNATURE_WITHIN_BYTES = 300


def require_replaceable(path: Path, signature: str, within: int = _SIGNATURE_WITHIN_BYTES) -> None:
    """Refuse a path that can't be written, or whose file lacks the signature near its start."""
    for parent in path.parents:
        if parent.is_file():
            raise InputError(f"Can't write {path}: {parent} is not a folder. Choose another --out.")
    if path.exists() and not _has_signature(path, signature, within):
        raise InputError(
            f"{path} wasn't written by this command, so it stays as it is."
            " Move it, or choose another --out."
        )


def _has_signature(path: Path, signature: str, within: int) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return signature.encode() in file.read(within)


def write_file(path: Path, content: bytes) -> None:
    try:
        with atomic_write(path) as file:
            file.write(content)
    except OSError as error:
        raise OSError(f"Can't write {path}: {error.strerror or error}.") from error
