"""The one rule for whether a record is an item that is already here.

A ticket's own URL settles it. Any other id only proposes an item, and is weighed with the title,
the body and the time of creation. A wrong merge hides a ticket and a wrong split only shows one
twice, so the evidence has to be in favour.
"""

from collections.abc import Iterator
from math import inf

from triagedesk.core.entities import vocabulary
from triagedesk.core.intake import comparing
from triagedesk.core.intake.arrivals import INFERRED, INNER_IDS, Arrival, words_of
from triagedesk.core.intake.comparing import Agreement
from triagedesk.core.intake.drafts import Draft, Drafts
from triagedesk.core.readers import ids
from triagedesk.storage import files, purges
from triagedesk.storage.entities import key_of
from triagedesk.storage.item import Item
from triagedesk.storage.texts import Text

# Evidence, by Agreement: unlike, partly, alike, same. A sum above nought is the same ticket.
_TITLE = (-2, -0.5, 1, 2)
_BODY = (-1, 0, 1, 2)
_CREATED = (-4.25, -1, 1.25, 1.75)
_SHORT_BODY = 12
_OTHER_AUTHOR, _OTHER_AUTHOR_AND_BODY = -0.5, -2.25
"""Exports name one person in many ways, so the author alone says little."""
_SAME_INNER_ID = 4
_OTHER_SUBJECT = -1
"""A script reports on each host in the same words, so that outweighs them and leaves a doubt."""

# What an id is worth.
_CERTAIN, _NEVER = inf, -inf
_ID_OF_NAMED_SOURCE = 3.5
_ID_IN_KNOWN_FILE = 2.25
_ID = 1.25
_NUMBER = 0.5
_KEY_OF_ANOTHER_SOURCE = -0.5
_RENUMBERED = -1
_NUMBER_OF_THAT_MINUTE = -1.5
_NO_ID_IN_SAME_FILE = -2
_UNSCOPED = -3
_ELSEWHERE = -3.25
_OTHER_URL = -5.75
"""The same text and time alone leave it in doubt."""
_ROW_NUMBERS = 1000
"""A number below this may only count the rows of a sheet."""

_DOUBTFUL = -2
"""From this sum up, the new item is marked as a likely duplicate."""


def find(drafts: Drafts, arrival: Arrival) -> tuple[Draft | None, Draft | None]:
    """The item that it is; or else None, and any item that it may be."""
    own = [each.item_id for each in drafts.named(arrival.key)]
    if own and not arrival.key.startswith((*INFERRED, "text:")):
        return drafts.get(own[0]), None
    best, most = None, _NEVER
    for number in dict.fromkeys(_proposed(drafts, arrival, own)):
        worth = _worth(drafts, arrival, drafts.item(number), number in own)
        if worth == _CERTAIN:
            return drafts.get(number), None
        if worth > _NEVER and (score := worth + _evidence(arrival, drafts.get(number))) > most:
            best, most = drafts.get(number), score
    return (best, None) if most > 0 else (None, best if most >= _DOUBTFUL else None)


def _proposed(drafts: Drafts, arrival: Arrival, own: list[int]) -> Iterator[int]:
    yield from own
    yield from drafts.numbered(arrival.text.external_id)[::-1]
    if arrival.repeat == 1:
        for hint in arrival.hints:
            yield from (each.item_id for each in drafts.named(hint))


def _worth(drafts: Drafts, arrival: Arrival, item: Item, by_key: bool) -> float:
    """What the two ids say, before the item's text is read."""
    text, name, other = arrival.text, arrival.text.external_id, item.external_id
    if item.gate == purges.GATE or item.kind in ("mail", "alert"):
        return _NEVER
    same_name = item.source.casefold() == text.source.casefold()
    one_source = by_key or (same_name and not arrival.record.section)
    named = arrival.source_by == item.source_by == "operator"
    elsewhere = not one_source and bool(arrival.source_by and item.source_by)
    if not name or not other:
        return _NUMBER if by_key else _NEVER if elsewhere else _without_id(drafts, arrival, item)
    here, there = ids.named_by(arrival.record.url, name), ids.named_by(item.url, other)
    if here and here == there:
        return _CERTAIN
    if named and not same_name:
        is_key = name == other and ids.KEY.fullmatch(name) and not (here and there)
        return _KEY_OF_ANOTHER_SOURCE if is_key else _NEVER
    if name != other:
        is_row = one_source and arrival.key.startswith("id:")
        return _renumbered(drafts, arrival, item) if is_row else _moved(drafts, arrival, item)
    if here and there:
        same_author = text.author and text.author == item.author
        return _unless_strangers(arrival, item, _ELSEWHERE if same_author else _OTHER_URL)
    if one_source or ids.KEY.fullmatch(name):
        if name.isdecimal() and int(name[:18]) < max(_ROW_NUMBERS, 2 * len(arrival.siblings.keys)):
            return _NUMBER
        return (
            _ID_OF_NAMED_SOURCE if named else _ID_IN_KNOWN_FILE if arrival.siblings.known else _ID
        )
    if not elsewhere and _born(arrival, item) == Agreement.SAME:
        return _NUMBER_OF_THAT_MINUTE
    return _unless_strangers(arrival, item, _ELSEWHERE if elsewhere else _UNSCOPED)


def _without_id(drafts: Drafts, arrival: Arrival, item: Item) -> float:
    if arrival.text.author and item.author and arrival.text.author != item.author:
        return _NEVER
    earlier = files.get(drafts.store, item.file_id)
    same_file = earlier and arrival.file and earlier.path == arrival.file.path
    return _NO_ID_IN_SAME_FILE if same_file else _UNSCOPED


def _unless_strangers(arrival: Arrival, item: Item, worth: float) -> float:
    """Every tracker has a number 12, so most of these are not worth reading."""
    text = arrival.text
    return worth if text.title == item.title or text.created_at == item.created_at else _NEVER


def _renumbered(drafts: Drafts, arrival: Arrival, item: Item) -> float:
    """Two numbers are one ticket only if the file shows that they are row numbers."""
    its_key = arrival.key.removesuffix(arrival.text.external_id or "") + (item.external_id or "")
    _, title = arrival.siblings.keys.get(its_key, (0, None))
    shifted = drafts.named(arrival.key) if title is None else title != hash(item.title)
    return _RENUMBERED if shifted else _NEVER


def _moved(drafts: Drafts, arrival: Arrival, item: Item) -> float:
    """It has another id in another project. So has each of the tickets that a script files."""
    text, names = arrival.text, (arrival.text.external_id or "", item.external_id or "")
    if keyed := all(map(ids.KEY.fullmatch, names)):
        crossed = len({each.rpartition("-")[0] for each in names}) > 1
    else:
        crossed = bool(arrival.source_by and item.source_by) and item.source != text.source
    if not crossed or not item.id:  # or else both came at once, and so both exist
        return _NEVER
    agree = _inner_ids_agree(text, drafts.get(item.id).text)
    if agree:
        return _ELSEWHERE
    if (_born(arrival, item) or Agreement.UNLIKE) < Agreement.ALIKE:
        return _NEVER
    # GitHub gives a transferred issue another inner id, and Jira does not.
    return _OTHER_URL if keyed and agree is False else _ELSEWHERE


def _evidence(arrival: Arrival, draft: Draft) -> float:
    new, old, item = arrival.text, draft.text, draft.item
    row = arrival.siblings.words.get(words_of(old, item.dated), arrival.key)
    # Another row of this file is that item, word for word. Keys do not pass from row to row.
    if row != arrival.key and (arrival.key != f"jira:{old.external_id}" or "~" in row):
        return _NEVER
    agree = _inner_ids_agree(new, old)
    if agree is False and new.external_id == old.external_id and item.source != new.source:
        return _NEVER
    if not (new.external_id and old.external_id) and _subjects_differ(new, old):
        return _OTHER_SUBJECT
    score = 0.0
    if arrival.titled:
        score += _TITLE[comparing.of_titles(old.title, new.title)]
    body = comparing.of_texts(old.body, new.body) if old.body and new.body else None
    if body is not None:
        score += _BODY[body if len(new.body) >= _SHORT_BODY else min(body, Agreement.ALIKE)]
    if (born := _born(arrival, item)) is not None:
        if born < Agreement.ALIKE and not (new.external_id and old.external_id):
            return _NEVER
        score += _CREATED[born]
    if old.author and new.author and old.author != new.author:
        score += _OTHER_AUTHOR if body != Agreement.UNLIKE else _OTHER_AUTHOR_AND_BODY
    # Two sites both count their own ids from 10000, so this only backs up other evidence.
    return score + _SAME_INNER_ID if agree and score > 0 else score


def _subjects_differ(new: Text, old: Text) -> bool:
    """Whether a field that names a host, a service or a customer names another."""
    changed = (name for name, value in new.fields.items() if old.fields.get(name, value) != value)
    types = {vocabulary.load().fields.get(key_of(name.rpartition(".")[2])) for name in changed}
    return not types.isdisjoint(("host", "service", "customer"))


def _born(arrival: Arrival, item: Item) -> Agreement | None:
    if not (item.dated and arrival.record.created_at):
        return None
    return comparing.of_moments(item.created_at, arrival.text.created_at)


def _inner_ids_agree(new: Text, old: Text) -> bool | None:
    """GitHub's `id` is a number in one API and a name in the other, which says nothing."""
    for name in INNER_IDS:
        ours, theirs = old.fields.get(name), new.fields.get(name)
        if ours and theirs and ours.isdecimal() == theirs.isdecimal():
            return ours == theirs
    return None
