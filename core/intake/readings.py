"""What has changed in an alert while it fires: its value, status, priority or assignees."""

from triagedesk.storage.item import Upstream
from triagedesk.storage.texts import Text

_VALUES = ("value", "values.", "count", "userCount", "custom_details.")
_STATE = ("status", "assign", "priority", "acknowledgements")


def changes(old: Text, new: Text, was: Upstream | None, now: Upstream | None) -> list[str]:
    """A line for each."""
    was, now = was or Upstream(), now or Upstream()
    lines = [now.status] if now.status != was.status else []
    if now.priority != was.priority:
        lines.append(f"priority {was.priority or 'none'} → {now.priority or 'none'}")
    if now.assignees != was.assignees:
        lines.append(f"assigned to {', '.join(now.assignees) or 'nobody'}")
    moved = {name: value for name, value in _values(new).items() if old.fields.get(name) != value}
    return lines + [f"{name}: {value}" for name, value in moved.items()]


def current(old: Text, new: Text) -> dict[str, str]:
    """A webhook and a listing each have fields that the other lacks, and both are kept."""
    lasting = {name: value for name, value in old.fields.items() if not name.startswith(_STATE)}
    return lasting | new.fields


def _values(text: Text) -> dict[str, str]:
    found = {
        name: value
        for name, value in text.fields.items()
        if name in _VALUES or name[: name.find(".") + 1] in _VALUES
    }
    # Grafana says the same twice, and older versions only in the long form.
    return found or {name: text.fields[name] for name in ("valueString",) if name in text.fields}
