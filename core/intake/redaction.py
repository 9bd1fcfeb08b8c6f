"""Takes the credentials out of a record before anything is stored or derived from it.

So no index, entity, brief, branch, task, hook or model ever sees one, and none has to take care.
"""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from triagedesk.core.base.credentials import Credential, redact, redact_together
from triagedesk.core.readers.records import Record

_STUB = 12


def redacted(record: Record, known: Sequence[Credential] = ()) -> tuple[Record, list[Credential]]:
    said = record.messages or ()
    parts = [record.title, record.body, record.quoted, record.url or "", record.author or ""]
    # A field's name may be all that says what it holds.
    parts += [f"{name}: {value}" for name, value in record.fields.items()]
    parts += record.labels
    parts += [part for each in said for part in (each.body, each.quoted, each.author or "")]
    parts += [part for each in record.attachments for part in (each.name, each.text)]
    parts += [record.source or "", (record.kind != "mail" and record.external_id) or ""]
    cleaned, found = redact_together(parts, known)
    if not found:
        return record, []
    take = iter(cleaned).__next__
    clean = replace(record, title=_without_stub(take(), found), body=take(), quoted=take())
    clean.url, clean.author = take() or None, take() or None
    clean.fields = dict(_field(name, take()) for name in record.fields)
    clean.labels = tuple(take() for _ in record.labels)
    clean.messages = record.messages and tuple(
        replace(m, body=take(), quoted=take(), author=take() or m.author) for m in said
    )
    clean.attachments = tuple(replace(a, name=take(), text=take()) for a in record.attachments)
    clean.source = _name(record.source, take())
    clean.external_id = _name(record.external_id, take())
    return clean, found


def _field(name: str, line: str) -> tuple[str, str]:
    if line.startswith(f"{name}: "):
        return name, line.removeprefix(f"{name}: ")
    name, _, value = line.partition(": ")
    return name, value


def _name(given: str | None, cleaned: str) -> str | None:
    """It says which record this is, so it must stay unique, and not depend on the record's text."""
    if not given or cleaned in ("", given) or redact(given) == given:
        return given
    return f"redacted-{sha256(given.encode()).hexdigest()[:16]}"


def _without_stub(title: str, found: list[Credential]) -> str:
    """A title that was made by cutting the text short may end within a credential."""
    for credential in found if title.endswith("…") else ():
        if (start := title.find(credential.value[:_STUB])) >= 0:
            return title[:start] + credential.marker
    return title
