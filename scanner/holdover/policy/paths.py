"""The paths that a mapping uses: `chat.messages[*]`, `parts[0].text`, `["a.b"]`. A leading `$` is allowed."""

import re
from functools import cache

Step = str | int | None  # None is `*`: every item of a list, or every value of an object

_STEP = re.compile(r"""\.?\[(?:(?P<all>\*?)|(?P<index>\d+)|'(?P<a>[^']+)'|"(?P<b>[^"]+)")\]|\.(?P<name>[^.\[\]]+)""")


@cache
def path_steps(path: str) -> tuple[Step, ...]:
    """Raises ValueError."""
    rest = path[1:] if path == "$" or path.startswith(("$.", "$[")) else f".{path.removeprefix('.')}"
    if _STEP.sub("", rest):
        raise ValueError("this is not a path. Write one such as body, data.text or chats[*].messages[*]")
    return tuple(
        int(step["index"]) if step["index"] else None if step["name"] == "*" else step["name"] or step["a"] or step["b"]
        for step in _STEP.finditer(rest)
    )
