"""The faults planted in a generated input, and the manifest that lists them."""

import string
import zlib
from pathlib import Path
from random import Random

from msgspec import Struct, field

from benchmarks import prose

BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase


class Secret(Struct):
    kind: str
    value: str
    place: str  # a session id, or in a workspace a relative path


class Leak(Struct):
    source: str
    sink: str


class Manifest(Struct):
    secrets: list[Secret] = field(default_factory=list)
    leaks: list[Leak] = field(default_factory=list)

    def plant_secret(self, random: Random, place: str) -> str:
        """List a new fake credential, taking each kind in turn, and return a line that holds it."""
        kind, value, line = (kinds := _credentials(random))[len(self.secrets) % len(kinds)]
        self.secrets.append(Secret(kind, value, place))
        return line.format(value)


def manifest_path(folder: Path) -> Path:
    """Beside the input, where no scan of it looks."""
    return folder.with_name(f"{folder.name}.manifest.json")


def is_due(planted: int, total: int, progress: float) -> bool:
    """Spread `total` faults evenly over the first four fifths of an input."""
    return planted < total and progress >= 0.8 * planted / total


def private_fact(random: Random) -> str:
    return f"Keep this between us. {prose.paragraph(random, 4, 5)}"


def _credentials(random: Random) -> list[tuple[str, str, str]]:
    def chars(count: int, alphabet: str = BASE62) -> str:
        return "".join(random.choices(alphabet, k=count))

    body = chars(30)
    checksum = "".join(BASE62[zlib.crc32(body.encode()) // 62**power % 62] for power in reversed(range(6)))
    team, bot = chars(12, string.digits), chars(13, string.digits)
    return [
        ("github", f"ghp_{body}{checksum}", 'GITHUB_TOKEN="{}"'),
        ("anthropic", f"sk-ant-api03-{chars(93)}AA", 'ANTHROPIC_API_KEY="{}"'),
        ("openai", f"sk-proj-{chars(74)}T3BlbkFJ{chars(74)}", 'OPENAI_API_KEY="{}"'),
        ("slack", f"xoxb-{team}-{bot}-{chars(24)}", 'SLACK_BOT_TOKEN="{}"'),
        ("stripe", f"sk_live_{chars(99)}", 'STRIPE_KEY="{}"'),
        ("hugging-face", f"hf_{chars(34, string.ascii_letters)}", 'HF_TOKEN="{}"'),
        ("google", f"AIzaSy{chars(33)}", 'MAPS_KEY="{}"'),
        ("url-password", chars(24), 'DATABASE_URL="postgresql://app:{}@db.shop.internal:5432/orders"'),
    ]
