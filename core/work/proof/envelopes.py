"""Finds the JSON in a role's output, and takes an agent's own words out of its envelope."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

MOST_FAULTS = 50
"""Each failed attempt at decoding costs a pass over the text."""
DEEPEST = 8

_OPENING = re.compile(r'^[ \t]*(?=\{\s*"|\[\s*\{)', re.MULTILINE)
_MARKS = {"choices", "candidates", "session_id", "sessionID", "is_error", "response", "role"}
_TURNS = re.compile(r"(?:result|message|assistant|text|error|response)$|(?:item|turn|thread)\.")
_CARRIERS = (
    *("result", "response", "output", "output_text", "answer", "choices", "candidates", "item"),
    *("message", "content", "parts", "part", "text", "structured_output"),
)
_NOT_ITS_WORDS = re.compile(r"user|system|tool|command|reasoning|thinking|function|error")
_OUTCOMES = ("status", "outcome", "conclusion", "decision")
_FAILURES = ("failed", "failures")
_SUCCESSES = ("passed", "pass", "success", "ok", "approved")


@dataclass(frozen=True, slots=True)
class Document:
    start: int
    end: int
    objects: list[dict[str, Any]]
    """One, or those of an array."""


def documents(text: str) -> list[Document]:
    """The objects and arrays of objects that begin a line."""
    found: list[Document] = []
    decoder, faults = json.JSONDecoder(strict=False), 0
    for opening in _OPENING.finditer(text):
        if faults < MOST_FAULTS and not (found and opening.end() < found[-1].end):
            try:
                value, end = decoder.raw_decode(text, opening.end())
            except (ValueError, RecursionError):
                faults += 1
                continue
            listed = value if isinstance(value, list) else [value]
            found.append(Document(opening.end(), end, [e for e in listed if isinstance(e, dict)]))
    return found


def objects(text: str) -> list[dict[str, Any]]:
    return [each for document in documents(text) for each in document.objects]


def is_envelope(found: dict[str, Any]) -> bool:
    """Whether it wraps an agent's turn, and is neither a reply nor some program's own data."""
    inner = found.get("message")
    keys = found.keys() | (inner.keys() & {"role"} if isinstance(inner, dict) else ())
    marked = keys & _MARKS or _TURNS.match(str(found.get("type")))
    return bool(marked) and "verdict" not in found


def messages(value: object, depth: int = 0) -> Iterator[str]:
    """What the agent itself said, in order, without what its tools printed."""
    if isinstance(value, str) and value.strip():
        yield value
    elif isinstance(value, list) and depth < DEEPEST:
        for each in value:
            yield from messages(each, depth + 1)
    elif isinstance(value, dict) and depth < DEEPEST:
        if depth and "verdict" in value:
            yield json.dumps(value)
        elif not _NOT_ITS_WORDS.search(f"{value.get('type')} {value.get('role')}"):
            for key in _CARRIERS:
                yield from messages(value.get(key), depth + 1)


def error(found: dict[str, Any]) -> str | None:
    """What went wrong, if the object says that the agent did not finish."""
    kinds = (str(found.get(key, "")) for key in ("subtype", "type", "status"))
    kind = next((each for each in kinds if each.startswith("error") or each == "turn.failed"), None)
    if not (kind or found.get("is_error") or found.get("error")):
        return None
    cause = found.get("error") or found.get("result") or found.get("message") or kind
    return str(cause.get("message", cause) if isinstance(cause, dict) else cause or "an error")


def outcomes(found: dict[str, Any], depth: int = 0) -> Iterator[str]:
    """Its verdicts at any depth, and how it says that it went, as the lines that would say so."""
    for key, value in found.items():
        name = key.casefold()
        if name.endswith(("verdict", "vote")) and isinstance(value, str | bool):
            if depth or key != "verdict":
                yield f"verdict: {value if isinstance(value, str) else ('fail', 'pass')[value]}"
        elif not depth and name in _OUTCOMES and isinstance(value, str):
            yield f"{name}: {value}"
        elif not depth and name == "summary" and isinstance(value, str):
            yield value
        elif not depth and name in _SUCCESSES and value is False:
            yield f"verdict: fail, as {name} is false"
        elif not depth and name in _FAILURES and type(value) is int and value > 0:
            yield f"{value} failed"
        elif depth < DEEPEST:
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, dict):
                    yield from outcomes(each, depth + 1)


def cost(text: str) -> float | None:
    """In US dollars, where the agent's envelope gives it."""
    with suppress(IndexError, KeyError, TypeError, ValueError):
        return float(objects(text)[-1]["total_cost_usd"])
    return None
