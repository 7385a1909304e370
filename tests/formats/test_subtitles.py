"""Subtitles that repeat their text say it once."""

import pytest

from procbench import io
from tests.formats.samples import subrip


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["a", "a\nb", "a\nb\nc", "b\nc\nd"], [(0, 1, "a"), (1, 2, "b"), (2, 3, "c"), (3, 4, "d")]),
        (["<u>a</u> b", "a <u>b</u>", "<u>c</u>"], [(0, 2, "a b"), (2, 3, "c")]),
        (["stir", "stir"], [(0, 1, "stir"), (1, 2, "stir")]),
    ],
    ids=["three rolling lines", "highlighted words", "said twice"],
)
def test_repeats(tmp_path, texts, expected):
    path = tmp_path / "v.srt"
    path.write_text(subrip([(text, 100 * n, 100 * n + 100) for n, text in enumerate(texts)]))
    assert [(c.start, c.end, c.text) for c in io.read_subtitles(path)] == expected
