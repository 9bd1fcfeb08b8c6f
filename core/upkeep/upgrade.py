"""The part of a migration that needs more than SQL. Each step can be repeated after a kill."""

import logging
from contextlib import suppress

from triagedesk.core.base.errors import StorageError
from triagedesk.core.config.schema import Config
from triagedesk.core.intake.upstream import Interpreter
from triagedesk.core.items.lifecycle import Lifecycle
from triagedesk.core.memory.index import Index
from triagedesk.core.upkeep import old_fields
from triagedesk.core.upkeep.leaks import Leaks
from triagedesk.storage import cursors, originals, upkeep
from triagedesk.storage.driver import Store

log = logging.getLogger(__name__)


def finish(
    store: Store,
    config: Config | None,
    index: Index,
    lifecycle: Lifecycle,
    interpreter: Interpreter,
    leaks: Leaks,
) -> None:
    """`config` is the one that the workspace was last used with, unless it has been edited."""
    log.warning("Upgrading %s. This happens once.", store.path)
    if config:
        start = int(store.fact("rules have read to event") or 0)
        cursors.keep_only(store, "rule", config.rules, start)
    had_originals = originals.pack_old(store)
    leaks.rebuild()
    old_fields.convert(lifecycle, interpreter)
    index.catch_up()
    store.set_fact("upgrading", "")
    if had_originals:
        with suppress(StorageError):  # for want of room, which `doctor` will say
            upkeep.shrink(store)
