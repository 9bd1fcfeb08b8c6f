"""Changes triagedesk.toml, and keeps its comments and its layout."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import tomlkit

from triagedesk.core.base import atomic_file
from triagedesk.core.workspace import access
from triagedesk.core.workspace.paths import Workspace


@contextmanager
def of(workspace: Workspace) -> Iterator[Any]:
    """Its document, which is written back whole or not at all."""
    config = workspace.config_path.resolve()
    document = tomlkit.parse(config.read_text(encoding="utf-8-sig"))
    yield document
    with atomic_file.replacing(config) as draft:
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
        access.grant(draft, access.group_of(workspace))
        shutil.copymode(config, draft)


def merge(table: Any, values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        if isinstance(value, dict) and key in table:
            merge(table[key], value)
        elif value != {}:
            table[key] = _without_empty_tables(value)


def _without_empty_tables(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: _without_empty_tables(each) for key, each in value.items() if each != {}}
