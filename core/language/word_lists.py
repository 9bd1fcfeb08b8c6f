"""The word lists of each human language, read from lists/*.toml."""

import re
from functools import cache
from pathlib import Path

from triagedesk.core.base.toml import read_toml
from triagedesk.core.config.choices import expand
from triagedesk.core.language.tokens import form

CODES = ("en", "ru")
FOLDER = Path(__file__).with_name("lists")
_RUSSIAN_WORD = re.compile(r"[а-яё]{2,}", re.IGNORECASE)
_LATIN_WORD = re.compile(r"[a-z]{2,}", re.IGNORECASE)


def code_of(text: str) -> str:
    """Russian requests are full of English terms, so a quarter of the words is enough."""
    sample = text[:1500]
    russian = 0 if sample.isascii() else len(_RUSSIAN_WORD.findall(sample))
    return "ru" if russian and 3 * russian >= len(_LATIN_WORD.findall(sample)) else "en"


@cache
def lists(subject: str, table: str) -> dict[str, list[str]]:
    """One table of word lists, with all languages together because requests mix them."""
    merged: dict[str, list[str]] = {}
    for code in CODES:
        for name, phrases in _read(f"{code}-{subject}.toml")[table].items():
            merged.setdefault(name, []).extend(
                spelling for phrase in phrases.split(",") for spelling in _spell(phrase)
            )
    return merged


@cache
def word_set(name: str, subject: str = "reading") -> frozenset[str]:
    """A list of single words, to look tokens' forms up in."""
    return frozenset(map(form, lists(subject, "words")[name]))


@cache
def patterns(subject: str) -> dict[str, str]:
    """Regular expressions by name, each matching what it does in any language."""
    tables = [_read(f"{code}-{subject}.toml")["patterns"] for code in CODES]
    return {
        name: "(?:{})".format("|".join(table[name].replace("\n", "") for table in tables))
        for name in tables[0]
    }


def _spell(phrase: str) -> list[str]:
    return expand(" ".join(phrase.split())) if phrase.strip() else []


@cache
def _read(name: str) -> dict[str, dict[str, str]]:
    return read_toml(FOLDER / name)
