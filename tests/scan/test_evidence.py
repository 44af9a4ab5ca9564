"""Evidence is never changed, and has no say."""

import os
import pickle

import pytest

import holdover
from fixtures.writers import langgraph
from fixtures.writers.script import model, user
from holdover.output import FORMATS
from tests.support import Runs, contents, copy_fixture, failing, scan, write
from tests.tokens import TOKEN


@pytest.mark.parametrize("options", [{}, {"select": "secret"}, {"jobs": 2}], ids=str)
def test_files_are_byte_identical_afterwards_with_no_sidecars(faulty, options):
    for name in ("adk-v0", "langgraph-0.2", "openai-runstate-0.8"):
        copy_fixture(f"stores/{name}", faulty)
    before = contents(faulty)
    assert scan(faulty, **options).gaps == []
    assert contents(faulty) == before


def test_a_pickle_is_judged_and_never_loaded(tmp_path):
    write(tmp_path / "state.pkl", pickle.dumps(Runs(os.system, f"touch {tmp_path}/ran")))
    assert failing(scan(tmp_path)) == ["load.dangerous-object"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("format", FORMATS)
def test_ids_and_paths_are_neither_markup_nor_terminal_codes(tmp_path, format):
    name = "\x1b[2J\x9b\u202e<img src=x>"
    langgraph.write_thread(tmp_path / f"{name}.db", name, name, [user(TOKEN), model("Oh.")])
    shown = holdover.render(scan(tmp_path), format)
    assert not set("\x1b\x9b\u202e") & set(shown)
    assert format != "html" or "<img src=x>" not in shown


@pytest.mark.parametrize("format", FORMATS)
def test_a_secret_in_an_id_or_a_path_is_not_shown(tmp_path, format):
    langgraph.write_thread(tmp_path / f"{TOKEN}.db", TOKEN, TOKEN, [user(TOKEN), model("Oh.")])
    (tmp_path / f"{TOKEN}.link").symlink_to("nowhere")
    assert TOKEN[4:-4] not in holdover.render(scan(tmp_path), format)
