"""Reads the stored items' upstream state again, when the meaning of a tracker's word changes."""

import json
from dataclasses import dataclass

from triagedesk.core.base.progress import batches
from triagedesk.core.intake import news
from triagedesk.core.intake.news import News
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.core.items.lifecycle import Lifecycle
from triagedesk.core.readers.vocabulary import folded
from triagedesk.storage import items, texts
from triagedesk.storage.item import BY_SOURCE

_APPLIED = "upstream words"
_BATCH = 200


@dataclass
class Restater:
    _lifecycle: Lifecycle
    _interpreter: Interpreter

    def apply_config(self) -> None:
        store, settings = self._lifecycle.store, self._interpreter.settings
        meanings = [*settings.statuses.items(), *settings.priorities.items()]
        applied = map(tuple, json.loads(store.fact(_APPLIED) or "[]"))
        if not (
            changed := {folded(word) for word, _ in set(meanings).symmetric_difference(applied)}
        ):
            return
        words = [word for word in items.upstream_words(store) if folded(word) in changed]
        for batch in batches(items.with_upstream_words(store, words), _BATCH):
            with self._lifecycle.changing() as changes:
                stored = texts.get_many(store, batch)
                for item in items.get_many(store, batch):
                    now = self._interpreter.read(stored[item.id], resolved=item.resolved)
                    # Only what the old meaning closed comes back, and as nobody's regression.
                    back = (
                        item.gate in BY_SOURCE
                        and item.closed_upstream
                        and item.type_by != "history"
                    )
                    back = back and not (now and now.state == "closed")
                    news.follow(store, changes, item, News(now, recurred=back, history=True))
        store.set_fact(_APPLIED, json.dumps(meanings))
