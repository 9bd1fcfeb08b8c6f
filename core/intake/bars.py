"""The marks by which a purged record is known, and kept out, in whatever form it comes again."""

from contextlib import suppress
from dataclasses import replace

from triagedesk.core.base.errors import InputError
from triagedesk.core.intake.arrivals import INFERRED, TRACKED, Arrival, digest_of, scoped
from triagedesk.core.readers.ids import KEY
from triagedesk.storage.messages import Message
from triagedesk.storage.purges import Bar
from triagedesk.storage.texts import Text


def of_version(key: str, text: Text, dated: bool) -> list[Bar]:
    """An id that a stranger can have too bars only with a title, a body or a day beside it."""
    created, name = text.created_at if dated else "", text.external_id or ""
    inferred = {key} if key.startswith(INFERRED) else set()
    found = [] if inferred else [key]
    if text.kind in TRACKED:
        inferred |= {f"jira:{name}"} if KEY.fullmatch(name) else set()
        if created and not created.endswith("T00:00:00Z"):  # for when it has moved
            found.append(f"{text.title} {created[: len('2024-05-31T12:00')]}")
    marks = filter(None, (text.title, text.body, created[: len("2024-05-31")]))
    found += (f"{each} {mark}" for mark in marks for each in inferred)
    return [("key", each) for each in found]


def of_message(ticket: Text, message: Message) -> list[Bar]:
    """Under its own ticket only, since the same words are said of many."""
    under = f"on {ticket.external_id or ticket.title}:"
    found: list[Bar] = [("record", f"{under} {message.author} {message.body}")]
    found += [("key", f"{under} {message.key}")] if message.key else []
    found += [("key", f"{under} {message.author} {message.at}")] if message.at else []
    return found


def against(arrival: Arrival) -> list[Bar]:
    """Every bar that would keep it out."""
    record, text = arrival.record, arrival.text
    found: list[Bar] = [("record", arrival.digest)]
    found += of_version(arrival.key, text, bool(record.created_at))
    # Format 10 barred a key alone, and counted a ticket's comments among its fields.
    keys = (arrival.key, f"jira:{record.external_id}", scoped(record, text.source))
    old: list[Bar] = [("key", key) for key in keys[: 2 if record.global_id else 3]]
    if record.with_comments:
        with suppress(InputError):
            whole = replace(record, fields=record.with_comments(), messages=None)
            old.append(("record", digest_of(whole)))
    return [*found, *old]
