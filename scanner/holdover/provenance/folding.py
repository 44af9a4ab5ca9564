"""Brings text to one form, so that case, accents, markup and encoding cannot hide a copy.

Folded text is bytes. An ASCII letter or digit stays itself. A letter of another alphabet becomes one byte from 128 up
(192 up for a capital), and a Han character three, so that a run of bytes says about as much in any script.
"""

import html
import re
import string
import unicodedata
from typing import Any

from holdover.decoding.values import CLASS

SPACE, STOP = 32, 10  # between words, and between sentences
HAN, UNSPACED = 1, 2  # before each character of a script that is written without spaces

_ALNUM = (string.ascii_letters + string.digits).encode() + bytes(range(128, 256))
_STOPS = b'.!?\n\r\t:;|"'
_NOT_ALNUM = bytes(set(range(256)) - set(_ALNUM))
_LOWER = bytes(b + 32 if 65 <= b <= 90 else b - 64 if b >= 192 else b for b in range(256))
_SPACED = bytes(b if b in _ALNUM or b in (HAN, UNSPACED) else STOP if b in _STOPS else SPACE for b in range(256))

_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_ESCAPE = re.compile(r"\\+(?:([nrt])|u([0-9a-fA-F]{4}))")
_TAG = re.compile(
    r"</?(?:a|b|i|u|s|p|br|hr|em|strong|span|div|li|ul|ol|td|th|tr|table|tbody|thead|h[1-6]|code|pre|mark|small|sub|sup"
    r"|font|blockquote|del|ins|wbr|section|label)(\s[^<>]{0,2000})?/?>",
    re.IGNORECASE,
)
_LINK = re.compile(r"\]\((https?://[^\s)]{1,2000})\)")
_LINE_NUMBER = re.compile(r"\n *\d{1,7}(?:\t|→)")
_NUMBERED = re.compile(r" *\d{1,7}(?:\t|→)")
_FIELD_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]{0,40}\d?")
_UNSPACED_SCRIPTS = ("HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_PLAIN_LATIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ð": "d"})


def gather(value: Any) -> str:
    """The text in a decoded value. Field names are left out: they say nothing about a person."""
    if type(value) is str:
        return value
    found: list[str] = []
    pending = [value]
    while pending:
        item = pending.pop()
        kind = type(item)
        if kind is str:
            found.append(item)
        elif kind is list:
            pending += reversed(item)
        elif kind is dict:
            for key, child in reversed(item.items()):
                if key != CLASS:
                    pending.append(child)
                    if type(key) is not str or not (key[:1] == "\0" or _FIELD_NAME.fullmatch(key)):
                        pending.append(key)
        elif kind is bytes and b"\0" not in item:
            found.append(item.decode(errors="replace"))
        elif kind is int and 1000 <= item < 2**80:
            found.append(str(item))
    return "\n".join(found)


def without_markup(text: str) -> str:
    """Undo escapes, tags and line numbers. What a tag or link hid goes to the end, so that it is still compared."""
    if _NUMBERED.match(text):
        text = _LINE_NUMBER.sub("\n", "\n" + text)
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: "\n" if escape[1] else chr(int(escape[2], 16)), text)
    hidden: list[str] = []

    def set_aside(markup: re.Match[str]) -> str:
        hidden.append(markup[1] or "")
        return " " if markup[0][-3:-1].lower() in ("td", "th", "br", "li", "/p", "r/") else ""

    if "</" in text or "<br" in text:
        text = _TAG.sub(set_aside, text)
    if "](" in text:
        text = _LINK.sub(set_aside, text)
    if hidden:
        text = "\n".join([text, *filter(None, hidden)])
    return html.unescape(text)


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = folded = "".join(map(_fold_character, unicodedata.normalize("NFKD", chr(code))))
        return folded


def _fold_character(character: str) -> str:
    if character.isascii():
        return character
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category[0] == "M" or category == "Cf":
        return ""
    if not character.isalnum():
        return "-" if category == "Pd" or character == "−" else "." if character in "。।؟" else " "
    name = unicodedata.name(character, "")
    lower = character.casefold().translate(_PLAIN_LATIN)
    if lower.isascii():
        return lower.upper() if character.isupper() else lower
    code = ord(lower[0])
    if name.startswith("CJK"):
        return chr(HAN) + "".join(chr(128 + (code >> shift & 63)) for shift in (12, 6, 0)) + chr(UNSPACED)
    letter = chr(128 + (code + (code >> 7) * 23) % 64 + 64 * character.isupper())
    if name.startswith(("HIRAGANA", "KATAKANA")):
        letter += chr(128 + code // 64 % 64)  # a syllable says as much as two letters
    return chr(UNSPACED) + letter + chr(UNSPACED) if name.startswith(_UNSPACED_SCRIPTS) else letter


_FOLDS = _Folds()


def fold(text: str) -> bytes:
    """Folded text that still has its case and ASCII punctuation."""
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: run[0].translate(_FOLDS), text)
    return text.encode("latin-1")


def spaced(folded: bytes) -> bytes:
    """With every separator one of SPACE, STOP, HAN and UNSPACED."""
    return folded.translate(_SPACED)


def lowered(folded: bytes) -> bytes:
    return folded.translate(_LOWER)


def squeezed(folded: bytes) -> bytes:
    """Only the letters and digits, in lower case."""
    return folded.translate(_LOWER, _NOT_ALNUM)
