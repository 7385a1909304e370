"""Records that were edited are refused, on every track."""

import json
import shutil

import numpy as np
import pytest

import procbench
from procbench import TRACKS, InputError
from procbench.results.prediction import Prediction, prediction_digest
from procbench.results.store import write_record
from procbench_leaderboard import write_leaderboard
from procbench_leaderboard.checking.packing import Packer
from procbench_methods.completion.baselines import UniformRandom
from procbench_methods.discovery.kmeans import KMeans
from procbench_methods.recognition.nearest_centroid import NearestCentroid
from tests.leaderboard.helpers import lines, markdown, record, run, store

TASK = "brew_coffee"
METHODS = {"discovery": "KMeans", "completion": "UniformRandom", "recognition": "NearestCentroid"}
every_track = pytest.mark.parametrize("track", TRACKS)


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("honest")
    procbench.run([KMeans(), UniformRandom()], "demo", tasks=TASK, out=folder)
    procbench.run(NearestCentroid(), "demo", tasks=TASK, labelled=1, out=folder)
    return folder


@pytest.fixture
def results(honest, tmp_path):
    return shutil.copytree(honest, tmp_path / "results")


def find(results, track):
    found = procbench.iter_records(results)
    return next(pair for pair in found if pair[1].method.name == METHODS[track])


def edit(results, track, change, *, recount=False):
    """With `recount`, the scores follow the changed counts, as a careful forger's would."""
    path, _ = find(results, track)
    fields = json.loads(path.read_text())
    change(fields)
    if recount:
        fields["scores"] |= TRACKS[track].recount(procbench.Record(**fields))
    path.write_text(json.dumps(fields))
    return path


def refusal(results, **arguments):
    with pytest.raises(InputError, match="refuses") as refused:
        write_leaderboard(results, **arguments)
    return str(refused.value)


def make_perfect(fields):
    for video in fields["videos"]:
        rows = {}
        for _, step, count in video["overlaps"]:
            rows[step] = rows.get(step, 0) + count
        video["overlaps"] = [[step, step, count] for step, count in rows.items()]
        video["scores"] = dict.fromkeys(video["scores"], 1.0)


def test_honest_records_of_every_track_pass_and_are_all_rescored(results):
    board = write_leaderboard(results, verify=True)
    assert board.rescored == board.checked == len(procbench.read_records(results))
    assert board.not_rescored == {}


@every_track
@pytest.mark.parametrize("field", ["scores", "pooled_scores"])
def test_an_edited_score_is_refused_and_nothing_is_written(results, track, field):
    path = edit(results, track, lambda fields: fields[field].update(jaccard=0.99))
    assert f"{path}: it says jaccard 0.990000, but its counts give 0." in refusal(results)
    assert not (results / "README.md").exists()


def test_an_edited_score_fails_the_command_with_or_without_check(cli, results):
    assert cli("leaderboard").returncode == 0
    edit(results, "discovery", lambda fields: fields["scores"].update(jaccard=0.99))
    for flags in ([], ["--check"]):
        done = cli("leaderboard", *flags)
        assert (done.returncode, "jaccard 0.99" in done.stderr) == (2, True)


@every_track
def test_leaving_out_a_video_is_refused(results, track):
    path = edit(results, track, lambda fields: fields["videos"].pop(), recount=True)
    message = refusal(results)
    assert "refuses 1 record:" in message
    assert f"{path}: its videos or their people differ" in message


@every_track
def test_more_right_rows_are_refused(results, track):
    def inflate(fields):
        fields["videos"][0]["overlaps"][0][2] += 1000

    path = edit(results, track, inflate, recount=True)
    assert f"{path}: its videos' rows of each true step differ" in refusal(results)


def test_without_a_majority_both_sides_are_named(tmp_path):
    results = store(tmp_path / "results", [record("a"), record("b", people=7)])
    assert "refuses 2 records" in refusal(results)


@pytest.mark.parametrize("change", [{"completion_f1": 1.0}, {"jaccard": 1.5}, None])
def test_a_videos_completion_scores_must_agree_with_each_other(results, change):
    def forge(fields):
        video = fields["videos"][0]
        video["scores"] = video["scores"] | change if change else {}

    edit(results, "completion", forge)
    assert "missing or contradict each other" in refusal(results)


def test_a_method_with_more_clusters_than_its_k_is_refused(results):
    edit(results, "discovery", lambda fields: fields["settings"].update(steps=2))
    assert "clusters, but its K is 2" in refusal(results)


def test_absurd_counts_get_a_message(results):
    def inflate(fields):
        fields["videos"][0]["overlaps"][0][2] = 10**30

    edit(results, "discovery", inflate)
    assert "its counts can't be true" in refusal(results)


def test_claiming_another_scorer_escapes_the_recount_but_loses_the_rank(results, caplog):
    def forge(fields):
        fields["scores"]["jaccard"] = 0.99
        fields["scorer"]["jaccard"] = "other"

    edit(results, "discovery", forge)
    write_leaderboard(results)
    assert "another version of jaccard" in caplog.text
    assert "Unranked: KMeans" in (results / "README.md").read_text(encoding="utf-8")


def test_the_front_page_says_where_a_whole_table_escaped_the_recount():
    assert "they are unchecked" in markdown(run(scorer={"jaccard": "other"}))
    assert "they are unchecked" not in markdown(run())


@every_track
def test_counts_forged_with_care_pass_until_the_prediction_is_rescored(results, track):
    path = edit(results, track, make_perfect, recount=True)
    write_leaderboard(results)
    assert "but its prediction scores" in refusal(results, verify=True)

    path.with_suffix(".npz").unlink()
    board = write_leaderboard(results, verify=True)
    assert board.not_rescored == {"No prediction file was found.": 1}


def test_verifying_refuses_another_prediction_and_one_over_its_budget(results):
    path, stored = find(results, "completion")
    saved = procbench.read_prediction(results, stored)
    every_segment = [np.arange(len(assignment)) for assignment in saved.assignment]
    greedy = Prediction(representatives=every_segment, assignment=every_segment, seen=saved.seen)
    write_record(results, stored, greedy)
    assert f"{path}: the prediction beside it isn't" in refusal(results, verify=True)
    write_record(results, stored.model_copy(update={"prediction": prediction_digest(greedy)}))
    assert "budget" in refusal(results, verify=True)


def test_a_packed_record_answers_as_the_whole_one(honest):
    packer = Packer()
    for whole in procbench.read_records(honest):
        packed = packer.pack(whole)
        assert np.array_equal(packed.overlap_counts(), whole.overlap_counts())
        assert packed.clusters_used == whole.clusters_used
        np.testing.assert_array_equal(
            packed.video_scores("unseen_recall"), whole.video_scores("unseen_recall")
        )


def outside(task, spare, **details):
    """Perfect predictions, but with the background as one more cluster if `spare`."""
    fields = record("theirs", task=task, features=None, method={"outside": True}, **details)
    fields = fields.model_dump(mode="json")
    make_perfect(fields)
    if spare:
        fields["clusters"] = 4
        for video in fields["videos"]:
            video["overlaps"] = [[cluster % 4, *rest] for cluster, *rest in video["overlaps"]]
    fields["scores"] = {"jaccard": 1.0}
    return procbench.Record(**fields)


def test_outside_predictions_that_exceed_k_on_one_task_rank_where_k_is_not_given():
    ours = run("told") + run("chooser", settings={"steps": "auto"}, rank_by="jaccard")

    def theirs(records):
        (line,) = [it for it in lines(ours + records) if it["method"] == "theirs"]
        return line["steps"], line["rank_by"], line["score"]

    within = [outside("salad", False), outside("tea", False)]
    beyond = [outside("salad", False), outside("tea", True)]
    assert theirs(within) == ("", "jaccard", "1.000000")
    assert theirs(beyond) == ("auto", "strict_jaccard", "0.875000")
    assert "theirs stand here because they use more than K" in markdown(ours + beyond)
    declared = [outside(task, True, settings={"steps": 4}) for task in ("salad", "tea")]
    assert theirs(declared) == ("4", "jaccard", "1.000000")
