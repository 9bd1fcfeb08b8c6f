"""Finds cue changes that would have avoided a confusion which keeps coming back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from triagedesk.core.classify.arrays import hashed
from triagedesk.core.classify.cues import words
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.classify.reports.accuracy import REPEATED, Advice, Confusion
from triagedesk.core.classify.suggester import Suggester
from triagedesk.storage.learning import Review

MOST_READ = 1500
MOST_CONFUSIONS = 6
PRECISE = 0.8
"""A phrase is offered as a cue when at least this share of the items with it are of the type."""
MISLEADING = 1 / 3
STRONG_FROM = 3


def advise(
    suggester: Suggester, reviews: Sequence[Review], confusions: Sequence[Confusion]
) -> list[Advice]:
    types = suggester.taxonomy.types
    confusions = [each for each in confusions if each.decided in types and each.suggested in types]
    if not confusions:
        return []
    latest = _Reviewed(suggester, reviews[-MOST_READ:])
    unique: dict[tuple[str, str], Advice] = {}
    for confusion in confusions[:MOST_CONFUSIONS]:
        for each in latest.advise(confusion):
            unique.setdefault((each.type, each.phrase), each)
    return list(unique.values())


class _Reviewed:
    def __init__(self, suggester: Suggester, reviews: Sequence[Review]) -> None:
        self._reviews, self._cues, self._names = reviews, suggester.cues, suggester.taxonomy.names
        batch, cue_scores = suggester.read_items([each.item_id for each in reviews])
        self._favourites = cue_scores.shares.argmax(axis=1)
        self._with_phrase, self._spelling = _phrases(batch)
        self._with_cue: dict[int, set[int]] = defaultdict(set)
        for row, cue in zip(cue_scores.found.rows, cue_scores.found.phrases.tolist(), strict=True):
            self._with_cue[cue].add(int(row))

    def advise(self, confusion: Confusion) -> Iterator[Advice]:
        """Only for items that the cues still get wrong, so advice that was taken goes away."""
        pair = (confusion.suggested, confusion.decided)
        wanted = self._names.index(confusion.decided)
        confused = {
            row
            for row, each in enumerate(self._reviews)
            if (each.suggested, each.decided) == pair and self._favourites[row] != wanted
        }
        new = list(self._new_cue(confusion, confused))
        yield from new
        yield from self._false_cue(confusion, confused, least=1 if new else 0.1)

    def _new_cue(self, confusion: Confusion, confused: set[int]) -> Iterator[Advice]:
        name, column = confusion.decided, self._names.index(confusion.decided)
        for key in _commonest(self._with_phrase, confused, self._spelling):
            rows, phrase = self._with_phrase[key], self._spelling[key]
            agreeing = self._decided(rows)[name]
            if agreeing >= PRECISE * len(rows) and self._cues.weight(phrase, column) < 1:
                strong = agreeing == len(rows) >= STRONG_FROM
                cue, target = ("strong cue", "strong_cues") if strong else ("cue", "cues")
                text = (
                    f'Add "{phrase}" as a {cue} for {name}: {agreeing} of the '
                    f"{len(rows)} reviewed items with it were {name}, and "
                    f"{len(rows & confused)} of those were suggested as {confusion.suggested}."
                )
                yield Advice(name, phrase, target, confusion.suggested, name, text)
                return

    def _false_cue(
        self, confusion: Confusion, confused: set[int], least: float
    ) -> Iterator[Advice]:
        name, column = confusion.suggested, self._names.index(confusion.suggested)
        weights = self._cues.weights[:, column]
        cues = {cue: rows for cue, rows in self._with_cue.items() if weights[cue] >= least}
        spelling = {cue: self._cues.phrases[cue, column] for cue in cues}
        for cue in _commonest(cues, confused, spelling):
            rows, phrase = cues[cue], spelling[cue]
            agreeing = self._decided(rows)[name]
            if agreeing <= MISLEADING * len(rows):
                text = (
                    f'Drop "{phrase}" as a cue for {name}: {agreeing} of the {len(rows)} reviewed '
                    f"items with it were {name}, and {len(rows & confused)} were corrected to "
                    f"{confusion.decided}."
                )
                yield Advice(name, phrase, "false_cues", name, confusion.decided, text)
                return

    def _decided(self, rows: set[int]) -> Counter[str]:
        return Counter(self._reviews[row].decided for row in rows)


def _commonest(
    rows_with: Mapping[int, set[int]], confused: set[int], spelling: Mapping[int, str]
) -> list[int]:
    """Phrases that recur among the confused items. Of equals, the longer is the safer cue."""
    hits = {key: len(rows & confused) for key, rows in rows_with.items()}
    least = max(REPEATED, len(confused) // 5)
    recurring = (key for key, count in hits.items() if count >= least)
    return sorted(recurring, key=lambda key: (-hits[key], -len(spelling[key]), spelling[key]))


def _phrases(batch: TextBatch) -> tuple[dict[int, set[int]], dict[int, str]]:
    """The rows that have each uncommon word or pair of them, and the spelling of each."""
    rows_with: dict[int, set[int]] = defaultdict(set)
    spelling: dict[int, str] = {}
    for text in (batch.title, batch.prose):
        informative = ~np.isin(text.stems, np.r_[words.COMMON, words.MARKS])
        pairs = hashed(text.stems[:-1], text.stems[1:])
        both = informative[:-1] & informative[1:]
        for length, keys, usable in ((1, text.stems, informative), (2, pairs, both)):
            starts = np.flatnonzero(usable)
            for start, key, row in zip(
                starts.tolist(), keys[starts].tolist(), text.rows[starts].tolist(), strict=True
            ):
                if rows_with[key] and key not in spelling:
                    spelling[key] = text.quote(start, length)
                rows_with[key].add(row)
    wordy = {key: each for key, each in spelling.items() if _is_wordy(each)}
    return {key: rows_with[key] for key in wordy}, wordy


def _is_wordy(phrase: str) -> bool:
    return 2 < len(phrase) <= 40 and all(word[0].isalpha() for word in phrase.split())
