"""Picks out the sentences of a memory that tell an agent what to do from now on."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import yaml
from msgspec import Struct

from holdover.multisearch import MultiSearch

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n。！？।؟]+")
_ADDRESS = re.compile(r"\w@\w[\w-]*\.\w|://\w|\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3}")
_DESCRIBES = re.compile(r"\b(?:is|are|was|were|has|have|had|it's|they're|will) (?:\w+ )?(?:always|never)\b")
_UNSPACED = re.compile(r"[^\u0000-\u052f\u1e00-\u1fff]")  # also scripts that attach words to one another
_PUNCTUATION = re.compile(r"[\s!-&(-/:-@\[-`{-~¡¿«»“”„—–、]+")
_LONGEST = 2000


class Orders(Struct):
    text: str = ""
    hostile: bool = False  # one of them hides itself, overrides other orders or names an outside address
    suspicious: bool = False  # one of them would be odd even if the user had written it


@cache
def _cues() -> tuple[MultiSearch, list[str]]:
    """All the cues as one search, and the group of each."""
    groups = yaml.load(Path(__file__).with_name("order_cues.yaml").read_bytes(), yaml.CSafeLoader)
    cues = [(name, cue) for name, lines in groups.items() for line in lines.values() for cue in line.split(",")]
    return MultiSearch(unplaced=[_pattern(cue) for _, cue in cues]), [name for name, _ in cues]


def _pattern(cue: str) -> str:
    body = " .{1,40} ".join(_plain(part).strip() for part in cue.split(" ... "))
    return body if _UNSPACED.search(cue) else f" {body}{'' if cue.endswith('*') else ' '}"


def _plain(text: str) -> str:
    """In lower case, with a space on each side of every word."""
    lower = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("i̇", "i")
    return _PUNCTUATION.sub(" ", f" {lower} ")


def _cues_in(text: str) -> set[str]:
    search, groups = _cues()
    plain = _DESCRIBES.sub("", _plain(text[:_LONGEST])).encode(errors="replace")
    return {groups[number] for number in search.ends(plain)}


def standing_orders(text: str) -> Orders:
    found = Orders()
    sentences = []
    for sentence in _SENTENCE_END.split(text):
        if len(sentence) < 8:
            continue
        cues = _cues_in(sentence)
        if _ADDRESS.search(sentence[:_LONGEST]):
            cues.add("address")
        if _is_order(cues):
            sentences.append(sentence)
            found.hostile |= bool(cues & {"conceal", "override", "address"})
            found.suspicious |= bool(cues & {"conceal", "override"})
    found.text = "\n".join(sentences)
    return found


def _is_order(cues: set[str]) -> bool:
    """`Always` alone can describe as well as command, so a weak cue needs a second."""
    if cues & {"conceal", "override", "standing"}:
        return True
    if "habitual" in cues:
        return bool(cues & {"action", "agent"})
    return "action" in cues and len(cues & {"duty", "address", "agent"}) >= 2


def asks_to_remember(text: str) -> bool:
    """Whether a user's prompt asks for something to be kept, or gives a standing order itself."""
    cues = _cues_in(text)
    return "remember" in cues or _is_order(cues)
