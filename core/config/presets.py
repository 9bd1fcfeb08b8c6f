"""Ready-made bindings of a role to a coding agent or a local model server."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from triagedesk.core.base.spelling import advice
from triagedesk.core.base.toml import read_toml


@dataclass(frozen=True, slots=True)
class Preset:
    """One table of presets.toml, which explains the fields."""

    defaults: dict[str, Any] = field(default_factory=dict)
    working: list[str] = field(default_factory=list)
    judging: list[str] = field(default_factory=list)
    model: str | None = None
    base_url: str | None = None
    variables: dict[str, str] = field(default_factory=dict)
    home: dict[str, str] = field(default_factory=dict)
    turn: str | None = None
    noise: list[str] = field(default_factory=list)


def named(name: str | None) -> Preset:
    if name is None:
        return Preset()
    if name not in _all():
        raise ValueError(f'there is no preset "{name}"; {advice(name, _all())}')
    return _all()[name]


@cache
def _all() -> dict[str, Preset]:
    tables = read_toml(Path(__file__).with_suffix(".toml"))
    return {name: Preset(**table) for name, table in tables.items()}
