"""What GitHub and Gitea share: a repository's issues and comments, under the same paths."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from triagedesk.core.base.errors import UsageError
from triagedesk.core.connectors import reading, watermark
from triagedesk.core.connectors.api import Api, ApiReply, Params, Refusal
from triagedesk.core.connectors.connector import (
    Aspect,
    Change,
    Connector,
    Cursor,
    Gone,
    OutgoingReply,
    Page,
    Rejected,
    Ticket,
    TryLater,
)
from triagedesk.core.connectors.reading import Json
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock
from triagedesk.storage.messages import Message

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings

_REPOSITORY = re.compile(r"\w[\w.-]*/(?!\.\.?$)[\w.-]+", re.ASCII)
_KEPT = (
    *("id", "number", "title", "body", "html_url", "state", "state_reason", "created_at"),
    *("updated_at", "user.login", "labels.name", "assignees.login", "milestone.title"),
    *("type.name", "author_association", "pull_request.html_url"),
)
_GATHERED = 500
_LAG, _CHECK_EVERY = timedelta(seconds=30), timedelta(days=1)


class Forge(Connector):
    PROFILE = "maintainer"
    FIELDS: ClassVar[Mapping[Aspect, str]] = {
        "type": "labels",
        "owner": "labels",
        "priority": "labels",
    }
    WRITES = frozenset({"labels", "assignees", "state", "reply"})
    PAGE: ClassVar[Params]
    """Asks for as long a page as there is."""
    COMMENTS: ClassVar[Params] = {}
    """How to order the list of all comments."""

    @classmethod
    def check(cls, settings: ConnectionSettings) -> str:
        if not _REPOSITORY.fullmatch(settings.target):
            raise UsageError(f'"{settings.target}" is not a repository; write it as OWNER/REPO')
        return settings.target.partition("/")[2]

    @abstractmethod
    def open_api(self) -> Api: ...

    @abstractmethod
    def relabel(self, path: str, change: Change) -> None: ...

    @abstractmethod
    def set_state(self, path: str, ticket: Ticket, change: Change) -> None: ...

    @cached_property
    def api(self) -> Api:
        return self.open_api()

    @property
    def repository(self) -> str:
        return f"/repos/{self.settings.target}"

    def close(self) -> None:
        self.api.close()

    # Reading

    def vocabulary(self) -> Mapping[str, list[str]]:
        return {"labels": [each["name"] for each in self.labels]}

    @cached_property
    def labels(self) -> list[Json]:
        try:
            return self.api.every(f"{self.repository}/labels", self.PAGE)
        except Refusal as refusal:
            advice = f"check the name, and for a private one set {self.SECRETS[0]}"
            raise Rejected(f"{self.settings.target}: {refusal}; {advice}") from refusal

    def pull(self, cursor: Cursor) -> Iterator[Page]:
        versions: set[tuple[int, str]] = set()

        def issues(listed: list[Json]) -> Page:
            unseen = [e for e in listed if (e["number"], e["updated_at"]) not in versions]
            versions.update((each["number"], each["updated_at"]) for each in unseen)
            return reading.page({str(each["number"]): each for each in unseen}, _record)

        if watermark.is_due(cursor, _CHECK_EVERY):
            if not cursor.get("open", {}).get("next"):
                cursor["open"] = {"keys": []}
            keys = cursor["open"]["keys"]
            for listed in self._changed("issues", {"state": "open"}, cursor["open"]):
                keys += (str(each["number"]) for each in listed)
                yield issues(listed)
            del cursor["open"]
            cursor["checked"] = clock.now()
            yield Page(open_keys=set(keys))
        tickets, comments = (cursor.setdefault(name, {}) for name in ("issues", "comments"))
        # In the order of their creation, so that an edit meanwhile moves none to an earlier page.
        yield from map(issues, _gathered(self._changed("issues", {"state": "all"}, tickets)))
        said = self._changed("issues/comments", self.COMMENTS, comments)
        yield from map(_comments, _gathered(said))

    def _changed(self, name: str, params: Params, place: Cursor) -> Iterator[list[Json]]:
        path = f"{self.repository}/{name}"
        return watermark.resumed(place, lambda: self._pages(path, params, place))

    def _pages(self, path: str, params: Params, place: Cursor) -> Iterator[list[Json]]:
        first = {**self.PAGE, **params} | ({"since": place["since"]} if "since" in place else {})
        while True:
            query = place.get("next") or first
            answer = self.api.get(path, query, place.get("etag") if query is first else None)
            if answer.data is None and "etag" in place:
                return
            listed = self.api.objects(answer.data)
            watermark.note(place, answer.at, (each["updated_at"] for each in listed))
            place["next"] = answer.next and self.following(query, answer)
            place.pop("etag", None)
            if not place["next"]:
                watermark.advance(place, _LAG)
                # A page that has not changed says nothing of another page, or of another query.
                if answer.etag and query is first and place.get("since") == first.get("since"):
                    place["etag"] = answer.etag
            yield listed
            if not place["next"]:
                return

    def following(self, query: Params, answer: ApiReply) -> Params | None:
        return answer.next

    def fetch(self, key: str) -> Record:
        return _record(self.issue(key))

    def issue(self, key: str) -> Json:
        try:
            issue: Json = self.api.get(f"{self.repository}/issues/{int(key)}").data
        except Refusal as refusal:
            raise Gone("deleted") if refusal.status in (404, 410) else refusal from None
        return issue

    def replies(self, ticket: Ticket) -> list[Message]:
        return reading.messages(self.api.every(f"{self._path(ticket)}/comments", self.PAGE))

    # Writing

    def account(self) -> str:
        return self._login

    @cached_property
    def _login(self) -> str:
        return str(self.api.get("/user").data["login"])

    def update(self, ticket: Ticket, change: Change) -> None:
        path = self._path(ticket)
        if change.field == "labels":
            self.relabel(path, change)
        elif change.field == "state":
            self.set_state(path, ticket, change)
        else:
            held = ticket.item.upstream.assignees if ticket.item.upstream else ()
            kept = [each for each in held if each not in change.remove]
            self.api.send("PATCH", path, {"assignees": [*kept, *change.add]})

    def reply(self, ticket: Ticket, reply: OutgoingReply) -> Message:
        posted = self.api.send("POST", f"{self._path(ticket)}/comments", {"body": reply.text})
        return reading.messages([posted])[0]

    def _path(self, ticket: Ticket) -> str:
        return f"{self.repository}/issues/{int(ticket.key)}"


def _gathered(pages: Iterator[list[Json]]) -> Iterator[list[Json]]:
    """Several pages as one, since much of the cost of taking one in does not depend on its size."""
    held: dict[int, Json] = {}
    try:
        for listed in pages:
            held |= {each["id"]: each for each in listed}
            if len(held) >= _GATHERED:
                yield [*held.values()]
                held.clear()
    except TryLater:
        yield [*held.values()]
        raise
    if held:
        yield [*held.values()]


def _record(issue: Json) -> Record:
    record = reading.record(reading.only(issue, _KEPT))
    # The reader would take a comma in a name for a separator.
    labels = issue.get("labels") or ()
    record.labels = tuple(each if isinstance(each, str) else each["name"] for each in labels)
    record.stated |= {"labels"}
    record.messages = () if issue.get("comments") == 0 else None
    return record


def _comments(listed: list[Json]) -> Page:
    by_issue: dict[str, list[Json]] = {}
    for each in listed:
        url = each.get("issue_url") or each["pull_request_url"]
        by_issue.setdefault(url.rpartition("/")[2], []).append(each)
    return Page(comments={key: reading.messages(said) for key, said in by_issue.items()})
