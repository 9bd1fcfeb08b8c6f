"""The graph screen's keys for changing entities."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from triagedesk.storage.entities import TYPES, Entity
from triagedesk.tui.kit.actions import Actions, action
from triagedesk.tui.kit.dialogs import Choice

if TYPE_CHECKING:
    from triagedesk.tui.screens.graph import GraphScreen


def _nothing_chosen(editing: "Editing") -> str | None:
    return editing.screen.nothing_chosen()


class Editing(Actions):
    SCOPE = "entity"
    caption = "Editing entities"

    def __init__(self, screen: "GraphScreen") -> None:
        self.screen, self._entities = screen, screen.desk.entities
        self._edits = self._entities.edits

    def _saving(
        self, edit: Callable[[Any], Entity], said: Callable[[Entity], str], walk: bool = False
    ) -> Callable[[Any], None]:
        """What a dialog calls with its answer. With `walk`, the result moves to the centre."""

        def tell(entity: Entity) -> str:
            if walk:
                self.screen.walk_to(entity)
            return said(entity)

        return lambda answer: self.screen.write(partial(edit, answer), tell)

    @action("Add entity", "a")
    def action_add(self) -> None:
        """Add a name that was not found, and link the texts that hold it."""
        add = self._saving(self._edits.add, lambda e: f"Added {e.name} as a {e.type}.", walk=True)
        self.screen.ask("Add an entity", add, "its name", required=True)

    @action("Rename", "r", footer=True, unless=_nothing_chosen)
    def action_rename(self) -> None:
        """Rename the entity. Its old name stays as an alias."""
        old = self.screen.chosen
        edit = partial(self._edits.rename, old)
        rename = self._saving(edit, lambda new: f"Renamed {old.name} to {new.name}.")
        self.screen.ask(f"Rename {old.name}", rename, "its new name", required=True)

    @action("Merge", "m", footer=True, unless=_nothing_chosen)
    def action_merge(self) -> None:
        """Make the entity an alias of another."""
        old, undo = self.screen.chosen, f"{self.screen.key_for('entity.split')} splits it off again"
        edit = partial(self._edits.merge, old)
        merge = self._saving(edit, lambda e: f"Merged {old.name} into {e.name}; {undo}.", walk=True)
        self.screen.pick_entity(f"Merge {old.name} into", merge, without=old)

    @action("Split", "s", unless=_nothing_chosen)
    def action_split(self) -> None:
        """Make one of the entity's aliases an entity of its own."""
        old = self.screen.chosen
        edit = partial(self._edits.split, old)
        split = self._saving(edit, lambda new: f"Split {new.name} off {old.name}.", walk=True)
        aliases = [Choice(name, name) for name in self._entities.aliases([old])[old.id]]
        self.screen.pick(f"Split off {old.name}", aliases, split, f"{old.name} has no aliases")

    @action("Add alias", "A", unless=_nothing_chosen)
    def action_alias(self) -> None:
        """Give the entity another name."""
        edit = partial(self._edits.alias, self.screen.chosen)
        alias = self._saving(edit, lambda entity: f"Added the alias to {entity.name}.")
        self.screen.ask(f"Another name for {self.screen.chosen.name}", alias, required=True)

    @action("Set type", "t", unless=_nothing_chosen)
    def action_type(self) -> None:
        """Change what kind of thing the entity is."""
        edit = partial(self._edits.describe, self.screen.chosen)
        retype = self._saving(edit, lambda e: f"The type of {e.name} is now {e.type}.")
        types = [Choice(name, name) for name in TYPES]
        self.screen.pick(f"Type of {self.screen.chosen.name}", types, retype)

    @action("Describe", "d", unless=_nothing_chosen)
    def action_describe(self) -> None:
        """Write the entity's summary."""
        entity = self.screen.chosen
        edit = partial(self._edits.describe, entity, None)
        describe = self._saving(edit, lambda _: f"Saved the summary of {entity.name}.")
        self.screen.ask(f"What is {entity.name}?", describe, value=entity.summary)

    @action("Hide", "x", footer=True, unless=_nothing_chosen)
    def action_hide(self) -> None:
        """Keep the entity out of the graph and of lists."""
        undo = self.screen.key_for("entity.unhide")
        edit = partial(self._edits.hide, self.screen.chosen)
        self.screen.write(edit, lambda entity: f"Hid {entity.name}; {undo} brings it back.")

    @action("Unhide", "X")
    def action_unhide(self) -> None:
        """Choose a hidden entity and bring it back."""
        edit = partial(self._edits.hide, hidden=False)
        unhide = self._saving(edit, lambda entity: f"{entity.name} is back.")
        hidden = [Choice(each, each.name) for each in self._entities.top(hidden=True, limit=0)]
        self.screen.pick("Bring back", hidden, unhide, "no entity is hidden")
