"""What Jira is sent for each change."""

from triagedesk.core.connectors.connector import Change, Rejected
from triagedesk.core.connectors.reading import Json
from triagedesk.core.intake.upstream import closure_meant_by

_PLAINEST = ("done", "fixed", "resolved", "won't do", "won't fix", "rejected", "declined")
"""Of the resolutions that close a ticket in one way, these claim nothing more."""


def edit(change: Change) -> Json:
    if change.field in ("labels", "components"):
        steps = [
            {verb: name if change.field == "labels" else {"name": name}}
            for verb, names in (("add", change.add), ("remove", change.remove))
            for name in names
        ]
        return {"update": {change.field: steps}}
    return {"fields": {change.field: {"name": change.add[0]} if change.add else None}}


def transition(offered: list[Json], state: str) -> Json:
    """A workflow has its own names, so the one is taken whose status or resolution says it best."""
    moves = [(each, *_fit(each, state)) for each in offered]
    if not (moves := [each for each in moves if each[1]]):
        names = ", ".join(each["name"] for each in offered) or "none"
        raise Rejected(f"its workflow has no step from here to {state} (it offers {names})")
    best, _, resolution = max(moves, key=lambda each: each[1])
    fields = {"fields": {"resolution": {"id": resolution["id"]}}} if resolution else {}
    return {"transition": {"id": best["id"]}, **fields}


def _fit(move: Json, state: str) -> tuple[int, Json | None]:
    """0 if it would say something else."""
    category, status = move["to"]["statusCategory"]["key"], move["to"]["name"]
    if state == "open":
        return {"new": 2, "done": 0}.get(category, 1), None
    if category != "done":
        return 0, None
    allowed = move.get("fields", {}).get("resolution", {}).get("allowedValues", [])
    allowed = sorted(allowed, key=lambda each: each["name"].casefold() not in _PLAINEST)
    by_status = closure_meant_by(status)
    if resolution := next((e for e in allowed if closure_meant_by(e["name"]) == state), None):
        return (4 if by_status == state else 3 if by_status == "done" else 0), resolution
    if by_status == state:
        return 2, None
    # Many workflows have only one way to close, and a duplicate is at least not to be done.
    return int(not allowed and state != "done" and by_status != "duplicate"), None


def duplicates(key: str, original: str) -> Json:
    """The inward issue is the one that "duplicates"."""
    return {
        "type": {"name": "Duplicate"},
        "inwardIssue": {"id": key},
        "outwardIssue": {"id": original},
    }


def original_in(link: Json) -> str | None:
    """An issue lists each of its links with only the other end."""
    is_duplicate = link["type"]["name"] == "Duplicate" and "outwardIssue" in link
    return link["outwardIssue"]["id"] if is_duplicate else None


def document(text: str) -> Json:
    """Plain text in Atlassian's format."""
    paragraphs = []
    for paragraph in filter(str.strip, text.split("\n\n")):
        lines = [[{"type": "text", "text": line}] for line in paragraph.split("\n") if line]
        content = [node for line in lines for node in ({"type": "hardBreak"}, *line)][1:]
        paragraphs.append({"type": "paragraph", "content": content})
    return {"type": "doc", "version": 1, "content": paragraphs}
