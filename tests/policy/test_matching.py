import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.policy import matches
from holdover.policy.urls import without_credentials


@pytest.mark.parametrize(
    ("globs", "name", "expected"),
    [
        (["a.db"], "deep/a.db", True),
        (["./a.db"], "a.db", True),
        (["./a.db"], "deep/a.db", False),
        (["a.db"], "./a.db", True),
        (["kb"], "kb/x/y.md", True),
        (["kb/**"], "kb/\udcff.md", True),
        (["kb/**"], "kb2/y.md", False),
        (["kb/**", "!./kb/keep"], "kb/keep", False),
        (["."], "any/file", True),
        ([], "a", False),
    ],
)
def test_globs(globs, name, expected):
    assert matches(globs, name) is expected


@given(st.text(st.characters(exclude_characters="/"), min_size=2))
def test_no_file_name_hides_from_its_folder(name):
    assert matches(["scratch/**"], f"scratch/{name}")
    assert matches(["*.tmp"], f"a{name}/b{name}.tmp")


@pytest.mark.parametrize(
    ("url", "bare"),
    [
        ("POSTGRESQL://app@db:5432/state/", "postgresql://db:5432/state"),
        ("postgresql://db:5432/state?user=a@b&password=c", "postgresql://db:5432/state"),
        ("postgresql://u:p@db/state?application_name=a@b", "postgresql://db/state"),
        ("postgresql://u:p?x=y@db/state", "postgresql://db/state"),
        ("s3://bucket/alice@example.com/notes", "s3://bucket/alice@example.com/notes"),
        ("state/a@b.db", "state/a@b.db"),
    ],
)
def test_without_credentials(url, bare):
    assert without_credentials(url) == bare


@given(st.text("ab1:/?#@%"))
def test_no_part_of_an_unescaped_password_is_left(password):
    assert without_credentials(f"redis://app:{password}@db:6379/0") == "redis://db:6379/0"


def test_the_first_store_that_matches_wins(load, monkeypatch):
    monkeypatch.setenv("STATE_URL", "postgresql://app:one@db/state")
    policy = load("stores: [{name: kb, path: kb/**}, {name: any, path: '**'}, {url: '${STATE_URL}'}]")
    assert policy.store_for("kb/a.md").name == "kb"
    assert policy.store_for("a.db").name == "any"
    assert policy.store_for("postgresql://audit:two@db/state").name == "postgresql://db/state"
    assert policy.store_for("postgresql://db/other") is None
