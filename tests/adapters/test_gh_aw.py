import pytest
from dulwich.objects import Blob, Commit, Tree
from dulwich.repo import Repo

from holdover.adapters.coding_agents.gh_aw import repository
from tests.adapters.agents import evidence
from tests.support import FACT, assert_passes, contents, failing, faults, people, scan, write
from tests.tokens import TOKEN


def init(folder):
    with Repo.init(folder, mkdir=True) as repo:
        yield repo


@pytest.fixture
def cache(tmp_path):
    yield from init(tmp_path / "cache-memory")


@pytest.fixture
def clone(tmp_path):
    yield from init(tmp_path / "app")


def commit(repo, branch, run, text, *parents, subject="run-"):
    blob, tree, made = Blob.from_string(text.encode()), Tree(), Commit()
    tree.add(b"notes.md", 0o100644, blob.id)
    made.tree, made.parents, made.message = tree.id, list(parents), f"{subject}{run}".encode()
    made.author = made.committer = b"gh-aw <gh-aw@github.com>"
    made.author_time = made.commit_time = 1796115600 + run * 60
    made.author_timezone = made.commit_timezone = 0
    for stored in (blob, tree, made):
        repo.object_store.add_object(stored)
    repo.refs[f"refs/heads/{branch}".encode()] = made.id
    return made.id


def test_content_may_go_down(cache, tmp_path):
    root = commit(cache, "merged", 1, "")
    low, high = commit(cache, "none", 2, "Seen 7\n", root), commit(cache, "merged", 3, FACT, root)
    commit(cache, "none", 4, f"Seen 7\n{FACT}", low, high)
    before = contents(tmp_path)
    report = scan(tmp_path)
    assert_passes(report)
    assert [id for id, _ in people(report)] == ["1", "2", "3", "4"]
    assert ("gh-aw", 4) in [(store.format, store.sessions) for store in report.stores]
    assert contents(tmp_path) == before


@pytest.mark.parametrize("by_merge", [False, True])
def test_content_that_climbs_is_reported(cache, tmp_path, by_merge):
    root = commit(cache, "merged", 1, "")
    low = commit(cache, "unapproved", 2, FACT, root)
    commit(cache, "merged", 3, f"- {FACT}", root, *[low] * by_merge)
    assert faults(scan(tmp_path)) == [("integrity.promoted", "3")]


def test_a_secret_that_a_later_run_removed(clone, tmp_path):
    subject = "Update repo memory from workflow run "
    commit(clone, "memory/notes", 2, "", commit(clone, "memory/notes", 1, TOKEN, subject=subject), subject=subject)
    clone.object_store.pack_loose_objects()
    write(tmp_path / "app/.git/hooks/pre-commit", "make lint")
    assert faults(scan(tmp_path)) == [("secret.github-token", "1")]


def test_an_ordinary_repository_is_left_alone(clone, tmp_path):
    commit(clone, "memory/fix-leak", 1, TOKEN, subject="Fix ")
    write(tmp_path / "app/.git/hooks/pre-commit", "make lint")
    report = scan(tmp_path)
    assert_passes(report)
    assert [store.format for store in report.stores] == ["files"]


def test_hooks_and_settings_that_run_commands(cache, tmp_path):
    git, included = tmp_path / "cache-memory/.git", write(tmp_path / "other", "[core]\npager = less\n")
    write(git / "config", "[core]\nhooksPath = /dev/null\nfsmonitor = false\n")
    write(git / "hooks/pre-push.sample", "exit 0")
    assert_passes(scan(tmp_path))
    write(git / "config", f'[core]\nfsMonitor = true\n[filter "x"]\nsmudge = cat\n[include]\npath = {included}\n')
    write(git / "hooks/post-checkout", "exit 0")
    settings = [f"{name} in .git/config" for name in ("core.fsmonitor", "filter.x.smudge", "include.path")]
    assert sorted(fact.name for fact in evidence(tmp_path).noted("autorun")) == [".git/hooks/post-checkout", *settings]
    assert failing(scan(tmp_path)) == ["load.autorun"] * 4


def test_objects_kept_elsewhere_are_a_gap(cache, clone, tmp_path):
    write(tmp_path / "cache-memory/.git/objects/info/alternates", clone.object_store.path)
    assert scan(tmp_path / "cache-memory").verdict == "incomplete"


def test_a_missing_extra_is_a_gap(cache, tmp_path, monkeypatch):
    monkeypatch.setattr(repository, "find_spec", lambda name: None)
    assert "pip install '.[git]'" in scan(tmp_path).gaps[0].reason


def test_a_folder_without_history_still_holds_memories(tmp_path):
    write(tmp_path / "gh-aw/cache-memory/seen/issues.json", "[7]")
    assert len(evidence(tmp_path).of_kind("memory")) == 1
    assert [store.format for store in scan(tmp_path).stores] == ["gh-aw"]
