"""A static analyser's report. A result's id outlasts a shift of its lines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from typing import Any
from urllib.parse import unquote

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers.shapes import Object
from triagedesk.core.readers.shapes.paths import every, text

_NO_FINDING = ("pass", "notApplicable")
_CVSS = ((9.0, "critical"), (7.0, "high"), (4.0, "medium"), (0.1, "low"))
_ARGUMENT = re.compile(r"\{(\d{1,3})\}")
_INNER_LINK = re.compile(r"\[([^\[\]]*)\]\(\d+\)")
_HEADLINE = 110


def convert(log: Object) -> Iterator[Object]:
    for run in every(log, "runs"):
        results = every(run, "results")
        if not results and text(run, "invocations.0.executionSuccessful") == "false":
            said = text(run, "invocations.0.toolExecutionNotifications.0.message.text")[:200]
            raise InputError(f"reports a scan that failed ({said or 'no reason'}); run it again")
        listed = every(run, "tool.driver.rules")
        rules = {text(rule, "id"): rule for rule in (*every(run, "tool.extensions.rules"), *listed)}
        artifacts = every(run, "artifacts")
        found = []
        for result in results:
            if text(result, "kind") not in _NO_FINDING:
                name = text(result, "ruleId") or text(result, "rule.id")
                rule = rules.get(name) or _at(listed, text(result, "ruleIndex"))
                found.append(_finding(run, name or text(rule, "id"), rule, result, artifacts))
        yield from _keyed(found)


def _keyed(found: list[Object]) -> Iterator[Object]:
    """Findings that read alike keep their keys only while they keep their distances.

    By their order alone, a new one would take the place of one that has been rejected.
    """
    alike: defaultdict[str, list[Object]] = defaultdict(list)
    for each in found:
        alike[each["key"]].append(each)
    for identity, group in alike.items():
        lines = [int(each["line"][:9]) if each["line"].isdecimal() else 0 for each in group]
        layout = sha256(f"{identity}{[line - lines[0] for line in lines]}".encode()).hexdigest()
        for place, each in enumerate(group):
            each["key"] = "f" + sha256(f"{layout}{place}".encode()).hexdigest()[:11]
    return iter(found)


def _finding(run: Object, name: str, rule: Any, result: Any, artifacts: list[Any]) -> Object:
    tool, message = text(run, "tool.driver.name"), _message(result, rule)
    place = next(iter(every(result, "locations.0.physicalLocation")), None)
    artifact = _at(artifacts, text(place, "artifactLocation.index"))
    path = unquote(text(place, "artifactLocation.uri") or text(artifact, "location.uri"))
    path = path.removeprefix("file://") or text(result, "locations.0.logicalLocations.0.name")
    line, code = text(place, "region.startLine"), text(place, "region.snippet.text")
    where = f"{path}:{line}" if path and line else path
    marks = text(result, "partialFingerprints.*") or text(result, "fingerprints.*")
    headline = message.partition("\n")[0] or text(rule, "shortDescription.text")
    if len(headline) > _HEADLINE:
        headline = headline[:_HEADLINE].rsplit(" ", 1)[0] + "…"
    about = text(rule, "fullDescription.text") or text(rule, "shortDescription.text")
    parts = message, where and f"At {where}", code and f"```\n{code}\n```", about
    repository = text(run, "versionControlProvenance.0.repositoryUri")
    return {
        "key": repr((tool, name, path, marks or (message, code))),
        "title": (headline or name) + (f" ({path})" if path else ""),
        "description": "\n\n".join(dict.fromkeys(filter(None, parts))),
        "repository": "/".join(repository.removesuffix(".git").split("/")[3:]),
        "labels": text(rule, "properties.tags"),
        "status": _status(result),
        "severity": _severity(result, rule),
        "tool": tool,
        "rule": name,
        "location": path,
        "line": line,
        "help": text(rule, "helpUri"),
    }


def _at(listed: list[Any], index: str) -> Any:
    return listed[int(index)] if index.isdecimal() and int(index) < len(listed) else None


def _message(result: Any, rule: Any) -> str:
    """Its text may be the rule's, with places for the result's arguments."""
    message = text(result, "message.text") or text(result, "message.markdown")
    message = message or text(rule, f"messageStrings.{text(result, 'message.id')}.text")
    if arguments := every(result, "message.arguments"):
        message = _ARGUMENT.sub(lambda place: str(_at(arguments, place[1]) or place[0]), message)
    return _INNER_LINK.sub(r"\1", message)


def _status(result: Any) -> str:
    if text(result, "baselineState") == "absent":
        return "fixed"
    states = (text(each, "status") for each in every(result, "suppressions"))
    return "dismissed" if any(state in ("", "accepted") for state in states) else "open"


def _severity(result: Any, rule: Any) -> str:
    score = text(result, "properties.security-severity") or text(
        rule, "properties.security-severity"
    )
    if re.fullmatch(r"\d+(\.\d+)?", score) and float(score) >= _CVSS[-1][0]:
        return next(word for least, word in _CVSS if float(score) >= least)
    return text(result, "level") or text(rule, "defaultConfiguration.level") or "warning"
