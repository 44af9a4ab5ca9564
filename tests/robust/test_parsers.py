"""A short, seeded run of the fuzzer's targets. Each may return or raise Unreadable, and nothing else."""

import random

import pytest

from benchmarks.fuzz import PARSERS, parse

EDGES = [b"", b"\0", b"\xff" * 4, b"\x7f\xff\xff\xff", b"\x80", b"\n", b"'", b'"', b"\\"]


@pytest.mark.parametrize("name", PARSERS)
def test_valid_input_is_read_and_spoiled_input_is_survived(name):
    call, seeds = PARSERS[name]
    chance = random.Random(name)
    for seed in seeds():
        call(seed)
        for _ in range(30):
            data = bytearray(seed)
            for _ in range(chance.randint(1, 4)):
                start, edge = chance.randrange(len(data)), chance.choice([*EDGES, chance.randbytes(1)])
                data[start : start + (len(edge) or 1)] = edge
            parse(name, bytes(data))
