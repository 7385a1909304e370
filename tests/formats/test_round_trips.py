"""Random spans and rows, written in every form and saved in every way, read back the same."""

import random

import numpy as np
import pytest

from procbench import Video, io
from tests.datasets.helper import SAVED_AS, spelt, write
from tests.formats.samples import FEATURE_FORMS, ROW_FORMS, SPAN_FORMS, SUBTITLE_FORMS

NAMES = ["pour", "take cup", "café, black", "cut; stir", "start the car", "1 open lid", "R&D"]
NAMES += ['the 6" nail', "end", "切る", "label"]
ROUNDS = 24


def random_spans(generator, names=NAMES):
    times = sorted(generator.sample(range(1, 400_000), 2 * generator.randint(1, 6)))
    return [(generator.choice(names), *times[n : n + 2]) for n in range(0, len(times), 2)]


def saved(folder, name, text, seed):
    save = list(SAVED_AS.values())[seed % len(SAVED_AS)]
    return write(folder, {name: save(text)}) / name


def hundredths(name, start, end):
    return name, round(start * 100, 4), round(end * 100, 4)


@pytest.mark.parametrize("form", SPAN_FORMS)
def test_spans(tmp_path, form):
    name, writer, options = SPAN_FORMS[form]
    # Where spaces part the cells, a name's leading number could be a third time.
    names = [name for name in NAMES if form != "spaces" or not name[0].isdigit()]
    for seed in range(ROUNDS):
        spans = random_spans(random.Random(seed), names)
        path = saved(tmp_path, name, writer(spans), seed)
        found = io.read_video_spans(path, [Video("v", 4000)], options)
        assert [hundredths(s.name, s.start, s.end) for s in found["v"]] == spans, seed


@pytest.mark.parametrize("form", ROW_FORMS)
@pytest.mark.parametrize("names", [NAMES[:-1], ["0", "1", "12", "-1"]], ids=["words", "numbers"])
def test_rows(tmp_path, form, names):
    name, writer = ROW_FORMS[form]
    for seed in range(ROUNDS):
        generator = random.Random(seed)
        runs = generator.choices([*names, ""], k=generator.randint(0, 5))
        rows = [label for label in [names[0], *runs] for _ in range(generator.randint(2, 9))]
        if form == "lines" and not rows[-1]:
            rows.append(names[0])  # Blank lines at the end of a file may be no rows.
        path = saved(tmp_path, name, writer(rows), seed)
        labels = io.read_prediction(path, Video("v", len(rows)))
        assert spelt(labels) == [label or "." for label in rows], seed


@pytest.mark.parametrize("form", FEATURE_FORMS)
def test_features(tmp_path, form):
    for seed in range(len(SAVED_AS)):
        generator = np.random.default_rng(seed)
        values = generator.normal(size=generator.integers(2, 6, 2)).astype(np.float32)
        if seed % 3 == 0:
            values = (values * 100).astype(int)
        path = saved(tmp_path, f"{seed}.csv", FEATURE_FORMS[form](values.tolist()), seed)
        assert io.feature_shape(path) == values.shape, seed
        np.testing.assert_array_equal(io.read_features(path), values)


@pytest.mark.parametrize("name", SUBTITLE_FORMS)
def test_subtitles(tmp_path, name):
    for seed in range(ROUNDS):
        spans = random_spans(
            random.Random(seed), [*NAMES, "a --> b", "10 --> 20 degrees", "<5 or >9"]
        )
        captions = io.read_subtitles(saved(tmp_path, name, SUBTITLE_FORMS[name](spans), seed))
        assert [hundredths(c.text, c.start, c.end) for c in captions] == spans, seed
