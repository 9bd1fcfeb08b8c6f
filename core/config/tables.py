"""What all settings tables share, and errors that name the file and the key."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from triagedesk.core.base.errors import UsageError

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Risk = Literal["low", "medium", "high", "critical"]


class Settings(BaseModel):
    """One table of a TOML file. Attribute docstrings become the configuration reference."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


S = TypeVar("S", bound=BaseModel)


def validate(model: type[S], data: dict[str, Any], origin: Path | str) -> S:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = (_problem(origin, each["loc"], each["msg"]) for each in error.errors())
        raise UsageError("\n".join(problems)) from error


def _problem(origin: Path | str, location: tuple[int | str, ...], message: str) -> str:
    message = message.removeprefix("Value error, ")
    message = message.replace("Extra inputs are not permitted", "no such setting")
    message = message.replace("valid tuple", "list").replace("valid dictionary", "table")
    return ": ".join(filter(None, [str(origin), ".".join(map(str, location)), message]))
