"""Reads all of a text for its topic, which lives in identifiers, paths and stack traces."""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from triagedesk.core.classify.arrays import Indexes, Keys
from triagedesk.core.language import terms, tokens
from triagedesk.core.language.memo import Memo
from triagedesk.storage.texts import Text

READ = 4000
_chunks = tokens.chunker("./_:")
_STEPS = re.compile(r"[./]|::")


def _keys(strings: Sequence[str]) -> bytes:
    return b"".join(zlib.crc32(each.encode()).to_bytes(4, "little") for each in strings)


def _steps(chunk: str) -> list[str]:
    """Each step of a path or a qualified name: `src/net` and `net/http` in `src/net/http`."""
    parts = _STEPS.split(chunk.lower().strip(":"))
    return [f"{a}/{b}" for a, b in pairwise(parts) if a[:1].isalpha() and b[:1].isalpha()]


_terms_of = Memo[str, bytes](lambda chunk: _keys(terms.of_chunk(chunk)))
_steps_of = Memo[str, bytes](lambda chunk: _keys(_steps(chunk)))


def read(texts: Sequence[Text]) -> dict[str, tuple[Indexes, Keys]]:
    """The rows and keys of the `terms` and `paths` blocks. The title counts twice."""
    whole = [f"{t.title[:READ]} " * 2 + (t.body or t.attached)[:READ] for t in texts]
    found = {
        "terms": [b"".join(map(_terms_of.__getitem__, tokens.chunks(each))) for each in whole],
        "paths": [b"".join(map(_steps_of.__getitem__, _chunks(each))) for each in whole],
    }
    return {
        block: (
            np.repeat(np.arange(len(texts)), [len(each) // 4 for each in packed]),
            np.frombuffer(b"".join(packed), "<u4").astype(np.uint64),
        )
        for block, packed in found.items()
    }
