"""The work that is too slow for a key or a command: learning, linking and encoding.

All of it is owed in the file. The worker does it, and so does anyone who cannot wait for one.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import counted
from triagedesk.storage import entities_mentions, items
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.config.schema import Config
    from triagedesk.core.entities.entities import Entities
    from triagedesk.core.operations.encoding import Encoding
    from triagedesk.core.operations.follow_up import FollowUp
    from triagedesk.core.workspace.worker import BackgroundWorker


@dataclass(frozen=True, slots=True)
class Outstanding:
    encoder: Literal["on", "off", "unavailable"]
    problem: str | None
    items: int
    encoded: int
    to_review: int
    """Encoded items whose suggestion or duplicate mark has yet to follow."""
    to_link: int
    """Texts whose entities have yet to be found."""
    to_learn: bool
    """Whether the suggestions have yet to follow the latest decisions."""
    worker: bool
    """Whether one is running."""

    def __str__(self) -> str:
        encoding = f"{self.encoded:,} of {counted(self.items, 'item')} encoded"
        parts = [
            {
                "on": encoding,
                "off": "The encoder is off",
                "unavailable": f"{encoding}; the encoder is not available ({self.problem})",
            }[self.encoder]
        ]
        parts += [f"{self.to_review:,} to look at again"] if self.to_review else []
        parts += [f"{counted(self.to_link, 'text')} to link to entities"] if self.to_link else []
        parts += ["decisions to learn from"] if self.to_learn else []
        behind = len(parts) > 1 or (self.encoder == "on" and self.encoded < self.items)
        hint = "the worker is on it" if self.worker else "`triagedesk catch-up` finishes it"
        return ", ".join(parts) + (f"; {hint}" if behind else "")


@dataclass
class CatchUp:
    _store: Store
    _config: Config
    _worker: BackgroundWorker
    _entities: Entities
    _follow_up: FollowUp
    _encoding: Encoding
    _after_intake: Callable[[Progress | None], None]

    def outstanding(self) -> Outstanding:
        """It loads no model."""
        store = self._store
        is_on = self._config.memory.has_encoder
        problem = self._encoding.problem() if is_on else None
        encoded, to_review = self._encoding.counts() if is_on else (0, 0)
        return Outstanding(
            "unavailable" if problem else "on" if is_on else "off",
            problem,
            items.count_all(store),
            encoded,
            to_review,
            entities_mentions.queue_length(store),
            self._follow_up.is_owed(),
            self._worker.is_running(),
        )

    def finish(self, progress: Progress | None = None) -> Outstanding:
        """Does all of it before it returns, but for items that a console's cursor is on."""
        self._after_intake(progress)
        self._follow_up.learn(progress)
        self._entities.link_all(progress)
        self._encoding.run(progress)
        return self.outstanding()

    def delegate(self) -> bool:
        """Hands the worker whatever is owed. False if nothing is, or there can be no worker."""
        is_owed = (
            self._follow_up.is_owed()
            or entities_mentions.queue_length(self._store)
            or (self._encoding.is_behind() and self._encoding.is_wanted())
        )
        return bool(is_owed) and self._worker.summon()
