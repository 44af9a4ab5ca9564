"""Times that a format keeps in its writer's zone, which only the policy can name."""

from zoneinfo import ZoneInfo

from holdover.reading import Reading
from holdover.times import in_zone


def declared_zone(reading: Reading) -> ZoneInfo | None:
    return ZoneInfo(reading.declared.timezone) if reading.declared and reading.declared.timezone else None


def local_time(stored: object, reading: Reading) -> object:
    return in_zone(stored, declared_zone(reading))
