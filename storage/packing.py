"""Compresses a few lines that are only ever read together. SQL has `packed` and `packed_line`."""

from collections.abc import Callable
from functools import lru_cache

import zstandard


def packer() -> Callable[..., bytes]:
    """For one thread. Making one costs more than using it does."""
    compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
    return lambda *lines: compress("\n".join(lines).encode())


@lru_cache(maxsize=1)  # SQL asks for one line after the other
def lines(packed: bytes) -> list[str]:
    """None at all if they are damaged."""
    try:
        return zstandard.decompress(packed).decode().split("\n")
    except zstandard.ZstdError:
        return []


def line(packed: bytes, number: int) -> str | None:
    return found[number] if (found := lines(packed)) else None
