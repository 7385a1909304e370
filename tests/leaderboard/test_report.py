import json
import re
import shutil

import numpy as np
import pytest

import procbench
from procbench_leaderboard.ranking.sections import make_sections
from procbench_leaderboard.ranking.standings import rank_table
from procbench_leaderboard.report import charts, curves, page
from tests.leaderboard.helpers import run, store

TRUTH = {
    "one": "pour pour pour cut cut <b>mix</b> <b>mix</b> background",
    "two": "pour pour cut cut cut cut <b>mix</b> <b>mix</b>",
    "three": "pour pour pour pour cut cut cut cut",
}


@pytest.fixture
def data(tmp_path):
    labels = tmp_path / "data" / "tea" / "labels"
    labels.mkdir(parents=True)
    for video, steps in TRUTH.items():
        (labels / f"{video}.txt").write_text("\n".join(steps.split()))
    return tmp_path / "data"


@pytest.fixture
def results(data, tmp_path):
    procbench.run("uniform", "folder", data=data, steps=4, out=tmp_path / "results")
    return tmp_path / "results"


def timelines(path):
    """For each task of each table: {video: {lane: what it draws}}."""
    blocks = re.findall('type="application/json">(.*?)</script>', path.read_text(encoding="utf-8"))
    return [
        {
            video["video"]: dict(zip(block["lanes"], video["lanes"], strict=True))
            for video in block["videos"]
        }
        for block in map(json.loads, blocks)
    ]


def rows(lane):
    return np.repeat(lane["runs"][::2], lane["runs"][1::2]).tolist()


def test_clusters_take_the_colours_of_their_steps(cli, data, results):
    assert cli("report", "--data", data).stderr == ""
    (task,) = timelines(results / "report.html")
    assert rows(task["one"]["Truth"]) == [0, 0, 0, 1, 1, 2, 2, -1]
    assert rows(task["one"]["uniform"]) == [0, 0, -2, -2, 1, 1, 2, 2]


def test_completion_shows_representatives_and_the_steps_they_lie_in(cli, data, tmp_path):
    results = tmp_path / "results"
    procbench.run("uniform-spaced", "folder", data=data, seen=1, out=results)
    cli("report", "--data", data)
    (task,) = timelines(results / "report.html")
    (record,) = procbench.read_records(results)
    prediction = procbench.read_prediction(results, record)
    for index, video in enumerate(record.videos):
        truth, lane = np.array(rows(task[video.name]["Truth"])), task[video.name]["uniform-spaced"]
        assert rows(lane) == truth[prediction.assignment[index]].tolist()
        assert lane["seen"] == pytest.approx(100 * (prediction.seen[index] + 0.5) / 8, abs=0.06)
        assert len(lane["seen"] + lane["found"]) == len(prediction.representatives[index])


def test_recognition_is_drawn_as_predicted_and_never_matched_again(cli, data, tmp_path):
    (data / "tea/labels/three.txt").write_text("cut\n" * 4 + "pour\n" * 4)
    results = tmp_path / "results"
    procbench.run("uniform", "folder", data=data, labelled=0, out=results)
    assert cli("report", "--data", data).stderr == ""
    (task,) = timelines(results / "report.html")
    (record,) = procbench.read_records(results)
    legend = ["cut", "pour", "<b>mix</b>"]
    places = [*(legend.index(step) for step in record.steps), -1]
    labels = procbench.read_prediction(results, record).labels
    for video, steps in zip(record.videos, labels, strict=True):
        assert rows(task[video.name]["uniform"]) == [places[step] for step in steps]
    assert task["three"]["uniform"]["missed"] == [1]


def test_a_method_that_chooses_k_is_ranked_strictly_and_shows_its_clusters(cli, tmp_path):
    cli("run", "--method=kmeans", "--task=brew_coffee", "--steps=auto", "--debug")
    cli("report")
    (record,) = procbench.read_records(tmp_path / "results")
    text = (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert "The matching under strict_jaccard" in text
    assert f">{record.clusters_used} clusters<" in text


def test_outside_predictions_of_some_videos_meet_their_truth(cli, data, tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / "three.txt").write_text("\n".join("77777999"))
    assert cli("score", "theirs", "--dataset=folder", "--data", data, "--name=x").returncode == 0
    assert cli("report", "--data", data).stderr == ""
    (task,) = timelines(tmp_path / "results" / "report.html")
    assert list(task) == ["three"]
    assert rows(task["three"]["Truth"]) == [0, 0, 0, 0, 1, 1, 1, 1]
    assert rows(task["three"]["x"]) == [0, 0, 0, 0, 0, 1, 1, 1]


def test_without_data_the_predictions_are_drawn_alone(cli, results):
    done = cli("report")
    assert done.returncode == 0
    assert "--data PATH" in done.stderr
    assert list(timelines(results / "report.html")[0]["one"]) == ["uniform", "constant"]


def test_changed_labels_are_never_drawn_as_the_truth(cli, data, results):
    (data / "tea" / "labels" / "one.txt").write_text("cut\n" * 8)
    assert "aren't those that were scored" in cli("report", "--data", data).stderr
    assert "Truth" not in timelines(results / "report.html")[0]["one"]


def test_without_predictions_the_records_still_give_the_matching(cli, data, results):
    for path in results.rglob("*.npz"):
        path.unlink()
    assert "no prediction file" in cli("report", "--data", data).stderr
    assert list(timelines(results / "report.html")[0]["one"]) == ["Truth"]
    assert "The matching under jaccard" in (results / "report.html").read_text(encoding="utf-8")


def test_a_large_run_shows_fewer_videos_and_says_so(cli, data, results, monkeypatch):
    monkeypatch.setattr(page, "TIMELINE_BYTES", 550)
    cli("report", "--data", data)
    assert len(timelines(results / "report.html")[0]) == 2
    assert "2 of the 3 videos" in (results / "report.html").read_text(encoding="utf-8")


def test_the_report_replaces_only_a_report(cli, results, tmp_path):
    assert [cli("report").returncode for _ in range(2)] == [0, 0]
    cli("leaderboard")
    kept = shutil.copy(results / "index.html", tmp_path / "kept.html")
    assert cli("report", "--out", results / "index.html").returncode == 2
    assert (results / "index.html").read_bytes() == kept.read_bytes()
    assert cli("report", "--data", "nowhere").returncode == 2


def test_it_says_when_another_metric_changes_the_leader(cli, tmp_path):
    scorer = procbench.TRACKS["discovery"].scorer()  # Else strict_jaccard would be derived.
    records = run("a", scores={"jaccard": 0.4, "step_f1": 0.4, "mof": 0.1}, scorer=scorer)
    records += run("b", scores={"jaccard": 0.2, "step_f1": 0.3, "mof": 0.3}, scorer=scorer)
    cli("report", store(tmp_path / "results", records + run("c", error="Boom")))
    text = (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
    assert "a loses the lead under mof<" in text
    assert "the same under 1 of the 2 other metrics" in text


def ranking(records):
    return rank_table(make_sections(records)[0].tables[0])


def test_a_parameter_sweep_runs_in_numeric_order_with_the_default_in_its_place():
    sweep = {0.2: {"dimensions": 1000}, 0.4: {}, 0.6: {"dimensions": 10}, 0.8: {"dimensions": 2}}
    records = [
        it for skill in sweep for it in run("kmeans", skill, method={"params": sweep[skill]})
    ]
    (chart,) = curves.parameter_charts(ranking(records))
    kmeans = procbench.load_target(procbench.find(procbench.MethodSpec, "kmeans").target)
    default = kmeans().dimensions
    assert [text for _, text in chart.x_ticks] == ["2", "10", f"{default} (default)", "1000"]
    (line,) = chart.lines
    assert [y for _, y in line.points] == sorted(y for _, y in line.points)  # Down the page.


def test_the_default_of_a_method_that_is_not_installed_stands_at_its_value():
    records = run("mine", method={"defaults": {"share": 0.05}})
    for share in (0.2, 0.0, 0.1):
        records += run("mine", method={"params": {"share": share}})
    (chart,) = curves.parameter_charts(ranking(records))
    assert [text for _, text in chart.x_ticks] == ["0.0", "0.05 (default)", "0.1", "0.2"]


def test_scores_by_epoch_are_percentages_and_losses_are_not():
    traced = {"train/loss": ((0, 4.0), (1, 2.0)), "train/jaccard": ((0, 0.1), (1, 0.5))}
    loss, score = curves.epoch_charts(ranking(run(curves=traced)))
    assert [line.name for line in loss.lines] == ["salad", "tea"]
    assert (loss.y_ticks[-1][1], score.y_ticks[-1][1]) == ("4", "50")


@pytest.mark.parametrize("values", [[0], [5, 5], [-12000, 0.2], [1e-9, 2e-9], range(1000)])
def test_any_curve_stays_inside_its_chart(values):
    chart = charts.line_chart("", "", {name: list(enumerate(values)) for name in "abc"})
    points = np.array([point for line in chart.lines for point in line.points])
    assert (points >= (charts.LEFT, charts.TOP)).all()
    assert (points <= (charts.RIGHT, charts.BOTTOM)).all()
    assert len({line.label for line in chart.lines}) == 3


def test_a_task_opens_offline_with_timelines_to_scale(cli, data, results, visit):
    procbench.run("uniform", "folder", data=data, out=results)
    cli("report", "--data", data)
    report = visit(results / "report.html")
    assert report.locator(".timeline").count() == 0
    report.locator(".task > summary").first.click()
    truth = report.locator(".video", has_text="one").first.locator(".timeline").first
    truth.wait_for()
    runs = truth.locator("> span").all()
    assert [it.get_attribute("title") for it in runs] == [
        "1. pour, 0:00 to 0:03",
        "2. cut, 0:03 to 0:05",
        "3. <b>mix</b>, 0:05 to 0:07",
        "background, 0:07 to 0:08",
    ]
    widths = np.array([it.bounding_box()["width"] for it in runs])
    assert widths / widths[-1] == pytest.approx([3, 2, 2, 1], abs=0.02)
    assert "<b>mix</b>" in report.locator(".legend").first.inner_text()


def test_a_phone_shows_lengths_and_names_missed_steps_by_touch_and_keyboard(cli, data, visit):
    (data / "tea/labels/two.txt").write_text("pour\n" * 8 + "cut\n" * 8)
    cli("run", "--method=constant", "--dataset=folder", "--data", data)
    cli("report", "--data", data)
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
    report = visit(data.parent / "results/report.html", **phone)
    missed = report.locator(".name:text-is('constant') + .missed")
    assert missed.inner_text().split() == ["2", "cut", "3", "<b>mix</b>"]

    one, two = (report.locator(".video", has_text=name) for name in ("one 0:08", "two 0:16"))
    two.scroll_into_view_if_needed()
    short, long = (video.locator(".lane").first.bounding_box()["width"] for video in (one, two))
    assert long / short == pytest.approx(2, abs=0.02)
    two.locator(".lane").last.tap()
    assert two.get_by_role("status").inner_text().endswith("Missed in this video: 2. cut.")
    two.locator(".lane").first.press("ArrowRight")
    assert two.get_by_role("status").inner_text() == "2. cut, 0:08 to 0:16."
    assert report.evaluate("document.documentElement.scrollWidth") == 390


def test_several_folders_make_one_report_that_is_never_a_pdf(cli, data, results, tmp_path):
    procbench.run("uniform", "folder", data=data, steps=2, out=tmp_path / "more")
    printed = json.loads(cli("report", results, "more", "--data", data, "--json").stdout)
    assert [title[-5:] for title in printed["tables"]] == ["K = 2", "K = 4"]
    assert all("uniform" in task["one"] for task in timelines(results / "report.html"))
    assert cli("report", "--out", "figure.pdf").returncode == 2
    assert not (tmp_path / "figure.pdf").exists()


def test_the_manuals_commands_work(cli, tmp_path, pytestconfig):
    manual = (pytestconfig.rootpath / "docs/leaderboard.md").read_text(encoding="utf-8")
    (commands,) = re.findall("```sh\n(.*?)```", manual, re.S)
    assert [cli(*line.split()[1:]).returncode for line in commands.splitlines()] == [0] * 3
    tasks = timelines(tmp_path / "results" / "report.html")
    assert {lane for video in tasks[0].values() for lane in video} >= {"Truth", "kmeans"}
