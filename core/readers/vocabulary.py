"""The readers' word lists, and the form in which names are compared."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from triagedesk.core.base.toml import read_toml

WORDS = read_toml(Path(__file__).with_suffix(".toml"))


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """One spelling for `Created At`, `created_at` and `createdAt`."""
    return re.sub(r"[^\w#]|_", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def all_folded(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(folded, names))
