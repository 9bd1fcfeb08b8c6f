"""What briefs know of each human language, read from languages/*.toml."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from triagedesk.core.brief.choices import expand
from triagedesk.core.brief.model import Ambiguity
from triagedesk.core.settings import read_toml

CODES = ("en", "ru")
_FOLDER = Path(__file__).with_name("languages")
_RUSSIAN_WORD = re.compile(r"[а-яё]{2,}", re.IGNORECASE)
_LATIN_WORD = re.compile(r"[a-z]{2,}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Language:
    """The sentences that a brief writes in one language."""

    code: str
    sentences: dict[str, str]
    questions: dict[str, list[str]]

    def say(self, sentence: str, **values: object) -> str:
        return self.sentences[sentence].format(**values)

    def ask(self, question: str, topic: str = "", **values: object) -> Ambiguity:
        unclear, default = (each.format(**values) for each in self.questions[question])
        return Ambiguity(
            topic=topic or question, what_is_unclear=unclear, suggested_default=default
        )


@cache
def load(code: str) -> Language:
    data = read_toml(_FOLDER / f"{code}-writing.toml")
    return Language(code, data["sentences"], data["questions"])


def of(text: str) -> Language:
    """Russian requests are full of English terms, so a quarter of the words is enough."""
    sample = text[:1500]
    russian = 0 if sample.isascii() else len(_RUSSIAN_WORD.findall(sample))
    return load("ru" if russian and 3 * russian >= len(_LATIN_WORD.findall(sample)) else "en")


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
    return read_toml(_FOLDER / name)
