"""Reads the TOML files that people edit, with errors that name the file and the line or key."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from triagedesk.core.errors import UsageError

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Risk = Literal["low", "medium", "high", "critical"]


class Settings(BaseModel):
    """One table of a TOML file. Attribute docstrings become the configuration reference."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


S = TypeVar("S", bound=BaseModel)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: TOML must be UTF-8; save it in that encoding") from error
    except tomllib.TOMLDecodeError as error:
        # Escaped, since the cause is often a curly quote or a no-break space that looks right.
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1][:100] if found else ""
        raise UsageError(f"{path}: {error}" + f" in {line!a}" * bool(line)) from error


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
