"""The best model of meaning that is on this machine. A brief never waits for a download."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from triagedesk.core.config.memory import NO_MODEL, MemorySettings

if TYPE_CHECKING:
    from triagedesk.core.memory.embedding import Vectors
    from triagedesk.core.memory.encoder import Encoder


@dataclass(frozen=True)
class Sense:
    name: str
    """Changes with the model, so that what was learned with another is not reused."""
    encode: Callable[[Sequence[str]], Vectors] = field(compare=False)
    contextual: bool


@dataclass
class Senses:
    _settings: MemorySettings = field(default_factory=MemorySettings)
    _root: Path = field(default_factory=Path.cwd)

    @property
    def best(self) -> Sense | None:
        return self.contextual or self.static

    @cached_property
    def _encoder(self) -> Encoder:
        from triagedesk.core.memory.encoder import Encoder

        return Encoder(self._settings, self._root)

    @property
    def contextual(self) -> Sense | None:
        """It may be fetched while a console is open, so it is looked for each time."""
        network = self._encoder.network if self._encoder.on_disk else None
        return Sense(_named(network.folder), network.encode, True) if network else None

    @cached_property
    def static(self) -> Sense | None:
        from triagedesk.core.memory import hub, models

        name = self._settings.model
        if name != NO_MODEL and (folder := models.folder_of(name, self._root)).exists():
            with suppress(hub.Unavailable):
                model = models.find(name, self._root)
                return Sense(_named(folder), lambda texts: model.encode(list(texts)), False)
        return None


def _named(folder: Path) -> str:
    return f"{folder} {max(each.stat().st_mtime_ns for each in folder.iterdir())}"
