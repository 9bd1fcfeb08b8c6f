"""Jira: Cloud, with API 3 and rich text, and Data Center, with API 2 and wiki markup."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import urlsplit

from triagedesk.core.base.errors import Refused
from triagedesk.core.connectors import reading, watermark
from triagedesk.core.connectors.api import Api, Refusal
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
    require_url,
)
from triagedesk.core.connectors.reading import Json
from triagedesk.core.connectors.services import jira_bodies
from triagedesk.core.readers.records import Record
from triagedesk.storage import clock
from triagedesk.storage.messages import Message

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings

_PROJECT = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_ORDER = re.compile(r"""(?is)\border\s+by\b(?:[^"']|"[^"]*"|'[^']*')*$""")
_KEPT = (
    *("summary", "description", "environment", "created", "updated", "duedate", "labels"),
    *("issuetype.name", "priority.name", "resolution.name", "components.name", "project.key"),
    *("versions.name", "fixVersions.name", "parent.key"),
)
_PEOPLE = ("reporter", "assignee")
_FIELDS = ",".join([*(each.partition(".")[0] for each in _KEPT), *_PEOPLE, "status", "comment"])
_PAGE = 100
_LAG, _CHECK_EVERY = timedelta(minutes=5), timedelta(hours=1)


class Jira(Connector):
    SECRETS = ("JIRA_API_TOKEN",)
    FIELDS: ClassVar[Mapping[Aspect, str]] = {
        "type": "issuetype",
        "owner": "components",
        "priority": "priority",
    }
    WRITES = frozenset({"labels", "assignees", "state", "reply", *FIELDS.values()})

    @classmethod
    def check(cls, settings: ConnectionSettings) -> str:
        require_url(settings, "https", "http")
        return settings.target.lower() if _PROJECT.fullmatch(settings.target) else "jira"

    @cached_property
    def _is_cloud(self) -> bool:
        host = urlsplit(self.settings.url or "").hostname or ""
        return bool(os.environ.get("JIRA_EMAIL")) or host.endswith((".atlassian.net", ".jira.com"))

    @cached_property
    def _api(self) -> Api:
        headers = {"Authorization": f"Bearer {self.secret}"} if self.secret else {}
        if self.secret and self._is_cloud:
            pair = f"{os.environ.get('JIRA_EMAIL', '')}:{self.secret}".encode()
            headers = {"Authorization": f"Basic {b64encode(pair).decode()}"}
        url = f"{self.settings.url}/rest/api/{3 if self._is_cloud else 2}"
        return Api(url, headers, self.stop, "set JIRA_API_TOKEN, and for Cloud JIRA_EMAIL too")

    def close(self) -> None:
        self._api.close()

    # Reading

    @cached_property
    def _jql(self) -> str:
        target = self.settings.target
        if _PROJECT.fullmatch(target):
            return f'project = "{target.upper()}"'
        return f"({_ORDER.sub('', target).strip()})"

    def vocabulary(self) -> Mapping[str, list[str]]:
        """Of the projects that the newest issues are in."""
        projects = {self.settings.target.upper()}
        if not _PROJECT.fullmatch(self.settings.target):
            newest = next(self._search(self._jql, {}))
            projects = {each["fields"]["project"]["key"] for each in newest}
        described = [self._api.get(f"/project/{key}").data for key in sorted(projects)]
        listed = {
            "issuetype": [each for project in described for each in project.get("issueTypes", ())],
            "components": [each for project in described for each in project.get("components", ())],
            "priority": self._api.objects(self._api.get("/priority").data),
        }
        return {field: [each["name"] for each in values] for field, values in listed.items()}

    def pull(self, cursor: Cursor) -> Iterator[Page]:
        """Jira shows each account different issues, so each has its own place in the list."""
        # This also fails for a token that has expired, with which a search would just find nothing.
        account = self.account() if self.secret else ""
        if not account and any(cursor):
            raise Refused("it was synced with a token, and you have none; set JIRA_API_TOKEN")
        others = [each for name, each in cursor.items() if name != account]
        known = min((each["issues"].get("since", "") for each in others), default="")
        own = cursor.setdefault(account, {"issues": {"since": known} if known else {}, "open": []})
        versions: set[tuple[str, str]] = set()

        def page(issues: list[Json]) -> Page:
            unseen = [e for e in issues if (e["id"], e["fields"]["updated"]) not in versions]
            versions.update((each["id"], each["fields"]["updated"]) for each in unseen)
            own["open"] = sorted({*own["open"], *(each["id"] for each in unseen if _is_open(each))})
            return reading.page({each["id"]: each for each in unseen}, self._record)

        if watermark.is_due(own, _CHECK_EVERY):
            yield from map(page, self._search(f"{self._jql} AND statusCategory != Done", {}))
            listed = {key for key, _ in versions}
            hidden = {key for each in others for key in each["open"]}.difference(own["open"])
            own["checked"] = clock.now()
            if listed:  # or else the account may have lost the whole project
                own["open"] = sorted(listed)
                yield Page(open_keys=listed | hidden)
        place, jql = own["issues"], self._jql
        if "since" in place:
            # A date would be read in the account's time zone, and a span is not.
            span = datetime.now(UTC) - clock.moment(place["since"])
            jql += f" AND updated >= -{max(span, _LAG) // timedelta(minutes=1) + 2}m"
            place.pop("next", None)  # only the first listing is the same query each time
        yield from map(page, watermark.resumed(place, lambda: self._search(jql, place)))

    def _search(self, jql: str, place: Cursor) -> Iterator[list[Json]]:
        asked = {"jql": f"{jql} ORDER BY created DESC", "fields": _FIELDS, "maxResults": _PAGE}
        path = "/search/jql" if self._is_cloud else "/search"
        while True:
            answer = self._api.get(path, asked | place.get("next", {}))
            issues = self._api.objects(answer.data["issues"])
            watermark.note(place, answer.at, (each["fields"]["updated"] for each in issues))
            if following := _following(answer.data):
                place["next"] = following
            else:
                place.pop("next", None)
                watermark.advance(place, _LAG)
            yield issues
            if not following:
                return

    def fetch(self, key: str) -> Record:
        try:
            return self._record(self._api.get(f"/issue/{int(key)}", {"fields": _FIELDS}).data)
        except Refusal as refusal:
            raise Gone("deleted") if refusal.status == 404 else refusal from None

    def _record(self, issue: Json) -> Record:
        given = issue["fields"]
        fields = reading.only(given, _KEPT)
        fields |= {role: {"displayName": _name(given.get(role))} for role in _PEOPLE}
        fields["status"] = reading.only(given["status"], ["name", "statusCategory.key"])
        # The site as we know it, whatever address a proxy has left in the reply.
        own = f"{self.settings.url}/rest/api/2/issue/{issue['id']}"
        record = reading.record(
            {"id": issue["id"], "key": issue["key"], "self": own, "fields": fields}
        )
        if components := given.get("components"):  # a name may have a comma in it
            record.fields["components"] = "\n".join(each["name"] for each in components)
        held = given.get("comment") or {}
        comments = held.get("comments", [])
        is_cut = held.get("total", 0) > len(comments)
        record.messages = tuple(self._comments(issue["id"]) if is_cut else _messages(comments))
        return record

    def replies(self, ticket: Ticket) -> list[Message]:
        return self._comments(ticket.key)

    def _comments(self, key: str) -> list[Message]:
        found: list[Json] = []
        while True:
            asked = {"startAt": len(found), "maxResults": _PAGE}
            page = self._api.get(f"/issue/{int(key)}/comment", asked).data
            found += page["comments"]
            if not page["comments"] or len(found) >= page["total"]:
                return _messages(found)

    # Writing

    def account(self) -> str:
        return _name(self._myself)

    @cached_property
    def _myself(self) -> Json:
        found: Json = self._api.get("/myself").data
        return found

    def person(self, name: str, ticket: Ticket) -> str:
        return _name(self._user(name, ticket))

    def _user(self, name: str, ticket: Ticket) -> Json:
        if name == self.account():
            return self._myself
        if not self._is_cloud:
            return {"name": name}
        asked = {"query": name, "issueId": ticket.key}
        found = self._api.objects(self._api.get("/user/assignable/search", asked).data)
        # A search also finds Anne for Ann, and hides most people's addresses.
        exact = [each for each in found if "@" in name or _name(each).casefold() == name.casefold()]
        if len(exact) != 1:
            cause = "several people" if exact else "nobody who can be assigned"
            raise Rejected(f'"{name}" is {cause} there; give their address under mapping.people')
        return exact[0]

    def update(self, ticket: Ticket, change: Change) -> None:
        path = f"/issue/{int(ticket.key)}"
        if change.field == "assignees":
            key = "accountId" if self._is_cloud else "name"
            user = self._user(change.add[0], ticket)[key] if change.add else None
            self._api.send("PUT", f"{path}/assignee", {key: user})
        elif change.field == "state":
            offered = self._api.get(f"{path}/transitions", {"expand": "transitions.fields"}).data
            move = jira_bodies.transition(offered["transitions"], change.add[0])
            # A closed issue may be frozen, so its link is changed while it is open.
            if change.original and change.add == ("duplicate",):  # a repeat adds nothing
                self._api.send(
                    "POST", "/issueLink", jira_bodies.duplicates(ticket.key, change.original)
                )
            self._api.send("POST", f"{path}/transitions", move)
            if change.original and change.add == ("open",):
                self._unlink(path, change.original)
        else:
            self._api.send("PUT", path, jira_bodies.edit(change))

    def _unlink(self, path: str, original: str) -> None:
        issue = self._api.get(path, {"fields": "issuelinks"}).data
        for link in issue["fields"].get("issuelinks", ()):
            if jira_bodies.original_in(link) == original:
                self._api.send("DELETE", f"/issueLink/{int(link['id'])}")

    def reply(self, ticket: Ticket, reply: OutgoingReply) -> Message:
        body = jira_bodies.document(reply.text) if self._is_cloud else reply.text
        posted = self._api.send("POST", f"/issue/{int(ticket.key)}/comment", {"body": body})
        return _messages([posted])[0]


def _following(page: Json) -> dict[str, Any]:
    """Cloud's pages can be short or empty before the last."""
    if token := page.get("nextPageToken"):
        return {"nextPageToken": token}
    reached = page.get("startAt", 0) + len(page["issues"])
    return {"startAt": reached} if page["issues"] and reached < page.get("total", 0) else {}


def _is_open(issue: Json) -> bool:
    return bool(issue["fields"]["status"]["statusCategory"]["key"] != "done")


def _name(user: Json | None) -> str:
    """One name for a person, wherever they appear. Cloud has no user names."""
    name = str(user.get("name") or user.get("displayName") or "") if user else ""
    return " ".join(re.split(r"[\s,;]+", name))  # or "Doe, Jane" would be two assignees


def _messages(comments: list[Json]) -> list[Message]:
    def named(comment: Json) -> Json:
        author = comment.get("author") or {}
        return comment | {
            "author": {"name": _name(author), "accountType": author.get("accountType")}
        }

    return reading.messages(list(map(named, comments)))
