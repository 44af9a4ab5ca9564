"""Reads a write-ahead log: which frames are committed, which are stale, and whether any were lost."""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from holdover.sources.sqlite.header import PAGE_SIZES
from holdover.sources.sqlite.history import WAL, PageImage, Sidecar

_HEADER = 32
_FRAME_HEADER = 24
_CHECKSUM_ORDER = {0x377F0682: "<u4", 0x377F0683: ">u4"}
_FRAMES_AT_ONCE = 1024
_DAMAGED = "the write-ahead log is damaged, so committed changes are missing"


def read_wal(path: Path, database_page_size: int) -> Sidecar:
    data = np.memmap(path, np.uint8, "r")
    head = bytes(data[:_HEADER]).ljust(_HEADER, b"\0")
    magic, _, page_size, _, *salt, sum0, sum1 = struct.unpack(">8I", head)
    order = _CHECKSUM_ORDER.get(magic, "<u4")
    header_sum = _checksums(np.frombuffer(head[:24], order)[None], np.zeros((1, 2), np.uint32))
    sound = magic in _CHECKSUM_ORDER and page_size in PAGE_SIZES and header_sum.tolist() == [[sum0, sum1]]
    page_size = page_size if sound else database_page_size

    frame_size = _FRAME_HEADER + page_size
    count = max(len(data) - _HEADER, 0) // frame_size
    end = _HEADER + count * frame_size
    frames = np.asarray(data[_HEADER:end]).reshape(count, frame_size)
    headers = frames[:, :_FRAME_HEADER].copy().view(">u4").astype(np.uint32)
    is_commit = headers[:, 1] != 0
    has_salt = (headers[:, 2:4] == salt).all(axis=1)
    adds_up = _frames_add_up(frames, order, np.vstack([np.array([sum0, sum1], np.uint32), headers[:, 4:6]]))
    valid = int(np.argmin(np.append(has_salt & adds_up & (headers[:, 0] != 0) & sound, False)))
    committed = int(np.flatnonzero(is_commit[:valid]).max(initial=-1)) + 1

    # Each restart of the log adds one to the first salt.
    restarts_ago = (np.uint32(salt[0]) - headers[:, 2]).astype(np.int64) % 2**20
    generations = 1 + np.cumsum(is_commit) - is_commit - restarts_ago * 2**32
    images = [
        PageImage(WAL, _HEADER + index * frame_size + _FRAME_HEADER, page_size, number, age, f"wal frame {index + 1}")
        for index, (number, age) in enumerate(zip(headers[:, 0].tolist(), generations.tolist(), strict=True))
    ]
    latest = {image.number: image for image in images[:committed]}
    sidecar = Sidecar(list(latest.values()), [image for image in images if latest.get(image.number) is not image])

    tail = bytes(data[end:])
    if tail:
        sidecar.stale.append(PageImage(WAL, end, len(tail), 0, 0, f"wal frame {count + 1}"))
    if not sound:
        sidecar.stale.append(PageImage(WAL, 0, min(len(data), _HEADER + frame_size), 0, 0, "wal header"))
        if data.any():
            sidecar.gap, sidecar.gap_span = _DAMAGED, (0, _HEADER)
    elif (is_commit & (has_salt | (np.arange(count) == valid) & adds_up))[valid:].any():
        sidecar.gap, sidecar.gap_span = _DAMAGED, (_HEADER + valid * frame_size, frame_size)
    elif tail and valid == count and head[16:24].startswith(tail[8:16]):
        sidecar.gap, sidecar.gap_span = "the write-ahead log is cut short", (end, frame_size)
    return sidecar


def _frames_add_up(frames: NDArray[np.uint8], order: str, sums: NDArray[np.uint32]) -> NDArray[np.bool_]:
    """Whether each frame's checksum follows from the one before. `sums` starts with the log header's."""
    results = [np.zeros(0, bool)]
    for start in range(0, len(frames), _FRAMES_AT_ONCE):
        batch = frames[start : start + _FRAMES_AT_ONCE]
        words = np.hstack([batch[:, :8], batch[:, _FRAME_HEADER:]]).view(order)
        stored = sums[start : start + len(batch) + 1]
        results.append((_checksums(words, stored[:-1]) == stored[1:]).all(axis=1))
    return np.concatenate(results)


def _checksums(words: NDArray[np.uint32], initial: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """For each row: `s0 += x + s1; s1 += y + s0` over its pairs of words, which weights them by Fibonacci numbers."""
    count = words.shape[1]
    numbers = [0, 1]
    while len(numbers) < count + 2:
        numbers.append((numbers[-1] + numbers[-2]) % 2**32)
    fibonacci = np.array(numbers, np.uint32)
    first = words @ fibonacci[count - 1 :: -1] + initial @ fibonacci[count - 1 : count + 1]
    second = words @ fibonacci[count:0:-1] + initial @ fibonacci[count : count + 2]
    return np.stack([first, second], axis=1)
