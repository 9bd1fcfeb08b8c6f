"""Takes in a version of a ticket, a document or a log."""

from datetime import datetime, timedelta

from triagedesk.core.intake import identity
from triagedesk.core.intake.arrivals import NOTES, TRACKED, Arrival, hints
from triagedesk.core.intake.drafts import Draft, Drafts
from triagedesk.core.intake.patterns import is_alarm
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.core.readers import log
from triagedesk.core.readers.dates import NO_ZONE
from triagedesk.storage import clock
from triagedesk.storage.firings import Firing
from triagedesk.storage.identities import Identity
from triagedesk.storage.item import Item
from triagedesk.storage.texts import Text

_OUTDATED = "-"
"""The digest under a name that has not seen the item's latest version."""
_EAST, _WEST, _DAY = timedelta(hours=14), timedelta(hours=12), timedelta(days=1)


class Tickets:
    def __init__(self, drafts: Drafts, interpreter: Interpreter) -> None:
        self._drafts, self._interpreter = drafts, interpreter
        self._future = clock.after(_DAY)

    def take(self, arrival: Arrival) -> tuple[int, bool]:
        """Its item's number, and whether it brought anything new."""
        drafts = self._drafts
        if arrival.record.is_comment:
            return self._comment(arrival)
        earliest, latest = self._edited(arrival.record.updated_at)
        own = drafts.named(arrival.key)
        held = next((each for each in own if each.digest == arrival.digest), None)
        if held and not arrival.misread:
            if earliest and earliest > (held.updated_at or ""):
                # Or a version from between the two would pass as newer.
                drafts.name(arrival.key, held.item_id, held.digest, earliest)
            return held.item_id, self._sounds_again(held.item_id, arrival)
        draft, doubt = self._continued(arrival), None
        if draft is None:
            draft, doubt = identity.find(drafts, arrival)
            draft = self._stand_in(arrival, draft) or draft
        if draft is None:
            draft = drafts.add(arrival)
            draft.doubt = doubt
            if arrival.record.messages is None:
                draft.item.history_until = earliest
            self._interpreter.follow(draft, arrival)
            self._hear(draft, arrival)
            self._name(draft, arrival, earliest)
            return draft.number, True
        names = drafts.names_of(draft.number)
        if self._is_older(draft, arrival, names, earliest, latest):
            self._keep(draft, arrival, earliest)
            return draft.number, False
        changed = self._revise(draft, arrival)
        if changed:
            self._outdate(names)
        self._name(draft, arrival, earliest)
        return draft.number, changed

    def _sounds_again(self, number: int, arrival: Arrival) -> bool:
        """A cron job reports each failure in the same words, and with no time."""
        record = arrival.record
        if record.kind not in NOTES or record.created_at or not arrival.whole_file:
            return False
        item = self._drafts.item(number)
        if not (item.closed and arrival.sent_at > item.entered_at and is_alarm(record.title)):
            return False
        draft = self._drafts.get(number)
        draft.recurred, draft.firings = True, draft.firings + 1
        draft.fired.append(Firing(clock.now()))
        self._drafts.note(draft, arrival, "fired again")
        return True

    def _continued(self, arrival: Arrival) -> Draft | None:
        """The item that the same place in the same file held."""
        for name in self._drafts.named(arrival.replaces or "")[:1]:
            draft = self._drafts.get(name.item_id)
            if arrival.whole_file and not arrival.text.external_id:
                old, new = draft.text, arrival.text
                is_failing = new.kind == "log" and log.has_error(new.body.removeprefix(old.body))
                draft.rewritten |= old.title != new.title or is_failing
            if name.key != arrival.key:
                self._drafts.unname(name)
            return draft
        return None

    def _edited(self, updated: datetime | None) -> tuple[str | None, str | None]:
        """The earliest and the latest that it can have been changed. A future date says nothing."""
        if not updated or clock.stamp(updated) > self._future:
            return None, None
        if updated.tzname() != NO_ZONE.tzname(None):
            return clock.stamp(updated), clock.stamp(updated)
        if not (updated.hour or updated.minute):  # a day, with no time
            return clock.stamp(updated), clock.stamp(updated + _DAY - timedelta(seconds=1))
        return clock.stamp(updated - _EAST), clock.stamp(updated + _WEST)

    def _is_older(
        self,
        draft: Draft,
        arrival: Arrival,
        names: list[Identity],
        earliest: str | None,
        latest: str | None,
    ) -> bool:
        """Only when that is certain. In doubt, what arrives last is the newest."""
        current = (each.updated_at for each in names if not each.key.startswith("was:"))
        held = max((each for each in current if each and each <= self._future), default="")
        # A version that we have had, or one from the same file, was dated by the same clock.
        one_clock = any(each.key == f"was:{arrival.digest}" for each in names) or (
            arrival.file is not None and arrival.file.id == draft.item.file_id
        )
        return bool(earliest and latest and (earliest if one_clock else latest) < held)

    def _revise(self, draft: Draft, arrival: Arrival) -> bool:
        old, upstream, url = draft.text, draft.item.upstream, draft.item.url
        draft.rewrite(arrival)
        if (old.title, old.body, old.fields) != (
            draft.text.title,
            draft.text.body,
            draft.text.fields,
        ):
            draft.superseded.append(old)
        self._interpreter.follow(draft, arrival)
        heard = self._hear(draft, arrival)
        revised = (draft.text, draft.item.upstream, arrival.record.url or url) != (
            old,
            upstream,
            url,
        )
        # Its labels may only now be what a person had already made them here.
        revised |= draft.labelled and bool(draft.item.relabelled)
        if revised or heard:
            self._drafts.note(draft, arrival, "revised" if revised else "comment")
        return revised or heard

    def _keep(self, draft: Draft, arrival: Arrival, earliest: str | None) -> None:
        """An older version changes nothing, but what only it says is kept."""
        if self._drafts.keep(draft, arrival.text) | self._hear(draft, arrival, outdated=True):
            draft.arrival, draft.what = draft.arrival or arrival, draft.what or "earlier version"
        self._drafts.name(f"was:{arrival.digest}", draft.number, arrival.digest, earliest)
        if all(each.item_id != draft.number for each in self._drafts.named(arrival.key)):
            self._drafts.name(arrival.key, draft.number, _OUTDATED)

    def _hear(self, draft: Draft, arrival: Arrival, outdated: bool = False) -> bool:
        """Whether its conversation has changed."""
        # Bugzilla and Zendesk give the description again as the first comment.
        said = [each for each in arrival.record.messages or () if each.body != draft.text.body]
        if not said:
            return False
        conversation = self._drafts.conversation(draft)
        misread = (arrival.misread and arrival.misread.record.messages) or ()
        corrected = list(map(conversation.correct, misread, arrival.record.messages or ()))
        return conversation.hear(map(self._interpreter.marked, said), outdated) or any(corrected)

    def _comment(self, arrival: Arrival) -> tuple[int, bool]:
        """One that came apart from its ticket. If that is not here, an item stands in for it."""
        drafts, text = self._drafts, arrival.text
        by_url = bool(arrival.record.global_id)
        numbers = [each.item_id for each in drafts.named(arrival.key) if by_url] or [
            number
            for number in drafts.numbered(text.external_id)
            if _belong(text, by_url, drafts.item(number), drafts.get(number).text)
        ]
        if numbers:
            draft = drafts.get(numbers[0])
        else:
            draft = drafts.add(arrival)
            drafts.name(awaited(text), draft.number)
            if by_url:
                drafts.name(arrival.key, draft.number, _OUTDATED)
        if heard := self._hear(draft, arrival):
            drafts.note(draft, arrival, "comment")
        return draft.number, heard

    def _stand_in(self, arrival: Arrival, found: Draft | None) -> Draft | None:
        """The item that has held this ticket's comments until now, unless another was `found`."""
        record, text = arrival.record, arrival.text
        for name in self._drafts.named(awaited(text)):
            ticket = Item(
                kind=text.kind, source=text.source, url=record.url, source_by=arrival.source_by
            )
            held = self._drafts.get(name.item_id)
            by_url = held.item.source_by == "record"
            if held is found if found else _belong(held.text, by_url, ticket, text):
                self._drafts.unname(name)
                return held
        return None

    def _outdate(self, names: list[Identity]) -> None:
        """Its earlier versions are no longer what it holds, under whichever name they come."""
        for name in names:
            if name.key.startswith("~"):
                self._drafts.unname(name)
            elif not name.key.startswith("was:") and name.digest != _OUTDATED:
                self._drafts.name(f"was:{name.digest}", name.item_id, name.digest, name.updated_at)
                self._drafts.name(name.key, name.item_id, _OUTDATED, name.updated_at)

    def _name(self, draft: Draft, arrival: Arrival, when: str | None) -> None:
        self._drafts.name(arrival.key, draft.number, arrival.digest, when)
        is_whole = draft.text is arrival.text
        for hint in arrival.hints if is_whole else hints(draft.text, draft.item.dated):
            self._drafts.name(hint, draft.number)


def awaited(text: Text) -> str:
    return f"awaited:{text.external_id}"


def _belong(comments: Text, by_url: bool, ticket: Item, text: Text) -> bool:
    """Whether comments that name this ticket's number are its own."""
    if ticket.kind not in TRACKED:
        return False
    if project := comments.fields.get("project_id"):  # GitLab numbers merge requests apart
        return (project, comments.kind) == (text.fields.get("project_id"), text.kind)
    if ticket.source.casefold() == comments.source.casefold():
        return True
    if not by_url:  # Bugzilla's
        return "product" in map(str.casefold, text.fields)
    return not ticket.url and not ticket.source_by and "comments" in text.fields
