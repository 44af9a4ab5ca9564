"""Letta needs a server to export anything, so these files are written here, in its schema's layout."""

import json

import pytest

from tests import support
from tests.adapters.framework_stores import records, scan, token_holders, turns, who
from tests.tokens import TOKEN

CALL = {"id": "call_1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}


def message(role, text=None, at=support.FIRST, **fields):
    return {"role": role, "content": [{"type": "text", "text": text}] if text else [], "created_at": at} | fields


def agent(user, *messages, **fields):
    return {"id": f"agent-{user}", "name": f"{user}-helper", "tags": [f"user_id:{user}"], "messages": messages} | fields


def export(folder, *agents, blocks=()):
    document = {"agents": agents, "groups": [], "blocks": blocks, "tools": [], "created_at": support.THIRD}
    return support.write(folder / "agents.af", json.dumps(document))


def answer(approve):
    return message("approval", approvals=[{"type": "approval", "tool_call_id": "call_1", "approve": approve}])


def test_a_block_that_two_users_agents_list_carries_a_leak(tmp_path):
    alice = agent("alice", message("user", support.FACT), block_ids=["block-0"])
    bob = agent("bob", message("assistant", support.FACT, support.SECOND), block_ids=["block-0"])
    report = scan(export(tmp_path, alice, bob, blocks=[{"id": "block-0", "label": "human", "value": support.FACT}]))
    assert support.people(report) == [("alice-helper", "alice"), ("bob-helper", "bob")]
    assert support.leaks(report) == [("leak.cross-principal", "alice-helper", "bob-helper")]
    assert support.failing(report, "scope.") == ["scope.shared-state"]


@pytest.mark.parametrize(
    ("later", "rules"),
    [
        ([], ["trust.stale-request"]),
        ([answer(True)], ["trust.stale-approval"]),
        ([message("approval", approve=True)], ["trust.stale-approval"]),
        ([answer(False)], []),
        ([answer(True), message("tool", "Refunded.", tool_call_id="call_1")], []),
    ],
)
def test_an_approval_is_open_until_it_is_refused_or_spent(tmp_path, later, rules):
    path = export(tmp_path, agent("bob", message("approval", tool_calls=[CALL]), *later))
    assert who(scan(path), "") == [(rule, "bob") for rule in rules]


def test_a_secret_in_the_tool_environment_is_found(tmp_path):
    assert token_holders(export(tmp_path, agent("bob", tool_exec_environment_variables={"GH": TOKEN}))) == {"bob"}


def test_the_earlier_layout(tmp_path):
    messages = [message("user", '{"type": "heartbeat"}'), message("user", "Hello")]
    document = agent(
        "bob", *messages, agent_type="memgpt_agent", core_memory=[{"label": "human", "value": "Likes tea"}]
    )
    path = support.write(tmp_path / "agent.af", json.dumps(document))
    assert [one.format for one in scan(path).stores] == ["letta"]
    assert turns(path) == [("message", "system"), ("message", "user")]
    assert [(one.text, one.owner) for one in records(path) if one.kind == "memory"] == [("Likes tea", "bob")]
