"""What running an item's work is handed, from the floors below."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage.driver import Store

if TYPE_CHECKING:
    from triagedesk.core.brief.briefs import Briefs
    from triagedesk.core.config.profile import Profile
    from triagedesk.core.config.schema import Config
    from triagedesk.core.external.trust import Trust
    from triagedesk.core.items.lifecycle import Lifecycle
    from triagedesk.core.items.lookup import Items
    from triagedesk.core.memory.embedding import Embedder
    from triagedesk.core.memory.observations import Observations
    from triagedesk.core.memory.search import Memory
    from triagedesk.core.work.plan.graphs import Graphs
    from triagedesk.core.work.plan.roles import Roles
    from triagedesk.core.work.proof.completion import Completion


@dataclass(frozen=True, slots=True)
class WorkContext:
    store: Store
    workspace: Workspace
    config: Config
    profile: Profile
    trust: Trust
    items: Items
    lifecycle: Lifecycle
    memory: Memory
    embedder: Embedder
    observations: Observations
    briefs: Briefs
    graphs: Graphs
    roles: Roles
    completion: Completion
