"""Checks records against each other: on the same labels, they must state the same truth."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from procbench import Record
from procbench_leaderboard.text import counted, first_few

_VIDEOS = "its videos or their people"
_ROWS = "its videos' rows of each true step"


@dataclass
class _Claim:
    """The records that state one thing about the truth."""

    paths: list[Path] = field(default_factory=list)
    methods: set[str] = field(default_factory=set)


class SameLabels:
    def __init__(self) -> None:
        self._claims: dict[tuple[Hashable, str], dict[Hashable, _Claim]] = defaultdict(dict)

    def add(self, path: Path, record: Record) -> None:
        # With limited folds, a record covers only some of the videos.
        labels = record.dataset.name, record.task, record.cohort[record.task].labels
        subject = labels, record.settings.folds
        stated = {_VIDEOS: tuple((video.name, video.group) for video in record.videos)}
        for about, statement in (*stated.items(), (_ROWS, true_rows(record))):
            if statement is not None:
                claim = self._claims[subject, about].setdefault(statement, _Claim())
                claim.paths.append(path)
                claim.methods.add(record.method.name)

    def faults(self) -> Iterator[tuple[Path, str]]:
        """What most methods state is taken as true. With no such majority, all are at fault."""
        for (_, about), statements in self._claims.items():
            claims = sorted(statements.values(), key=_support, reverse=True)
            if len(claims) == 1:
                continue
            has_majority = _support(claims[0]) > _support(claims[1])
            for claim in claims[1:] if has_majority else claims:
                other = claims[1] if claim is claims[0] else claims[0]
                others = (
                    f"{counted(len(other.paths), 'record')} of {first_few(sorted(other.methods))}"
                )
                for path in claim.paths:
                    yield path, f"{about} differ from those in {others}, on the same labels"


def true_rows(record: Record) -> bytes | None:
    """A hash of each video's rows of each step, whatever their numbers. None without counts."""
    rows = record.overlap_counts().sum(axis=1)
    if not rows.any():
        return None
    present = [step for step, total in enumerate(rows.sum(axis=0)[:-1]) if total]
    by_name = sorted(present, key=record.steps.__getitem__)
    names = ascii([record.steps[step] for step in by_name])
    return hashlib.sha256(names.encode() + rows[:, [*by_name, -1]].tobytes()).digest()


def _support(claim: _Claim) -> tuple[int, int]:
    return len(claim.methods), len(claim.paths)
