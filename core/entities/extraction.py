"""Reads the possible names out of one text. Whether they are names is settled over many texts."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain
from typing import TypeVar

from triagedesk.core.config.entities import EntitySettings
from triagedesk.core.entities import vocabulary
from triagedesk.core.entities.declared_names import GivenNames
from triagedesk.core.entities.fields import Fields
from triagedesk.core.entities.prose import prose_and_pasted
from triagedesk.core.entities.shapes import Name, Shapes
from triagedesk.storage.entities import EntityType
from triagedesk.storage.entities_mentions import Mentions
from triagedesk.storage.texts import Text

_MEMO_SIZE = 200_000
_LONGEST_TOKEN = 2000
_TO_SPACES = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "._-/\\@:#+$~" else 32
    for byte in range(256)
)
_WIDE_PUNCTUATION = re.compile(r"[^\w\0-\x7f]+")

_CAPITAL = "[A-ZÀ-ÞА-Я]"
_RUN = re.compile(
    rf"({_CAPITAL}(?:(?<=[a-zß-ÿа-я,]( ).)|(?<!\S.)(?=\w{{1,30}} {_CAPITAL}))"
    rf"\w{{1,30}}(?: {_CAPITAL}\w{{1,30}}){{0,3}})(?![\w-]|\.\w)"
)
"""Capitalised words, and the space before them if they stand in the middle of a sentence."""
_SERVICE = re.compile(r"he ([\w-]{2,30} (?:service|api|gateway|daemon))\b")
_TAG = re.compile(r"\[?([\w.-]{2,40})[:\]]")
_VERSION = re.compile(r" (?:to |from |version ){0,2}v?\d{1,4}\.\d")

K = TypeVar("K")


class _Memo(dict[K, tuple[Name, ...]]):
    """Most tokens have been seen before, and `map` over a dict's lookup runs no Python for them."""

    def __init__(self, compute: Callable[[K], list[Name]]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> tuple[Name, ...]:
        if len(self) > _MEMO_SIZE:
            self.clear()
        names = self[key] = tuple(self._compute(key))
        return names

    def gather(self, keys: Iterable[K]) -> Iterable[Name]:
        return chain.from_iterable(filter(None, map(self.__getitem__, keys)))


def _tokens(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_TO_SPACES).split()


class Extractor:
    def __init__(self, settings: EntitySettings, given: Iterable[str] = ()) -> None:
        words = vocabulary.load()
        shapes = self._shapes = Shapes(words)
        fields = Fields(words, settings)
        self._given = GivenNames(given, words)
        self._prose = _Memo(self._in_prose)
        self._pasted = _Memo(self._in_pasted)
        self._runs = _Memo[tuple[str, str]](
            lambda run: shapes.of_run(run[0], mid_sentence=bool(run[1]))
        )
        self._labels = _Memo[str](lambda word: shapes.of_label(word, "component"))
        self._services = _Memo(shapes.of_service)
        self._field_type = cache(fields.type_of)
        self._values = _Memo[tuple[EntityType, str]](lambda field: fields.values(*field))
        self._customers = _Memo[tuple[str, str]](lambda mail: fields.customer(*mail))

    def read(self, text: Text) -> tuple[Mentions, list[Name]]:
        """The keys in a text, and the spellings in it that look like names."""
        subject = self._subject(text)
        names = subject | self._body(text)
        about = {name.key for name in subject}
        marked = [name for name in names if name.type]
        mentions = Mentions(
            " ".join(sorted(about)),
            " ".join(sorted({name.key for name in names} - about)),
            " ".join(sorted({name.key for name in marked})),
            " ".join(sorted({name.key for name in marked if name.certain})),
        )
        return mentions, marked

    def _subject(self, text: Text) -> set[Name]:
        title = text.title[:1000]
        names = set(self._prose.gather(_tokens(title)))
        names.difference_update(self._given.absent(names, title))
        if not title.istitle():
            names.update(self._phrases(title))
        labels = [before.rpartition(" ")[2] for before in _VERSION.split(title)[:-1]]
        if tag := _TAG.match(title):
            labels.append(tag[1])
        names.update(self._labels.gather(labels))
        for field, value in text.fields.items():
            if (type := self._field_type(field)) and type != "person":
                names.update(self._values[type, value[:1000]])
        if text.kind == "mail" and text.author:
            recipients = text.fields.get("to") or text.fields.get("To") or ""
            names.update(self._customers[text.author[:1000], recipients[:1000]])
        return names

    def _body(self, text: Text) -> set[Name]:
        prose, pasted = prose_and_pasted(text)
        names = set(self._prose.gather(_tokens(prose)))
        names.update(self._phrases(prose), self._pasted.gather(_tokens(pasted)))
        names.difference_update(self._given.absent(names, prose, pasted))
        # People belong here, not in the subject, or whoever files most would top every list.
        people = [
            value for field, value in text.fields.items() if self._field_type(field) == "person"
        ]
        for person in filter(None, [text.author, *people]):
            names.update(self._values["person", person[:1000]])
        return names

    def _phrases(self, text: str) -> Iterable[Name]:
        runs, services = _RUN.findall(text), _SERVICE.findall(text)
        return chain(self._runs.gather(runs), self._services.gather(services))

    def _in_prose(self, token: bytes) -> list[Name]:
        return self._names(token, self._shapes.of_token)

    def _in_pasted(self, token: bytes) -> list[Name]:
        """Pasted code and logs are full of identifiers that the item is not about."""
        return self._names(token, self._shapes.certain_in)

    def _names(self, token: bytes, shaped: Callable[[str], list[Name]]) -> list[Name]:
        text = token[:_LONGEST_TOKEN].decode(errors="ignore")
        if not text.isascii() and len(pieces := _WIDE_PUNCTUATION.split(text)) > 1:
            return [name for piece in pieces for name in self._names(piece.encode(), shaped)]
        return shaped(text) + self._given.suggested_by(text)
