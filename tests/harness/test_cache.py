import dataclasses
import functools
import importlib
import os
import random
import shutil
import sys
import threading

import numba
import numpy as np
import pytest
import torch

import procbench

# A module that this file imports, and that can't be found again, turns its cached steps off.
pytestmark = pytest.mark.usefixtures("clean_process")

CALLS = []


def noisy_sum(values, rng, report=None):
    CALLS.append(report)
    return {"sum": values.sum() + rng.random(1)}


def mean_of(video):
    return {"mean": video.features().mean(keepdims=True)}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PROCBENCH_CACHE", str(tmp_path / "cache"))
    CALLS.clear()


def call(values=(1, 2), seed=0, **more):
    return procbench.cached(noisy_sum, np.array(values), np.random.default_rng(seed), **more)["sum"]


def test_it_is_keyed_on_content_and_ignores_callbacks():
    assert call() == call() == call(report=print)
    assert len(CALLS) == 1
    assert len({float(total[0]) for total in (call(), call((1, 3)), call(seed=1))}) == 3


def test_videos_of_one_name_and_other_features_differ():
    videos = [procbench.Video.from_features("v", [[value]]) for value in (1, 2)]
    assert [procbench.cached(mean_of, video)["mean"] for video in videos] == [1, 2]


def test_closures_are_not_confused():
    def adder(amount):
        return lambda: {"sum": np.array(amount)}

    assert [procbench.cached(adder(amount))["sum"] for amount in (1, 2)] == [1, 2]


SCALE = 1


def scaled():
    return {"value": SCALE}


def test_a_global_setting_is_part_of_the_key(monkeypatch):
    assert procbench.cached(scaled)["value"] == 1
    monkeypatch.setitem(globals(), "SCALE", 2)
    assert procbench.cached(scaled)["value"] == 2


def through_helper():
    return {"value": helper()}


def helper():
    return 0


@pytest.mark.parametrize("wrap", [numba.njit, functools.cache])
def test_a_replaced_helper_is_part_of_the_key_also_when_it_is_wrapped(wrap, monkeypatch):
    for value, function in enumerate([lambda: 0, lambda: 1]):
        monkeypatch.setitem(globals(), "helper", wrap(function))
        assert procbench.cached(through_helper)["value"] == value


LOCKS = {"model": threading.Lock()}


@functools.cache
def load_once():
    with LOCKS["model"]:
        return 1


def through_memoised_helper():
    CALLS.append(None)
    return {"value": load_once()}


def test_what_a_memoised_helper_reads_does_not_turn_the_cache_off():
    assert [procbench.cached(through_memoised_helper)["value"] for _ in range(2)] == [1, 1]
    assert len(CALLS) == 1


def test_a_package_that_is_linked_into_site_packages_is_the_users_own(tmp_path, monkeypatch):
    (tmp_path / "linked.py").write_text("SCALE = 1\ndef work(): return {'value': SCALE}")
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/linked.py").symlink_to(tmp_path / "linked.py")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    module = importlib.import_module("linked")
    assert procbench.cached(module.work)["value"] == 1
    module.SCALE = 5
    assert procbench.cached(module.work)["value"] == 5


@pytest.mark.parametrize("copy_unchanged", [shutil.copy, os.link])
def test_a_link_that_is_turned_to_another_version_is_followed(
    copy_unchanged, tmp_path, monkeypatch
):
    unchanged = tmp_path / "unchanged.py"
    unchanged.write_text(
        "def work():\n    from turned import helper\n    return {'value': helper.VERSION}"
    )
    link = tmp_path / "current"
    monkeypatch.syspath_prepend(link)
    for version in (1, 2):
        package = tmp_path / f"version{version}/turned"
        package.mkdir(parents=True)
        copy_unchanged(unchanged, package / "__init__.py")
        (package / "helper.py").write_text(f"VERSION = {version}")
        link.unlink(missing_ok=True)
        link.symlink_to(package.parent)
        importlib.invalidate_caches()
        assert procbench.cached(importlib.import_module("turned").work)["value"] == version
        del sys.modules["turned"], sys.modules["turned.helper"]


WEIGHTS = {}


def weights_sum():
    CALLS.append(None)
    return {"value": WEIGHTS["layer"].sum().item()}


def test_a_tensor_counts_by_its_content(monkeypatch):
    monkeypatch.setitem(WEIGHTS, "layer", torch.nn.Parameter(torch.ones(2)))
    assert procbench.cached(weights_sum)["value"] == 2
    WEIGHTS["layer"] = torch.nn.Parameter(torch.ones(2))
    assert procbench.cached(weights_sum)["value"] == 2
    assert len(CALLS) == 1
    WEIGHTS["layer"].data[0] = 5
    assert procbench.cached(weights_sum)["value"] == 6


def test_a_library_that_is_upgraded_between_two_calls_is_noticed(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    (site / "upgraded-0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(site)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "user.py").write_text(
        "def work():\n    import upgraded\n    return {'value': upgraded.VERSION}"
    )
    for version in (1, 2):
        (site / "upgraded.py").write_text(f"VERSION = {version}")
        (site / "upgraded-0.dist-info/METADATA").write_text(f"Name: upgraded\nVersion: {version}")
        importlib.invalidate_caches()
        assert procbench.cached(importlib.import_module("user").work)["value"] == version
        del sys.modules["upgraded"]


def pooled(values, how):
    return {"pooled": how(values)}


def test_functions_as_arguments_are_not_confused():
    values = np.array([1, 2, 9])
    assert [procbench.cached(pooled, values, f)["pooled"] for f in (np.mean, np.median)] == [4, 2]


def test_code_that_was_edited_after_its_import_poisons_nothing(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "live.py").write_text("def work(): return {'value': 1}")
    module = importlib.import_module("live")
    procbench.cached(module.work)
    (tmp_path / "live.py").write_text("def work(): return {'value': 22}")
    assert procbench.cached(module.work)["value"] == 1
    assert procbench.cached(importlib.reload(module).work)["value"] == 22


def test_the_callers_generator_is_the_same_after_a_hit_and_a_miss():
    draws = []
    for _ in range(2):
        procbench.cached(noisy_sum, np.ones(2), rng := np.random.default_rng(0))
        draws.append(rng.random())
    assert draws[0] == draws[1]


def test_edited_code_is_not_reused(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 22):
        (tmp_path / "edited.py").write_text(f"def work(): return {{'value': {value}}}")
        sys.modules.pop("edited", None)
        importlib.invalidate_caches()
        assert procbench.cached(importlib.import_module("edited").work)["value"] == value


def test_a_damaged_file_is_computed_again(tmp_path, caplog):
    first = call()
    (path,) = (tmp_path / "cache").rglob("*.npz")
    path.write_bytes(path.read_bytes()[:100])
    assert call() == call() == first
    assert len(CALLS) == 2
    assert f"{path} is damaged" in caplog.text


def test_an_unwritable_cache_only_warns(tmp_path, caplog):
    (tmp_path / "cache").write_text("a file in the way")
    assert call() == call()
    assert "going on without it" in caplog.text


def counted_mean(video):
    CALLS.append(video.name)
    return mean_of(video)


def test_a_digest_belongs_to_its_reader():
    video = procbench.Video.from_features("v", [[1.0]], digest="one")
    masked = dataclasses.replace(video, read=lambda: np.zeros((1, 1)))
    assert (video.digest, masked.digest) == ("one", None)
    assert [procbench.cached(counted_mean, v)["mean"] for v in (masked, video)] == [0, 1]

    same_reader = dataclasses.replace(video, superframes=np.array([0]))
    assert same_reader.digest == "one"
    assert procbench.cached(counted_mean, same_reader)["mean"] == 1
    assert len(CALLS) == 2
    assert dataclasses.replace(masked, digest="zero").digest == "zero"


@pytest.mark.parametrize("statement", ["import far", "far = importlib.import_module(NAME)"])
def test_an_edit_to_a_helper_in_another_folder_is_not_reused(tmp_path, monkeypatch, statement):
    for name in ("code", "lib"):
        (tmp_path / name).mkdir()
        monkeypatch.syspath_prepend(tmp_path / name)
    (tmp_path / "code/near.py").write_text(
        "import importlib\nNAME = 'far'\n"
        f"def work(report):\n    {statement}\n    report(1)\n    return {{'value': far.VALUE}}"
    )
    for value in (1, 1, 2):
        (tmp_path / "lib/far.py").write_text(f"VALUE = {value}")
        importlib.invalidate_caches()
        work = importlib.import_module("near").work
        assert procbench.cached(work, CALLS.append)["value"] == value
        sys.modules.pop("near")
        sys.modules.pop("far", None)
    assert len(CALLS) == 2


def draw(library):
    if library == "torch":
        import torch

        return {"draw": torch.rand(1).numpy()}
    return {"draw": np.random.random() if library == "numpy" else random.random()}  # noqa: NPY002


@pytest.mark.parametrize("library", ["numpy", "random", "torch"])
def test_draws_from_a_global_generator_do_not_depend_on_the_cache(library):
    import torch

    def two_draws(seed):
        np.random.seed(seed), random.seed(seed), torch.manual_seed(seed)  # noqa: NPY002
        return procbench.cached(draw, library)["draw"], draw(library)["draw"]

    first = two_draws(0)
    assert two_draws(0) == first
    assert two_draws(1)[0] != first[0]
