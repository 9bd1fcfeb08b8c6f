"""A Trello board, which keeps its cards apart from their lists, checklists and comments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from triagedesk.core.readers.shapes import Object
from triagedesk.core.readers.shapes.paths import every, text

_OBJECT_ID = re.compile(r"[0-9a-f]{24}")


def convert(board: Object) -> Iterator[Object]:
    is_board = "cards" in board
    lists = {text(each, "id"): each for each in every(board, "lists")}
    members = {text(each, "id"): text(each, "username") for each in every(board, "members")}
    checklists = _by_card(every(board, "checklists"), "idCard")
    actions = _by_card(every(board, "actions")[::-1], "data.card.id")
    for card in every(board, "cards") if is_board else [board]:
        name, column = text(card, "id"), lists.get(text(card, "idList"))
        closing = text(card, "closed"), text(column, "closed"), text(card, "dueComplete")
        made = [each for each in actions[name] if text(each, "type") == "createCard"]
        yield {
            "key": text(card, "idShort") or name,
            "title": text(card, "name"),
            "description": "\n\n".join([text(card, "desc"), *map(_checklist, checklists[name])]),
            "url": text(card, "url") or text(card, "shortUrl"),
            "repository": text(board, "name") if is_board else "",
            "author": text(made, "memberCreator.username"),
            # An id begins with the second in which it was made.
            "created": int(name[:8], 16) if _OBJECT_ID.fullmatch(name) else "",
            "updated": text(card, "dateLastActivity"),
            "labels": [text(each, "name") or text(each, "color") for each in every(card, "labels")],
            "status": "Closed" if "true" in closing else text(column, "name"),
            "closed": "true" in closing,
            "list": text(column, "name"),
            "due": text(card, "due"),
            "assignees": [members.get(str(each), each) for each in every(card, "idMembers")],
            "attachments": text(card, "attachments.url"),
            "replies": [_comment(e) for e in actions[name] if text(e, "type") == "commentCard"],
        }


def _by_card(entries: list[Any], path: str) -> dict[str, list[Any]]:
    grouped = defaultdict(list)
    for entry in entries:
        grouped[text(entry, path)].append(entry)
    return grouped


def _checklist(checklist: Any) -> str:
    steps = (
        f"- [{'x' if text(each, 'state') == 'complete' else ' '}] {text(each, 'name')}"
        for each in every(checklist, "checkItems")
    )
    return "\n".join([text(checklist, "name"), *steps])


def _comment(action: Any) -> Object:
    return {
        "id": text(action, "id"),
        "body": text(action, "data.text"),
        "author": text(action, "memberCreator.username"),
        "created": text(action, "date"),
    }
