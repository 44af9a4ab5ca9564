import random
import sys

import pytest
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet
from google.protobuf.message_factory import GetMessages
from hypothesis import given
from hypothesis import strategies as st

from holdover.adapters.memory.protobuf_wire import decode_wire
from holdover.decoding.values import strings
from tests.adapters.memory_stores import OPEN_ENDED_TOKEN, scan
from tests.support import found


def describe():
    descriptors = FileDescriptorSet()
    file = descriptors.file.add(name="chat.proto", package="chat", syntax="proto3")
    turn, thread = file.message_type.add(name="Turn"), file.message_type.add(name="Thread")
    turn.field.add(name="text", number=1, type=FieldDescriptorProto.TYPE_STRING)
    turn.field.add(name="tokens", number=9, type=FieldDescriptorProto.TYPE_INT32)  # its tag is the letter H
    thread.field.add(name="id", number=1, type=FieldDescriptorProto.TYPE_STRING)
    turns = thread.field.add(name="turns", number=2, type=FieldDescriptorProto.TYPE_MESSAGE, type_name=".chat.Turn")
    turns.label = FieldDescriptorProto.LABEL_REPEATED
    return descriptors


DESCRIPTORS = describe()
Thread = GetMessages(DESCRIPTORS.file)["chat.Thread"]


def thread(text):
    return Thread(id="t-1", turns=[{"text": text, "tokens": 300}]).SerializeToString()


@pytest.mark.parametrize("name", ["thread.pb", "thread"])
def test_strings_without_a_schema(name, tmp_path):
    (tmp_path / name).write_bytes(thread(OPEN_ENDED_TOKEN))
    report = scan(tmp_path)
    [secret] = report.findings
    assert (secret.hint, secret.locations[0].selector) == (OPEN_ENDED_TOKEN[-4:], "2[0].1[0]")
    assert (report.gaps, [store.format for store in report.stores]) == ([], ["protobuf"])


@pytest.mark.parametrize("name", ["chat.desc", "chat.binpb", "chat.protoset"])
def test_named_fields_with_a_descriptor_set(name, tmp_path):
    (tmp_path / "thread.binpb").write_bytes(thread(OPEN_ENDED_TOKEN))
    (tmp_path / name).write_bytes(DESCRIPTORS.SerializeToString())
    report = scan(tmp_path)
    assert (report.gaps, [finding.locations[0].selector for finding in report.findings]) == ([], ["turns[0].text"])


def test_a_field_that_the_schema_lacks_is_not_lost(tmp_path):
    (tmp_path / "thread.pb").write_bytes(thread("Hello.") + b"\x1a\x28" + OPEN_ENDED_TOKEN.encode())
    (tmp_path / "chat.desc").write_bytes(DESCRIPTORS.SerializeToString())
    assert len(found(scan(tmp_path), "secret.")) == 1


def test_without_the_extra_a_descriptor_set_is_a_gap(tmp_path, monkeypatch):
    (tmp_path / "thread.pb").write_bytes(thread(OPEN_ENDED_TOKEN))
    (tmp_path / "chat.desc").write_bytes(DESCRIPTORS.SerializeToString())
    monkeypatch.setitem(sys.modules, "holdover.adapters.memory.protobuf_names", None)
    report = scan(tmp_path)
    assert ("pip install '.[protobuf]'" in report.gaps[0].reason, len(found(report, "secret."))) == (True, 1)


def test_other_files_are_not_taken_for_protobuf(tmp_path):
    generator = random.Random(1)
    for number in range(300):
        (tmp_path / f"{number}.bin").write_bytes(b"\x0a" + generator.randbytes(number))
    (tmp_path / "notes.txt").write_text("\n " + "a line of exactly 32 characters.")
    assert [store.format for store in scan(tmp_path).stores] == ["files"]


@given(st.text(st.characters(categories=["L", "N", "P", "Zs"]), min_size=1))
def test_any_text_comes_back_whole(text):
    assert strings(decode_wire(thread(text))) == ["t-1", text]


@given(st.binary())
def test_any_bytes_decode(data):
    assert isinstance(decode_wire(data), dict | str | bytes)
