import pytest


@pytest.fixture
def state(tmp_path, monkeypatch):
    """An empty `state` folder in the current folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "state").mkdir()
    return tmp_path / "state"
