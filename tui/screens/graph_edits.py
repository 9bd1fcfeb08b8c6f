"""The graph screen's keys for changing entities."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from triagedesk.storage.entities import TYPES, Entity
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice

if TYPE_CHECKING:
    from triagedesk.tui.screens.graph import GraphScreen


def _nothing_chosen(editing: Editing) -> str | None:
    return editing.screen.nothing_chosen()


class Editing:
    SCOPE = "entity"
    caption = "Editing entities"

    def __init__(self, screen: GraphScreen) -> None:
        self.screen = screen
        self._entities = screen.desk.entities
        self._edits = screen.desk.entities.edits

    def _done(self, message: str, centre: Entity | None = None) -> None:
        if centre:
            self.screen.walk_to(centre)
        else:
            self.screen.load()
        self.screen.say(message)

    @action("Add entity", "a")
    def action_add(self) -> None:
        """Add a name that was not found, and link the texts that hold it."""

        def add(name: str) -> None:
            entity = self._edits.add(name)
            self._done(f"Added {entity.name} as a {entity.type}.", entity)

        self.screen.ask("Add an entity", add, placeholder="its name", required=True)

    @action("Rename", "r", footer=True, unless=_nothing_chosen)
    def action_rename(self) -> None:
        """Rename the entity. Its old name stays as an alias."""
        entity = self.screen.chosen

        def rename(name: str) -> None:
            self._done(f"Renamed {entity.name} to {self._edits.rename(entity, name).name}.")

        self.screen.ask(f"Rename {entity.name}", rename, placeholder="its new name", required=True)

    @action("Merge", "m", footer=True, unless=_nothing_chosen)
    def action_merge(self) -> None:
        """Make the entity an alias of another."""
        entity = self.screen.chosen

        def merge(into: Entity) -> None:
            self._edits.merge(entity, into)
            undo = self.screen.key_for("entity.split")
            self._done(f"Merged {entity.name} into {into.name}; {undo} splits it off again.", into)

        self.screen.pick_entity(f"Merge {entity.name} into", merge, without=entity)

    @action("Split", "s", unless=_nothing_chosen)
    def action_split(self) -> None:
        """Make one of the entity's aliases an entity of its own."""
        entity = self.screen.chosen

        def split(alias: str) -> None:
            self._done(f"Split {alias} off {entity.name}.", self._edits.split(entity, alias))

        aliases = self._entities.aliases([entity])[entity.id]
        self._pick(f"Split off {entity.name}", aliases, split, f"{entity.name} has no aliases")

    @action("Add alias", "A", unless=_nothing_chosen)
    def action_alias(self) -> None:
        """Give the entity another name."""
        entity = self.screen.chosen

        def alias(name: str) -> None:
            self._edits.alias(entity, name)
            self._done(f"{entity.name} is also {name}.")

        self.screen.ask(f"Another name for {entity.name}", alias, required=True)

    @action("Set type", "t", unless=_nothing_chosen)
    def action_type(self) -> None:
        """Change what kind of thing the entity is."""
        entity = self.screen.chosen

        def retype(type: str) -> None:
            self._edits.describe(entity, type=type)
            self._done(f"The type of {entity.name} is now {type}.")

        self._pick(f"Type of {entity.name}", list(TYPES), retype)

    @action("Describe", "d", unless=_nothing_chosen)
    def action_describe(self) -> None:
        """Write the entity's summary."""
        entity = self.screen.chosen

        def describe(summary: str) -> None:
            self._edits.describe(entity, summary=summary)
            self._done(f"Saved the summary of {entity.name}.")

        self.screen.ask(f"What is {entity.name}?", describe, value=entity.summary)

    @action("Hide", "x", footer=True, unless=_nothing_chosen)
    def action_hide(self) -> None:
        """Keep the entity out of the graph and of lists."""
        entity = self._edits.hide(self.screen.chosen)
        self._done(f"Hid {entity.name}; {self.screen.key_for('entity.unhide')} brings it back.")

    @action("Unhide", "X")
    def action_unhide(self) -> None:
        """Choose a hidden entity and bring it back."""

        def unhide(name: str) -> None:
            self._edits.hide(self._entities.named(name), hidden=False)
            self._done(f"{name} is back.")

        hidden = [entity.name for entity in self._entities.top(hidden=True, limit=0)]
        self._pick("Bring back", hidden, unhide, "no entity is hidden")

    def _pick(
        self, title: str, names: list[str], then: Callable[[str], None], if_none: str = ""
    ) -> None:
        if names:
            self.screen.pick(title, [Choice(name, name) for name in names], then)
        else:
            self.screen.complain(if_none)
