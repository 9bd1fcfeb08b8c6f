"""An Atlassian document, which is how Jira Cloud gives rich text, as Markdown."""

import textwrap
from datetime import UTC, datetime
from typing import Any

_CARDS = ("inlineCard", "blockCard", "embedCard")
_TICKED = ("DONE", "DECIDED")
_INLINE = ("text", "hardBreak", "mention", "emoji", "status", "date", "inlineCard", "mediaInline")


def is_document(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") == "doc" and "content" in value


def text_of(node: Any) -> str:
    """A node of a type that is not known gives what it holds."""
    if not isinstance(node, dict):
        return ""
    kind, attributes = node.get("type"), _object(node.get("attrs"))
    children = node["content"] if isinstance(node.get("content"), list) else []
    if kind == "text":
        return _marked(str(node.get("text") or ""), node.get("marks"))
    if kind in ("bulletList", "orderedList", "taskList", "decisionList"):
        first = attributes["order"] if isinstance(attributes.get("order"), int) else 1
        return "\n".join(_entry(kind, *each) for each in enumerate(children, first))
    if kind == "tableRow":
        return " | ".join(" ".join(text_of(cell).split()) for cell in children)
    held = _joined(children, "\n" if kind in ("table", "listItem") else "\n\n")
    match kind:
        case "hardBreak":
            return "\n"
        case "rule":
            return "---"
        case "heading":
            level = attributes.get("level")
            return (
                f"{'#' * (level if level in range(1, 7) and isinstance(level, int) else 1)} {held}"
            )
        case "codeBlock":
            return f"```{attributes.get('language') or ''}\n{held}\n```"
        case "blockquote":
            return textwrap.indent(held, "> ")
        case "date":
            return _day(str(attributes.get("timestamp")))
        case "media" | "mediaInline":
            return f"[attachment: {attributes.get('alt') or attributes.get('url') or 'unnamed'}]"
    names = ("url",) if kind in _CARDS else ("text", "shortName", "title")
    own = next((str(attributes[name]) for name in names if attributes.get(name)), "")
    if kind == "mention" and not own:
        own = f"@{attributes.get('id', '')}"
    return "\n\n".join(filter(None, (own, held)))


def _joined(nodes: list[Any], between_blocks: str) -> str:
    is_line = all(_object(each).get("type") in _INLINE for each in nodes)
    return ("" if is_line else between_blocks).join(filter(None, map(text_of, nodes)))


def _marked(text: str, marks: Any) -> str:
    for mark in map(_object, marks if isinstance(marks, list) else ()):
        address = _object(mark.get("attrs")).get("href")
        if mark.get("type") == "link" and address and address != text:
            text = f"{text} ({address})"
        elif mark.get("type") == "code":
            text = f"`{text}`"
        elif mark.get("type") == "strike":
            text = f"~~{text}~~"
    return text


def _entry(kind: str, number: int, node: Any) -> str:
    if _object(node).get("type") == kind:  # tasks nest with no item around the inner list
        return textwrap.indent(text_of(node), "  ")
    bullet = f"{number}. " if kind == "orderedList" else "- "
    if kind in ("taskList", "decisionList"):
        is_ticked = _object(_object(node).get("attrs")).get("state") in _TICKED
        bullet += "[x] " if is_ticked else "[ ] "
    return bullet + textwrap.indent(text_of(node), "  ").lstrip()


def _day(milliseconds: str) -> str:
    if not milliseconds.isdecimal() or len(milliseconds) > 13:
        return ""
    return str(datetime.fromtimestamp(int(milliseconds) / 1000, UTC).date())


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
