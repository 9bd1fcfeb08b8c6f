"""Reads `type:bug,incident -label:wontfix age:>2d sort:newest "disk full"`."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import timedelta
from typing import cast, get_args

from triagedesk.core.base import times
from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.base.text import one_line
from triagedesk.core.items import columns
from triagedesk.core.language.terms import text_filter
from triagedesk.storage import clock, filters, texts
from triagedesk.storage.filters import Comparison, Query, Term
from triagedesk.storage.item import PRIORITIES, RISKS, Item, State, Waiting

MAX_LENGTH = 2000
MAX_VALUES = 200

COLUMNS = {
    "type": "type",
    "owner": "owner",
    "assignee": "assignee",
    "source": "source",
    "stage": "stage",
    "kind": "kind",
    "author": "author",
    "state": "state",
    "waiting": "waiting_on",
}
CHOICES: dict[str, Collection[str]] = {
    "is": (*filters.FLAGS, "mine"),
    "status": filters.SCOPES,
    "priority": PRIORITIES,
    "upstream": ("open", "closed"),
    "risk": RISKS,
    "state": get_args(State),
    "waiting": get_args(Waiting),
    "kind": get_args(texts.Kind),
    "sort": filters.ORDERS,
}
FIELDS = (
    *dict.fromkeys(["is", *COLUMNS, *CHOICES]),
    *("label", "entity", "title", "id", "age", "due", "created", "confidence", "repeats"),
    *("group", "like", "mute", "columns", "group-by"),
)
ARRANGING = ("sort", "columns", "group-by")
"""These test nothing."""

_RANGES = ("age", "due", "created", "confidence", "repeats")
_WORDS = (*COLUMNS, "group", "label", "entity", "title", "id", "upstream")
_PIECE = re.compile(r'(-|!)?(?:([^\W\d][\w.-]*):(?![\s/:]|$))?((?:"[^"]*"?|[^\s"])+)')
_VALUE = re.compile(r'(?:"[^"]*"?|[^,"])+')
_COMPARED = re.compile(r"(<=|>=|<|>|=|)(.*)", re.DOTALL)
_WITH_UNIT = re.compile(r"\W{0,2}\d[\d.,]* ?[^\W\d]+")
_FLIPPED: dict[str, Comparison] = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}


def parse(
    text: str,
    me: str,
    field_slugs: Collection[str] = (),
    by_ref: Callable[[str], Iterable[Item]] = lambda ref: (),
) -> Query:
    """`field_slugs` are the unmapped columns that this workspace has seen."""
    if len(text) > MAX_LENGTH:
        raise UsageError(f"a query can be {MAX_LENGTH:,} characters long; use `search` for more")
    terms: list[Term] = []
    order: list[str] = []
    shown: dict[str, list[str]] = {"columns": [], "group-by": [""]}
    for minus, name, raw in _PIECE.findall(one_line(text)):
        name = name.lower()
        values = [each for value in _VALUE.findall(raw) if (each := value.replace('"', ""))]
        if not name and "#" in raw[1:] and (named := tuple(item.id for item in by_ref(raw))):
            terms.append(Term("id", named, negated=bool(minus)))
        elif not name:
            terms.append(Term("text", (text_filter(raw.replace('"', "")),), negated=bool(minus)))
        elif not values:
            raise UsageError(f"{name}: needs a value after the colon")
        elif name == "sort":
            order += [_order(value) for value in values]
        elif name in shown:
            shown[name] = _arranged(name, values, field_slugs)
        elif name == "id":
            refs = (item.id for value in values if "#" in value[1:] for item in by_ref(value))
            names = (*(value.removeprefix("#") for value in values), *refs)
            terms.append(Term("id", names, negated=bool(minus)))
        else:
            terms.append(replace(_term(name, values, me, field_slugs), negated=bool(minus)))
    if sum(len(term.values) for term in terms) > MAX_VALUES:
        raise UsageError(f"a query can test {MAX_VALUES} values; split this one")
    scoped, aside_too = any(map(_lifts_scope, terms)), any(map(_asks_for_all, terms))
    arranged = tuple(shown["columns"]), shown["group-by"][0]
    return Query(tuple(terms), tuple(order), scoped, aside_too, *arranged)


def _arranged(key: str, names: list[str], field_slugs: Collection[str]) -> list[str]:
    if key == "group-by" and len(names) > 1:
        raise UsageError("group-by: this takes one name")
    wanted = (name for name in names if key == "group-by" or name.lower() not in columns.ALWAYS)
    return list(dict.fromkeys(columns.resolve(key, name, field_slugs) for name in wanted))


def term(name: str, value: str) -> str:
    """A test for this value, whatever is in it. A quotation mark can only be matched by `*`."""
    value = one_line(value).replace('"', "*")
    return f"{name}:{value}" if re.fullmatch(r"[\w.@-]+", value) else f'{name}:"{value}"'


def awaited(text: str) -> list[str]:
    """The columns that it names as `field.NAME`, which need not have arrived yet."""
    return [texts.slug(name) for name in re.findall(r"\bfield\.([\w.-]+)", text)]


def require_whole(text: str) -> None:
    """Refuses what a script's empty variable leaves of a query, which could match everything."""
    pieces = _PIECE.findall(one_line(text))
    for _, name, raw in pieces:
        if not name and (not raw.strip('"') or raw.endswith(":")):
            raise UsageError(f"{raw} has no value; give it one, or put text in quotes")
    if all(name.lower() in ARRANGING for _, name, _ in pieces):
        raise UsageError("the query tests nothing; for every open item, write is:open")


def _lifts_scope(term: Term) -> bool:
    if term.test == "flag":
        return any(value in filters.SCOPES for value in term.values)
    return (term.test in ("id", "mute") and not term.negated) or (
        term.test == "column" and term.column == "state"
    )


def _asks_for_all(term: Term) -> bool:
    """Whether it can mean a pull request, which lists otherwise leave out."""
    is_any = term.test == "flag" and "any" in term.values
    named = is_any or term.test == "id" or (term.test, term.column) == ("column", "kind")
    return named and not term.negated


def _priority(comparison: Comparison, values: list[str]) -> Term:
    """A level, or else the source's own word. `priority:high` is never an item made urgent here."""
    levels = tuple(PRIORITIES.index(v) for v in PRIORITIES if v in map(str.lower, values))
    words = tuple(value for value in values if value.lower() not in PRIORITIES)
    if words and comparison != "=":
        return Term("field", words[:1], "priority", comparison)
    others = Term("upstream", words, "priority"), Term("field", words, "priority")
    return Term("column", levels, "priority", _FLIPPED[comparison], others=others)


def _term(name: str, values: list[str], me: str, field_slugs: Collection[str]) -> Term:
    comparison, first = _compared(values[0])
    if len(values) > 1 and (name in _RANGES or (comparison != "=" and name not in _WORDS)):
        raise UsageError(f"{name}: this takes no list; for a range, write {name}: twice")
    if name in ("is", "status"):
        flags = [_choice(name, value.replace("_", "-")) for value in values]
        if flags == ["mine"]:
            return Term("column", (me,), "assignee")
        if "mine" in flags:
            raise UsageError("is:mine cannot be one of a list; write it on its own")
        return Term("flag", tuple(flags))
    if name == "risk":
        ranks = tuple(RISKS.index(_choice(name, value)) for value in [first, *values[1:]])
        return Term("column", ranks, "risk_rank", _FLIPPED[comparison])
    if name == "priority":
        return _priority(comparison, [first, *values[1:]])
    if name == "upstream":
        states = tuple(value for value in values if value.lower() in ("open", "closed"))
        words = tuple(value for value in values if value not in states)
        said = Term("upstream", words, "status resolution closed_as")
        return Term("upstream", states, "state", others=(said, Term("field", words, "upstream")))
    if name in COLUMNS:
        if name in CHOICES:
            values = [_choice(name, value) for value in values]
        elif name in ("assignee", "owner"):
            values = [me if value == "me" else value for value in values]
        upstream = [Term("upstream", tuple(values), "assignees")] if name == "assignee" else []
        return Term("column", tuple(values), COLUMNS[name], others=tuple(upstream))
    if name in ("group", "like", "mute"):
        return _numbered(name, values, field_slugs)
    if name == "label":
        return Term("label", tuple(values))
    if name == "entity":
        return Term("entity", tuple(values))
    if name == "title":
        return Term("column", tuple(f"*{value}*" for value in values), "title")
    if name in ("confidence", "repeats"):
        if (number := _number(first)) is None:
            raise UsageError(f'{name}: "{first}" is not a number; try {name}:>0.9 or {name}:>5')
        return Term("column", (number,), name, comparison)
    if name in ("age", "due", "created"):
        return _when(name, comparison, first)
    slug = texts.slug(name.removeprefix("field."))
    if slug not in field_slugs:
        hint = advice(name, [*FIELDS, *field_slugs])
        raise UsageError(f"{name}: no such field; {hint}, or put it in quotes to find it as text")
    if comparison == "=":
        return Term("field", tuple(values), slug)
    if _WITH_UNIT.fullmatch(first):  # as text, 9 would be more than 10k
        raise UsageError(f'{name}: "{first}" is not a number; write it without a unit')
    return Term("field", (first,), slug, comparison)


def _numbered(name: str, values: list[str], field_slugs: Collection[str]) -> Term:
    """A tracker may have a column called Group too, whose values are no numbers of ours."""
    numbers = tuple(int(v.lstrip("#")) for v in values if re.fullmatch(r"#?\d{1,18}", v))
    if len(numbers) < len(values) and name not in field_slugs:
        raise UsageError(f'{name}: "{values[0]}" is not a number; try {name}:12')
    theirs = (Term("field", tuple(values), name),) if name in field_slugs else ()
    if name == "group":
        return Term("column", numbers, "storm", others=theirs)
    return Term("like" if name == "like" else "mute", numbers, others=theirs)


def _when(name: str, comparison: Comparison, value: str) -> Term:
    column = "due_at" if name == "due" else "created_at"
    length = times.span(value)
    if length is not None:
        comparison = "<" if comparison == "=" else comparison
        if name != "due":
            length, comparison = -length, _FLIPPED[comparison]
        return Term("column", (clock.after(length),), column, comparison)
    if name == "age" or (moment := times.date(value)) is None:
        raise UsageError(f'{name}: "{value}" is not a time; try age:>2d or created:>=2024-05-31')
    if comparison == "=":
        day = clock.moment(moment).astimezone().date()
        return Term("column", (str(day),), column.replace("_at", "_on"))
    if len(value) <= len("2024-05-31") and comparison in (">", "<=") and moment < "9999":
        moment = clock.stamp(clock.moment(moment) + timedelta(days=1, seconds=-1))
    return Term("column", (moment,), column, comparison)


def _compared(value: str) -> tuple[Comparison, str]:
    sign, rest = _COMPARED.findall(value)[0]
    return cast(Comparison, sign or "="), rest


def _number(text: str) -> float | None:
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _order(value: str) -> str:
    return ("-" if value.startswith("-") else "") + _choice("sort", value.removeprefix("-"))


def _choice(name: str, value: str) -> str:
    if value.lower() not in CHOICES[name]:
        raise UsageError(f'{name}: there is no "{value}"; {advice(value, CHOICES[name])}')
    return value.lower()
