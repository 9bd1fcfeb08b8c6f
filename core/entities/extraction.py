"""Reads the possible names out of one text. Whether they are names is settled over many texts."""

import re
from collections.abc import Callable, Collection, Iterable, Sized
from functools import cache, lru_cache, partial
from itertools import chain
from typing import TypeVar

from triagedesk.core.config.entities import EntitySettings
from triagedesk.core.entities import vocabulary
from triagedesk.core.entities.declared_names import DeclaredNames
from triagedesk.core.entities.fields import Fields
from triagedesk.core.entities.shapes import PARTS, Name, Shapes
from triagedesk.core.language import pieces, tokens
from triagedesk.core.language.memo import Memo
from triagedesk.core.memory.boilerplate import SharedLines
from triagedesk.storage.entities import key_of
from triagedesk.storage.entities_mentions import Mentions
from triagedesk.storage.texts import Text

READ_CHARS = 20_000
"""How much of a body, with its attachments, is read."""
_LONGEST_CHUNK = 2000
_MOST_VALUES = 100_000
_chunks = tokens.chunker("._-/\\@:#+$~")  # paths, addresses and qualified names stay whole
_NOT_WRITTEN = frozenset({"checkbox", "label", "footer", "trace", "log"})
# In a ticket, headings come from its template and tables from a program.
_WANTED = {"ticket": _NOT_WRITTEN | {"heading", "table"}, "mail": _NOT_WRITTEN | {"courtesy"}}
_WIDE_PUNCTUATION = re.compile(r"[^\w\0-\x7f]+")

_CAPITAL = "[A-ZÀ-ÞА-Я]"
_RUN = re.compile(
    rf"({_CAPITAL}(?:(?<=[a-zß-ÿа-я,]( ).)|(?<!\S.)(?=\w{{1,30}} {_CAPITAL}))"
    rf"\w{{1,30}}(?: {_CAPITAL}\w{{1,30}}){{0,3}})(?![\w-]|\.\w)"
)
"""Capitalised words, and the space before them if they stand in the middle of a sentence."""
_SERVICE = re.compile(r"he ([\w-]{2,30} (?:service|api|gateway|daemon))\b")
_TAG = re.compile(r"\[?([\w./-]{2,40})[:\]]")
_PROJECT_KEY = re.compile(r"([A-Z][A-Z\d]+)-\d+")
_NO_LINES = SharedLines()
_VERSION = re.compile(r" (?:to |from |version ){0,2}v?\d{1,4}\.\d")

K = TypeVar("K", bound=Sized)


def _memoised(names_in: Callable[[K], list[Name]]) -> Callable[[Iterable[K]], Iterable[Name]]:
    """A function from many keys to all their names, which looks at each distinct key once."""
    lookup = Memo[K, tuple[Name, ...]](lambda key: tuple(names_in(key))).__getitem__
    return lambda keys: chain.from_iterable(filter(None, map(lookup, keys)))


def _own_project(text: Text) -> set[str]:
    """The keys of its repository or Jira project, which all of that project's items could name."""
    names = text.source.split("/")[-2:] if "/" in text.source else []
    if keyed := _PROJECT_KEY.fullmatch(text.external_id or ""):
        names.append(keyed[1])
    return set(map(key_of, names))


@lru_cache(100)
def _export_words(source: str) -> set[str]:
    return set(map(key_of, PARTS.findall(source)))


def _prose_and_pasted(text: Text, shared: SharedLines) -> tuple[str, str]:
    """What the author wrote, and the code and logs. The template and stack frames are dropped."""
    body = text.asked[:READ_CHARS]
    prose, pasted = [], [text.attached[: READ_CHARS - len(body)]]
    if text.kind == "log":
        return "", f"{body}\n{pasted[0]}"
    if text.kind == "ticket" and (own := shared.dropped_from(body)) != body:
        # A script's tickets share their lines but for a host or a CVE, which is still wanted.
        lines = set(own.split("\n"))
        pasted += (line for line in body.split("\n") if line not in lines)
        body = own
    for tag, piece in pieces.split(body, _WANTED.get(text.kind, _NOT_WRITTEN)):
        if tag == "text":
            prose.append(piece)
        elif tag != "trace" and pieces.KINDS[tag] == "code":
            pasted.append(pieces.FRAMES.sub("", piece))
    return "\n".join(prose), "\n".join(pasted)


class Extractor:
    def __init__(self, settings: EntitySettings, declared: Collection[str] = ()) -> None:
        words = vocabulary.load()
        shapes, fields = Shapes(words), Fields(words, settings)
        self._declared = DeclaredNames(declared, words)
        self._given = set(map(key_of, declared))
        self._prose = _memoised(partial(self._names, shapes.of_token))
        # Pasted code and logs are full of identifiers that the item is not about.
        self._pasted = _memoised(partial(self._names, shapes.certain_in))
        self._runs = _memoised(shapes.of_run)
        self._labels = _memoised(shapes.of_label)
        self._tracker_labels = _memoised(fields.label)
        self._services = _memoised(shapes.of_service)
        self._field_type = cache(fields.type_of)
        self._values = lru_cache(_MOST_VALUES)(fields.values)
        self._customers = lru_cache(_MOST_VALUES)(fields.customer)

    def read(self, text: Text, shared: SharedLines = _NO_LINES) -> tuple[Mentions, list[Name]]:
        """The keys in a text, and the spellings in it that look like names."""
        own = _own_project(text)
        subject, body = (
            {
                name
                for name in found
                if name.certain or name.key not in own or name.key in self._given
            }
            for found in (self._subject(text), self._body(text, shared))
        )
        names = subject | body
        # What a whole export is named after, as in hadoop_bugs.csv, sets none of its tickets apart.
        general = _export_words(text.source) if text.kind == "ticket" else ()
        about = {name.key for name in subject if name.certain or name.key not in general}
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
        names = set(self._prose(_chunks(title)))
        names.difference_update(self._declared.absent(names, title))
        if not title.istitle():
            names.update(self._phrases(title))
        labels = [before.rpartition(" ")[2] for before in _VERSION.split(title)[:-1]]
        if tag := _TAG.match(title):
            labels.append(tag[1])
        names.update(self._labels(labels))
        names.update(self._tracker_labels(text.labels if text.kind != "alert" else ()))
        for field, value in text.fields.items():
            if (type := self._field_type(field)) and type != "person":
                names.update(self._values(type, value[:1000]))
        if text.kind == "mail" and text.author:
            recipients = text.fields.get("to") or text.fields.get("To") or ""
            names.update(self._customers(text.author[:1000], recipients[:1000]))
        return names

    def _body(self, text: Text, shared: SharedLines) -> set[Name]:
        prose, pasted = _prose_and_pasted(text, shared)
        names = set(self._prose(_chunks(prose)))
        names.update(self._phrases(prose), self._pasted(_chunks(pasted)))
        names.difference_update(self._declared.absent(names, prose, pasted))
        # People belong here, not in the subject, or whoever files most would top every list.
        people = (text.fields[name] for name in text.fields if self._field_type(name) == "person")
        for person in filter(None, [text.author, *people]):
            names.update(self._values("person", person[:1000]))
        return names

    def _phrases(self, text: str) -> Iterable[Name]:
        runs, services = _RUN.findall(text), _SERVICE.findall(text)
        return chain(self._runs(runs), self._services(services))

    def _names(self, shaped: Callable[[str], list[Name]], chunk: str) -> list[Name]:
        chunk = chunk[:_LONGEST_CHUNK]
        if not chunk.isascii() and len(parts := _WIDE_PUNCTUATION.split(chunk)) > 1:
            return [name for part in parts for name in self._names(shaped, part)]
        return shaped(chunk) + self._declared.suggested_by(chunk)
