"""Development and held-out tasks."""

import pytest

from procbench_leaderboard.ranking.sections import make_sections
from procbench_leaderboard.ranking.tuning import is_held_out
from tests.leaderboard.helpers import lines, run


@pytest.mark.parametrize(
    ("tuned_on", "mark"),
    [
        (("Kitchen",), "tuned on this data"),
        (("kitchen/salad", "kitchen/Tea"), "tuned on this data"),
        (("kitchen/salad",), "tuned on 1 of these tasks"),
        (("kitchen/soup", "garage/salad", "salad"), ""),
    ],
)
def test_a_row_is_marked_by_the_tasks_that_it_was_tuned_on(tuned_on, mark):
    (line,) = lines(run(method={"tuned_on": tuned_on}))
    assert line["marks"] == mark


def test_a_later_record_says_which_tasks_a_record_of_the_first_release_meant():
    whole = {"tuned_on": ("kitchen",)}
    named = {"tuned_on": ("kitchen/salad",)}
    records = run("ours", tasks=("salad",), method=named, scoring_code="new")
    records += run("ours", tasks=("tea",), method=whole)
    records += run("theirs", tasks=("tea",), method=whole)
    records += run("ours", tasks=("soup",), method=whole, scoring_code="new")
    marked = {(it["method"], it["data"].split("(")[1][:3]) for it in lines(records) if it["marks"]}
    assert marked == {("ours", "sal"), ("theirs", "tea"), ("ours", "sou")}


def test_one_method_that_was_tuned_on_held_out_tasks_leaves_them_held_out():
    def held_out(*tuned_on):
        records = []
        for number, names in enumerate(tuned_on):
            records += run(f"method-{number}", method={"tuned_on": names})
        return is_held_out(make_sections(records)[0].tables[0].rows)

    elsewhere, here = ("kitchen/soup",), ("kitchen/tea",)
    assert held_out(elsewhere, ())
    assert held_out(elsewhere, elsewhere, here)
    assert not held_out(elsewhere, here)
    assert not held_out((), ("garage/tyre",))
