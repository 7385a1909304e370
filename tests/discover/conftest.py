import pytest

from tests.discover.scripted import WHOLE, write_job


@pytest.fixture
def job(tmp_path, monkeypatch):
    """Four whole recordings, a to d, in the working directory."""
    monkeypatch.chdir(tmp_path)
    return write_job(tmp_path / "job", **dict.fromkeys("abcd", WHOLE))
