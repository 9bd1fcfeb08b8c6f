"""Finds the records in a JSON value, or says why it cannot tell which they are.

In order: what an alert's sender or shapes.toml says; a list under one of the usual keys; the
object itself; and the one list or object inside it that has titles. Anything else is a failure.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import alerts, shapes
from triagedesk.core.readers.layout import USUAL, WEAK_TITLES
from triagedesk.core.readers.read_errors import Unrecognised
from triagedesk.core.readers.records import Columns
from triagedesk.core.readers.shapes import Object, paths
from triagedesk.core.readers.vocabulary import WORDS, all_folded, folded

_COLLECTIONS, _WRAPPERS, _SINGLES, _CASINGS, _PARTS = (
    frozenset(WORDS["json"][name])
    for name in ("collections", "wrappers", "singles", "casings", "parts")
)
_TITLES = frozenset(USUAL["title"])
_TITLES_IN_FIELDS = {"summary", "System.Title"}
_OF_A_TICKET = frozenset(("status", "state", *USUAL["body"]))
_BODIES = frozenset(USUAL["body"]) - _TITLES
_WEAK_TITLES = frozenset(WEAK_TITLES)
_NO_GROUP = _PARTS | _COLLECTIONS | _WRAPPERS | frozenset(WORDS["comments"]["lists"])
_DEEPEST = 8
_folded = lru_cache(maxsize=1024)(folded)


class Standing(IntEnum):
    """How surely a place holds the records. The surest wins, and a tie between unknowns fails."""

    UNKNOWN_KEY = 1
    WRAPPER = 2
    SINGLE = 3
    COLLECTION = 4


class Place(NamedTuple):
    standing: Standing
    path: str
    values: list[Any]


def holds_records(key: str, element: Any) -> bool:
    """Whether a long array under this key is an export, whatever else surrounds it."""
    if not isinstance(element, dict):
        return False
    is_usual = key in _COLLECTIONS or key in _WRAPPERS or "issue_url" in element
    return is_usual or _has(element, _TITLES)


class Finder:
    def __init__(self, columns: Columns) -> None:
        self._path = columns.records
        self._named = [name for name in (columns.title, columns.body) if name]
        self._titles = frozenset(all_folded(self._named)) or _TITLES
        self._texts = self._titles if self._named else _TITLES | frozenset(USUAL["body"])

    def in_document(self, value: Any) -> Iterator[Any]:
        """For a value that stands alone. A refusal among them is raised in its turn."""
        if self._path is not None:
            yield from self._at_path(value, self._path)
        elif not isinstance(value, dict) or _is_known(value) or alerts.within(value) is not None:
            yield from self.in_element(value)
        elif _has_any(value, self._texts) and (rows := _transposed(value)):
            yield from rows
        else:
            self._require_no_group(value)
            titled = self._is_record(value, self._titles) or bool(
                self._named and _has(value, self._texts)
            )
            refusal = shapes.refusal(value, titled=titled)
            found = self._inside(value, alone=True, refusal=refusal)
            yield from [_uncased(value)] if found is None else self.in_element(found)
            if refusal:  # GraphQL gives what it could beside its errors
                yield refusal

    def in_element(self, value: Any) -> Iterator[Any]:
        """For one of a list, which is a record unless it is a page or a group of them."""
        if self._path is not None and isinstance(value, dict | list):
            yield from self._at_path(value, self._path)
        elif isinstance(value, list):
            for each in value:
                yield from self.in_element(each)
        elif not isinstance(value, dict):
            yield from () if value is None else [value]
        elif (fired := alerts.within(value)) is not None:
            yield from fired
        else:
            is_whole = self._is_ticket(value) or _is_known(value)
            if not is_whole and (refusal := shapes.refusal(value, alone=False)):
                yield refusal
            elif is_whole or (found := self._inside(value, alone=False)) is None:
                self._require_no_group(value)
                yield value if is_whole else _uncased(value)
            else:
                yield from self.in_element(found)

    def _require_no_group(self, value: Object) -> None:
        """A column of a board, or a scan, has a name but less to say than each thing in it."""
        lists = [key for key, each in value.items() if key not in _NO_GROUP and _is_listing(each)]
        if not lists or self._named or _is_known(value) or _has_any(value, _BODIES):
            return
        if _has_any(value, _TITLES):
            lists = [key for key in lists if _has(value[key][0], _BODIES)]
        elif not _has(value, _WEAK_TITLES):
            return
        if lists:
            raise _choice("a text of its own, and a list", [lists[0], "."])

    def _at_path(self, value: Any, path: str) -> Iterator[Any]:
        if not (found := paths.every(value, path)) and not paths.is_spoken_of(value, f"{{{path}}}"):
            refusal = isinstance(value, dict) and shapes.refusal(value, titled=False)
            yield refusal or InputError(f'has nothing at "{path}"; name its list with --records')
        yield from (_uncased(each) if isinstance(each, dict) else each for each in found)

    def _inside(
        self, value: Object, alone: bool, refusal: InputError | None = None
    ) -> list[Any] | None:
        """What it wraps, or None if it is a record itself."""
        places = list(self._places(value, "", 0))
        best = max((place.standing for place in places), default=None)
        chosen = [place for place in places if place.standing == best]
        found = [each for place in chosen for each in place.values]
        is_record = self._is_record(_uncased(value), self._texts)
        if not is_record and (rivals := _rivals(places, chosen, found)):
            raise _choice("several lists", [place.path for place in (*chosen, *rivals)])
        if best == Standing.COLLECTION and (found or not is_record):
            if not alone and _has(value, _TITLES) and _has(value, _OF_A_TICKET):
                raise _choice("a text of its own, and a list", [chosen[0].path, "."])
            apart = value.get("comments")
            return found + (apart if isinstance(apart, list) else [])
        if best == Standing.SINGLE and not self._is_record(value, self._titles):
            return [_with_comment(found[0], value.get("comment"))]
        if refusal and not found:
            return []
        if is_record:
            if alone and not self._named:
                _require_no_rival(value, places)
            return None
        if not alone and (best != Standing.WRAPPER or "id" in value):
            return None
        if len(chosen) > 1 and (full := [place for place in chosen if place.values])[1:]:
            raise _choice("several lists", [place.path for place in full])
        return found if chosen else None

    def _places(self, value: Object, prefix: str, depth: int) -> Iterator[Place]:
        """It goes down through objects only, since what lies in a list belongs to its element."""
        members = list(value.values())
        if members[1:] and _SINGLES.isdisjoint(value) and all(map(self._is_titled_object, members)):
            yield Place(Standing.UNKNOWN_KEY, f"{prefix}*", [*map(_under_its_id, value, members)])
            return
        is_only = sum(isinstance(each, dict | list) for each in members) == 1
        for key, member in value.items():
            if isinstance(member, list):
                elements = [each for each in member if each is not None]  # GraphQL hides some so
                if standing := self._standing(key, elements, is_only):
                    yield Place(standing, prefix + key, elements)
            elif not isinstance(member, dict) or depth > _DEEPEST or key in _PARTS:
                continue
            elif _is_known(member) or (key in _SINGLES and self._is_titled_object(member)):
                yield Place(Standing.SINGLE, prefix + key, [member])
            else:
                for place in self._places(member, f"{prefix}{key}.", depth + 1):
                    # As in GraphQL's issues.nodes, or Bugzilla's bugs.35.comments.
                    is_list = key in _COLLECTIONS and place.standing != Standing.SINGLE
                    yield place._replace(standing=Standing.COLLECTION) if is_list else place

    def _standing(self, key: str, elements: list[Any], is_only: bool) -> Standing | None:
        if not all(isinstance(each, dict | InputError) for each in elements):
            return None
        if key in _COLLECTIONS:
            return Standing.COLLECTION
        if key in _WRAPPERS:
            return Standing.WRAPPER
        objects = (each for each in elements[:20] if isinstance(each, dict))
        # The commits in a webhook have a message too, so a body counts only with nothing beside it.
        titles = self._titles if self._named else _TITLES | _WEAK_TITLES
        texts = titles | self._texts if is_only else titles
        fits = any(_is_known(each) or self._is_record(_uncased(each), texts) for each in objects)
        return Standing.UNKNOWN_KEY if fits and key != "errors" else None

    def _is_ticket(self, value: Object) -> bool:
        return _COLLECTIONS.isdisjoint(value) and self._is_record(value, self._titles)

    def _is_titled_object(self, value: Any) -> bool:
        return isinstance(value, dict) and self._is_record(_uncased(value), self._titles)

    def _is_record(self, value: Object, texts: frozenset[str]) -> bool:
        fields = value.get("fields")
        if isinstance(fields, dict) and not _TITLES_IN_FIELDS.isdisjoint(fields):
            return True
        return _has(value, texts) or any("." in n and paths.text(value, n) for n in self._named)


def _is_known(value: Object) -> bool:
    return bool(alerts.shape_of(value) or shapes.shape_of(value))


def _under_its_id(key: str, record: Object) -> Object:
    """Unless it has one of its own, or the key may only count the records."""
    is_needless = key.isdecimal() or any(_folded(each) in USUAL["id"] for each in record)
    return record if is_needless else {"key": key} | record


def _is_listing(value: Any) -> bool:
    """Whether it is a list that begins with something titled."""
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and _has(first, _TITLES)


def _has(value: Object, names: frozenset[str]) -> bool:
    return any(isinstance(each, str) and _folded(key) in names for key, each in value.items())


def _has_any(value: Object, names: frozenset[str]) -> bool:
    """Even if its value is no text."""
    return not names.isdisjoint(map(_folded, value))


def _transposed(value: Object) -> list[Object]:
    """The rows of a data frame that is written by columns, as lists or under row numbers."""
    columns = [dict(enumerate(each)) if isinstance(each, list) else each for each in value.values()]
    if not all(isinstance(each, dict) and each.keys() == columns[0].keys() for each in columns):
        return []
    if len(columns) < 2 or not all(str(row).isdecimal() for row in columns[0]):
        return []
    rows = [dict(zip(value, (each[row] for each in columns), strict=True)) for row in columns[0]]
    return rows if rows and _has(rows[0], frozenset(map(_folded, value))) else []


def _uncased(value: Object) -> Object:
    """Some APIs put all but a record's id under one key, such as `node` or `attributes`."""
    if _CASINGS.isdisjoint(value) or _has(value, _TITLES):
        return value
    key = next(key for key in value if key in _CASINGS)
    inner = value[key]
    if not isinstance(inner, dict) or (key == "fields" and inner.keys() & _TITLES_IN_FIELDS):
        return value
    taken = {key, "cursor", *all_folded(inner)}
    return {
        name: each for name, each in value.items() if taken.isdisjoint((name, _folded(name)))
    } | inner


def _with_comment(ticket: Object, comment: Any) -> Object:
    """A webhook sends a new comment beside its ticket."""
    return ticket | {"replies": [comment]} if isinstance(comment, dict) else ticket


def _rivals(places: list[Place], chosen: list[Place], found: list[Any]) -> list[Place]:
    """Lists under unusual keys that hold more of the same records, or the only ones."""
    like = found[0].keys() if found and isinstance(found[0], dict) else None
    return [
        place
        for place in places
        if place.standing == Standing.UNKNOWN_KEY < chosen[0].standing
        and place.path.rpartition(".")[2] not in _PARTS
        and isinstance(first := place.values[0], dict)
        and _has(first, _TITLES)
        and like in (None, first.keys())
    ]


def _require_no_rival(value: Object, places: list[Place]) -> None:
    """A board or a report has a title too, and taking it as the one record would hide the rest."""
    if not value.keys().isdisjoint(("status", "state", "fields")):
        return
    for place in places:
        titled = [each for each in place.values if isinstance(each, dict) and _has(each, _TITLES)]
        if len(titled) > 1 and place.path.rpartition(".")[2] not in _PARTS:
            raise _choice("a text of its own, and a list", [place.path, "."])


def _choice(what: str, found: list[str]) -> Unrecognised:
    options = " or ".join(f'"{path[:60]}"' for path in found[:6])
    return Unrecognised(f"has {what}; say which holds the records with --records {options}")
