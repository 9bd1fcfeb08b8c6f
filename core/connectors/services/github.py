"""GitHub's REST API, at github.com or an Enterprise server."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import quote, urlsplit

from triagedesk.core.connectors.api import Api, ApiReply, Params, Refusal
from triagedesk.core.connectors.connector import Change, Gone, Rejected, Ticket, require_url
from triagedesk.core.connectors.reading import Json
from triagedesk.core.connectors.services.forge import Forge

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings

_PUBLIC = "https://api.github.com"
_REASONS = {"open": "reopened", "done": "completed", "rejected": "not_planned"}
_ANONYMOUS_EVERY_S = 300
"""With no token there are 60 requests an hour."""


class GitHub(Forge):
    SECRETS = ("GH_TOKEN", "GITHUB_TOKEN")
    PAGE: ClassVar[Params] = {"per_page": 100}
    COMMENTS: ClassVar[Params] = {"sort": "updated", "direction": "asc"}
    PACE_S = 1.0

    @classmethod
    def check(cls, settings: ConnectionSettings) -> str:
        if settings.url:
            require_url(settings, "https", "http")
        return super().check(settings)

    @classmethod
    def usual_secret_command(cls, settings: ConnectionSettings) -> list[str]:
        host = urlsplit(settings.url or _PUBLIC).netloc.removeprefix("api.")
        return ["gh", "auth", "token", "--hostname", host]

    def open_api(self) -> Api:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if self.secret:
            headers["Authorization"] = f"Bearer {self.secret}"
        else:
            self.every_s = _ANONYMOUS_EVERY_S
        advice = "set GH_TOKEN to a token for this repository, or run `gh auth login`"
        return Api(self.settings.url or _PUBLIC, headers, self.stop, advice, self.PACE_S)

    def following(self, query: Params, answer: ApiReply) -> Params | None:
        """Comments go on from the last one's time: pages shift with an edit, and run out."""
        times = [each["updated_at"] for each in answer.data]
        by_time = query.get("sort") == "updated" and times == sorted(times)
        if by_time and times and times[-1] > query.get("since", ""):
            return {**self.PAGE, **self.COMMENTS, "since": times[-1]}
        return answer.next

    def issue(self, key: str) -> Json:
        """The address of one that was transferred leads to another repository."""
        issue = super().issue(key)
        home = issue.get("repository_url") or self.repository
        is_here = home.casefold().endswith(self.repository.casefold()) or home == self._renamed
        if not is_here or str(issue["number"]) != key:
            raise Gone("transferred")
        return issue

    @cached_property
    def _renamed(self) -> str:
        return str(self.api.get(self.repository).data["url"])

    def relabel(self, path: str, change: Change) -> None:
        """One by one, since a PATCH would replace those that someone has just added."""
        if change.add:
            self.api.send("POST", f"{path}/labels", {"labels": change.add})
        for name in change.remove:
            if name in (".", ".."):  # as a path, that would mean all labels
                raise Rejected(f'the label "{name}" can only be taken off at GitHub')
            try:
                self.api.send("DELETE", f"{path}/labels/{quote(name, safe='')}")
            except Refusal as refusal:
                if refusal.status != 404:
                    raise

    def set_state(self, path: str, ticket: Ticket, change: Change) -> None:
        (state,) = change.add
        body: Json = {"state": "open" if state == "open" else "closed"}
        body["state_reason"] = _REASONS.get(state, state)
        if change.original and state == "duplicate":
            with suppress(Gone):
                body["duplicate_issue_id"] = self.issue(change.original)["id"]
        self.api.send("PATCH", path, body)
