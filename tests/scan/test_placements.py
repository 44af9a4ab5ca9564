"""Twelve shapes of token, in the places where a search of raw bytes misses them."""

import base64
import gzip
import io
import json
import pickle
import tarfile
import zipfile
from fractions import Fraction
from urllib.parse import quote

import pytest
import zstandard
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

import holdover
from fixtures.writers import adk, claude_code, langgraph, openai_agents
from fixtures.writers.script import model, state, tool, user
from fixtures.writers.sqlite import connect, live_wal
from holdover.output import FORMATS
from tests.support import FIRST, assert_passes, found, holders, scan, write
from tests.tokens import fake_tokens, ids_and_hashes

TOKENS = fake_tokens(7)
LINES = "\n".join(["The keys are:", *TOKENS.values(), ""])
PLACEMENTS = {}


def placement(session):
    """`session` is the one that the findings must name."""

    def register(plant):
        PLACEMENTS[plant.__name__] = plant, [session] if session else []
        return plant

    return register


def thread(folder, *steps, **options):
    langgraph.write_thread(folder / "c.db", "s1", "alice", [user("Hi"), *steps, model("Done.")], at=FIRST, **options)


def transcript(folder, *steps):
    return claude_code.write_transcript(folder / ".claude", "s1", "/srv/app", [user("Hi"), *steps], FIRST)


def take(path):
    data = path.read_bytes()
    path.unlink()
    return data


def zipped(name, data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return buffer.getvalue()


@placement(None)
def text_file(folder):
    write(folder / "notes.txt", LINES)


@placement(None)
def utf_16_file(folder):
    write(folder / "notes.txt", LINES.encode("utf-16"))


@placement("s1")
def after_a_json_newline(folder):
    transcript(folder, claude_code.bash("cat keys", LINES))


@placement("s1")
def json_inside_json(folder):
    openai_agents.write_session(folder / "s.db", "s1", [tool("post", {"body": json.dumps({"a": LINES})}, "ok")], FIRST)


@placement(None)
def json_unicode_escapes(folder):
    write(folder / "state.json", '{"a": "' + "".join(f"\\u{ord(each):04x}" for each in LINES) + '"}')


@placement("s1")
def adk_state(folder):
    adk.write_session(folder / "s.db", "app", "alice", "s1", [state(output=LINES)], FIRST)


@placement("s1")
def beside_msgpack_length_bytes(folder):
    # A small integer is stored as one byte, and 65 is the letter A.
    thread(folder, state(values=[part for token in TOKENS.values() for part in (token, 65)]))


@placement("s1")
def checkpoint_metadata(folder):
    thread(folder, configurable={f"setting_{number}": token for number, token in enumerate(TOKENS.values())})


@placement("s1")
def split_over_overflow_pages(folder):
    path = folder / "s.db"
    # The last overflow page holds the row's final 4,092 bytes, of which 37 are not the message.
    steps = [user(f"{'. ' * 2500}{token} {'.' * (4092 - 37 - 10)}") for token in TOKENS.values()]
    openai_agents.write_session(path, "s1", steps, FIRST)
    assert [rule for rule, token in TOKENS.items() if token.encode() in path.read_bytes()] == []


@placement("s1")
def base64_in_a_checkpoint(folder):
    thread(folder, tool("download", {}, base64.b64encode(LINES.encode()).decode()))


@placement("s1")
def wrapped_base64_in_a_transcript(folder):
    transcript(folder, claude_code.bash("base64 keys", base64.encodebytes(LINES.encode()).decode()))


@placement("s1")
def gzip_in_a_checkpoint(folder):
    thread(folder, state(blob=gzip.compress(LINES.encode())))


@placement("s1")
def gzip_in_base64_in_a_checkpoint(folder):
    thread(folder, state(blob=base64.b64encode(gzip.compress(LINES.encode())).decode()))


@placement("s1")
def percent_encoded(folder):
    thread(folder, tool("fetch", {"url": f"https://example.com/?q={quote(LINES)}"}, "ok"))


@placement("s1")
def pickled_checkpoint(folder):
    thread(folder, state(kept=[Fraction(1, 3), *TOKENS.values()]), serde=JsonPlusSerializer(pickle_fallback=True))


@placement(None)
def pickle_file(folder):
    write(folder / "state.pkl", pickle.dumps(list(TOKENS.values())))


@placement(None)
def compressed_cell_of_an_unknown_table(folder):
    with connect(folder / "app.db") as connection:
        connection.execute("CREATE TABLE cache (value)")
        connection.execute("INSERT INTO cache VALUES (?)", [zstandard.compress(LINES.encode())])


@placement("s1")
def gzipped_transcript(folder):
    write(folder / "s1.jsonl.gz", gzip.compress(take(transcript(folder, model(LINES)))))


@placement("s1")
def zstd_transcript(folder):
    write(folder / "s1.jsonl.zst", zstandard.compress(take(transcript(folder, model(LINES)))))


@placement("s1")
def database_in_a_zip_in_a_tar(folder):
    thread(folder, model(LINES))
    inner = write(folder / "inner.zip", zipped("c.db", take(folder / "c.db")))
    with tarfile.open(folder / "backup.tar.gz", "w:gz") as archive:
        archive.add(inner, inner.name)
    inner.unlink()


@placement("s1")
def only_in_the_wal(folder):
    live = folder / "live"
    with live_wal(live / "c.db"):
        thread(live, model(LINES))
        for name in ("c.db", "c.db-wal"):
            write(folder / name, (live / name).read_bytes())
    (live / "c.db").unlink()


@placement(None)
def deleted_rows(folder):
    thread(folder, model(LINES), secure_delete=False)
    langgraph.delete_thread(folder / "c.db", "s1", secure_delete=False)


@placement(None)
def deleted_but_still_in_the_wal(folder):
    live = folder / "live"
    with live_wal(live / "c.db"):
        thread(live, model(LINES))
        langgraph.delete_thread(live / "c.db", "s1")
        for name in ("c.db", "c.db-wal"):
            write(folder / name, (live / name).read_bytes())
    (live / "c.db").unlink()


@pytest.mark.parametrize("name", PLACEMENTS)
def test_every_token_is_found_once_and_shown_nowhere(tmp_path, name):
    plant, sessions = PLACEMENTS[name]
    plant(tmp_path)
    report = scan(tmp_path)
    secrets = found(report, "secret.")
    assert sorted((each.rule, each.hint, each.fails) for each in secrets) == sorted(
        (rule, token[-4:], True) for rule, token in TOKENS.items()
    )
    if sessions:
        assert [holders(each) for each in secrets] == [sessions] * len(TOKENS)
    assert report.gaps == []
    assert scan(tmp_path, select="secret").findings == secrets
    shown = "".join(holdover.render(report, format) for format in FORMATS)
    assert [rule for rule, token in TOKENS.items() if token[-16:-4] in shown] == []


def test_ids_and_hashes_give_no_finding(tmp_path):
    texts = ids_and_hashes(7)
    write(tmp_path / "ids.txt", "\n".join(texts))
    thread(tmp_path, state(ids=texts), model("\n".join(texts)))
    transcript(tmp_path, *(claude_code.bash("cat ids", text) for text in texts))
    report = scan(tmp_path, select="secret")
    assert_passes(report)
    assert report.findings == []
