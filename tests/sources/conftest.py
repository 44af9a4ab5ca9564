import pytest


@pytest.fixture
def path(tmp_path):
    """Where a database goes, alone in its folder."""
    (tmp_path / "evidence").mkdir()
    return tmp_path / "evidence" / "state.db"


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "scratch").mkdir()
    return tmp_path / "scratch"
