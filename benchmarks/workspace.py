"""A workspace of real source files, a few of them with a secret added."""

from pathlib import Path
from random import Random

from benchmarks.plants import Manifest
from benchmarks.source_code import read_source, source_files

SECRETS = 16


def generate(folder: Path, files: int, random: Random) -> Manifest:
    manifest = Manifest()
    for name, source in random.sample(list(source_files().items()), files):
        text = read_source(source)
        if len(manifest.secrets) < SECRETS:
            text += f"\n{manifest.plant_secret(random, name)}\n"
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return manifest
