"""Tells an id that is unique everywhere from one that only means something in its source."""

import re

from triagedesk.core.readers.records import Record

KEY = re.compile(r"[A-Z][A-Z0-9_]+-[1-9]\d*")
_NUMBER = re.compile(r"#?(\d+)(?:\.0+)?")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+")
_PLACEHOLDERS = frozenset({"-", "?", "n/a", "#n/a", "na", "nan", "none", "null", "tbd", "new"})
_ADDRESS = re.compile(r"https?://(\S{1,2000}?)(?:\.json)?/?")
_TICKET_ADDRESS = re.compile(
    r"(?P<host>[^/]+)/(?:(?P<project>.+?)/)??(?:-/)?"
    r"(?P<noun>issues?|pulls?|merge_requests|discussions|tickets|browse|work_?[iI]tems(?:/edit)?)/"
    r"(?P<id>\d+|[A-Z][A-Z0-9_]+-\d+)(?:/[\w%-]*[a-z][\w%-]*)?(?:[#?].*)?"
)
_API = re.compile(r"^(?:api/v\d+/)?repos/")
_JIRA_API = re.compile(r"(https?://.+)/rest/(?:api|agile)/[^/]+/issue/(\d+)")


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
    record.external_id = given or None
    if jira := "self" in record.fields and _JIRA_API.fullmatch(record.fields["self"]):
        # A move to another project changes an issue's key, and not this address.
        record.global_id = _url_id(f"{jira[1]}/issue/{jira[2]}")
        record.url = record.url or f"{jira[1]}/browse/{given}"
    elif record.url and not record.global_id:
        identify_by_url(record, record.url)


def identify_by_url(record: Record, url: str) -> None:
    """A URL is an id only when it is the ticket's own, not the page on which a fault was seen."""
    if not (address := _ADDRESS.fullmatch(url)):
        return
    if ticket := _TICKET_ADDRESS.fullmatch(address[1]):
        record.external_id = record.external_id or ticket["id"]
        if record.external_id == ticket["id"]:
            record.global_id = _url_id(url[: address.start(1) + ticket.end("id")])
            project = _API.sub("", ticket["project"] or "")
            if (
                "/" in project
                and not project.startswith("api/")
                and not KEY.fullmatch(ticket["id"])
            ):
                record.source = record.source or project
            if ticket["noun"] in ("pull", "pulls", "merge_requests"):
                record.kind = "pull_request"
    elif record.external_id in re.split("[/=]", address[1])[-1:]:
        record.global_id = _url_id(url)


def named_by(url: str | None, external_id: str | None) -> str | None:
    """The global id that a URL gives, if it is the ticket's own."""
    record = Record("", external_id=external_id)
    if url:
        identify_by_url(record, url)
    return record.global_id


def _url_id(url: str) -> str:
    address = _ADDRESS.fullmatch(url)
    host, _, path = (address[1] if address else url).partition("/")
    # A ticket's API address and its page are the same ticket.
    path = _API.sub("", path)
    path = re.sub(r"^(?:api/v2|agent)/tickets/", "tickets/", path)
    path = path.replace("/-/work_items/", "/-/issues/")
    host = host.lower().removeprefix("api.")
    return f"url:{host}/{path.lower() if host == 'github.com' else path}"


def mail_id(message_id: str) -> str:
    return f"mail:{message_id.strip('<> ')}"
