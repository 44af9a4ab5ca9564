"""What LangGraph's msgpack extensions mean."""

from typing import Any

from holdover.decoding.values import ARGS, CLASS, METHOD, build_map

# The payload of each of these codes is itself msgpack.
CODES = range(9)

_ARGUMENT_LIST = 1
_WITH_FIELDS = (2, 4, 5)
_WITH_METHOD = (3, 5)
_DELTA_SNAPSHOT = 7
_UNNAMED = {6: "numpy.ndarray", 8: "langgraph.checkpoint.serde.types._TranscriptRef"}
_USUAL_METHODS = ("model_validate_json", "fromisoformat")


def extension_value(code: int, payload: Any) -> Any:
    """The inert form of an extension, given its decoded payload."""
    if code == _DELTA_SNAPSHOT or type(payload) is not list:
        return payload
    if code in _UNNAMED:
        return {CLASS: _UNNAMED[code], ARGS: payload}
    if len(payload) < 3 or type(payload[0]) is not str or type(payload[1]) is not str:
        return payload
    module, name, content, *rest = payload
    value: dict[Any, Any] = {CLASS: f"{module}.{name}"}
    if rest and code in _WITH_METHOD:
        method = rest.pop(0)
        if method not in _USUAL_METHODS:
            value[METHOD] = method
    if code in _WITH_FIELDS and type(content) is dict:
        if not rest and CLASS not in content and METHOD not in content:
            value.update(content)
            return value
        return build_map([*value.items(), (ARGS, rest), *content.items()])
    value[ARGS] = content + rest if code == _ARGUMENT_LIST and type(content) is list else [content, *rest]
    return value
