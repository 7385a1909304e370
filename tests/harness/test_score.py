import json
import shutil

import pytest

import procbench
from tests.harness.helpers import write_folder


@pytest.fixture
def score(tmp_path):
    data = write_folder(tmp_path / "data", tasks=["tea"], text="AAAA..BB/BB..AAAA")

    def call(videos, **more):
        (tmp_path / "found").mkdir(exist_ok=True)
        for index, text in enumerate(videos):
            (tmp_path / "found" / f"v{index}.txt").write_text("\n".join(text.split()))
        return procbench.score(
            tmp_path / "found", "folder", data=data, out=tmp_path / "out", **more
        )

    return call


WORKED = ["x x x -1 bg 70 70 70", "70 70 70 x x x x x"]


def test_clusters_may_have_any_names_and_are_counted(score, tmp_path):
    (result,) = score(WORKED).results
    assert result.metrics["jaccard"] == pytest.approx(0.7222, abs=5e-5)
    assert result.clusters == {"tea": 2}
    assert not (tmp_path / "out").exists()


def test_more_clusters_than_steps_allows_are_refused(score):
    with pytest.raises(procbench.InputError, match="use 2 clusters, but --steps is 1"):
        score(WORKED, steps=1)


def test_a_named_result_is_saved_as_outside_with_its_baselines(score, tmp_path):
    score(WORKED[:1], name="Theirs")
    records = procbench.read_records(tmp_path / "out")
    assert {(r.method.name, r.method.outside) for r in records} == {
        ("Theirs", True),
        ("uniform", False),
        ("constant", False),
    }
    for record in records:
        assert record.dataset.notes[-1] == "The predictions cover 1 of 2 videos."
        assert [video.name for video in record.videos] == ["v0"]
        assert len(procbench.read_prediction(tmp_path / "out", record).labels[0]) == 8


def test_named_metrics_need_the_steps_names(score):
    named = ["A A A A bg bg B B", "B B B B A A A A"]
    assert score(named, metrics="accuracy").results[0].metrics["accuracy"] == 14 / 16
    with pytest.raises(procbench.InputError, match="none of the steps' names"):
        score(WORKED, metrics="accuracy")


def test_a_prediction_of_another_length_is_refused_trimmed_or_skipped(score):
    long = [WORKED[0] + " x" * 11, WORKED[1]]
    with pytest.raises(procbench.InputError, match=r"v0\.txt: 19 rows, but video v0 has 8"):
        score(long)
    trimmed, skipped = (score(long, options={"mismatch": m}).results[0] for m in ("trim", "skip"))
    assert trimmed.metrics == score(WORKED).results[0].metrics
    assert skipped.notes == ["The predictions cover 1 of 2 videos."]


def test_an_empty_folder_shows_where_a_prediction_belongs(score):
    with pytest.raises(procbench.InputError, match=r"found/tea/v0\.txt"):
        score([])


def test_the_command_prints_the_same_scores(score, cli):
    expected = score(WORKED).results[0].metrics
    words = ["score", "found", "--dataset", "folder", "--data", "data"]
    assert json.loads(cli(*words, "--json").stdout)["results"][0]["metrics"] == expected
    assert "72.2" in cli(*words).stdout


def test_a_second_submission_replaces_the_whole_of_the_first(cli, tmp_path):
    data = write_folder(tmp_path / "sets")
    shutil.copytree(data / "tea/labels", tmp_path / "first/tea")
    shutil.copytree(data / "toast/labels", tmp_path / "first/toast")
    shutil.copytree(data / "tea/labels", tmp_path / "second/tea")
    flags = ["--dataset", "folder", "--data", data, "--name", "X"]

    def submitted():
        records = [r for r in procbench.read_records("results") if r.method.outside]
        return [(record.task, list(record.cohort)) for record in records]

    cli("score", "first", *flags)
    assert cli("score", "first", *flags).stderr == ""
    assert submitted() == [("tea", ["tea", "toast"]), ("toast", ["tea", "toast"])]
    assert (
        "replace the earlier ones named X, on tea, toast" in cli("score", "second", *flags).stderr
    )
    assert submitted() == [("tea", ["tea"])]
    assert len(list((tmp_path / "results").glob("folder/x*/*.npz"))) == 1


def test_submissions_of_one_name_on_other_videos_both_stay(score, tmp_path):
    score(WORKED[:1], name="X")
    score(WORKED, name="X")
    records = [r for r in procbench.read_records(tmp_path / "out") if r.method.outside]
    assert sorted(len(record.videos) for record in records) == [1, 2]
