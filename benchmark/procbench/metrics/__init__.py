"""Every metric, as a plain function on arrays. docs/protocol.md defines them.

Discovery metrics take `truth` and `prediction`: for each video of one task, an integer id for each
row, with -1 for background. Completion metrics take one video's segments.
"""

from procbench.metrics.completion import (
    action_recall,
    completion_f1,
    completion_scores,
    unseen_recall,
)
from procbench.metrics.matched import (
    frame_f1,
    from_overlaps,
    jaccard,
    match,
    mof,
    segment_precision,
    step_f1,
    step_precision,
    step_recall,
    strict_jaccard,
)
from procbench.metrics.matched_runs import (
    matched_edit,
    matched_f1_at_10,
    matched_f1_at_25,
    matched_f1_at_50,
)
from procbench.metrics.named import accuracy, edit, f1_at_10, f1_at_25, f1_at_50
from procbench.metrics.order import order_agreement
from procbench.metrics.overlaps import overlap_counts
from procbench.metrics.published import asot_f1, cte_f1, video_mof
from procbench.metrics.published_overlaps import asot_miou, asot_mof, cnc_f1, cnc_iou
from procbench.metrics.skips import skip_precision, skip_recall

__all__ = [
    "accuracy",
    "action_recall",
    "asot_f1",
    "asot_miou",
    "asot_mof",
    "cnc_f1",
    "cnc_iou",
    "completion_f1",
    "completion_scores",
    "cte_f1",
    "edit",
    "f1_at_10",
    "f1_at_25",
    "f1_at_50",
    "frame_f1",
    "from_overlaps",
    "jaccard",
    "match",
    "matched_edit",
    "matched_f1_at_10",
    "matched_f1_at_25",
    "matched_f1_at_50",
    "mof",
    "order_agreement",
    "overlap_counts",
    "segment_precision",
    "skip_precision",
    "skip_recall",
    "step_f1",
    "step_precision",
    "step_recall",
    "strict_jaccard",
    "unseen_recall",
    "video_mof",
]
