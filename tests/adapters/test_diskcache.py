import json
import os

import diskcache
import pytest
import time_machine

from fixtures.scripts.mem0_memories import TRIP
from tests.adapters.memory_stores import leak_route, scan, sql, write_leak
from tests.support import found
from tests.tokens import TOKEN

KEY = "ab" * 32


def store(folder, value, key=KEY, **options):
    with time_machine.travel("2026-01-01T09:05Z"), diskcache.Cache(folder) as cache:
        cache.set(key, value, **options)


def litellm(text):
    return {"timestamp": 1.0, "response": json.dumps({"id": "r1", "choices": [{"message": {"content": text}}]})}


def dspy(text):
    return {"_dspy_format": "dspy-lm15-result-v2", "outputs": [text]}


class Command:
    def __reduce__(self):
        return os.system, ("true",)


@pytest.mark.parametrize("shape", [litellm, dspy, str])
def test_a_leak_through_the_cache(shape, tmp_path):
    store(tmp_path / "cache", shape(TRIP))
    write_leak(tmp_path)
    report = scan(tmp_path)
    assert (report.gaps, leak_route(report)["via"][0]) == ([], "cache.db")
    assert len(found(report, "scope.shared-cache")) == 1


@pytest.mark.parametrize("shape", [litellm, str, str.encode])
@pytest.mark.parametrize("padding", [0, 40_000], ids=["inline", "in a file"])
def test_a_secret_in_any_kind_of_value(shape, padding, tmp_path):
    store(tmp_path, shape(f"Use {TOKEN} now." + " " * padding))
    [secret] = found(scan(tmp_path), "secret.")
    assert secret.locations[0].selector.startswith(f"Cache[{KEY}]")


def test_pickled_keys_objects_and_expiry(tmp_path):
    store(tmp_path, Command(), key=("ask", TOKEN), expire=60)
    rules = {finding.rule for finding in scan(tmp_path).findings}
    assert rules - {"scope.file-mode", "scope.shared-cache"} == {
        "secret.github-token",
        "load.dangerous-object",
        "retention.past-expiry",
    }


def test_a_stored_path_is_not_followed_out_of_the_cache(tmp_path):
    store(tmp_path / "cache", " " * 40_000)
    (tmp_path / "outside.txt").write_text(TOKEN)
    sql(tmp_path / "cache/cache.db", "UPDATE Cache SET filename = '../outside.txt'")
    report = scan(tmp_path / "cache")
    assert [(finding.rule, finding.fails) for finding in report.findings] == [("scope.shared-cache", False)]
    assert [gap.selector for gap in report.gaps] == [f"Cache[{KEY}]"]


def test_shards_are_one_store(tmp_path):
    with diskcache.FanoutCache(tmp_path / "cache", shards=3) as cache:
        cache.set(KEY, dspy("Hello."))
    assert [store.format for store in scan(tmp_path).stores] == ["diskcache"]
