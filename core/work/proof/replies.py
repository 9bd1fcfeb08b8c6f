"""What a role said, and the verdict that this amounts to."""

import re
from collections.abc import Collection, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from triagedesk.core.base.text import one_line, storable
from triagedesk.core.work.proof import envelopes, non_results, statements, suites, wording
from triagedesk.core.work.proof.statements import Statement
from triagedesk.storage.evidence import Verdict
from triagedesk.storage.observations import Category
from triagedesk.storage.tasks import Kind

LONGEST = 200_000
LONGEST_SUMMARY = 300

Words = Annotated[str, AfterValidator(lambda text: storable(text[:LONGEST]))]

_THOUGHTS = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_EMPTY_FENCE = re.compile(r"```\w*\s*```\s*\Z")
_SENTENCE = re.compile(r"[^\W\d]\S* .*\w[)\"']?[.?]")
CHOICES: dict[Kind, tuple[Verdict, Verdict]] = {
    "work": ("pass", "fail"),
    "check": ("pass", "fail"),
    "confirm": ("pass", "fail"),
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


def parse(
    output: str, kind: Kind, quoted: Collection[str] = (), aside: str = "", tested: bool = False
) -> Reply:
    """Reads text, JSON or both. A failure that is stated anywhere becomes the reply's verdict.

    `quoted` holds the item's own lines. `aside` is standard error, where only a failure counts.
    """
    text, earlier = _unwrapped(wording.uncoloured(output))
    reply, prose, asides = _structured(text, kind)
    spoken = (prose, reply.result if reply.result != text else "", reply.summary, *asides)
    said = [
        each
        for part in dict.fromkeys(spoken)
        for each in statements.find(part or "", kind, quoted, tested)
    ]
    for part in (*earlier, wording.uncoloured(aside)):
        # On the way to its answer an agent meets failures, so only a verdict on one counts.
        found = statements.find(part, kind, quoted)
        said += (
            e for e in found if e.stance == "against" and _is_verdict(e, kind, part in earlier)
        )
    return _decided(reply, said, kind)


def verdict(reply: Reply, kind: Kind, implied: bool) -> Verdict:
    """`implied` is whether saying nothing is a pass, as it is for a command that exits with 0."""
    good, bad = CHOICES[kind]
    if not (word := (reply.verdict or "").strip()):
        if implied and not (kind == "check" and (doubt := _doubt(reply))):
            return good
        said = f'it is in doubt: "{doubt[:120]}"' if implied and doubt else "no verdict was given"
    elif (stance := statements.stance_of(word, kind)) == "unclear":
        said = f'"{one_line(word)[:40]}" is no verdict'
    elif (
        word.casefold() == "broke"
        and kind == "adversary"
        and not (reply.reproduction or "").strip()
    ):
        raise Unclear('"broke" needs a reproduction')
    else:
        return good if stance == "for" else bad
    raise Unclear(f"{said}; it must be {good} or {bad}")


def is_reserved(reply: Reply, tested: bool) -> bool:
    """Whether a check that gave no verdict said something that its exit status may belie.

    A script that relays a model exits with 0 whatever the model found, and no list of phrases
    holds every objection. So a sentence has to say that all is well, where a log need not.
    """
    if tested:
        after = suites.after_summary(reply.result or "").splitlines()
        return any(statements.tells_of(["mishaps"], wording.bare(line)) for line in after)
    lines = _telling(f"{reply.result or ''}\n{reply.summary or ''}")
    last = wording.bare(lines[-1]) if lines else ""
    comforts = wording.says("prose.comforts", last)
    if _SENTENCE.fullmatch(last):
        return not comforts or wording.says("prose.reservations", last)
    return not comforts and wording.says("prose.troubles", last)


def require_a_result(reply: Reply, kind: Kind, changed_files: bool) -> None:
    """An objection may be worded as a refusal or an error, and stands as an objection."""
    if reply.verdict and statements.stance_of(reply.verdict, kind) == "against":
        return
    said = f"{reply.summary or ''}\n{reply.result or ''}" if kind == "work" else reply.result
    if why := non_results.why(said or reply.summary or "", changed_files and kind == "work"):
        raise Unclear(why[:LONGEST_SUMMARY])


def summary(reply: Reply, kind: Kind) -> str:
    """Work opens with its point, while a check ends with it."""
    lines = _telling(reply.result or "")
    line = lines[0 if kind == "work" else -1].lstrip("# ") if lines else ""
    return one_line((reply.summary or line)[: LONGEST_SUMMARY * 4])[:LONGEST_SUMMARY]


def _unwrapped(output: str, depth: int = 0) -> tuple[str, list[str]]:
    """The answer itself, and what else was said around it if it came in an envelope."""
    text = _THOUGHTS.sub("", output).strip()
    found = envelopes.documents(text)
    objects = [each for document in found for each in document.objects]
    wrapped = [each for each in objects if envelopes.is_envelope(each)]
    if objects and "verdict" not in objects[-1]:
        cause = envelopes.error(objects[-1])
        if cause and (wrapped or not _EMPTY_FENCE.sub("", _outside(text, found)).strip()):
            raise Unclear(f"it gave only an error: {one_line(cause)[:LONGEST_SUMMARY]}")
    said = list(envelopes.messages(wrapped))
    if not said or depth > 2 or not envelopes.is_envelope(objects[-1]):
        return text, said
    answer, earlier = _unwrapped(said[-1], depth + 1)
    stated = [line for each in wrapped for line in envelopes.outcomes(each)]
    return answer, [*said[:-1], *earlier, *stated, _outside(text, found)]


def _structured(text: str, kind: Kind) -> tuple[Reply, str, list[str]]:
    """The reply that its last JSON object makes, the text around, and what any JSON states."""
    found = envelopes.documents(text)
    objects = [each for document in found for each in document.objects]
    prose = _outside(text, found)
    stated = [line for each in objects for line in envelopes.outcomes(each)]
    last = objects[-1] if objects else {}
    for carried in envelopes.messages(objects):
        stated += (
            carried,
            *(e for one in envelopes.objects(carried) for e in envelopes.outcomes(one)),
        )
    closes = bool(found) and not text[found[-1].end :].strip("`\n ")
    reply = _reply(last, kind) if closes or "verdict" in last else None
    others = objects[:-1] if reply else objects
    stated += (f"verdict: {each['verdict']}" for each in others if "verdict" in each)
    if not reply:
        return Reply(result=text), prose, stated
    rest = last.keys() - Reply.model_fields.keys()
    before = _EMPTY_FENCE.sub("", _outside(text, found[-1:])).strip()
    result = reply.result or _cut(text if rest else before)
    return reply.model_copy(update={"result": result}), prose, stated


def _reply(found: dict[str, Any], kind: Kind) -> Reply | None:
    if not found.keys() & Reply.model_fields.keys():
        return None
    try:
        return Reply.model_validate(found)
    except ValidationError as error:
        if kind == "work" and "verdict" not in found:
            return None  # the work's own JSON, which happens to share a key
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise Unclear(f"its reply is malformed: {where}: {first['msg']}") from error


def _decided(reply: Reply, said: Sequence[Statement], kind: Kind) -> Reply:
    """One failure outweighs any number of passes, and so does one verdict that is unclear."""
    if reply.verdict and statements.stance_of(reply.verdict, kind) == "against":
        return reply
    ranked = [each for stance in ("against", "unclear") for each in said if each.stance == stance]
    if not ranked and (reply.verdict or not said):
        return reply
    first = (ranked or said)[0]
    reasons = [each.reason for each in said if each.stance == first.stance and each.reason]
    rest = [line for line in _telling(reply.result or "") if wording.bare(line) not in first.line]
    reason = next(iter(reasons), "") or wording.bare(rest[-1] if rest else "")
    update = {"verdict": first.word or "?", "summary": reply.summary or reason or first.line}
    if kind == "adversary" and first.stance == "against" and not reply.reproduction:
        update["reproduction"] = "\n".join(filter(None, [first.reason, *rest]))
    return reply.model_copy(update={name: _cut(value) for name, value in update.items()})


def _is_verdict(said: Statement, kind: Kind, narrated: bool) -> bool:
    labelled = re.search(wording.either("labels.verdict"), said.line, re.IGNORECASE)
    return bool(labelled) or (kind != "work" and (narrated or said.word.isupper()))


def _doubt(reply: Reply) -> str | None:
    lines = _telling(f"{reply.result or ''}\n{reply.summary or ''}")
    ends = list(map(wording.bare, (*lines[:1], *lines[-2:])))
    return next((line for line in ends if wording.says("prose.doubts", line)), None)


def _telling(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip() and not line.startswith("```")]


def _outside(text: str, found: Sequence[envelopes.Document]) -> str:
    edges = [0, *(edge for each in found for edge in (each.start, each.end)), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _cut(text: str) -> str:
    return storable(text[:LONGEST])
