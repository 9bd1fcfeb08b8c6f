"""What a role said, and the verdict that this amounts to."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from triagedesk.core.base.text import one_line, storable
from triagedesk.storage.evidence import Verdict
from triagedesk.storage.observations import Category
from triagedesk.storage.tasks import Kind

LONGEST = 200_000
LONGEST_SUMMARY = 300

Words = Annotated[str, AfterValidator(lambda text: storable(text[:LONGEST]))]

_ALONE = re.compile(r"\**(?:(?:verdict|vote)\**:[* ]*)?([a-z]+)[*.!]*")
"""A verdict on a line of its own, as people and models tend to write one."""
_YES = ("pass", "passed", "ok", "yes", "approve", "approved")
_NO = ("fail", "failed", "no", "reject", "rejected")
_PLAIN: dict[str, Verdict] = {**dict.fromkeys(_YES, "pass"), **dict.fromkeys(_NO, "fail")}
_VERDICTS: dict[Kind, dict[str, Verdict]] = {
    "work": _PLAIN,
    "check": _PLAIN,
    "vote": {**dict.fromkeys(_YES, "yes"), **dict.fromkeys(_NO, "no")},
    "adversary": {"held": "held", "broke": "broke"},
}
CHOICES: dict[Kind, tuple[Verdict, Verdict]] = {
    "work": ("pass", "fail"),
    "check": ("pass", "fail"),
    "vote": ("yes", "no"),
    "adversary": ("held", "broke"),
}


class ReportedObservation(BaseModel):
    model_config = ConfigDict(defer_build=True, str_strip_whitespace=True)

    summary: Words = Field(min_length=1)
    content: Words = ""
    category: Category = "insight"
    tags: list[Words] = Field(default_factory=list, max_length=20)
    confidence: float = Field(default=0.8, ge=0, le=1)


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)

    summary: Words | None = None
    result: Words | None = None
    verdict: Words | None = None
    reproduction: Words | None = None
    observations: list[ReportedObservation] = Field(default_factory=list, max_length=20)


class Judgement(BaseModel):
    """The shape that is asked of a model that judges."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    summary: str
    reproduction: str
    verdict: str


class Unclear(Exception):
    """The reply amounts to no verdict, which is neither a yes nor a no."""


def parse(output: str, kind: Kind) -> Reply:
    """A JSON object, whole or on the last line. Else text, whose last line may be a verdict."""
    text = output.strip()
    before, _, last = text.rpartition("\n")
    fenced = text.removeprefix("```json").removesuffix("```")
    for prose, candidate in (("", fenced), (before, last)):
        if (found := _object(candidate)) and found.keys() & Reply.model_fields.keys():
            try:
                reply = Reply.model_validate(found)
            except ValidationError as error:
                if kind == "work" and "verdict" not in found:
                    break  # the work's own JSON, which happens to share a key
                first = error.errors()[0]
                where = ".".join(map(str, first["loc"]))
                raise Unclear(f"its reply is malformed: {where}: {first['msg']}") from error
            rest = found.keys() - Reply.model_fields.keys()
            return reply.model_copy(
                update={"result": reply.result or _cut(text if rest else prose)}
            )
    alone = _ALONE.fullmatch(last.strip().casefold())
    if kind != "work" and alone and alone[1] in _VERDICTS[kind]:
        return Reply(
            result=before, verdict=alone[1], reproduction=before if kind == "adversary" else ""
        )
    return Reply(result=text)


def verdict(reply: Reply, kind: Kind, implied: bool) -> Verdict:
    """`implied` is whether saying nothing is a pass, as it is for a command that exits with 0."""
    word = (reply.verdict or "").strip().casefold()
    if not word and implied:
        return "pass"
    if word not in _VERDICTS[kind]:
        said = f'"{one_line(word)[:40]}" is no verdict' if word else "no verdict was given"
        raise Unclear(f"{said}; it must be {' or '.join(CHOICES[kind])}")
    if word == "broke" and not (reply.reproduction or "").strip():
        raise Unclear('"broke" needs a reproduction')
    return _VERDICTS[kind][word]


def summary(reply: Reply, kind: Kind) -> str:
    """Work opens with its point, while a check ends with it."""
    lines = [line for line in (reply.result or "").splitlines() if line.strip()]
    line = lines[0 if kind == "work" else -1].lstrip("# ") if lines else ""
    return one_line((reply.summary or line)[: LONGEST_SUMMARY * 4])[:LONGEST_SUMMARY]


def _object(text: str) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    return None


def _cut(text: str) -> str:
    return storable(text[:LONGEST])
