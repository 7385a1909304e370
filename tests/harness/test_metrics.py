from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from procbench import metrics
from procbench.metrics.overlaps import first_rows
from tests.harness.helpers import rows

MATCHED = (
    "step_precision",
    "step_recall",
    "step_f1",
    "jaccard",
    "segment_precision",
    "frame_f1",
    "mof",
)
ALL = (*MATCHED, "order_agreement")
PUBLISHED = ("cte_f1", "asot_f1", "video_mof", "asot_mof", "asot_miou", "cnc_f1", "cnc_iou")


def scores(truth, prediction, names=ALL):
    return [getattr(metrics, name)(truth, prediction) for name in names]


@pytest.mark.parametrize(
    ("truth", "prediction", "expected"),
    [
        ("AABB..", "001122", [0.6667, 1, 0.8, 1, 1, 0.8, 0.6667]),
        (
            "AAAA..BB/BB..AAAA",
            "000..111/11100000",
            [0.7833, 0.7833, 0.7833, 0.7222, 0.9167, 0.8462, 0.75],
        ),
        ("AABBCCDD", "00111111", [0.6667, 0.3333, 0.4444, 0.3333, 0.5, 0.5, 0.5]),
        ("ABABAB", "010101", [1] * 7),
        ("AABB", "....", [0] * 7),
    ],
)
def test_worked_cases(truth, prediction, expected):
    assert scores(rows(truth), rows(prediction), MATCHED) == pytest.approx(expected, abs=5e-5)


pairs = st.lists(
    st.lists(st.tuples(st.integers(-1, 2), st.integers(-1, 3)), min_size=1, max_size=10),
    min_size=1,
    max_size=4,
).map(lambda videos: tuple([np.array(v)[:, side] for v in videos] for side in (0, 1)))


def literal(truth, prediction):
    """The definitions word for word, trying every matching."""
    videos = list(zip(truth, prediction, strict=True))
    true, found = np.concatenate(truth), np.concatenate(prediction)
    steps, clusters = set(true) - {-1}, set(found) - {-1}

    def best(gain):
        choices = permutations([*clusters, *[None] * len(steps)], len(steps))
        return max(
            sum(gain(k, g) for k, g in zip(choice, steps, strict=True) if k is not None)
            for choice in choices
        )

    def over(part, whole):
        return part / whole if whole else 0

    def both(k, g):
        return np.sum((found == k) & (true == g))

    hits = best(lambda k, g: sum(np.mean(t[p == k] == g) for t, p in videos if k in p))
    precision = over(hits, sum(len(set(p) - {-1}) for p in prediction))
    recall = over(hits, sum(len(set(t) - {-1}) for t in truth))
    return [
        precision,
        recall,
        over(2 * precision * recall, precision + recall),
        over(best(lambda k, g: both(k, g) / np.sum((found == k) | (true == g))), len(steps)),
        over(best(both), np.sum(true >= 0)),
        over(2 * best(both), np.sum(true >= 0) + np.sum(found >= 0)),
        (best(both) + both(-1, -1)) / len(true),
    ]


@given(pairs)
def test_equal_their_definitions_and_lie_in_range(pair):
    assert scores(*pair, MATCHED) == pytest.approx(literal(*pair))
    assert all(0 <= score <= 1 + 1e-12 for score in scores(*pair))


@given(pairs)
def test_a_perfect_prediction_scores_one(pair):
    truth = [*pair[0], np.array([0])]
    assert scores(truth, truth) == pytest.approx([1] * len(ALL))


@given(pairs, st.permutations([7, 0, 10**9, 3]))
def test_renaming_clusters_changes_nothing(pair, names):
    truth, prediction = pair
    renamed = [np.array([*names, -1])[video] for video in prediction]
    assert scores(truth, renamed, MATCHED) == pytest.approx(scores(truth, prediction, MATCHED))
    assert metrics.order_agreement(truth, renamed, names) == metrics.order_agreement(
        truth, prediction, range(4)
    )


@given(pairs)
def test_reordering_videos_changes_nothing(pair):
    truth, prediction = pair
    assert scores(truth[::-1], prediction[::-1]) == pytest.approx(scores(truth, prediction))


@given(pairs, st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_weights_count_like_repeated_videos(pair, weights):
    weights = weights[: len(pair[0])]
    repeated = [[v for v, n in zip(side, weights, strict=True) for _ in range(n)] for side in pair]
    counts = metrics.overlap_counts(*pair)
    weighted = [metrics.from_overlaps(name, counts, [weights])[0] for name in MATCHED]
    assert weighted == pytest.approx(scores(*repeated, MATCHED))


@pytest.mark.parametrize("name", [*MATCHED, "strict_jaccard"])
@pytest.mark.parametrize(("clusters", "steps"), [(3, 5), (4, 4), (5, 3)])
def test_many_resamples_at_once_score_as_each_does_alone(name, clusters, steps):
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 9, (6, clusters + 1, steps + 1))
    weights = rng.exponential(size=(230, 6))
    alone = [metrics.from_overlaps(name, counts, [each])[0] for each in weights]
    assert metrics.from_overlaps(name, counts, weights) == pytest.approx(alone)


@pytest.mark.parametrize("name", [*ALL, *PUBLISHED, "accuracy", "f1_at_10", "matched_f1_at_10"])
def test_nothing_scores_zero(name):
    assert scores([], [], [name]) == scores([[]], [[]], [name]) == [0]


@pytest.mark.parametrize(
    ("truth", "prediction", "message"),
    [
        ([[0]], [], "1 videos but 0 predictions"),
        ([[0, 1]], [[0]], "2 rows but 1 predicted"),
        ([[0]], [[0.5]], "must be integers"),
        ([[0]], [[-2]], "only negative id is -1"),
        ([0, 1], [0, 1], "one id for each row"),
    ],
)
def test_malformed_input_is_refused(truth, prediction, message):
    with pytest.raises(ValueError, match=message):
        metrics.jaccard(truth, prediction)


@pytest.mark.parametrize(
    ("procedure", "expected"),
    [([0, 1, 2], 1), ([2, 1, 0], 0), ([0, 2, 1], 2 / 3), ([0, 1, 0, 2], 1), ([0, 1], 1 / 3)],
)
def test_order_agreement_follows_the_majority(procedure, expected):
    truth = rows("ABC/AABC/BAC")
    assert metrics.order_agreement(truth, truth, procedure) == pytest.approx(expected)


@pytest.mark.parametrize("length", [0, 30, 1000])
def test_first_rows_equal_a_search(length):
    labels = np.random.default_rng(0).choice([-1, 0, 3, 20], length).tolist()
    used, first = first_rows(np.array(labels, dtype=np.int16))
    assert list(zip(used, first, strict=True)) == [(i, labels.index(i)) for i in sorted({*labels})]


def test_the_published_scorers_keep_their_flaws():
    assert metrics.cte_f1(rows("ABC"), rows("012")) == pytest.approx(0.8)
    assert metrics.cte_f1(rows("ABABAB"), rows("010101")) == pytest.approx(10 / 7)
    long_runs = [np.repeat(rows("ABABAB")[0], 1000)]
    assert metrics.asot_f1(long_runs, long_runs) == pytest.approx(1.5)
    assert metrics.video_mof(rows("AABB/AABB"), rows("0011/1100")) == 1
    assert metrics.mof(rows("AABB/AABB"), rows("0011/1100")) == 0.5


@pytest.mark.parametrize(
    ("truth", "prediction", "expected"),
    [
        ("AABB..", "001101", [1, 1, 0.8, 2 / 3]),
        ("AABB..", "11..00", [0.5, 0.5, 1, 1]),
        ("AAABBC", "000000", [0.5, 1 / 6, 2 / 3, 0.5]),
        ("AAAAAB", "000010", [4 / 6, 1 / 3, 0.4, 1 / 3]),
    ],
)
def test_the_published_scores_of_overlap(truth, prediction, expected):
    names = ["asot_mof", "asot_miou", "cnc_f1", "cnc_iou"]
    assert scores(rows(truth), rows(prediction), names) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["edit", "f1_at_10", "f1_at_25", "f1_at_50"])
def test_matched_runs_score_as_the_renamed_prediction_does(name):
    truth = rows("AAAABBBB../BBAA")
    # Clusters 0 and 2 have no step. They stay apart, and aren't background.
    found, renamed = rows("5535023333/335."), rows("AABACDBBBB/BBA.")
    assert scores(truth, found, [f"matched_{name}"]) == scores(truth, renamed, [name])


def test_named_metrics_on_a_small_case():
    truth, prediction = rows("AAAABBBB.."), rows("AABAAABBB.")
    assert metrics.accuracy(truth, prediction) == 0.6
    assert metrics.edit(truth, prediction) == 0.5
    assert metrics.f1_at_25(truth, prediction) == pytest.approx(2 * 2 / 6)
    assert metrics.f1_at_50(truth, prediction) == pytest.approx(2 * 1 / 6)


@given(*[st.lists(st.integers(0, 2), min_size=1, max_size=7)] * 2)
def test_edit_equals_the_recursive_distance(first, second):
    def distance(a, b):
        if not a or not b:
            return len(a + b)
        swap = distance(a[1:], b[1:]) + (a[0] != b[0])
        return min(swap, distance(a[1:], b) + 1, distance(a, b[1:]) + 1)

    def spaced(labels):
        return np.array([row for label in labels + [-1] * (7 - len(labels)) for row in (label, -1)])

    expected = 1 - distance(first, second) / max(len(first), len(second))
    assert metrics.edit([spaced(first)], [spaced(second)]) == pytest.approx(expected)


def test_the_worked_completion_case():
    (truth,) = rows("AAA..BBBCC")
    assert metrics.completion_scores(
        truth, [1, 4, 6], [1, 1, 1, 4, 4, 4, 6, 6, 6, 6], seen=[1]
    ) == pytest.approx(
        {
            "action_recall": 2 / 3,
            "unseen_recall": 1 / 2,
            "segment_precision": 5 / 8,
            "completion_f1": 20 / 31,
            "jaccard": 7 / 15,
        }
    )


def test_a_perfect_completion_scores_one_and_has_no_unseen_recall_when_all_is_seen():
    scores = metrics.completion_scores([0, 0, 1], [0, 2], [0, 0, 2], seen=[0, 2])
    assert scores == {"completion_f1": 1, "jaccard": 1, "segment_precision": 1, "action_recall": 1}
