import io as memory
import pickle

import numpy as np
import pytest

from procbench import Caption, InputError, io
from procbench.io import features as feature_reader
from tests.datasets.helper import SAVED_AS, features, write

VALUES = np.array([[0.5, -1.25, 3], [1234.5, 0, 2]], np.float32)


def saved(save, *arrays):
    buffer = memory.BytesIO()
    save(buffer, *arrays)
    return buffer.getvalue()


def header_only(shape):
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.npy", VALUES.astype(">f8")),
        ("a.npy", np.asfortranarray(VALUES)),
        ("a.npy", VALUES[None, :, :, None]),
        ("a.npz", VALUES),
        ("a.txt", VALUES),
        ("a.txt", "# features\n0,5\t-1,25\t3\n1234,5\t0\t2\n"),
        ("a.csv", "Kitchen study;;\nf1;f2;f3\n0,5;-1,25;3\n1234,5;0;2\n"),
        ("a.csv", ",0,1,2\n0,0.5,-1.25,3.0\n1,1234.5,0.0,2.0\n"),
        ("a.csv", "frame,x,y,z\n-,m,m,m\n1,0.5,-1.25,3\n2,1234.5,0,2\n"),
        ("a.csv", "0,1,2\n0.5,-1.25,3.0\n1234.5,0.0,2.0\n"),
        *(("a.csv", save("0.5, -1.25, 3\n1234.5, 0, 2\n")) for save in SAVED_AS.values()),
    ],
)
def test_features_in_any_form(tmp_path, name, content):
    path = write(tmp_path, {name: content}) / name
    assert io.feature_shape(path) == (2, 3)
    np.testing.assert_array_equal(io.read_features(path), VALUES, strict=True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.npy", b"", "empty"),
        ("a.npy", saved(np.save, features(50))[:-8], "8 bytes are missing"),
        ("a.npy", saved(np.save, features(50))[:40], "damaged or truncated"),
        ("a.npz", saved(np.savez, features(50))[:-30], "damaged or truncated"),
        ("a.npz", saved(np.savez, VALUES, VALUES), "one array, but found 2"),
        ("a.npy", b"<html><body>404</body></html>", "web page"),
        ("a.npy", pickle.dumps(VALUES), "a pickle"),
        ("a.npy", np.array([{"a": 1}]), "pickled"),
        ("a.npy", np.array([["a"]]), "real numbers"),
        ("a.npy", np.ones((2, 3, 4)), "rows x width"),
        ("a.npy", np.ones((0, 3)), "rows x width"),
        ("a.npy", header_only((10**12, 64)), "beyond the limits"),
        ("a.npy", np.array([[1, 2], [3, np.nan]]), "row 2, column 2 is NaN"),
        ("a.npy", np.array([[-np.inf]]), "infinite"),
        ("a.npy", np.array([[1e300]]), "too large"),
        ("a.txt", "", "empty"),
        ("a.txt", "some words\n", "rows of numbers"),
        ("a.txt", "1 2 3\n4 5\n", "line 2: 2 values"),
        ("a.csv", "n/a,2,3\n4,5,6\n", "line 1: 'n/a' is not a number"),
        ("a.csv", "#DIV/0!,2,3\n4,5,6\n", "line 1: '#DIV/0!' is not a number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_features_are_named_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        io.read_features(write(tmp_path, {name: content}) / name)


def test_text_features_are_parsed_once_for_each_content(tmp_path, monkeypatch):
    write(tmp_path, {"a.txt": "71 72\n", "copy.txt": "71 72\n"})
    io.read_features(tmp_path / "a.txt")
    with monkeypatch.context() as patch:
        patch.delattr(feature_reader.np, "loadtxt")
        assert io.read_features(tmp_path / "copy.txt").tolist() == [[71, 72]]
    write(tmp_path, {"a.txt": "71 73\n"})
    assert io.read_features(tmp_path / "a.txt").tolist() == [[71, 73]]


SRT = """\
1
00:00:01,000 --> 00:00:03,500
Pour the <i>café</i>
into {\\an8}the cup &amp; stir.

2
01:00:04,000 --> 01:00:05,000
42
"""
VTT = """\
WEBVTT

last
01:00:04.000 --> 01:00:05.000
42

NOTE not spoken

first
00:01.000 --> 00:03.500 align:start
<v Ana>Pour the café into the cup &amp; stir.
"""


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("text", [SRT, VTT, SRT.replace("\n\n", "\n")], ids=["srt", "vtt", "tight"])
def test_subtitles(tmp_path, text, save):
    assert io.read_subtitles(write(tmp_path, {"a": save(text)}) / "a") == (
        Caption(1, 3.5, "Pour the café into the cup & stir."),
        Caption(3604, 3605, "42"),
    )


def test_rolling_captions_say_each_line_once(tmp_path):
    text = (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n \npour<00:01.500><c> it</c>\n\n"
        "00:02.000 --> 00:03.000\npour it\nthen<00:02.500><c> stir</c>\n"
    )
    captions = io.read_subtitles(write(tmp_path, {"a.vtt": text}) / "a.vtt")
    assert [caption.text for caption in captions] == ["pour it", "then stir"]


@pytest.mark.parametrize(
    ("text", "cause"), [("just words\n", "no subtitle times"), ("1\n00:01 --> soon\n", "line 2")]
)
def test_bad_subtitles(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"a.srt.*{cause}"):
        io.read_subtitles(write(tmp_path, {"a.srt": text}) / "a.srt")


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_yaml(tmp_path, save):
    path = write(tmp_path, {"a": save("a: &x {b: é}\nc: {<<: *x, b: [1]}\n")}) / "a"
    assert io.read_yaml(path) == {"a": {"b": "é"}, "c": {"b": [1]}}


def alias_bomb():
    levels = (f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(12))
    return "k0: &k0 [1]\n" + "".join(levels)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: 1\nb:\n  c: 1\n  c: 2\n", "line 4: the key 'c' is given twice"),
        ("a:\n\tb: 1\n", "line 2.*spaces, not tabs"),
        ("a: !!python/name:os.getcwd\n", "line 1"),
        ("a: 2024-13-45\n", "not valid YAML"),
        ("[" * 5000, "nested deeper"),
        (alias_bomb(), "counting aliases"),
        ("&a [*a]", "counting aliases"),
        ("#" * 2**21, "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_yaml(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"a.yaml.*{cause}"):
        io.read_yaml(write(tmp_path, {"a.yaml": text}) / "a.yaml")
