"""What a reply can start from: a saved one, the brief's open questions, or one that was undone."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parseaddr
from functools import partial
from typing import TYPE_CHECKING

from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.spelling import advice
from triagedesk.core.base.text import one_line
from triagedesk.storage import outbox
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item

if TYPE_CHECKING:
    from triagedesk.core.brief.briefs import Briefs
    from triagedesk.core.config.schema import Config


@dataclass
class Replies:
    _store: Store
    _config: Config
    _briefs: Briefs

    def saved(self, name: str) -> Callable[[Item], str]:
        """Gives its text for an item."""
        if name not in (known := self._config.replies):
            hint = advice(name, known) if known else "add some under [replies] in triagedesk.toml"
            raise UsageError(f'there is no saved reply "{name}"; {hint}')
        return partial(_filled, known[name])

    def questions(self, item: Item) -> str:
        """Empty if there is nothing to ask."""
        return self._briefs.reply(item.id) if self._briefs.of(item.id) else ""

    def drafts(self, item: Item) -> dict[str, str]:
        """By what each is, the likeliest first."""
        earlier = [e for e in outbox.of_item(self._store, item.id) if e.field == outbox.REPLY]
        unsent = earlier[-1].text if earlier and earlier[-1].status == "cancelled" else ""
        saved = {name: _filled(text, item) for name, text in self._config.replies.items()}
        found = {"the cancelled reply": unsent, "the open questions": self.questions(item), **saved}
        return {name: text for name, text in found.items() if text}


def _filled(text: str, item: Item) -> str:
    author = item.author or ""
    if item.kind == "mail":
        author = next(filter(None, parseaddr(author)), "")
    values = {"author": one_line(author)[:80], "ref": item.ref or f"#{item.id}"}
    return re.sub(r"\{(author|ref)\}", lambda found: values[found[1]], text).strip()
