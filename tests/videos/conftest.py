import socket

import pytest

from tests.videos.server import Server


@pytest.fixture
def server(monkeypatch):
    """A server on loopback. While it is in use, no other host's name resolves."""
    resolve = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"A test tried to reach {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("procbench_datasets.fetch.retries.RETRY_PAUSES", (0, 0, 0))
    with Server() as started:
        yield started
        started.shutdown()
