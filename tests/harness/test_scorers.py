"""What happens to saved results when procbench's own metrics or protocols change."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import procbench
from procbench import TRACKS, metrics
from procbench.tracks.completion import CompletionTrack
from procbench.tracks.discovery import DiscoveryTrack
from tests.harness.fakes import First, Random
from tests.harness.helpers import FAKES

HALVE_THE_MATCHED_METRICS = """
_whole = from_overlaps
def from_overlaps(*arguments):
    return _whole(*arguments) / 2
"""
HALVE_THE_COMPLETION_METRICS = """
_whole = completion_scores
def completion_scores(*arguments):
    return {name: score / 2 for name, score in _whole(*arguments).items()}
"""


SHIFT_THE_FEATURES = """
_plain = normalize
def normalize(features, mode):
    return _plain(features, mode) + 100
"""
CACHED_MEAN = """
import numpy as np, procbench
def mean_of(video):
    return {"mean": video.features().mean()}
class Mean(procbench.DiscoveryMethod):
    def discover(self, task):
        print(round(float(procbench.cached(mean_of, task.videos[0])["mean"])))
        return procbench.Discovery([np.zeros(video.rows, int) for video in task.videos])
procbench.run(Mean, "demo", tasks="brew_coffee")
"""


@pytest.fixture
def checkout(tmp_path):
    """A copy of the harness, to edit as `git pull` would."""
    copy = tmp_path / "checkout/procbench"
    shutil.copytree(Path(procbench.__file__).parent, copy)
    return copy


def append(path, text):
    path.write_text(path.read_text() + text)


@pytest.mark.slow
def test_a_changed_metric_rescores_and_a_changed_input_runs_again(
    checkout, command, folder, tmp_path
):
    def run():
        words = ["run", "--method", f"{FAKES}:Random,{FAKES}:First", "--task", "tea", "--json"]
        done = subprocess.run(
            [*command, *words, "--dataset", "folder", "--data", folder, "--out", tmp_path / "out"],
            env=os.environ | {"PYTHONPATH": str(checkout.parent)},
            capture_output=True,
            check=True,
        )
        outcome = json.loads(done.stdout)
        return outcome["units"]["ran"], [it["metrics"]["jaccard"] for it in outcome["results"]]

    ran, before = run()
    append(checkout / "metrics/matched.py", HALVE_THE_MATCHED_METRICS)
    append(checkout / "metrics/completion.py", HALVE_THE_COMPLETION_METRICS)
    assert min(before) > 0
    assert run() == (0, [score / 2 for score in before])
    for record in procbench.read_records(tmp_path / "out"):
        track = TRACKS[record.track]
        assert track.scorer_of(record)["jaccard"] != track.scorer()["jaccard"]

    append(checkout / "tracks/inputs.py", "# Edited\n")
    assert run()[0] == ran


@pytest.mark.slow
def test_a_changed_input_outdates_cached_steps_too(checkout, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(CACHED_MEAN)
    environment = os.environ | {"PYTHONPATH": str(checkout.parent)}

    def mean():
        return int(subprocess.check_output([sys.executable, script], env=environment))

    assert mean() == 0
    append(checkout / "tracks/inputs.py", SHIFT_THE_FEATURES)
    assert mean() == 100


def as_if_scored_by_other_code(out):
    for path in out.rglob("*.json"):
        fields = json.loads(path.read_text())
        scores = dict.fromkeys(fields["scores"], 0.99)
        path.write_text(json.dumps(fields | {"scoring_code": "other", "scores": scores}))


def run(folder, out, method, **more):
    return procbench.run(method, procbench.load_dataset("folder", folder), out=out, **more)


def test_metrics_that_were_added_earlier_are_rescored_too(folder, tmp_path):
    first = run(folder, tmp_path / "out", Random(), metrics="cte_f1")
    as_if_scored_by_other_code(tmp_path / "out")
    second = run(folder, tmp_path / "out", Random())
    assert (second.ran, second.results) == (0, first.results)
    assert "0.99" not in {str(r.scores["mof"]) for r in procbench.read_records(tmp_path / "out")}


def test_other_scores_without_their_prediction_are_made_again(folder, tmp_path):
    first = run(folder, tmp_path / "out", Random())
    for path in (tmp_path / "out").rglob("*.npz"):
        path.unlink()
    assert run(folder, tmp_path / "out", Random()).ran == 0
    as_if_scored_by_other_code(tmp_path / "out")
    assert run(folder, tmp_path / "out", Random()).ran == first.ran


def test_scores_by_epoch_never_outlive_their_scorer(cli, folder, tmp_path):
    suite = {"method": f"{FAKES}:First", "dataset": "folder", "data": "data", "trace": True}
    (tmp_path / "traced.yaml").write_text(json.dumps({"runs": [suite]}))

    def curves():
        records = procbench.read_records("results")
        return {name for record in records for name in record.curves}

    cli("run", "traced.yaml")
    traced = curves()
    as_if_scored_by_other_code(tmp_path / "results")
    assert procbench.run(suite["method"], "folder", data=folder, out="results").ran == 0
    assert curves() == {"training/loss"}
    cli("run", "traced.yaml")
    assert curves() == traced > {"training/loss"}


@pytest.mark.parametrize("track", TRACKS.values(), ids=TRACKS)
def test_the_metrics_score_as_they_did_in_the_first_release(track):
    """If a definition changes on purpose, the leaderboard stops ranking 0.1.0's records."""
    assert track.scorer().items() >= track.first_scorer.items()
    assert set(track.rankable) <= set(track.scorer())


def test_the_scorer_tells_which_metric_changed(monkeypatch):
    from_overlaps = metrics.from_overlaps

    def changed(name, counts):
        return from_overlaps("mof" if name == "frame_f1" else name, counts)

    monkeypatch.setattr("procbench.metrics.matched.from_overlaps", changed)
    differing = DiscoveryTrack.first_scorer.items() - DiscoveryTrack().scorer().items()
    assert dict(differing).keys() & DiscoveryTrack.first_scorer.keys() == {"frame_f1"}


def test_the_scorer_tells_when_other_segments_are_revealed(monkeypatch):
    monkeypatch.setattr("procbench.tracks.folds.seen_count", lambda seen, steps: min(steps, 1))
    assert (
        CompletionTrack().scorer()["action_recall"] != CompletionTrack.first_scorer["action_recall"]
    )


def test_rescoring_a_completion_gives_the_same_record(folder, tmp_path):
    first = run(folder, tmp_path / "out", First(), folds=2)
    as_if_scored_by_other_code(tmp_path / "out")
    assert run(folder, tmp_path / "out", First(), folds=2).results == first.results
