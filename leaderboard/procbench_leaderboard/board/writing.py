"""Checks the records, and writes the board's files or compares them with those that are there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from procbench import InputError
from procbench_leaderboard.board import links
from procbench_leaderboard.board.files import SIGNATURE, SIGNATURES, build_board
from procbench_leaderboard.checking.reading import read_checked
from procbench_leaderboard.checking.rescoring import Rescorer
from procbench_leaderboard.output import has_signature, require_replaceable, write_file
from procbench_leaderboard.selection import Names, select


@dataclass(frozen=True)
class Board:
    """What `write_leaderboard` did.

    Attributes:
        folder: Where the board is.
        files: Its files.
        stale: With `check`, why each file that is out of date is so.
        checked: How many records were read and checked.
        rescored: With `verify`, how many were scored again from their prediction and the data.
        not_rescored: With `verify`, how many were not, for each reason.
    """

    folder: Path
    files: tuple[Path, ...]
    stale: Mapping[Path, str]
    checked: int
    rescored: int = 0
    not_rescored: Mapping[str, int] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        """Give what `procbench leaderboard --json` prints.

        Returns:
            The attributes, with paths as text.
        """
        return {
            "folder": str(self.folder),
            "files": [str(path) for path in self.files],
            "stale": {str(path): reason for path, reason in self.stale.items()},
            "checked": self.checked,
            "rescored": self.rescored,
            "not_rescored": dict(self.not_rescored),
        }


def write_leaderboard(
    results: str | Path | Iterable[str | Path] = "results",
    *,
    out: str | Path | None = None,
    rank_by: str | None = None,
    check: bool = False,
    verify: bool = False,
    data: str | Path | None = None,
    filters: Mapping[str, Names] | None = None,
) -> Board:
    """Check the records of some results folders, and write their leaderboard.

    Args:
        results: A results folder, or several.
        out: Where to write. By default, the first of them.
        rank_by: Rank the tables that have this metric by it.
        check: Write nothing, and report the files that are out of date.
        verify: Also score each saved prediction against the data again.
        data: Where the datasets are, for `verify`.
        filters: Keyword arguments of `select`, such as `{"methods": "kmeans"}`.

    Returns:
        The board's files, and what was checked.

    Raises:
        InputError: A record fails a check, or a file that isn't generated is in the way.

    Example:
        >>> from procbench_leaderboard import write_leaderboard
        >>> outcome = procbench.run("uniform", "demo", tasks="brew_coffee", out="results")
        >>> board = write_leaderboard("results", verify=True)
        >>> board.files[0].name, board.rescored
        ('README.md', 2)
    """
    if data is not None and not verify:
        raise InputError("The leaderboard reads --data only with --verify.")
    folders = [Path(it) for it in ([results] if isinstance(results, str | Path) else results)]
    rescorer = Rescorer(folders, None if data is None else Path(data)) if verify else None
    records = read_checked(folders, rescorer)
    texts = build_board(select(records, **(filters or {})).records, rank_by)

    folder = Path(out or folders[0])
    stale = {}
    if check:
        stale = _stale_files(folder, texts)
    else:
        _write_files(folder, texts)
    return Board(
        folder=folder,
        files=tuple(folder / name for name in texts),
        stale=stale,
        checked=len(records),
        rescored=0 if rescorer is None else rescorer.rescored,
        not_rescored={} if rescorer is None else dict(rescorer.skipped),
    )


def _write_files(folder: Path, texts: Mapping[str, str]) -> None:
    for name in texts:
        require_replaceable(folder / name, SIGNATURES.get(name, SIGNATURE))
    for name, text in texts.items():
        write_file(folder / name, text.encode())
    for path in _left_over(folder, texts):
        path.unlink()


def _stale_files(folder: Path, texts: Mapping[str, str]) -> dict[Path, str]:
    stale = {}
    for name, text in texts.items():
        path = folder / name
        if not path.is_file():
            stale[path] = "is missing"
        # By lines, because Git may have changed their endings on checkout.
        elif path.read_bytes().splitlines() != text.encode().splitlines():
            stale[path] = "doesn't match the records"
    return stale | dict.fromkeys(_left_over(folder, texts), "has no records any more")


def _left_over(folder: Path, texts: Mapping[str, str]) -> list[Path]:
    """The pages that an earlier board had, and this one hasn't."""
    current = {folder / name for name in texts}
    found = sorted((folder / links.FOLDER).glob("*"))
    return [path for path in found if path not in current and has_signature(path, SIGNATURE)]
