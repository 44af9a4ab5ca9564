"""Splits lists and maps into the parts to search, each with the name that it goes by."""

import re
from collections.abc import Iterator
from typing import Any

from holdover.decoding.values import ARGS, CLASS, Path

_SECRET_CLASSES = (".SecretStr", ".SecretBytes")
_OPTION = re.compile(r"--?[a-z][^ =]*(?:=|\Z)")  # a line of a diff is none
# Such a list's items are searched as one line, whose signs the stored bytes need not show.
COMMAND_SIGNS = (
    r'[\[,]\s*"--?[a-z][^ "=]*["=]',
    # After a msgpack length. Hyperscan makes literals only of a small class, and would else stop at every hyphen.
    *(f"[{lengths}]-[a-z-]" for lengths in (r"\xa2-\xa9", r"\xaa-\xb1", r"\xb2-\xb9", r"\xba-\xbf")),
)
_PLAIN_WORD = re.compile(r"""[^\s"'\\]+""")


class Pairs(list[tuple[object, object]]):
    """A JSON object that keeps its repeated keys."""


class SecretName(str):
    """The name of a value that its class marks as a secret, whatever the field is called."""


def children(path: Path, name: str | None, value: Any) -> Iterator[tuple[Path, str | None, object]]:
    """Yield the path, name and value of each part."""
    if not isinstance(value, dict | Pairs):
        yield from _items(path, name if isinstance(name, SecretName) else None, value)
        return
    pairs = list(value.items()) if isinstance(value, dict) else value
    labels = {key.lower(): item for key, item in pairs if isinstance(key, str) and isinstance(item, str)}
    is_secret = isinstance(name, SecretName) or labels.get(CLASS.lower(), "").endswith(_SECRET_CLASSES)
    # Keys may hold secrets too. As one text they take one search.
    yield path, None, "\n".join(key for key, _ in pairs if isinstance(key, str))
    for key, item in pairs:
        if not isinstance(key, str):
            yield path, None, key
        label = key.decode(errors="replace") if isinstance(key, bytes) else key if isinstance(key, str) else None
        if is_secret and key != CLASS:
            label = SecretName(name or "SecretStr")
        elif label in ("value", "Value"):
            label = labels.get("name") or labels.get("key") or label
        yield (path if key == ARGS and is_secret else (*path, key)), label, item


def _items(path: Path, name: str | None, items: Any) -> Iterator[tuple[Path, str | None, object]]:
    """In an argument list an option and its value are separate items, so its plain words are searched as one line."""
    is_command = name is None and any(isinstance(item, str) and _OPTION.match(item) for item in items)
    words = []
    for index, item in enumerate(items):
        if is_command and isinstance(item, str) and _PLAIN_WORD.fullmatch(item):
            words.append(item)
        elif name or not isinstance(item, int | float):
            yield (*path, index), name, item
    if words:
        yield path, None, " ".join(words)
