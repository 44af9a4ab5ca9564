"""Keeps scanned text from acting on a terminal, a CI log or a reader's eye."""

import re

# Python calls these printable, but they draw nothing: fillers, variation selectors, the blank Braille cell.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_NOT_ASCII = re.compile("[^ -~]")
# GitHub obeys `::` at the start of a line, and wrapping can put any word there. `##[`, `##vso[` and `##teamcity[` work
# anywhere in a line. The second character is the one escaped.
_CI_COMMAND = re.compile(r"(?<=(?<!\w):):|(?<=#)#(?=\w{0,20}\[)")


def escape(text: str) -> str:
    r"""Return one harmless line, with control, invisible and CI command characters written as `\x1b` or `\u202e`."""
    if not (text.isascii() and text.isprintable()):
        text = _NOT_ASCII.sub(_spell_if_unseen, text)
    return _CI_COMMAND.sub(lambda found: _spell(found[0]), text) if "::" in text or "##" in text else text


def _spell_if_unseen(found: re.Match[str]) -> str:
    character = found[0]
    return character if character.isprintable() and not _BLANK.match(character) else _spell(character)


def _spell(character: str) -> str:
    return f"\\x{ord(character):02x}" if " " <= character <= "~" else character.encode("unicode_escape").decode()
