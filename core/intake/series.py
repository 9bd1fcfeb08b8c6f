"""What is remembered of one alert between its notices, as names of its item.

| Key        | Holds                                                                     |
|------------|---------------------------------------------------------------------------|
| KEY        | The digest of its last notice, and the latest time that any has given     |
| KEY@MARK   | That this notice has been seen                                            |
| KEY@START  | That this firing has been counted, and by what time if not by this one    |
| KEY@turned | Who last opened or closed it, when that was sent, and the time it gave    |
| KEY@said   | The words of its last notice, which its item may not show                 |
| KEY@is     | The key under which all this is kept, if another sender told of it first  |
| ~series:…  | Its labels, by which a second sender's notice finds it                    |
"""

from collections.abc import Mapping
from typing import NamedTuple

from triagedesk.core.intake.arrivals import Arrival, fingerprint
from triagedesk.core.intake.drafts import Drafts
from triagedesk.core.intake.notices import AlertNotice, believable
from triagedesk.storage.identities import Identity
from triagedesk.storage.texts import Text

_NEVER_EXTERNAL = ("alertname", "severity", "instance", "job", "namespace", "pod", "service")
_FINGERPRINTED = "+"


class Turn(NamedTuple):
    by: str
    """The key that its sender uses. Empty once a second sender has dated the same firing."""
    sent_at: float
    at: str


def keys(arrival: Arrival) -> list[str]:
    notice = AlertNotice.of(arrival)
    marks = (notice.mark, notice.at, "turned", "said", "is")
    labelled = [_hint(arrival.record.series)] if arrival.record.series else []
    return [arrival.key, *(f"{arrival.key}@{mark}" for mark in marks), *labelled]


class Series:
    def __init__(self, drafts: Drafts, key: str, number: int) -> None:
        self._drafts, self.key, self.number = drafts, key, number
        last = next(iter(drafts.named(key)), None)
        self.last_digest = last and last.digest
        self.latest = believable(last.updated_at) if last else None

    @classmethod
    def find(cls, drafts: Drafts, arrival: Arrival) -> "Series | None":
        for name in drafts.named(arrival.key):
            return cls(drafts, name.key, name.item_id)
        known = next(iter(drafts.named(f"{arrival.key}@is")), None)
        if not (twin := known or _twin(drafts, arrival)):
            return None
        drafts.names_of(twin.item_id)  # they were not looked up with the batch's own
        return cls(drafts, twin.updated_at or "", twin.item_id)

    def meets(self, arrival: Arrival) -> bool:
        """Whether this is the first that a second sender has told of it."""
        alias = f"{arrival.key}@is"
        if is_first := arrival.key != self.key and not self._drafts.named(alias):
            self._drafts.name(alias, self.number, "", self.key)
        return is_first

    def has_seen(self, notice: AlertNotice) -> bool:
        return bool(self._get(notice.mark))

    def remember(self, notice: AlertNotice, at: str | None) -> None:
        """`latest` stays what it was before this notice."""
        drafts, arrival = self._drafts, notice.arrival
        drafts.name(self.key, self.number, arrival.digest, max(at or "", self.latest or "") or None)
        self._put(notice.mark, arrival.digest)
        if labels := arrival.record.series:
            known = any(each.item_id == self.number for each in drafts.named(_hint(labels)))
            if arrival.record.fingerprinted or not known:
                drafts.name(_hint(labels), self.number, " ".join(sorted(_marks(arrival))), self.key)

    def counted_as(self, at: str) -> str | None:
        """The time under which the firing that began then has been counted, if it has."""
        name = self._get(at)
        return at if at == self.latest else name and (name.updated_at or at)

    def count(self, at: str, under: str | None = None) -> None:
        self._put(at, "", under)

    @property
    def turned(self) -> Turn:
        if not (name := self._get("turned")):
            return Turn("", 0, "")
        sent_at, _, at = (name.updated_at or "").partition(" ")
        return Turn(name.digest, float(sent_at), at)

    def turn(self, turn: Turn) -> None:
        self._put("turned", turn.by, f"{turn.sent_at} {turn.at}")

    def says_anew(self, text: Text, shown: Text) -> bool:
        """Whether these words differ from those of its last notice."""
        said, words = self._get("said"), _words(text)
        self._put("said", words)
        return words != (said.digest if said else _words(shown))

    def _get(self, mark: str) -> Identity | None:
        return next(iter(self._drafts.named(f"{self.key}@{mark}")), None)

    def _put(self, mark: str, digest: str, when: str | None = None) -> None:
        self._drafts.name(f"{self.key}@{mark}", self.number, digest, when)


def _twin(drafts: Drafts, arrival: Arrival) -> Identity | None:
    """Prometheus lists an alert without the external labels that it adds for Alertmanager.

    So one with a fingerprint is one without, if it has all of its labels and no third could be.
    """
    if not (labels := arrival.record.series):
        return None
    own, found = _marks(arrival), []
    for name in drafts.named(_hint(labels)):
        theirs = set(name.digest.split())
        if _FINGERPRINTED in own ^ theirs and (own <= theirs or theirs <= own):
            found.append(name)
    return found[0] if len(found) == 1 else None


def _hint(labels: Mapping[str, str]) -> str:
    return f"~series:{fingerprint(*map(labels.get, _NEVER_EXTERNAL), size=8)}"


def _marks(arrival: Arrival) -> set[str]:
    labels = {fingerprint(*pair, size=4) for pair in arrival.record.series.items()}
    return labels | {_FINGERPRINTED} if arrival.record.fingerprinted else labels


def _words(text: Text) -> str:
    return fingerprint(text.title, text.body)
