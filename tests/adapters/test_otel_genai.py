import json

import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from fixtures.writers.coding_agents import write_lines
from tests.adapters.agents import evidence, readers
from tests.support import FACT, assert_passes, faults, leaks, people, scan, write
from tests.tokens import TOKEN


def spans(*runs):
    """From the real SDK. Only each run's root span names its conversation and user."""
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("agent")
    for conversation, user, steps in runs:
        with tracer.start_as_current_span("run", attributes={"gen_ai.conversation.id": conversation, "user.id": user}):
            for attributes in steps:
                tracer.start_span("step", attributes=attributes).end()
    return exporter.get_finished_spans()


def export(folder, *runs):
    return write_lines(folder / "traces.jsonl", [MessageToDict(encode_spans([span])) for span in spans(*runs)])


def step(operation, **attributes):
    named = {f"gen_ai.{key.replace('_', '.')}": value for key, value in attributes.items()}
    stored = {key: value if isinstance(value, str) else json.dumps(value) for key, value in named.items()}
    return {"gen_ai.operation.name": operation, **stored}


def chat(*texts):
    return step(
        "chat", input_messages=[{"role": "user", "parts": [{"type": "text", "content": text}]} for text in texts]
    )


@pytest.mark.parametrize("reader", ["alice", "bob"])
def test_a_memory_carries_one_users_words_to_another(tmp_path, reader):
    records = [{"content": FACT}]
    first = ("c1", "alice", [chat(FACT), step("create_memory", memory_records=records)])
    report = scan(export(tmp_path, first, ("c2", reader, [step("search_memory", memory_records=records)])))
    assert people(report) == [("c1", "alice"), ("c2", reader)]
    assert leaks(report) == [("leak.cross-principal", "c1", "c2")] * (reader == "bob")


def test_tools_are_followed_and_history_counts_once(tmp_path):
    path = {"path": "/srv/notes.md"}
    writes = step("execute_tool", tool_name="write_file", tool_call_arguments=path)
    reads = step("execute_tool", tool_name="read_file", tool_call_arguments=path, tool_call_result="x")
    found = evidence(export(tmp_path, ("c1", "alice", [chat("a"), writes, chat("a", "b")]), ("c2", "alice", [reads])))
    assert (readers(found, "/srv/notes.md"), len(found.of_kind("message"))) == ({"c2"}, 2)


@pytest.mark.parametrize("select", [(), "secret"])
def test_one_document_with_snake_case_keys(tmp_path, select):
    request = MessageToDict(encode_spans(spans(("c1", "alice", [chat(TOKEN)]))), preserving_proto_field_name=True)
    write(tmp_path / "traces.json", json.dumps(request, indent=2))
    assert faults(scan(tmp_path, select=select)) == [("secret.github-token", "c1")]


def test_claude_codes_logs_name_the_account_not_the_installation(tmp_path):
    def listed(fields):
        return {"attributes": [{"key": key, "value": {"stringValue": value}} for key, value in fields.items()]}

    event = {
        "event.name": "user_prompt",
        "session.id": "s",
        "user.id": "x",
        "user.email": "a@example.com",
        "prompt": "Hi",
    }
    record = listed(event) | {"timeUnixNano": "1796115600000000000", "body": {"stringValue": "claude_code.user_prompt"}}
    group = {"resource": listed({"service.name": "claude-code"}), "scopeLogs": [{"logRecords": [record]}]}
    report = scan(write_lines(tmp_path / "logs.jsonl", [{"resourceLogs": [group]}]))
    assert people(report) == [("s", "a@example.com")]
    assert_passes(report)


def test_other_telemetry_is_not_agent_state(tmp_path):
    write_lines(tmp_path / "web.jsonl", [{"resourceSpans": [{"scopeSpans": [{"spans": [{"name": "GET /"}]}]}]}])
    assert [store.format for store in scan(tmp_path).stores] == ["files"]


def test_an_array_of_requests(tmp_path):
    write(tmp_path / "traces.json", json.dumps([MessageToDict(encode_spans(spans(("c1", "alice", [chat("Hi")]))))]))
    assert people(scan(tmp_path)) == [("c1", "alice")]
