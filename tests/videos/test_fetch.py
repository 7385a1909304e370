import io
import tarfile
import zipfile

import numpy as np
import pytest

import procbench
from procbench_datasets.fetch import download, members, sources
from procbench_datasets.fetch.archives import choose_archives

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


def test_datasets_without_a_download_say_what_to_do(cli, server):
    assert "1. Clone" in cli("data", "fetch", "captaincook4d").stdout
    assert "nothing to download" in cli("data", "fetch", "folder").stderr


def test_every_source_is_complete():
    fetched = [spec for spec in procbench.available(procbench.DatasetSpec) if spec.fetch]
    assert len(fetched) >= 6
    for source in (procbench.load_target(spec.fetch) for spec in fetched):
        assert source.archives or source.manual
        assert all(archive.origin.startswith("https://") for archive in choose_archives(source, []))


def test_google_drive_goes_through_gdown(server, tmp_path, monkeypatch):
    def refuse(url, output, **options):
        raise RuntimeError("Too many users")

    monkeypatch.setattr("gdown.download", refuse)
    with pytest.raises(OSError, match=r"Too many users\n.*--from"):
        download.download(sources.PROCEL.archives["ProceL_dataset.zip"], tmp_path / "a.zip")
