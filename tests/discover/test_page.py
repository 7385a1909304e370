"""The page in a real browser, opened from disk."""

from pathlib import Path

import numpy as np
import pytest

import procbench_discover
from tests.discover.scripted import WHOLE, discover, write_job
from tests.videos.footage import COLOUR_GRID, COLOURS, scene, write_video

FILES = ["<script>alert(1)< #1%.mp4", "alice/long.avi", '=1+1 café & "tea".mp4']
# Not at "playing": on a busy machine, that event comes when the video has already moved on.
NOTE_START = """
addEventListener("seeking", ({target}) => { window.startedAt = target.currentTime }, true)
"""
IS_PLAYING = "video => !video.paused && video.currentTime > window.startedAt"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Three steps, whose colours are 2, 0 and 1. Browsers don't play the longer, second file."""
    root = tmp_path_factory.mktemp("page")
    for seed, name in enumerate(FILES):
        is_avi = name.endswith(".avi")
        pictures = scene([2, 0, 1], [8, 8, 16 if is_avi else 8], 5, np.random.default_rng(seed))
        write_video(root / "<b>job" / name, pictures, 5, codec="mpeg4" if is_avi else "libx264")
    (output,) = procbench_discover.discover(
        root / "<b>job",
        steps=3,
        exact=True,
        names=["</script>", "=1+1"],
        out=root / "out",
        method="kmeans",
        extractor=COLOUR_GRID,
        device="cpu",
    )
    return output


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.add_init_script(NOTE_START)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


def assert_plays_from(page, entry, step):
    player = page.locator("video")
    page.wait_for_function(IS_PLAYING, arg=player.element_handle())
    assert page.evaluate("startedAt") == pytest.approx(entry["spans"][step]["start"], abs=1)
    assert page.inner_text("#now").startswith(f"{entry['name']}: ")
    assert player.evaluate("video => video.videoWidth") == 64


@pytest.mark.parametrize(
    ("target", "video", "step"),
    [
        ("#step-2 h3 button", 0, 1),
        ("#step-3 figure:nth-child(2) img", 1, 2),
        (".track >> nth=2 >> button >> nth=1", 2, 1),
        (".times >> nth=-1 >> tbody tr >> nth=2 >> td >> nth=3", 2, 2),
    ],
)
def test_a_click_plays_the_video_from_the_start_of_the_step(written, page, target, video, step):
    page.goto((written.folder / "index.html").as_uri())
    page.click(target)
    assert_plays_from(page, written.document["videos"][video], step)
    assert page.locator("#chapters .chip + span").all_inner_texts() == [
        "</script>",
        "=1+1",
        "Step 3",
    ]
    assert page.evaluate("document.querySelector('video').textTracks[0].cues.length") == 3
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_keyboard_plays_a_span_and_enlarges_a_picture(written, page):
    page.goto((written.folder / "index.html").as_uri())
    page.locator(".recording summary").first.focus()
    for key in ("Tab", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert_plays_from(page, written.document["videos"][1], 1)
    page.keyboard.press("Escape")
    assert not page.is_visible("video")
    page.locator(".enlarge").first.press("Enter")
    assert page.locator("dialog img").bounding_box()["width"] > 340


def test_pictures_show_their_steps_and_names_stay_text(written, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((written.folder / "index.html").as_uri())
    assert [url for url in requests[1:] if not url.startswith("data:")] == []
    assert (page.locator("script").count(), page.inner_text("h1")) == (2, "<b>job")
    names = [entry["name"] for entry in written.document["videos"]]
    assert page.locator("summary .name").all_inner_texts() == names
    assert sorted(names) == sorted(name[:-4] for name in FILES)
    centres = page.locator("img").evaluate_all("""images => images.map(image => {
        const context = new OffscreenCanvas(64, 48).getContext("2d");
        context.drawImage(image, 0, 0);
        return [...context.getImageData(32, 24, 1, 1).data.slice(0, 3)];
    })""")
    np.testing.assert_allclose(centres, COLOURS[[2, 0, 1]].repeat(3, axis=0), atol=15)
    widths = [bar.bounding_box()["width"] for bar in page.locator(".length").all()]
    assert np.divide(widths, widths[2]) == pytest.approx([0.75, 0.75, 1], abs=0.01)
    assert len(list(written.folder.glob("playable/*"))) == 1


def test_an_uncertain_span_is_marked_and_a_tap_names_it_without_a_video(job, page):
    features = np.load(write_job(job, a=WHOLE) / "a.npy")
    features[10:20, -1] = 1
    np.save(job / "a.npy", features)
    discover(job)
    page.goto(Path("procedure/index.html").resolve().as_uri())
    page.click(".track .uncertain")
    assert page.inner_text("#now") == "a: Step 2, 0:10 to 0:20 (uncertain)"
    assert page.locator(".track .uncertain").count() == 1
