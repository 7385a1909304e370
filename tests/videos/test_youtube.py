"""What a site's limits do to the download of ProceL's videos. The site is on loopback."""

import shutil

import pytest
import yt_dlp


@pytest.fixture
def fetch(cli, server, tmp_path):
    def call(names, *flags):
        task = tmp_path / "source/tie_tie"
        task.mkdir(parents=True)
        lines = [f"{server.url}/{name}\tvideo_{index}" for index, name in enumerate(names)]
        (task / "readme.txt").write_text("\n".join(lines))
        (task / "data.mat").touch()
        archive = shutil.make_archive(tmp_path / "archive", "zip", task.parent)
        return cli("data", "fetch", "procel", "--data", "set", "--from", archive, "-y", *flags)

    return call


def test_repeated_blocks_stop_the_download(fetch, server):
    names = "abcdefgh"
    for name in names.replace("c", ""):
        server.faults[f"/{name}"] = [429] * 9
    done = fetch(names)
    assert done.returncode == 1
    assert {path for path, _ in server.requests} == {f"/{name}" for name in "abcdef"}
    assert "Stopped with 2 videos not tried" in done.stderr
    assert "--cookies" in done.stderr


@pytest.mark.parametrize(
    ("reason", "tried"),
    [
        ("Sign in to confirm you\u2019re not a bot", 3),
        ("The current session has been rate-limited by YouTube for up to an hour", 3),
        ("Private video. Sign in if you've been granted access to this video", 5),
    ],
)
def test_youtube_gets_pauses_and_each_warning_shows_once(fetch, monkeypatch, reason, tried):
    asked, pauses = [], []

    def refuse(downloader, urls):
        asked.extend(urls)
        downloader.report_warning(f"[youtube] id{len(asked)}: No supported JavaScript runtime")
        raise yt_dlp.utils.DownloadError(f"ERROR: [youtube] id: {reason}")

    monkeypatch.setattr(yt_dlp.YoutubeDL, "download", refuse)
    monkeypatch.setattr("procbench_datasets.fetch.youtube.time.sleep", pauses.append)
    done = fetch([f"youtube/{index}" for index in range(5)])
    assert (len(asked), len(pauses)) == (tried, tried - 1)
    assert all(5 <= pause <= 10 for pause in pauses)
    assert done.stderr.count("JavaScript runtime") == 1


def test_cookies_are_sent_and_their_file_stays_as_it_is(fetch, server, tmp_path):
    text = "# Netscape HTTP Cookie File\r\n127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tmine\r\n"
    (tmp_path / "cookies.txt").write_bytes(text.encode("utf-8-sig"))
    fetch(["a", "b"], "--cookies", "cookies.txt")
    assert set(server.cookies) == {"session=mine"}
    assert (tmp_path / "cookies.txt").read_bytes() == text.encode("utf-8-sig")


@pytest.mark.parametrize(
    ("name", "cause"), [("absent.txt", "no such file"), ("cookies.json", "Netscape format")]
)
def test_a_wrong_cookies_file_is_named(fetch, server, tmp_path, name, cause):
    (tmp_path / "cookies.json").write_text('[{"name": "session"}]')
    done = fetch(["a"], "--cookies", name)
    assert (done.returncode, server.requests) == (2, [])
    assert name in done.stderr
    assert cause in done.stderr
