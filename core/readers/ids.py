"""Tells an id that is unique everywhere from one that only means something in its source."""

import re

from triagedesk.core.readers.records import Record

_JIRA_KEY = re.compile(r"[A-Z][A-Z0-9_]+-[1-9]\d*")
_KEY_COLUMN = re.compile("key|issue|jira|identifier|schlüssel|ключ")
_NUMBER = re.compile(r"#?(\d+)(?:\.0+)?")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")
_PLACEHOLDERS = frozenset({"-", "?", "n/a", "#n/a", "na", "nan", "none", "null", "tbd", "new"})
_ADDRESS = re.compile(r"https?://(\S{1,2000}?)(?:\.json)?/?")
_TICKET_ADDRESS = re.compile(
    r"[^/]+/(?:(.+?)/)??(?:-/)?(?:issues|pull|merge_requests|discussions|tickets|browse)/"
    r"(\d+|[A-Z][A-Z0-9_]+-\d+)"
)


def identify(record: Record, given: str, column: str) -> None:
    """Sets the record's ids from the cell of its id column and from its URL."""
    if number := _NUMBER.fullmatch(given):
        given = number[1]
    elif given.lower() in _PLACEHOLDERS or _ROUNDED.fullmatch(given):
        # Many rows share a placeholder, or a long number that a spreadsheet rounded.
        record.fields[column] = given
        given = ""
    elif given.startswith(("http://", "https://")):
        record.url = record.url or given
        record.global_id = _url_id(given)
    elif column == "messageid" and "@" in given:
        record.global_id = mail_id(given)
    # A spreadsheet's own BUG-1 looks like a Jira key too, so the column's name must agree.
    elif _JIRA_KEY.fullmatch(given) and _KEY_COLUMN.search(column):
        record.global_id = f"jira:{given}"
    record.external_id = given or None
    if record.url and not record.global_id:
        _identify_by_url(record, record.url)


def _identify_by_url(record: Record, url: str) -> None:
    """A URL is an id only when it is the ticket's own, not the page on which a fault was seen."""
    if not (address := _ADDRESS.fullmatch(url)):
        return
    ticket = _TICKET_ADDRESS.fullmatch(address[1])
    if ticket and not record.external_id:
        record.external_id = ticket[2]
    if record.external_id not in re.split("[/=]", address[1])[-1:]:
        return
    if ticket and _JIRA_KEY.fullmatch(ticket[2]):
        record.global_id = f"jira:{ticket[2]}"
        return
    record.global_id = _url_id(url)
    if ticket and ticket[1] and "/" in ticket[1] and not ticket[1].startswith("api/"):
        record.source = record.source or ticket[1].removeprefix("repos/")


def _url_id(url: str) -> str:
    address = _ADDRESS.fullmatch(url)
    host, _, path = (address[1] if address else url).partition("/")
    # A ticket's API address and its page are the same ticket.
    path = path.removeprefix("repos/" if host == "api.github.com" else "")
    path = re.sub(r"^(?:api/v2|agent)/tickets/", "tickets/", path)
    host = host.lower().removeprefix("api.")
    return f"url:{host}/{path.lower() if host == 'github.com' else path}"


def mail_id(message_id: str) -> str:
    return f"mail:{message_id.strip('<> ')}"
