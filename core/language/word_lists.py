"""The word lists of each human language, read from lists/*.toml."""

from functools import cache
from pathlib import Path

from triagedesk.core.base.toml import read_toml
from triagedesk.core.config.choices import expand
from triagedesk.core.language.tokens import form, words

CODES = ("en", "ru")
FOLDER = Path(__file__).with_name("lists")


def code_of(text: str) -> str:
    """Russian requests are full of English terms, so a quarter of the words is enough."""
    sample = "" if text.isascii() else text[:1500].lower()
    found = [word for word in words(sample) if len(word) > 1 and word.isalpha()]
    russian = sum("а" <= word[0] <= "ё" for word in found)
    return "ru" if russian and 4 * russian >= len(found) else "en"


@cache
def lists(subject: str, table: str) -> dict[str, list[str]]:
    """One table of word lists, with all languages together because requests mix them."""
    merged: dict[str, list[str]] = {}
    for code in CODES:
        for name, phrases in _read(f"{code}-{subject}.toml")[table].items():
            for phrase in filter(str.strip, phrases.split(",")):
                merged.setdefault(name, []).extend(expand(" ".join(phrase.split())))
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


@cache
def _read(name: str) -> dict[str, dict[str, str]]:
    return read_toml(FOLDER / name)
