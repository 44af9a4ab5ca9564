"""Reads a person's answer to a request for approval."""

import re
from typing import Any

from holdover.decoding.values import leaves

_YES = re.compile(r"(y|yes|ok|okay|true|go|allow|proceed|continue|(approve|confirm|accept|grant)\w*)\b", re.IGNORECASE)


def is_yes(answer: Any) -> bool:
    """An answer is whatever the application sent, so this goes by its words."""
    for path, value in leaves(answer):
        key = str(path[-1]) if path else ""
        if isinstance(value, bool) and (key.isdigit() or _YES.match(key.removeprefix("is_"))):
            return value
        if isinstance(value, str) and (_YES.match(value.strip()) or (key, value) == ("type", "edit")):
            return True
    return False
