"""The readiness gate, F = D^I x A: completeness, the profile's strictness, and approval."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.items import completeness
from triagedesk.storage import briefs
from triagedesk.storage.driver import Store
from triagedesk.storage.item import HANDLED_AS
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.config.profile import Profile
    from triagedesk.core.config.schema import Config

_DESCRIBING = ("subject", "detail", "objective", "requirements", "must_have")


@dataclass
class Readiness:
    _store: Store
    _config: Config
    _profile: Profile

    def completeness(self, text: Text, type: str, item_id: int | None = None) -> float:
        """D. Given an item, the answers in its brief count too."""
        substance, unmet = self.measure(text, type, item_id)
        return completeness.degree(substance, len(unmet))

    def enough(self, completeness: float, risk: str) -> bool:
        return bool(completeness ** self.strictness(risk) >= self.threshold)

    def strictness(self, risk: str) -> float:
        return self._profile.brief.strictness_for(HANDLED_AS[risk])

    @property
    def threshold(self) -> float:
        return self._config.brief.threshold

    def measure(self, text: Text, type: str, item_id: int | None) -> tuple[float, list[str]]:
        needs = self._profile.brief.needs.get(type, ())
        last = briefs.latest(self._store, item_id) if item_id else None
        if last is None:
            return completeness.substance(text), completeness.unmet(text, needs)
        told = {each["topic"]: each["answer"] for each in json.loads(last.brief)["answers"]}
        told |= {field: new for field, _, new in json.loads(last.edits) if new}
        # Only these say what the work is. A default for the version, say, names nothing.
        described = " ".join(told.get(topic, "") for topic in _DESCRIBING)
        unmet = completeness.unmet(text, [need for need in needs if need not in told])
        if told and unmet == ["expected"] and "expected" in completeness.needless(text):
            unmet = []  # it was never asked, so it must not be what holds the item back
        return completeness.substance(text, described), unmet
