"""A profile is a taxonomy as TOML: its types, how to recognise each, and where each one goes."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveFloat, field_validator, model_validator

from triagedesk import profiles
from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.toml import read_toml
from triagedesk.core.config.tables import Name, Risk, Settings, validate
from triagedesk.core.config.vocabulary import BriefVocabulary
from triagedesk.core.config.work import WorkProfile
from triagedesk.storage.texts import Kind

Phrases = tuple[Name, ...]
OneOrMore = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]

FOLDER = Path(profiles.__file__).parent
CUE_SETS = FOLDER / "parts" / "cues"
CUE_LISTS = ("strong_cues", "cues", "weak_cues", "counter_cues", "false_cues")
_ADDED_UP = (*CUE_LISTS, "examples", "warning_signs", "false_alarms", "labels")
DUE_HOURS: dict[Risk, float] = {"critical": 4, "high": 24, "medium": 72, "low": 168}


class ItemType(Settings):
    """One [types.NAME] table of a profile."""

    description: str = ""
    """One line that tells an operator when to choose this type."""
    owner: Name = "triage"
    """The role or team that gets these items until decisions teach otherwise."""
    stage: Name = "intake"
    """Where in the team's process these items belong."""
    chain: tuple[Name, ...] = ()
    """The roles that work on an item, in order. Left out, it is the owner alone."""
    parallel: tuple[Name, ...] = ()
    """Roles that work beside the chain."""
    action: Name = "clarify"
    """The first thing to do."""
    risk: Risk = "medium"
    """How carefully it is worked, and its priority where nobody has given one."""
    requires_approval: bool = False
    """Work waits for a person's approval, and the type is never accepted automatically."""
    needs_check: bool = False
    """It is a fix or an action, so it takes a check, a vote or a person to complete it."""
    strong_cues: Phrases = ()
    """Phrases that nearly settle it."""
    cues: Phrases = ()
    """Phrases that point to this type."""
    weak_cues: Phrases = ()
    """Phrases that only tip the balance."""
    counter_cues: Phrases = ()
    """Phrases that speak against this type."""
    false_cues: Phrases = ()
    """Phrases that count for nothing, nor do the cues inside them: "scroll down" is no outage."""
    examples: tuple[str, ...] = ()
    """A few typical sentences, which are matched by meaning."""
    warning_signs: tuple[str, ...] = ()
    """Sentences in a reporter's words. An item like them, or with this type's cues, is given
    medium or high risk even when another type is suggested."""
    false_alarms: tuple[str, ...] = ()
    """Sentences that sound like the warning signs and are harmless."""
    labels: Phrases = ()
    """What trackers call this type. Such a label is evidence for it, and `teach` reads it so."""
    kinds: tuple[Kind, ...] = ()
    """Kinds of item that are usually of this type, such as "alert"."""
    emphasis: float = Field(default=1, gt=0, le=10)
    """Scales all of this type's cues. Lower it where they are manners of speech, not topics."""
    bias: float = Field(default=0, ge=-10, le=10)
    """A head start before any cue is read; one plain cue in the body is worth 1 to 2."""

    @property
    def is_described(self) -> bool:
        """Whether anything but its name tells how to recognise it."""
        return bool(self.strong_cues or self.cues or self.examples)

    @model_validator(mode="before")
    @classmethod
    def _owner_works_alone(cls, data: Any) -> Any:
        if isinstance(data, dict) and not data.get("chain"):
            owner = data.get("owner", cls.model_fields["owner"].default)
            return {**data, "chain": [owner]} if isinstance(owner, str) else data
        return data


class Profile(Settings):
    """The top level of a profile, with everything that it extends folded in."""

    name: str
    """Shown in the console. Left out, it is the file's name."""
    description: str = ""
    """What kind of team this profile is for."""
    stages: tuple[Name, ...] = ()
    """The team's stages in order. When given, each type's stage must be one of them."""
    types: dict[Name, ItemType] = Field(min_length=1)
    """The taxonomy."""
    due_hours: dict[Risk, PositiveFloat] = DUE_HOURS
    """Hours from arrival in which to triage, by priority: "critical" is urgent, "medium" normal."""
    brief: BriefVocabulary = Field(default_factory=BriefVocabulary)
    """The vocabulary from which briefs are written."""
    work: WorkProfile = Field(default_factory=WorkProfile)
    """Task graphs and other defaults for work."""

    @field_validator("due_hours")
    @classmethod
    def _every_risk_is_due(cls, given: dict[Risk, float]) -> dict[Risk, float]:
        return DUE_HOURS | given

    @model_validator(mode="after")
    def _stages_exist(self) -> Self:
        for name, each in self.types.items():
            if self.stages and each.stage not in self.stages and "stage" in each.model_fields_set:
                raise ValueError(
                    f'types.{name}.stage: "{each.stage}" is not among the stages '
                    f"({', '.join(self.stages)}); use one of those or add it to `stages`"
                )
        return self


class _Inheritance(Settings):
    extends: OneOrMore = ()
    drop: OneOrMore = ()


class _CueSets(Settings):
    like: OneOrMore = ()


def built_in() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def cue_sets() -> list[str]:
    return sorted(path.stem for path in CUE_SETS.glob("*.toml"))


def is_file_name(name_or_path: str) -> bool:
    return name_or_path.lower().endswith(".toml")


def load(name_or_path: str, root: Path) -> Profile:
    """A built-in profile by its name, or a TOML file by its path from `root`."""
    path = locate(name_or_path, root)
    return _read(path) if is_file_name(name_or_path) else _read_built_in(path)


def _read(path: Path) -> Profile:
    return validate(Profile, {"name": path.stem} | _unfold(path, ()), path)


_read_built_in = cache(_read)


def locate(name_or_path: str, root: Path) -> Path:
    own = (root / name_or_path).expanduser() if is_file_name(name_or_path) else None
    path = own or FOLDER / f"{name_or_path}.toml"
    if not path.is_file():
        raise UsageError(
            f"{own or name_or_path}: no such profile; "
            f"name a .toml file or one of {', '.join(built_in())}"
        )
    return path.resolve()


def _unfold(path: Path, heirs: tuple[Path, ...]) -> dict[str, Any]:
    """The file's tables laid over those of the files that it extends."""
    if path in heirs:
        circle = " -> ".join(each.name for each in (*heirs, path))
        raise UsageError(f"{heirs[-1]}: extends: a profile cannot extend itself ({circle})")
    own = read_toml(path)
    keys = {key: own.pop(key) for key in _Inheritance.model_fields if key in own}
    inheritance = validate(_Inheritance, keys, path)
    merged: dict[str, Any] = {}
    for parent in inheritance.extends:
        try:
            found = locate(parent, path.parent)
        except UsageError as error:
            raise UsageError(f"{path}: extends: {error}") from error
        merged = _overlay(merged, _unfold(found, (*heirs, path)))
    merged.pop("name", None)
    for name in inheritance.drop:
        if name not in merged.get("types", {}):
            raise UsageError(f'{path}: drop: "{name}" is not an inherited type; remove it')
        del merged["types"][name]
    types = own.get("types")
    for name, table in types.items() if isinstance(types, dict) else ():
        if isinstance(table, dict):
            own["types"][name] = _with_cue_sets(table, f"{path}: types.{name}")
    merged = _overlay(merged, own)
    _check_needs(own, merged, path)
    return merged


def _check_needs(own: dict[str, Any], merged: dict[str, Any], path: Path) -> None:
    """Only a file's own keys: inherited ones may be for types that it dropped or never had."""
    brief, types = own.get("brief"), merged.get("types")
    needs = brief.get("needs") if isinstance(brief, dict) else None
    for name in needs if isinstance(needs, dict) and isinstance(types, dict) else ():
        if name not in merged["types"]:
            known = ", ".join(merged["types"])
            raise UsageError(f"{path}: brief.needs.{name}: no such type; use one of {known}")


def _with_cue_sets(table: dict[str, Any], origin: str) -> dict[str, Any]:
    """A type's table laid over the built-in cue sets that its `like` names."""
    like = validate(_CueSets, {"like": table.pop("like", ())}, origin).like
    merged: dict[str, Any] = {}
    for name in like:
        if name not in cue_sets():
            raise UsageError(
                f'{origin}.like: no cue set is called "{name}"; use one of {", ".join(cue_sets())}'
            )
        merged = _overlay(merged, read_toml(CUE_SETS / f"{name}.toml"))
    return _overlay(merged, table)


def _overlay(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    """Tables merge, cues and examples add up, and anything else is replaced.

    A phrase that is listed again leaves the list it was in, which is how its weight is changed.
    """
    merged = dict(below)
    relisted = [cue for key in CUE_LISTS if isinstance(above.get(key), list) for cue in above[key]]
    for key in CUE_LISTS:
        if relisted and isinstance(merged.get(key), list):
            merged[key] = [cue for cue in merged[key] if cue not in relisted]
    for key, value in above.items():
        old = merged.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            merged[key] = _overlay(old, value)
        elif key in _ADDED_UP and isinstance(old, list) and isinstance(value, list):
            merged[key] = old + value
        else:
            merged[key] = value
    return merged
