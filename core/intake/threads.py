"""Takes in a mail: as a copy of one that is here, as a message in a thread, or as a new item."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from triagedesk.core.intake import comparing
from triagedesk.core.intake.arrivals import NO_TITLE, Arrival, fingerprint, joined
from triagedesk.core.intake.comparing import Agreement
from triagedesk.core.intake.drafts import Draft, Drafts
from triagedesk.core.readers.ids import mail_id
from triagedesk.core.readers.vocabulary import WORDS
from triagedesk.storage import clock
from triagedesk.storage.identities import Identity
from triagedesk.storage.item import Item
from triagedesk.storage.messages import Message
from triagedesk.storage.texts import Text

THREAD = "split from"
"""The field in which an item that was split off keeps its thread's subject."""

_REPLY, _FORWARD = ("|".join(WORDS["mail"][f"{each}_prefixes"]) for each in ("reply", "forward"))
_BRACKETS = r"\[[^\]]{0,60}\]"
_IS_REPLY = re.compile(rf"(?i)(?:{_BRACKETS}\s*)*(?:{_REPLY})(?:\[\d+\])?\s?[:：]")
_NOISE = re.compile(
    rf"(?i)^(?:(?:{_BRACKETS}|(?:{_REPLY}|{_FORWARD})(?:\[\d+\])?\s?[:：])\s*)+"
    rf"|\s*{_BRACKETS}$|\s*[(\[]was:.*$"
)
_TAG = re.compile(r"\[([^\]]{0,30}(?:#\s?\d+|[A-Za-z][ :-]{1,2}\d{2,})[^\]]{0,20})\]")
_LATELY = timedelta(days=60)
"""How long a reply with no known parent can follow the same people's mail with its subject."""
_MOST_RECIPIENTS, _LONGEST_HEADER = 5, 600
_ADDRESS = re.compile(r"[\w.+'=-]+@[\w.-]+")


def keys(arrival: Arrival) -> list[str]:
    return [arrival.key, *arrival.record.replies_to, *subject_keys(arrival.text)]


def subject_keys(mail: Text) -> list[str]:
    return [*_tags(mail), *_pairs(mail)]


def address(author: str | None) -> str | None:
    found: list[str] = _ADDRESS.findall((author or "")[:_LONGEST_HEADER])
    return found[-1] if found else author


class Threads:
    def __init__(self, drafts: Drafts) -> None:
        self._drafts = drafts

    def take(self, arrival: Arrival) -> tuple[int, bool]:
        """Its item's number, and whether it brought anything new."""
        drafts = self._drafts
        arrived = [each for each in drafts.named(arrival.key) if each.digest]
        held = next((each for each in arrived if each.digest == arrival.digest), None)
        if held and not arrival.misread:
            return held.item_id, False
        if cut_short := drafts.named(arrival.replaces or ""):
            draft = self._complete(arrival, cut_short[0])
        elif copied := next((each for each in arrived if self._keeps_copy(arrival, each)), None):
            return copied.item_id, False
        elif relatives := list(dict.fromkeys(self._relatives(arrival))):
            draft = self._join(arrival, relatives)
        else:
            draft = drafts.add(arrival)
        sent = arrival.text.created_at or None
        drafts.name(arrival.key, draft.number, arrival.digest, sent)
        if not arrival.record.automatic:
            for key in subject_keys(arrival.text):
                drafts.name(key, draft.number, when=sent)
        for key in arrival.record.replies_to:  # for its parent and siblings, should they come
            if not drafts.named(key):
                drafts.name(key, draft.number)
        return draft.number, True

    def _keeps_copy(self, arrival: Arrival, name: Identity) -> bool:
        """Some devices reuse a Message-ID. A list's copy differs only by its tag and footer."""
        draft, text = self._drafts.get(name.item_id), arrival.text
        if name.updated_at and text.created_at and name.updated_at != text.created_at:
            return False
        held = [each.body for each in self._drafts.conversation(draft).with_key(arrival.key)]
        if not held and not _related(draft.text, arrival):
            return False
        for body in held or [draft.text.body]:
            if text.body in body and text.attached in draft.text.attached:
                return True
            if body in text.body:
                draft.superseded.append(text)
                draft.attach(arrival)
                draft.arrival, draft.what = draft.arrival or arrival, draft.what or "another copy"
                self._drafts.name(name.key, name.item_id, arrival.digest, name.updated_at)
                return True
        return False

    def _relatives(self, arrival: Arrival) -> Iterator[Draft]:
        """The thread of its nearest ancestor, then those of replies to it that came first."""
        drafts, text = self._drafts, arrival.text
        names = [each for key in arrival.record.replies_to[::-1] for each in drafts.named(key)]
        names += self._tagged(arrival)
        if not names:
            found = (each for key in _pairs(text) for each in drafts.named(key))
            names = [each for each in found if _lately(each.updated_at, text.created_at)]
            if not _is_reply(arrival):
                names = [each for each in names if _opens(text, drafts.item(each.item_id))]
        threads = (drafts.get(each.item_id) for each in names)
        if parent := next((each for each in threads if _related(each.text, arrival)), None):
            yield parent
        awaiting = (
            drafts.get(each.item_id) for each in drafts.named(arrival.key) if not each.digest
        )
        yield from (each for each in awaiting if _related(each.text, arrival))

    def _tagged(self, arrival: Arrival) -> list[Identity]:
        """Anyone may write `[Windows 11]` or `[Issue #1]`, so a stranger's must be a reply too."""
        names = [each for key in _tags(arrival.text) for each in self._drafts.named(key)]
        if arrival.record.automatic:
            return names
        sender = _correspondent(arrival.text)
        own = [each for each in names if sender in self._people(self._drafts.get(each.item_id))]
        return own or (names if _is_reply(arrival) else [])

    def _people(self, thread: Draft) -> set[str]:
        """Those who wrote in it, and those whom its first mail was for."""
        text, said = thread.text, self._drafts.conversation(thread).messages
        authors = [text.author, *(each.author for each in said)]
        writers = ((address(each) or "").casefold() for each in authors)
        return {*writers, _correspondent(text), *_named(text, "to"), *_named(text, "cc")}

    def _join(self, arrival: Arrival, relatives: list[Draft]) -> Draft:
        draft, *strays = relatives
        for stray in strays:
            stray.continues = draft
            stray.arrival, stray.what = stray.arrival or arrival, stray.what or "same thread"
        record, old, new = arrival.record, draft.text, arrival.text
        conversation = self._drafts.conversation(draft)
        awaited = any(each.item_id == draft.number for each in self._drafts.named(arrival.key))
        is_first = _opens(new, draft.item) or (awaited and not _is_reply(arrival))
        if is_first and not record.automatic:
            conversation.add(_message(old, old.external_id and mail_id(old.external_id)))
            draft.text = replace(
                new, source=old.source, created_at=new.created_at or old.created_at
            )
        else:
            message = replace(_message(new, arrival.key), automatic=record.automatic)
            conversation.add(message)
        draft.text = replace(draft.text, attached=joined(old.attached, new.attached))
        draft.attach(arrival)
        self._drafts.note(draft, arrival, "auto-reply" if record.automatic else "reply")
        return draft

    def _complete(self, arrival: Arrival, name: Identity) -> Draft:
        """Puts a whole mail in the place of its beginning, which a growing mailbox had shown."""
        draft, text = self._drafts.get(name.item_id), arrival.text
        conversation = self._drafts.conversation(draft)
        if held := conversation.with_key(name.key):
            held[-1].key, held[-1].quoted, held[-1].attached = (
                arrival.key,
                text.quoted,
                text.attached,
            )
            conversation.edit(held[-1], text.body, held[-1].earlier)
            draft.text = replace(draft.text, attached=joined(draft.text.attached, text.attached))
            draft.attach(arrival)
        else:
            draft.superseded.append(draft.text)
            draft.rewrite(arrival)
        self._drafts.unname(name)
        self._drafts.note(draft, arrival, "revised")
        return draft


def _message(mail: Text, key: str | None) -> Message:
    author = address(mail.author)
    return Message(
        mail.body, author, mail.created_at or None, key, mail.quoted, attached=mail.attached
    )


def _is_reply(arrival: Arrival) -> bool:
    return bool(arrival.record.replies_to or _IS_REPLY.match(arrival.text.title))


def _opens(mail: Text, thread: Item) -> bool:
    """Whether the thread so far begins with a reply, and one that was sent after this mail."""
    sent_before = bool(mail.created_at) and thread.dated and mail.created_at < thread.created_at
    return sent_before and _IS_REPLY.match(thread.title) is not None


def _subject(title: str) -> str:
    return "" if title == NO_TITLE else _NOISE.sub("", title).casefold()


def _related(thread: Text, arrival: Arrival) -> bool:
    """A person who writes a new subject has something new to report."""
    if thread.kind != "mail":
        return False
    mail = arrival.text
    tags, other = _tags(thread), _tags(mail)
    subject = thread.fields.get(THREAD, thread.title)
    old, new = sorted((_subject(subject), _subject(mail.title)), key=len)
    if arrival.record.automatic or not old:
        return True
    if tags and other and tags != other:
        return False
    alike = old in new or comparing.of_texts(old, new) >= Agreement.ALIKE
    return alike and 2 * len(old) >= len(new)


def _tags(mail: Text) -> list[str]:
    """Such as `[Ticket#4711]`, which a help desk puts in the subject."""
    return [f"tag:{''.join(tag.casefold().split())}" for tag in _TAG.findall(mail.title)[:1]]


def _pairs(mail: Text) -> list[str]:
    """Its subject with its sender and each recipient, whichever of the two is writing."""
    if not (subject := _subject(mail.title)):
        return []
    sender, others = _correspondent(mail), _named(mail, "to") or [""]
    pairs = (sorted((sender, other)) for other in others[:_MOST_RECIPIENTS])
    return [f"re:{fingerprint(subject, *pair, size=8)}" for pair in pairs]


def _correspondent(mail: Text) -> str:
    """A web form sends every customer's mail from its own domain, with theirs in Reply-To."""
    sender, wanted = (address(mail.author) or "").casefold(), _named(mail, "reply-to")
    known = {each.rpartition("@")[2] for each in (sender, *_named(mail, "to"))}
    is_form = len(wanted) == 1 and wanted[0].rpartition("@")[2] not in known
    return wanted[0] if is_form and "list-id" not in mail.fields else sender


def _named(mail: Text, header: str) -> list[str]:
    return _ADDRESS.findall(mail.fields.get(header, "")[:_LONGEST_HEADER].casefold())


def _lately(one: str | None, other: str) -> bool:
    return not (one and other) or abs(clock.moment(one) - clock.moment(other)) < _LATELY
