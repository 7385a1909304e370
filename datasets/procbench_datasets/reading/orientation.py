"""Tells which axis of a dataset's feature files is time. Some tools save width x rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from procbench import InputError, io
from procbench_datasets.reading.entry import VideoEntry
from procbench_datasets.reading.matrices import FeatureMatrix

_MAX_WIDTH = 200_000

# Each file votes for the lengths of its axes as the width, by the strength of its evidence.
_EITHER_AXIS_VOTES = 2
_ROW_LABEL_VOTES = 4
_SPAN_VOTES = 1
_KNOWN_AXIS_VOTES = _EITHER_AXIS_VOTES + _ROW_LABEL_VOTES


@dataclass(frozen=True)
class Orientation:
    width: int
    """The length of a feature vector, or 0 if no video has features."""
    mostly_width_first: bool
    """Whether most files are width x rows. It decides for a square matrix."""

    def is_transposed(self, matrix: FeatureMatrix) -> bool:
        first, second = matrix.shape
        if matrix.rows_first or first != self.width:
            return False
        if second == self.width:
            return self.mostly_width_first
        return True


def find_orientation(entries: Sequence[VideoEntry]) -> Orientation:
    """The width is the axis that the videos share, and that their labels don't run along."""
    matrices = []
    votes: Counter[int] = Counter()
    for entry in entries:
        if entry.features is not None:
            matrices.append(entry.features)
            votes.update(_width_votes(entry.features, entry))
    if not matrices:
        return Orientation(width=0, mostly_width_first=False)
    width, _ = votes.most_common(1)[0]
    if width > _MAX_WIDTH:
        raise InputError(f"{matrices[0].path}: wider than the limit of {_MAX_WIDTH:,} columns.")
    first_axes = [matrix.shape[0] for matrix in matrices]
    second_axes = [matrix.shape[1] for matrix in matrices]
    return Orientation(width, first_axes.count(width) > second_axes.count(width))


def _width_votes(matrix: FeatureMatrix, entry: VideoEntry) -> dict[int, int]:
    first, second = matrix.shape
    if matrix.rows_first:
        return {second: _KNOWN_AXIS_VOTES}
    # The second axis is counted first, so it wins a tie.
    votes = {second: _EITHER_AXIS_VOTES, first: _EITHER_AXIS_VOTES}
    if isinstance(entry.labels, io.Labels):
        first_is_time = io.lengths_agree(len(entry.labels.ids), first)
        second_is_time = io.lengths_agree(len(entry.labels.ids), second)
        if first_is_time and not second_is_time:
            votes[second] += _ROW_LABEL_VOTES
        elif second_is_time and not first_is_time:
            votes[first] += _ROW_LABEL_VOTES
    elif entry.labels and (entry.annotation is None or entry.annotation.unit != "frames"):
        # Spans say less, as they may end early or have the wrong rate.
        end_row = max(span.end for span in entry.labels) * (entry.fps or 1)
        overruns_first = end_row > first + 10
        fits_second = second / 2 < end_row <= second + 1
        if overruns_first and fits_second:
            votes[first] += _SPAN_VOTES
    return votes
