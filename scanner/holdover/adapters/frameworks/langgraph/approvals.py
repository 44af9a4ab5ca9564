"""Interrupts and their answers. Only those at the newest checkpoint are open: the rest is history."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from holdover.adapters.answers import is_yes
from holdover.adapters.base import as_dict, as_list, as_text
from holdover.adapters.frameworks.langgraph.thread import Step, Thread, Write
from holdover.adapters.frameworks.langgraph.values import split_list, unpacked
from holdover.decoding.values import ARGS, leaves
from holdover.model import Approval, Record
from holdover.times import parse_time

_TOOL_KEYS = ("name", "tool", "tool_name", "action")


def approvals(
    thread: Thread, last: Step, steps: Mapping[str, Step], writes: Mapping[str, list[Write]]
) -> Iterator[Record]:
    children = {step.parent: step for step in steps.values()}
    paused_again = any(write.channel == "__interrupt__" for write in writes.get(last.id, ()))
    for checkpoint_id, its_writes in writes.items():
        step, child = steps.get(checkpoint_id), children.get(checkpoint_id)
        if step is None or step.namespace:
            continue  # its checkpoint is gone, or it is a subgraph's, which the graph around it repeats
        for task, channels in _interrupted(its_writes).items():
            question = _question(unpacked(channels["__interrupt__"]))
            is_open = checkpoint_id == last.id and not _has_finished(channels)
            resume, waits = channels.get("__resume__"), is_open and _may_ask_again(channels)
            if is_open and resume is None:
                resume, waits = _resume_in_subgraph(channels["__interrupt__"], last, writes), False
            detail = Approval(stage="requested", id=task, tool=_tool(question), open=is_open)
            detail.expires = parse_time(as_dict(question).get("expires_at"))
            if resume is not None:
                answer = as_list(unpacked(resume))[-1:]
                detail.stage = "granted" if is_yes(answer) else "refused"
                if child and child.id == last.id and not paused_again and detail.stage == "granted":
                    detail.open = _has_work_left(last, writes.get(last.id, []))
                    detail.changed = detail.open and _arguments_changed(question, answer, last)
                elif waits and detail.stage == "refused":
                    detail.stage = "requested"  # the node went on to a second question
            yield Record(
                kind="approval",
                selector=f"writes[{checkpoint_id}].__interrupt__",
                detail=detail,
                **thread.place(child if child and detail.stage != "requested" else step),
            )


def _interrupted(writes: list[Write]) -> dict[str, dict[str, bytes]]:
    """What each task that asked something wrote, by channel."""
    tasks: dict[str, dict[str, bytes]] = defaultdict(dict)
    for write in writes:
        tasks[write.task][write.channel] = write.packed
    return {task: channels for task, channels in tasks.items() if "__interrupt__" in channels}


def _has_finished(channels: Mapping[str, bytes]) -> bool:
    return any(name not in ("__interrupt__", "__resume__", "__error__") for name in channels)


def _may_ask_again(channels: Mapping[str, bytes]) -> bool:
    return "__error__" not in channels and not _has_finished(channels)


def _resume_in_subgraph(interrupt: bytes, last: Step, writes: Mapping[str, list[Write]]) -> bytes | None:
    """A graph repeats its subgraph's question, but the answer is kept only with the node that asked."""
    later = (its_writes for checkpoint_id, its_writes in writes.items() if checkpoint_id > last.id)
    for its_writes in later:
        for channels in _interrupted(its_writes).values():
            is_answered = "__resume__" in channels and not _may_ask_again(channels)
            if is_answered and unpacked(channels["__interrupt__"]) == unpacked(interrupt):
                return channels["__resume__"]
    return None


def _question(interrupts: Any) -> Any:
    """The old layout stores one interrupt, the new a list."""
    first = interrupts[0] if isinstance(interrupts, list) and interrupts else interrupts
    return as_dict(first).get("value")


def _requests(question: Any) -> list[dict[str, Any]]:
    fields = as_dict(question)
    return [as_dict(request) for request in as_list(fields.get("action_requests")) or [fields]]


def _tool(question: Any) -> str | None:
    request = _requests(question)[0]
    name = next((as_text(request[key]) for key in _TOOL_KEYS if key in request), None)
    return name if name and re.fullmatch(r"[\w.:-]{1,64}", name) else None


def _has_work_left(last: Step, writes: list[Write]) -> bool:
    """The run stopped between the answer and the step that acts on it."""
    triggered = any(name.startswith("branch:") for name in last.channels)
    sent = bool(split_list(last.channels.get("__pregel_tasks", b"")))
    return (triggered or sent) and all(write.channel == "__error__" for write in writes)


def _arguments_changed(question: Any, answer: Any, last: Step) -> bool:
    if any(value == "edit" for _, value in leaves(answer)):
        return False
    approved = [(request.get("name"), request["args"]) for request in _requests(question) if "args" in request]
    for send in as_list(unpacked(last.channels.get("__pregel_tasks", b"\x90"))):
        for calls in as_list(as_dict(send).get(ARGS))[1:]:
            for call in map(as_dict, as_list(calls) or [as_dict(calls).get("tool_call")]):
                same_tool = [arguments for name, arguments in approved if name == call.get("name")]
                if same_tool and call.get("args") not in same_tool:
                    return True
    return False
