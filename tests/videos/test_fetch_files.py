"""Fetching the files of a manifest, for a dataset or a suite."""

import hashlib
import io
import json
import socket
from dataclasses import replace

import numpy as np
import pytest

import procbench
from procbench import SourceFile
from procbench_datasets import fetch_data
from procbench_datasets.fetch import sources
from procbench_datasets.fetch.files import fetch_files
from procbench_datasets.fetch.planning import plan_downloads
from tests.videos.test_fetch import content_of, flipped, zipped

FILES = {f"features/{n}.npy": np.random.default_rng(n).bytes(9000) for n in range(12)}
FIRST = "features/0.npy"
OTHERS = {path: content for path, content in FILES.items() if path != FIRST}


def listed(path, url):
    content = FILES[path]
    checksum = hashlib.sha256(content).hexdigest()
    return SourceFile(path=path, url=url, size=len(content), sha256=checksum)


@pytest.fixture
def fetch(cli, server, monkeypatch):
    """Fetches a 50salads whose manifest lists FILES, from a mirror that has them."""
    files = [listed(path, f"{server.url}/official/{path}") for path in FILES]
    monkeypatch.setattr(sources, "SALADS", replace(sources.SALADS, files=files))
    server.files |= {f"/{path}": content for path, content in FILES.items()}

    def call(*flags, origin=server.url):
        return cli("data", "fetch", "50salads", "--data", "set", "--from", origin, "-y", *flags)

    return call


def test_a_second_run_asks_for_nothing(fetch, server, tmp_path):
    assert "12 files fetched, 0 already there" in fetch().stdout
    assert content_of(tmp_path / "set") == FILES
    assert [path.name for path in (tmp_path / "set").iterdir()] == ["features"]
    assert "0 files fetched, 12 already there" in fetch().stdout
    assert len(server.requests) == 12


def test_without_a_mirror_a_file_comes_from_its_address(server, tmp_path):
    server.files["/official"] = FILES[FIRST]
    (result,) = fetch_files([listed(FIRST, f"{server.url}/official")], [], tmp_path)
    assert (result.state, content_of(tmp_path)) == ("fetched", {FIRST: FILES[FIRST]})


def test_from_python(fetch, server, tmp_path):
    (fetched,) = fetch_data("50salads", tmp_path / "set", origins=server.url)
    assert (fetched.problems, content_of(fetched.folder)) == ((), FILES)


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        (flipped(FILES[FIRST]), "SHA-256 checksum begins"),
        (FILES[FIRST][:-1], "8,999 bytes, not 9,000"),
        (FILES[FIRST] + b"\n", "longer than the 9,000 bytes"),
        (None, "HTTP Error 404"),
    ],
    ids=["changed", "short", "long", "missing"],
)
def test_a_wrong_file_is_named_and_the_others_are_kept(fetch, server, tmp_path, served, cause):
    server.files[f"/{FIRST}"] = served
    done = fetch("--json")
    assert done.returncode == 1
    ((problem,),) = [dataset["problems"] for dataset in json.loads(done.stdout)["datasets"]]
    assert FIRST in problem
    assert cause in problem
    assert problem in done.stderr
    assert content_of(tmp_path / "set") == OTHERS

    server.files[f"/{FIRST}"] = FILES[FIRST]
    assert "1 files fetched, 11 already there" in fetch().stdout
    assert content_of(tmp_path / "set") == FILES


@pytest.mark.parametrize("cut", ["cut", "unsized cut"])
def test_a_cut_transfer_goes_on_in_the_next_run(fetch, server, tmp_path, cut):
    server.faults[f"/{FIRST}"] = [cut, *[503] * 4]
    assert f"{FIRST}: HTTP Error 503" in fetch().stderr
    assert content_of(tmp_path / "set") == OTHERS
    assert fetch().returncode == 0
    assert content_of(tmp_path / "set") == FILES
    assert set(server.starts(f"/{FIRST}")[1:]) == {4500}


def test_a_damaged_part_of_an_earlier_run_is_fetched_again(fetch, server, tmp_path):
    server.faults[f"/{FIRST}"] = ["cut", 404]
    fetch()
    (part,) = (tmp_path / "set").rglob("*.part")
    part.write_bytes(flipped(part.read_bytes()))
    assert fetch().returncode == 0
    assert content_of(tmp_path / "set") == FILES


def test_an_edited_file_is_named_and_left(fetch, tmp_path):
    fetch()
    (tmp_path / "set" / FIRST).write_bytes(b"mine")
    done = fetch()
    assert done.returncode == 1
    assert f"{FIRST}: it has 4 bytes, not 9,000. It was left as it is" in done.stderr
    assert (tmp_path / "set" / FIRST).read_bytes() == b"mine"


def test_a_folder_is_checked_too_and_a_second_origin_fills_in(fetch, server, tmp_path):
    (tmp_path / "copy/features").mkdir(parents=True)
    copy = {**FILES, FIRST: flipped(FILES[FIRST])}
    del copy["features/1.npy"]
    for path, content in copy.items():
        (tmp_path / "copy" / path).write_bytes(content)
    done = fetch(origin="copy")
    assert f"{FIRST}: its SHA-256" in done.stderr
    assert "1.npy: there is no such file" in done.stderr
    assert fetch("--from", server.url, origin="copy").returncode == 0
    assert (content_of(tmp_path / "set"), content_of(tmp_path / "copy")) == (FILES, copy)
    assert len(server.requests) == 2


def test_a_server_that_is_down_is_not_asked_for_every_file(fetch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        done = fetch(origin=f"http://127.0.0.1:{not_listening.getsockname()[1]}")
    assert "12 not fetched" in done.stdout
    assert 1 <= done.stderr.count("after 3 retries") <= 4
    assert done.stderr.count("were not tried") == 1


@pytest.mark.parametrize("origin", ["{url}/old/data.zip", "{url}/old", "old", "old/data.zip"])
def test_the_archive_of_a_source_with_files_still_serves(fetch, server, tmp_path, origin):
    server.files["/old/data.zip"] = zipped({"data/50salads/mapping.txt": b"0 cut"})
    (tmp_path / "old").mkdir()
    (tmp_path / "old/data.zip").write_bytes(server.files["/old/data.zip"])
    done = fetch(origin=origin.format(url=server.url))
    assert done.returncode == 0
    assert "about 30 GB" in done.stdout
    assert content_of(tmp_path / "set") == {"mapping.txt": b"0 cut"}


def test_a_suite_shows_all_terms_and_asks_once_before_any_request(cli, server, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    done = cli("data", "fetch", "standard", "--from", server.url)
    assert (done.returncode, server.requests) == (2, [])
    shown, _ = done.stdout.split("Go on?")
    assert all(text in shown for text in ("Peddi", "Stein", "Yoshimura", "MB in 108 files"))


def test_a_suite_never_takes_an_archive_for_its_files(cli, server):
    done = cli("data", "fetch", "standard", "--data", "data", "--from", server.url, "--yes")
    assert done.returncode == 1
    assert len(server.requests) == done.stderr.count("HTTP Error 404") == 108


def planned(name):
    return {
        (download.dataset, file)
        for download in plan_downloads(name, "data", [])
        for file in download.files
    }


def test_held_out_files_come_only_with_their_suite():
    development, held_out = planned("standard"), planned("standard-held-out")
    assert development == planned("captaincook4d") | planned("50salads") | planned("openpack")
    assert not any(file.held_out for _, file in development)
    assert all(file.held_out for _, file in held_out - development)
    assert len(held_out - development) == 51 + 20 + 4
    assert {file.path.rpartition("/")[2] for _, file in held_out & development} == {
        "step_annotations.csv",
        "activity_idx_step_idx.csv",
        "video_information.csv",
        "mid_level_actions.txt",
    }


def test_a_suite_of_ones_own_gets_only_the_files_of_its_tasks(tmp_path):
    datasets = ["demo", {"name": "50salads", "task": "Split_2"}]
    (tmp_path / "mine.yaml").write_text(
        json.dumps({"runs": [{"method": "fl", "dataset": datasets}]})
    )
    paths = [file.path for _, file in planned(str(tmp_path / "mine.yaml"))]
    assert len(paths) == 13
    assert [path for path in paths if "Split_2" not in path] == ["mid_level_actions.txt"]


@pytest.mark.parametrize("path", ["../a", "/a", "C:a", "a\\..\\..\\b", ""])
def test_a_listed_file_stays_inside_the_folder(path):
    with pytest.raises(procbench.InputError, match="inside the dataset's folder"):
        SourceFile(path=path, url="", size=0, sha256="")
