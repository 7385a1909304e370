import json
import os
import re
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from procbench import InputError, io
from procbench_datasets.reading.matlab import read_matlab
from tests.datasets.helper import cells
from tests.formats.oversized import CHAR, element, matlab


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
def test_files_past_a_limit_are_refused_within_2_gb(tmp_path):
    printed = subprocess.check_output(
        [sys.executable, "-m", "tests.formats.oversized", tmp_path],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    )
    messages = {name: message for name, (message, _) in json.loads(printed).items()}
    assert len(messages) == 18
    causes = "limit|entities are not supported|nested too deeply"
    assert {name: text for name, text in messages.items() if not re.search(causes, text)} == {}


@pytest.mark.parametrize("compressed", [False, True])
def test_ordinary_matlab_files_pass_the_check(tmp_path, compressed):
    large = np.random.default_rng(0).integers(0, 3, (300, 200)).astype(float)
    inner = cells("é", "", np.zeros((0, 0)), large, np.array([1j]), sparse.csc_matrix(np.eye(3)))
    content = {"other": large, "a": inner, "b": {"c": np.array([True]), "d": {"e": 2}}}
    savemat(tmp_path / "a.mat", content, do_compression=compressed)
    found = read_matlab(tmp_path / "a.mat", "a", "b")
    np.testing.assert_array_equal(found["a"][3, 0], large)
    assert found["b"]["d"][0, 0]["e"][0, 0] == 2


def test_matlab_text_without_a_shape_never_reaches_scipy(tmp_path):
    flags = element(6, bytes([CHAR]).ljust(8, b"\0"))
    variable = element(14, flags + element(5, b"") + element(1, b"a") + element(16, b"text"))
    (tmp_path / "a.mat").write_bytes(matlab(variable))
    with pytest.raises(InputError, match="no shape"):
        read_matlab(tmp_path / "a.mat", "a")


def test_hdf5_opens_no_other_file(tmp_path):
    np.ones(4).tofile(tmp_path / "other")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("features", (2, 2), float, external=[(tmp_path / "other", 0, 32)])
    with pytest.raises(InputError, match="in other files"):
        io.read_features(tmp_path / "a.h5")
