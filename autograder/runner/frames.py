"""Length-prefixed messages on a file descriptor.

Reads are unbuffered: the grading service forks between frames, and must not hold the next one.
"""

import os
import struct

HEADER = struct.Struct("!I")
MAX_READ_BYTES = 1 << 20


def write_frame(fd: int, payload: bytes) -> None:
    remaining = memoryview(HEADER.pack(len(payload)) + payload)
    while remaining:
        remaining = remaining[os.write(fd, remaining) :]


def read_frame(fd: int) -> bytes:
    (size,) = HEADER.unpack(_read_exactly(fd, HEADER.size))
    return _read_exactly(fd, size)


def _read_exactly(fd: int, size: int) -> bytes:
    chunks = []
    while size:
        if not (chunk := os.read(fd, min(size, MAX_READ_BYTES))):
            raise EOFError
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
