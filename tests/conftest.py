import os
import random

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")

# Frameworks draw their ids, keys and nonces from here, and a scan then judges those bytes.
_entropy = random.Random(0)
os.urandom = _entropy.randbytes


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A test gets the same bytes on every run."""
    _entropy.seed(item.nodeid)
    random.seed(item.nodeid)


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path_factory, monkeypatch):
    """No test may see the real home folder or a policy named by the caller's environment."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("HOLDOVER_POLICY", raising=False)
