"""How a source tells of what it could not read."""

from collections.abc import Callable

OnGap = Callable[[str, str | None], None]  # a reason, and the table, key or member that it concerns
