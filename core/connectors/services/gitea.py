"""Gitea and Forgejo. They keep no reason for closing, so their usual labels stand in for one."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from triagedesk.core.connectors.api import Api, Params, Refusal
from triagedesk.core.connectors.connector import Change, Rejected, Ticket, require_url
from triagedesk.core.connectors.reading import Json
from triagedesk.core.connectors.services.forge import Forge

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings

_REASONS = {"rejected": ("wontfix", "won't fix"), "duplicate": ("duplicate",)}


class Gitea(Forge):
    SECRETS = ("GITEA_TOKEN",)
    LINKS_DUPLICATES = False
    PAGE: ClassVar[Params] = {"limit": 50}

    @classmethod
    def check(cls, settings: ConnectionSettings) -> str:
        require_url(settings, "https", "http")
        return super().check(settings)

    def open_api(self) -> Api:
        url = f"{self.settings.url or ''}".removesuffix("/api/v1") + "/api/v1"
        headers = {"Authorization": f"token {self.secret}"} if self.secret else {}
        return Api(url, headers, self.stop, "set GITEA_TOKEN to a token that may write issues")

    @cached_property
    def labels(self) -> list[Json]:
        """The repository's own, and those of its organisation if it has one."""
        found = [*super().labels]
        with suppress(Refusal):
            owner = self.settings.target.partition("/")[0]
            found += self.api.every(f"/orgs/{owner}/labels", self.PAGE)
        return found

    def person(self, name: str, ticket: Ticket) -> str:
        """Gitea answers a name that it does not know with a 500."""
        for each in self.api.objects(self.api.get(f"{self.repository}/assignees").data):
            if each["login"].casefold() == name.casefold():
                return str(each["login"])
        raise Rejected(f'"{name}" cannot be assigned there; give their name under mapping.people')

    def relabel(self, path: str, change: Change) -> None:
        added, removed = ([*map(self._id, names)] for names in (change.add, change.remove))
        if added:
            self.api.send("POST", f"{path}/labels", {"labels": added})
        for label in removed:
            self.api.send("DELETE", f"{path}/labels/{label}")

    def _id(self, name: str) -> int:
        for each in self.labels:
            if each["name"].casefold() == name.casefold():
                return int(each["id"])
        raise Rejected(f'{self.settings.target} has no label "{name}"; make it there, then retry')

    def set_state(self, path: str, ticket: Ticket, change: Change) -> None:
        (state,) = change.add
        names = (each["name"] for each in self.labels)
        fitting = [n for n in names if _reason(n) in _REASONS.get(state, ())]
        held = ticket.item.upstream_labels if state == "open" else ()
        outdated = tuple(
            each for each in held if _reason(each) in _REASONS.get(change.remove[0], ())
        )
        self.relabel(path, Change("labels", tuple(fitting[:1]), outdated))
        self.api.send("PATCH", path, {"state": "open" if state == "open" else "closed"})


def _reason(label: str) -> str:
    """One of Gitea's own sets has "Reviewed/Won't Fix"."""
    return label.casefold().rpartition("/")[2]
