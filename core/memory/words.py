"""The word lists of words.toml, as terms."""

from pathlib import Path

from triagedesk.core.base.toml import read_toml
from triagedesk.core.language import terms

_LISTS = read_toml(Path(__file__).with_suffix(".toml"))

FILLER = frozenset(terms.phrase(_LISTS["filler"]))
INTERCHANGEABLE = frozenset(terms.phrase(_LISTS["interchangeable"]))
CLOSING = frozenset(terms.phrase(_LISTS["closing"]))
NEGATIONS = frozenset(terms.phrase(_LISTS["negations"]))
UNRELATED: list[str] = _LISTS["unrelated"]
