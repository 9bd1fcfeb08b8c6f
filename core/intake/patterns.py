"""What an alert or a logged error has in common with the others that are the same problem."""

import re

from triagedesk.core.intake.arrivals import fingerprint
from triagedesk.storage.texts import Text

_ENVIRONMENT = ("cluster", "env", "environment")
_PLACE = ("namespace", "service", "app", "application", "project", "project.slug", "rulename")
"""Labels that tell one problem from another. Any other, such as `pod`, may vary within one."""
_LEVELS = ("level", "log.level", "levelname", "loglevel")
_GRAVE = frozenset(
    ("error", "err", "fatal", "critical", "crit", "panic", "severe", "warning", "warn")
)
_LOGGED = re.compile(
    r"\W*(?:[\d:.,TZ/+ -]+\W*)?(?:ERROR|FATAL|CRITICAL|PANIC|SEVERE|WARN(?:ING)?)\b"
)
_ALARMING = re.compile(
    r"(?i)\b(?:critical|fatal|error|alert|warning|problem|fail(?:ed|ure|ing)?|down|unreachable)\b"
)
_VARIABLE = re.compile(
    r"(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{8,}\b|[\w.+-]{1,64}@[\w.-]+"
    r"|\b[^\W\d]{0,40}\d\w*(?:[.:,-]\w+)*"
)


def of(text: Text) -> str | None:
    """Its rule in its environment, then its place. None unless it is an alert or a logged error."""
    fields = text.fields
    if text.kind == "alert":
        words = fields.get("alertname") or _masked(text.title)
    elif text.kind == "log":
        headline = text.title.partition(": ")[2]
        words = _masked(headline) if is_alarm(headline) or "Exception" in headline else ""
    elif _is_log_line(text):
        words = _masked(text.title)
    else:
        return None
    rule = fingerprint(text.kind == "alert", words, *map(fields.get, _ENVIRONMENT), size=4)
    return rule + fingerprint(words, *map(fields.get, _PLACE), size=4) if words else None


def is_alarm(title: str) -> bool:
    """Whether a note reads as a report of a failure, as one from a cron job does."""
    return bool(_ALARMING.search(title)) or "Error" in title or "panic" in title.lower()


def _is_log_line(text: Text) -> bool:
    if text.kind == "document":
        return bool(_LOGGED.match(text.title))
    if text.kind != "ticket" or text.fields.keys().isdisjoint(_LEVELS):
        return False
    return any(text.fields.get(name, "").lower() in _GRAVE for name in _LEVELS)


def _masked(line: str) -> str:
    return " ".join(_VARIABLE.sub("#", line).split())
