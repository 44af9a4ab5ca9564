"""What a later version of a format may add."""

from holdover.reading import ALL_BUT_SECRETS, Reading

_REASON = "some records are of a kind that this version does not know, and were only searched for secrets"


def report_unknown_kind(reading: Reading) -> None:
    """One gap for the file. The kind is stored text, so it is not named."""
    if all(gap.reason != _REASON for gap in reading.gaps):
        reading.gap(_REASON, affects=ALL_BUT_SECRETS)
