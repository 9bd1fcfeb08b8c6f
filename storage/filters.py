"""Turns a parsed query into SQL. Values only ever travel as parameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from triagedesk.storage import clock, entities, index, numbers, secrets
from triagedesk.storage.driver import IN, Store, listed
from triagedesk.storage.item import BY_SOURCE
from triagedesk.storage.items import FLAPPING, MUTED, OPEN, UNREAD

Comparison = Literal["=", "<", "<=", ">", ">="]
Condition = tuple[str, list[object]]

_TURKISH_I = "iIıİ"
_HEARD = f"not ({MUTED} and standing = 'inbox')"
_AWAKE = f"coalesce(snoozed_until, '') <= ? and {_HEARD}"
_DUPLICATE_UPSTREAM = f"(gate in {BY_SOURCE} and upstream ->> 'closed_as' is 'duplicate')"

SCOPES = {
    "any": "1",
    "open": OPEN,
    "closed": "standing in ('done', 'duplicate', 'rejected')",
    "inbox": f"{OPEN} and standing = 'inbox' and {_AWAKE}",
    "active": f"{OPEN} and standing = 'active' and {_AWAKE}",
    "snoozed": f"{OPEN} and snoozed_until > ? and {_HEARD}",
    "muted": MUTED,
    "waiting": f"{OPEN} and waiting_since is not null",
    "done": "standing = 'done'",
    "duplicate": f"standing = 'duplicate' or (standing = 'rejected' and {_DUPLICATE_UPSTREAM})",
    "rejected": f"standing = 'rejected' and not {_DUPLICATE_UPSTREAM}",
    "failed": f"standing = 'rejected' and gate not in {('triage', 'purge', *BY_SOURCE)}",
    "unread": UNREAD,
    "resolved": "resolved",
    "firing": "kind = 'alert' and upstream ->> 'state' = 'open'",
    "flapping": FLAPPING,
}
"""Naming one of these lifts the default scope of open items that are not snoozed."""

FLAGS = SCOPES | {
    "unsure": "unsure",
    "overdue": f"{OPEN} and due_at < ? and {_AWAKE}",
    "needs-approval": "waiting_on = 'approval'",
    "needs-info": "needs_info",
    "likely-duplicate": "likely_duplicate is not null",
    "regression": "regression",
    "secret": secrets.FLAG,
    "unassigned": "assignee is null and upstream -> 'assignees' is null",
    "reviewed": "type_by = 'person'",
    "auto": "type_by in ('auto', 'rule', 'agent')",
}

DERIVED = {
    "risk_rank": "iif(urgency < 6, urgency / 2, 3 + (risk = 'low'))",
    "created_on": "date(created_at, 'localtime')",
    "due_on": "date(due_at, 'localtime')",
}
"""Tested like columns. A risk's rank is its place in `item.RISKS`."""

ORDERS = {
    "priority": ("priority", "urgency", "due_at", "repeats desc", "id"),
    "newest": ("created_at desc", "id desc"),
    "oldest": ("created_at", "id"),
    "age": ("created_at desc", "id desc"),
    "created": ("created_at", "id"),
    "activity": ("active_at desc", "id desc"),
    "closed": ("closed_at desc", "id desc"),
    "waiting": ("waiting_since is null", "waiting_since"),
    "due": ("due_at is null", "due_at"),
    "risk": (DERIVED["risk_rank"], "urgency"),
    "repeats": ("repeats desc",),
    "confidence": ("confidence",),
    "type": ("type",),
    "owner": ("owner",),
    "title": ("title collate nocase",),
    "id": ("id",),
}

GROUPS = {
    **{name: name for name in ("type", "owner", "assignee", "author", "source", "kind", "state")},
    "stage": "stage",
    "priority": "priority",
    "risk": DERIVED["risk_rank"],
    "labels": "nullif(labels, '[]')",
}
"""What rows can be grouped by, besides a field."""
_FIELD = """(
    select nullif(cell.value, '') from texts, json_each(texts.fields) as cell
    where item_id = items.id and cell.key in (select name from field_names where slug = ?))"""


@dataclass(frozen=True, slots=True)
class Term:
    """Holds when any of its values matches."""

    test: Literal[
        "flag", "column", "label", "field", "entity", "text", "id", "upstream", "like", "mute"
    ]
    values: tuple[str | float | index.TextFilter, ...]
    column: str = ""
    """For the test `column`, one of `items` or of DERIVED. For `field`, a field's slug."""
    comparison: Comparison = "="
    negated: bool = False
    others: tuple["Term", ...] = ()
    """It also holds when any of these does."""


@dataclass(frozen=True, slots=True)
class Query:
    terms: tuple[Term, ...] = ()
    order: tuple[str, ...] = ()
    """Keys of ORDERS, each reversed by a leading minus."""
    scoped: bool = False
    aside_too: bool = False
    """Whether it also finds what is set aside, such as pull requests."""
    columns: tuple[str, ...] = ()
    group_by: str = ""
    """A key of GROUPS, or `field.SLUG`."""


def _pattern(value: str) -> str:
    """A GLOB that ignores case in any script, and in which only `*` is special."""
    return "".join(letter if letter == "*" else _either_case(letter) for letter in value)


def _either_case(letter: str) -> str:
    if letter in _TURKISH_I:
        return f"[{_TURKISH_I}]"
    cases = {letter, *(each for each in (letter.lower(), letter.upper()) if len(each) == 1)}
    return f"[{''.join(sorted(cases))}]" if len(cases) > 1 or letter in "?[" else letter


def _flag(store: Store, name: str) -> Condition:
    return FLAGS[name], [store.actor if name == "unread" else clock.now()] * FLAGS[name].count("?")


def _column(term: Term, value: str | float) -> Condition:
    column = DERIVED.get(term.column, term.column)
    if term.comparison == "=" and isinstance(value, str):
        return f"{column} glob ?", [_pattern(value)]
    return f"{column} {term.comparison} ?", [value]


def _label(term: Term, value: str) -> Condition:
    return "exists (select 1 from json_each(labels) where value glob ?)", [_pattern(value)]


def _field(store: Store, term: Term, value: str) -> Condition:
    # The cells of a repeated column are gathered with commas or line ends, and any may match.
    wanted: list[object] = [value]
    if term.comparison == "=":
        test = "', ' || replace(cell.value, char(10), ', ') || ', ' glob ?"
        wanted = [f"*, {_pattern(value)}, *"]
    elif numbers.readings(value):
        test = "compares(cell.value, ?, ?, ?)"
        pointed = numbers.are_pointed(common_field_values(store, term.column))
        wanted = [term.comparison, value, pointed]
    else:
        test = f"cell.value {term.comparison} ?"
    sql = f"""exists (
        select 1 from texts, json_each(texts.fields) as cell
        where item_id = items.id and cell.key in (select name from field_names where slug = ?)
            and {test})"""
    return sql, [term.column, *wanted]


def _upstream(term: Term, value: str) -> Condition:
    """`column` lists the facts of Upstream, of which any may match."""
    sql = f"""exists (
        select 1 from json_tree(upstream) where atom glob ?
        and iif(path = '$', key, substr(path, 3)) {IN})"""
    return sql, [_pattern(value), listed(term.column.split())]


def _id(term: Term, value: str) -> Condition:
    """A number that is an item's names that item alone, whatever other sources have numbered so."""
    theirs = "external_id = ? collate nocase and not exists (select 1 from items where id = ?)"
    return f"items.id = ? or ({theirs})", [value] * 3


_TESTS: dict[str, Callable[..., Condition]] = {
    "upstream": _upstream,
    "column": _column,
    "label": _label,
    "id": _id,
    "like": lambda _, n: ("id = ? or pattern = (select pattern from items where id = ?)", [n, n]),
    "mute": lambda _, n: ("id in (select item_id from muted where mute_id = ?)", [n]),
    "entity": lambda _, name: entities.mentioning(name),
}


def _condition(store: Store, term: Term, value: str | float | index.TextFilter) -> Condition:
    if isinstance(value, index.TextFilter):
        # A credential is in no index, and whoever has one wants to know where else it was pasted.
        sql, params = index.matching(value)
        holders = secrets.holders(store, [value.text])
        return (
            (f"({sql}) or items.id {IN}", [*params, listed(holders)]) if holders else (sql, params)
        )
    if term.test == "flag":
        return _flag(store, str(value))
    if term.test == "field":
        return _field(store, term, str(value))
    return _TESTS[term.test](term, value)


def _where(store: Store, query: Query, among: Sequence[int] | None) -> Condition:
    clauses: list[str] = [] if query.scoped else [OPEN, _AWAKE]
    params: list[object] = [] if query.scoped else [clock.now()]
    if not query.aside_too:
        clauses.append("not aside")
    if among is not None:
        clauses.append(f"items.id {IN}")
        params.append(listed(among))
    for term in query.terms:
        conditions = [
            _condition(store, each, value) for each in (term, *term.others) for value in each.values
        ]
        either = " or ".join(f"({sql})" for sql, _ in conditions)
        clauses.append(f"({either}) is not true" if term.negated else f"({either})")
        params += [param for _, own in conditions for param in own]
    return " and ".join(clauses) or "1", params


def _order(query: Query) -> Condition:
    keys: dict[str, bool] = {}
    for name in (*query.order, "priority"):
        for key in ORDERS[name.removeprefix("-")]:
            keys.setdefault(
                key.removesuffix(" desc"), key.endswith(" desc") != name.startswith("-")
            )
    order = ", ".join(f"{key} desc" if descending else key for key, descending in keys.items())
    if query.group_by.startswith("field."):
        return f"{_FIELD} nulls last, {order}", [query.group_by.removeprefix("field.")]
    return f"{GROUPS[query.group_by]} nulls last, {order}" if query.group_by else order, []


def ids(
    store: Store, query: Query, limit: int = 0, among: Sequence[int] | None = None
) -> list[int]:
    (where, params), (order, more) = _where(store, query, among), _order(query)
    sql = f"select id from items where {where} order by {order} limit ?"
    return store.column(sql, [*params, *more, limit or -1])


def grouped(store: Store, query: Query, among: Sequence[int] | None) -> list[tuple[int, int]]:
    """The id and group of each match that is in a group, in order."""
    (where, params), (order, more) = _where(store, query, among), _order(query)
    sql = f"select id, storm from items where storm is not null and {where} order by {order}"
    return store.rows(sql, [*params, *more])


def field_values(store: Store, item_ids: Sequence[int], slug: str) -> list[tuple[int, str | None]]:
    return store.rows(f"select id, {_FIELD} from items where id {IN}", [slug, listed(item_ids)])


def count(store: Store, query: Query) -> int:
    where, params = _where(store, query, None)
    return int(store.value(f"select count(*) from items where {where}", params))


def common_values(store: Store, column: str) -> list[str]:
    """A column's values among the latest items, commonest first."""
    recent = f"(select {column} from items order by id desc limit 5000)"
    cells = f"select {column} as value from {recent}"
    if column == "labels":
        cells = f"select value from {recent}, json_each(labels)"
    return store.column(_commonest(cells))


def common_field_values(store: Store, slug: str) -> list[str]:
    cells = """
        select value
        from (select fields from texts order by item_id desc limit 2000), json_each(fields)
        where key in (select name from field_names where slug = ?) and length(value) < 60"""
    return store.column(_commonest(cells), [slug])


def _commonest(cells: str) -> str:
    return (
        f"select value from ({cells}) where value != '' group by 1 order by count(*) desc limit 200"
    )
