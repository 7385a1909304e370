"""The suite behind the reading of Naing and Elhamifar's Table 1 in docs/findings.md."""

import json


def test_completion_chance_needs_only_labels_and_time_beats_random_assignment(cli, real_data):
    flags = ["--data", real_data / "inria", "--task", "cpr", "--seen", "2", "--seeds", "1"]
    done = cli("run", "completion-chance", *flags, "--json")
    assert done.returncode == 0, done.stderr
    at_random, by_time = json.loads(done.stdout)["results"]
    assert at_random["params"] == {"picks": "random", "assign": "random"}
    assert by_time["params"] == {"picks": "random"}
    assert at_random["metrics"]["action_recall"] == by_time["metrics"]["action_recall"]
    assert at_random["metrics"]["completion_f1"] < by_time["metrics"]["completion_f1"]
