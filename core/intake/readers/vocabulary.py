"""The readers' word lists, and the form in which names are compared."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from importlib.resources import files

WORDS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))


def folded(name: str) -> str:
    """One spelling for `Created At`, `created_at` and `createdAt`."""
    return re.sub(r"[^\w#]|_", "", unicodedata.normalize("NFKC", name[:200]).casefold())


def all_folded(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(folded, names))
