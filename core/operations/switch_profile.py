"""Changes a workspace's profile. Decisions stay as they were made."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from triagedesk.core.base.progress import Progress
from triagedesk.core.classify.classifier import Classifier
from triagedesk.core.config import creation, editing, profile
from triagedesk.core.items.taxonomy import Types
from triagedesk.core.workspace.paths import Workspace
from triagedesk.storage import events, learning
from triagedesk.storage.driver import Store


@dataclass(frozen=True, slots=True)
class Switched:
    profile: str
    resuggested: int
    dormant: dict[str, int]
    """Examples of types that the new profile lacks. They teach again if the type comes back."""


@dataclass
class Profiles:
    _store: Store
    _workspace: Workspace
    _types: Types
    _classifier: Classifier
    _reload: Callable[[], None]

    def switch(self, name_or_path: str, progress: Progress | None = None) -> Switched:
        chosen = profile.load(name_or_path, Path.cwd())
        with editing.of(self._workspace) as document:
            document["profile"] = creation.copy_in_profile(self._workspace, name_or_path)
        self._reload()
        events.append(self._store, [("profile", None, {"profile": chosen.name})])
        resuggested = self._classifier.refresh(progress, thorough=True)
        taxonomy = self._types.taxonomy()
        counts = Counter(each.type for each in learning.examples(self._store))
        dormant = {
            name: count for name, count in counts.most_common() if not taxonomy.meant_by(name)
        }
        return Switched(chosen.name, resuggested, dormant)
