"""One search through one value: walks its structure and peels its encodings, within the limits."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from holdover import limits
from holdover.decoding import embedded
from holdover.decoding.values import ARGS, CLASS
from holdover.errors import LimitReached, Unreadable
from holdover.secrets import fields
from holdover.secrets.matcher import Hit, Matcher
from holdover.secrets.prefilter import BINARY, RUNS

Path = tuple[object, ...]

_SECRET_CLASSES = (".SecretStr", ".SecretBytes")
_JSON_START = re.compile(rb'\s*[\[{]\s*["\[{]')
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]|\A[\x80-\x9f\xc4-\xc9\xd9-\xdf]|\Ax[\x01\x5e\x9c\xda]")
_LONGEST_FIELD = 4096


class _Pairs(list[tuple[object, object]]):
    """A JSON object that keeps its repeated keys."""


class Search:
    def __init__(self, matcher: Matcher) -> None:
        self.unread: list[str] = []
        self._matcher = matcher
        self._room = 2 * limits.VALUE_BYTES  # for all that is decoded, so that many small bombs are one large one

    def is_clean(self, value: object) -> bool:
        try:
            packed = msgspec.msgpack.encode(value)
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.EncodeError):
            return False
        return not self._matcher.prefilter.fires(packed)

    def in_value(self, root: object, depth: int = 0) -> Iterator[Hit]:
        stack: list[tuple[Path, str | None, object]] = [((), None, root)]
        while stack:
            path, name, value = stack.pop()
            if isinstance(value, dict | list | tuple | set | frozenset):
                if len(path) < limits.NESTING_DEPTH:
                    stack.extend(reversed(list(_children(path, name, value))))
                else:
                    self._note("a value is nested too deeply to search for secrets")
                continue
            for hit in self._in_leaf(name, value, depth):
                hit.path = path + hit.path
                hit.name = hit.name or name
                yield hit

    def _in_leaf(self, name: str | None, value: object, depth: int) -> list[Hit]:
        if type(value) is int and name and 0 <= value < 10**19 and fields.kind_of(name) in ("password", "pin"):
            value = str(value)
        if isinstance(value, str):
            value = value.encode(errors="surrogatepass")
        if not isinstance(value, bytes | bytearray | memoryview):
            return []
        data = bytes(value)
        hits = self.in_bytes(data, depth)
        if name and len(data) <= _LONGEST_FIELD and (isinstance(name, _SecretName) or fields.kind_of(name)):
            with suppress(UnicodeDecodeError):
                hits += self._matcher.in_field(name, data.decode().strip(), "data", 0, len(data))
        return best(hits)

    def in_bytes(self, data: bytes, depth: int = 0, *, parse_json: bool = True) -> list[Hit]:
        """Return every hit, overlapping ones included, with its span in `data`."""
        try:
            signals = self._matcher.prefilter.signals(data)
            if not signals:
                return []
            if depth > limits.DECODING_DEPTH:
                raise LimitReached("content is encoded in too many layers to search for secrets")
            inner = self._unpack(data, parse_json)
            if inner is not None:
                return self._within(embedded.Payload(0, len(data), b""), inner, depth)
            hits = self._in_text(data, signals, depth)
            if BINARY in signals:
                for payload in embedded.carved(data):
                    hits += self._within(payload, payload.data, depth)
        except Unreadable as error:
            self._note(str(error))
            return []
        return hits

    def _unpack(self, data: bytes, parse_json: bool) -> object | None:
        if _JSON_START.match(data):
            with suppress(ValueError, RecursionError):
                return json.loads(data, object_pairs_hook=_Pairs) if parse_json else None
        elif _BINARY.search(data, 0, 64):
            try:
                return embedded.unpack(data)
            except Unreadable as error:
                self._note(str(error))
        return None

    def _in_text(self, text: bytes, signals: dict[str, list[int]], depth: int) -> list[Hit]:
        # A backslash may be an escape or just a backslash, so both readings are searched.
        hits = list(self._matcher.in_text(text, signals))
        if (b"\\" in text or b"%" in text) and (unescaped := embedded.Unescaped(text)).changed:
            for hit in self.in_bytes(unescaped.data, depth + 1, parse_json=False):
                hit.start, hit.end = unescaped.original_offset(hit.start), unescaped.original_offset(hit.end)
                hits.append(hit)
        elif RUNS in signals:
            for payload in embedded.encoded_runs(text):
                hits += self._within(payload, payload.data, depth)
        return hits

    def _within(self, payload: embedded.Payload, inner: object, depth: int) -> list[Hit]:
        self._room -= len(inner) if isinstance(inner, bytes) else 0
        if self._room < 0:
            self._note("encoded content unpacks to more than the size limit")
            return []
        hits = list(self.in_value(inner, depth + 1))
        for hit in hits:
            hit.start, hit.end, hit.is_inside = payload.start, payload.end, True
        return hits

    def _note(self, reason: str) -> None:
        if reason not in self.unread:
            self.unread.append(reason)


class _SecretName(str):
    """The name of a value that its class marks as a secret, whatever the field is called."""


def _children(path: Path, name: str | None, value: Any) -> Iterator[tuple[Path, str | None, object]]:
    """Yield each part of a container with the name that it goes by."""
    if not isinstance(value, dict | _Pairs):
        items = list(value)
        if (command := _command_line(items)) is not None:
            yield path, None, command
            return
        yield from (
            ((*path, index), name if isinstance(name, _SecretName) else None, item) for index, item in enumerate(items)
        )
        return
    pairs = list(value.items()) if isinstance(value, dict) else value
    labels = {key.lower(): item for key, item in pairs if isinstance(key, str) and isinstance(item, str)}
    is_secret = isinstance(name, _SecretName) or labels.get(CLASS.lower(), "").endswith(_SECRET_CLASSES)
    for key, item in pairs:
        yield path, None, key
        label = key.decode(errors="replace") if isinstance(key, bytes) else key if isinstance(key, str) else None
        if is_secret and key != CLASS:
            label = _SecretName(name or "SecretStr")
        elif label in ("value", "Value"):
            label = labels.get("name") or labels.get("key") or label
        yield (path if key == ARGS and is_secret else (*path, key)), label, item


def _command_line(items: list[object]) -> str | None:
    """Join an argument list, in which an option and its value are separate items."""
    words = [item for item in items if isinstance(item, str) and not re.search(r"""[\s"'\\]""", item)]
    is_command = len(words) == len(items) > 1 and any(word.startswith("-") for word in words)
    return " ".join(words) if is_command else None


def best(hits: list[Hit]) -> list[Hit]:
    """Where hits overlap, keep the most specific kind, then the longest."""
    hits.sort(key=lambda hit: hit.start)
    kept: list[Hit] = []
    group: list[Hit] = []
    end = 0
    for hit in hits:
        if hit.start >= end:
            kept += _winners(group)
            group = []
        group.append(hit)
        end = max(end, hit.end)
    return kept + _winners(group)


def _winners(group: list[Hit]) -> list[Hit]:
    # Hits from inside one payload share its span without being rivals.
    inside = [hit for hit in group if hit.is_inside]
    direct = [hit for hit in group if not hit.is_inside]
    direct.sort(key=lambda hit: (-hit.specificity, hit.start - hit.end))
    taken = bytearray(
        max((hit.end for hit in direct), default=0) - (base := group[0].start if group else 0) if direct else 0
    )
    winners = []
    for hit in direct:
        if taken.find(1, hit.start - base, hit.end - base) < 0:
            taken[hit.start - base : hit.end - base] = b"\x01" * (hit.end - hit.start)
            winners.append(hit)
    if inside:
        strongest = max(hit.specificity for hit in inside)
        start, end = min(hit.start for hit in inside), max(hit.end for hit in inside)
        # A field whose value is an encoded token is that token; a JWT is a secret whatever it carries.
        winners = [hit for hit in winners if hit.specificity >= strongest or hit.start < start or hit.end > end]
    return sorted(winners + inside, key=lambda hit: hit.start)
