import io
import tarfile
import time
import zipfile
from email.utils import formatdate
from pathlib import Path
from types import SimpleNamespace

import gdown
import numpy as np
import pytest

import procbench
from procbench_datasets.fetch import members
from procbench_datasets.fetch.archives import choose_archives
from procbench_datasets.fetch.drive import download_from_drive
from tests.videos.footage import scene, write_video

NOISE = np.random.default_rng(0).bytes(50_000)
RELEASE = {"crosstask_release/videos.csv": b"1,a,b\n", "crosstask_release/noise.bin": NOISE}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, kind=tarfile.REGTYPE):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.type, member.linkname = len(content), kind, "../outside"
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def content_of(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".fetch" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def fetch(cli, server, tmp_path):
    def call(origin="/a.zip", dataset="crosstask", flags=("--yes",)):
        origin = f"{server.url}{origin}" if isinstance(origin, str) else origin
        return cli("data", "fetch", dataset, "--data", tmp_path / "set", "--from", origin, *flags)

    return call


@pytest.mark.parametrize("faults", [["cut"], ["cut", 503, 429, "cut"], ["cut"] * 6])
def test_a_broken_transfer_resumes(fetch, server, tmp_path, faults):
    server.files["/a.zip"], server.faults["/a.zip"] = zipped(RELEASE), list(faults)
    assert fetch().returncode == 0
    assert content_of(tmp_path / "set") == RELEASE
    assert server.starts("/a.zip")[:2] == [0, len(zipped(RELEASE)) // 2]
    assert not (tmp_path / "set/.fetch/a.zip").exists()


def test_a_server_that_cannot_resume_sends_it_all_again(fetch, server, tmp_path):
    server.files["/a.tar.gz"], server.faults["/a.tar.gz"] = tarred(RELEASE), ["cut", "whole"]
    assert fetch("/a.tar.gz").returncode == 0
    assert content_of(tmp_path / "set") == RELEASE


def test_a_later_run_resumes_and_then_has_nothing_to_do(fetch, server, tmp_path):
    server.files["/a.zip"], server.faults["/a.zip"] = zipped(RELEASE), ["cut", 500, 500, 500]
    failed = fetch()
    assert (failed.returncode, content_of(tmp_path / "set")) == (1, {})
    assert "HTTP Error 500" in failed.stderr
    assert fetch().returncode == 0
    assert "already unpacked" in fetch().stdout
    assert server.starts("/a.zip") == [0, *[len(zipped(RELEASE)) // 2] * 4]


def test_a_deleted_file_comes_back_and_an_edited_one_stays(fetch, server, tmp_path):
    server.files["/a.zip"] = zipped(RELEASE)
    fetch()
    (tmp_path / "set/crosstask_release/noise.bin").unlink()
    (tmp_path / "set/crosstask_release/videos.csv").write_bytes(b"mine")
    assert "Kept your version of 1" in fetch().stdout
    assert content_of(tmp_path / "set") == {**RELEASE, "crosstask_release/videos.csv": b"mine"}


def test_a_mirror_with_a_dead_link_gives_the_rest(fetch, server, tmp_path):
    server.files["/mirror/crosstask_features.zip"] = zipped({"crosstask_features/a.npy": b"a"})
    done = fetch("/mirror")
    assert done.returncode == 1
    assert "crosstask_release.zip: HTTP Error 404" in done.stderr
    assert server.starts("/mirror/crosstask_release.zip") == [0]
    assert content_of(tmp_path / "set") == {"crosstask_features/a.npy": b"a"}


def test_only_the_datasets_folder_of_a_local_archive_is_unpacked(fetch, tmp_path):
    files = {"data/breakfast/mapping.txt": b"0 SIL", "data/gtea/a": b"", "data/breakfast/._a": b""}
    (tmp_path / "data.zip").write_bytes(zipped(files))
    for origin in (tmp_path / "data.zip", tmp_path):
        assert fetch(origin, "breakfast").returncode == 0
        assert content_of(tmp_path / "set") == {"mapping.txt": b"0 SIL"}
    assert (tmp_path / "data.zip").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<!doctype html><title>Quota exceeded</title>", "is a web page"),
        (b"plain words", "neither a zip nor a tar"),
        (zipped(RELEASE)[:30_000], "damaged or incomplete"),
        (tarred(RELEASE)[:30_000], "damaged or incomplete"),
        (flipped(zipped(RELEASE)), "damaged or incomplete"),
        (flipped(tarred(RELEASE)), "damaged or incomplete"),
        (zipped({"fine": b"", "../outside": b"x"}), "leaves the folder"),
        (zipped({"a\\..\\..\\outside": b"x"}), "leaves the folder"),
        (tarred({"/outside": b"x"}), "leaves the folder"),
        (tarred({"link": b""}, tarfile.SYMTYPE), "is a link"),
        (zipped({"a": b"", "a/b": b""}), "both a file and a folder"),
        (zipped({}), "holds no files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_leaves_nothing(fetch, server, tmp_path, content, cause):
    server.files["/a.zip"] = content
    done = fetch()
    assert done.returncode == 2
    assert cause in done.stderr
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_an_archive_beyond_the_size_limit_is_refused(fetch, server, tmp_path, monkeypatch):
    monkeypatch.setattr(members, "MAX_BYTES", 1000)
    server.files["/a.zip"] = zipped(RELEASE)
    assert "more than the limit" in fetch().stderr
    assert content_of(tmp_path / "set") == {}


@pytest.mark.parametrize(("answer", "status"), [("y\n", 0), ("n\n", 2), ("", 2)])
def test_the_size_and_terms_come_before_any_request(fetch, server, monkeypatch, answer, status):
    server.files["/a.zip"] = zipped(RELEASE)
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    done = fetch(flags=())
    assert done.returncode == status
    assert "30 GB" in done.stdout
    assert "Zhukov" in done.stdout
    assert len(server.requests) == (status == 0)


@pytest.mark.parametrize("origin", ["nowhere.zip", "ftp://127.0.0.1/a.zip", "http://", "."])
def test_a_wrong_origin_is_an_input_error(cli, server, origin):
    done = cli("data", "fetch", "crosstask", "--from", origin, "--yes")
    assert done.returncode == 2
    assert origin in done.stderr


def test_what_cannot_be_fetched_is_an_input_error(cli, server):
    assert "nothing to download" in cli("data", "fetch", "folder", "--from", server.url).stderr
    assert "Suites: " in cli("data", "fetch", "standart", "--from", server.url).stderr


def test_every_source_is_complete():
    fetched = [spec for spec in procbench.available(procbench.DatasetSpec) if spec.fetch]
    assert len(fetched) >= 6
    for source in (procbench.load_target(spec.fetch) for spec in fetched):
        assert source.archives or source.files
        assert all(archive.origin.startswith("https://") for archive in choose_archives(source, []))


@pytest.mark.parametrize(
    "faults", [["cut", "short", "short"], ["unsized cut"], ["cut", "unsized cut"], ["unsized"]]
)
def test_a_reply_that_ends_early_is_not_taken_for_the_whole(fetch, server, tmp_path, faults):
    server.files["/a.zip"], server.faults["/a.zip"] = zipped(RELEASE), list(faults)
    assert fetch().returncode == 0
    assert content_of(tmp_path / "set") == RELEASE
    starts = server.starts("/a.zip")
    assert starts == sorted(set(starts))
    assert len(starts) == len(faults) + 1


def test_a_server_with_neither_lengths_nor_ranges_is_asked_until_it_repeats(fetch, server):
    server.files["/a.zip"] = zipped(RELEASE)
    server.faults["/a.zip"] = ["unsized whole cut", *["unsized whole"] * 9]
    assert fetch().returncode == 0
    assert len(server.requests) == 3


@pytest.mark.parametrize("new", [{"new.bin": NOISE[::-1]}, {"new.bin": b"short"}])
def test_an_archive_that_changed_between_two_runs_is_not_spliced(fetch, server, tmp_path, new):
    server.files["/a.zip"], server.faults["/a.zip"] = zipped(RELEASE), ["cut", 404]
    assert fetch().returncode == 1
    server.files["/a.zip"] = zipped(new)
    assert fetch().returncode == 0
    assert content_of(tmp_path / "set") == new


@pytest.fixture
def waits(monkeypatch):
    """The pauses between attempts, which then take no time."""
    asked = []
    stop = SimpleNamespace(wait=asked.append, is_set=lambda: False)
    fake = SimpleNamespace(Event=lambda: stop)
    monkeypatch.setattr("procbench_datasets.fetch.download.threading", fake)
    return asked


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(fetch, server, waits, as_date):
    header = formatdate(time.time() + 600, usegmt=True) if as_date else "600"
    server.files["/a.zip"], server.faults["/a.zip"] = zipped(RELEASE), [(429, header)]
    done = fetch()
    assert done.returncode == 0
    assert waits == [pytest.approx(600, abs=60)]
    assert "as the server asks" in done.stderr


def test_a_wait_of_hours_is_left_to_the_user(fetch, server, waits):
    server.files["/a.zip"], server.faults["/a.zip"] = zipped(RELEASE), [(503, "7200")]
    assert "asks to wait 120 minutes" in fetch().stderr
    assert waits == []


@pytest.mark.parametrize(("offset", "value", "cause"), [(10, 9, "Deflate64"), (8, 1, "password")])
def test_a_zip_that_python_cannot_read_is_kept(fetch, server, tmp_path, offset, value, cause):
    content = bytearray(zipped({"a.txt": b"text"}))
    content[content.index(b"PK\x01\x02") + offset] = value  # A field of the central directory.
    server.files["/a.zip"] = bytes(content)
    kept = tmp_path / "set/.fetch/a.zip"
    for done in (fetch(), fetch()):
        assert done.returncode == 2
        assert cause in done.stderr
        assert str(kept) in done.stderr
    assert kept.read_bytes() == content
    assert len(server.requests) == 1


def test_a_file_in_the_way_does_not_cost_the_download(fetch, server, tmp_path):
    server.files["/a.zip"] = zipped(RELEASE)
    (tmp_path / "set").mkdir()
    (tmp_path / "set/crosstask_release").touch()
    assert "crosstask_release" in fetch().stderr
    (tmp_path / "set/crosstask_release").unlink()
    assert fetch().returncode == 0
    assert len(server.requests) == 1


def test_the_printed_commands_for_inrias_raw_videos_work(fetch, cli, server, tiny_model, tmp_path):
    video = write_video(tmp_path / "a.mp4", scene([0, 1], [2, 2], 10, np.random.default_rng(0)))
    task = "data_new/data_release/coffee"
    server.files["/data_new.tar.gz"] = tarred(
        {
            f"{task}/videos/coffee_0001.mp4": video.read_bytes(),
            f"{task}/annot/coffee_0001.xgtf": b'<viper><object name="a" framespan="1:20"/></viper>',
        }
    )
    printed = fetch("/data_new.tar.gz", "inria").stdout.splitlines()
    get, extract = [line.split()[1:] for line in printed if line.startswith("  procbench")]
    assert get[-2] == "--from"
    assert cli(*get[:-1], f"{server.url}/data_new.tar.gz", "--yes").returncode == 0
    assert cli(*extract, "-p", f"model={tiny_model}", "-p", "size=64").returncode == 0
    (coffee,) = procbench.load_dataset("inria", tmp_path / "DIR").tasks
    assert len(coffee.videos[0].features()) == len(coffee.truth[0]) > 0


def test_a_drive_link_is_the_file_itself(cli, server, tmp_path, monkeypatch):
    link = "https://drive.google.com/file/d/ID/view"
    asked = []

    def save(url, output, **options):
        asked.append(url)
        Path(output).write_bytes(zipped(RELEASE))

    monkeypatch.setattr("gdown.download", save)
    assert cli("data", "fetch", "crosstask", "--data", "set", "--from", link, "-y").returncode == 0
    assert asked == [link]
    assert content_of(tmp_path / "set") == RELEASE


def test_a_refusal_by_drive_says_what_to_do(server, tmp_path, monkeypatch):
    def refuse(url, output, **options):
        raise gdown.exceptions.FileURLRetrievalError("Too many users")

    monkeypatch.setattr("gdown.download", refuse)
    with pytest.raises(OSError, match=r"^Too many users\n.*--from"):
        download_from_drive(f"{server.url}/a.zip", tmp_path / "a.zip", print)


def test_gdown_resumes_after_a_stall_or_a_cut(server, tmp_path, monkeypatch):
    monkeypatch.setattr("procbench_datasets.fetch.retries.TIMEOUT_SECONDS", 0.5)
    content = NOISE * 400  # gdown keeps only whole chunks of 512 kB.
    server.files["/a.zip"], server.faults["/a.zip"] = content, ["stall", *["cut"] * 8]
    download_from_drive(f"{server.url}/a.zip", tmp_path / "a.zip", print)
    assert (tmp_path / "a.zip").read_bytes() == content
    assert len(set(server.starts("/a.zip"))) > 4


def test_gdown_gives_up_after_three_retries_that_get_no_further(server, tmp_path):
    server.files["/a.zip"], server.faults["/a.zip"] = NOISE, ["cut"] * 9
    with pytest.raises(OSError, match="after 3 retries"):
        download_from_drive(f"{server.url}/a.zip", tmp_path / "a.zip", print)
