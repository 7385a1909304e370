"""Reads the board's records one at a time, and refuses them if any fails a check."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from procbench import TRACKS, InputError, Record
from procbench_leaderboard.checking.own_counts import own_faults
from procbench_leaderboard.checking.packing import Packer
from procbench_leaderboard.checking.rescoring import Rescorer
from procbench_leaderboard.checking.same_labels import SameLabels
from procbench_leaderboard.ranking.placement import with_derived_scores
from procbench_leaderboard.selection import records_in
from procbench_leaderboard.text import counted

_MOST_LISTED = 10


def read_checked(folders: Sequence[Path], rescorer: Rescorer | None = None) -> list[Record]:
    """The records, packed. An `InputError` names those that fail."""
    packer = Packer()
    same_labels = SameLabels()
    faults: dict[Path, list[str]] = defaultdict(list)
    records = []
    for folder in folders:
        for path, whole in records_in(folder):
            # A failure, or a record without videos, gets no rank, so it has nothing to gain.
            if whole.error is not None or not whole.videos:
                records.append(whole)
                continue
            try:
                record = packer.pack(whole)
                recounted = TRACKS[record.track].recount(record)
            except (ValueError, OverflowError, MemoryError) as error:
                faults[path].append(f"its counts can't be true ({error})")
                continue
            same_labels.add(path, record)
            found = own_faults(path, record, recounted)
            if rescorer is not None and not found:
                found = rescorer.faults(path, whole)
            if found:
                faults[path] += found
            else:
                records.append(with_derived_scores(record, recounted))

    for path, fault in same_labels.faults():
        faults[path].append(fault)
    if faults:
        raise InputError(_refusal(faults))
    return records


def _refusal(faults: Mapping[Path, Sequence[str]]) -> str:
    lines = [f"The leaderboard refuses {counted(len(faults), 'record')}:"]
    lines += [f"  {path}: {found[0]}." for path, found in sorted(faults.items())[:_MOST_LISTED]]
    if len(faults) > _MOST_LISTED:
        lines.append(f"  And {len(faults) - _MOST_LISTED:,} more.")
    lines.append("Restore each file, or delete it and run its method again.")
    return "\n".join(lines)
