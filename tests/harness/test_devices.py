"""The choice of a device, on made-up GPUs."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from filelock import FileLock

from procbench import InputError, choose_device
from procbench.execution import devices


@pytest.fixture
def gpus(monkeypatch, tmp_path):
    """Three GPUs that work. The list gains each that is made the current one."""
    chosen, ones = [], torch.ones
    monkeypatch.setattr(devices, "_has_driver", lambda: True)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("getpass.getuser", lambda: "me")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    monkeypatch.setattr(torch, "ones", lambda size, device: ones(size))
    devices._cuda_problem.cache_clear()
    yield chosen
    devices._cuda_problem.cache_clear()
    devices._place_on_machine.cache_clear()


def test_a_gpu_that_fails_on_first_use_is_not_chosen(gpus, monkeypatch, caplog):
    def fail(size, device):
        raise RuntimeError("no kernel image is available\nmore advice")

    monkeypatch.setattr(torch, "ones", fail)
    assert choose_device("auto") == "cpu"
    assert "The GPU is left unused" in caplog.text
    with pytest.raises(InputError, match=r"no kernel image is available\)\.$"):
        choose_device("cuda")


@pytest.mark.parametrize(("others", "gpu"), [(0, 0), (2, 2), (4, 1)])
def test_each_worker_takes_the_next_gpu(gpus, tmp_path, others, gpu):
    held = [FileLock(tmp_path / f"procbench-me-gpu{place}.lock") for place in range(others)]
    for lock in held:
        lock.acquire()
    assert [choose_device(spread=True), choose_device(spread=True)] == ["cuda", "cuda"]
    assert gpus == [gpu, gpu]


def test_a_workers_threads_share_one_gpu(gpus, monkeypatch):
    monkeypatch.setattr("getpass.getuser", lambda: time.sleep(0.02) or "me")
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: choose_device(spread=True), range(3)))
    assert gpus == [0, 0, 0]


def test_gpus_that_are_counted_but_not_available_are_left_alone(gpus, monkeypatch):
    """As under a driver that is too old, where choosing one raises."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert (choose_device(spread=True), gpus) == ("cpu", [])


def test_a_users_own_process_keeps_its_gpu(gpus):
    assert (choose_device(), gpus) == ("cuda", [])
