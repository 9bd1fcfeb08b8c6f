"""A Slack message, from an export or the API. A reply in a thread is a comment on its first."""

import html
import re
from collections.abc import Iterator

from triagedesk.core.readers.shapes import Object
from triagedesk.core.readers.shapes.paths import every, text

_SPOKEN = ("", "bot_message", "thread_broadcast", "file_share", "me_message")
"""Any other subtype is Slack's own notice, such as that someone has joined."""
_MARK = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_BESIDE = (
    *("blocks.text.text", "blocks.fields.text", "attachments.pretext", "attachments.title"),
    *("attachments.text", "attachments.blocks.text.text", "attachments.blocks.fields.text"),
    "files.name",
)


def convert(message: Object) -> Iterator[Object]:
    # Beside blocks, an app's text is only what a notification shows.
    own = text(message, "text")
    beside = [text(each, "") for path in _BESIDE for each in every(message, path)]
    fields = every(message, "attachments.fields")
    beside += [f"{text(each, 'title')}: {text(each, 'value')}".strip(": ") for each in fields]
    parts = own, *beside, "" if any(beside) else text(message, "attachments.fallback")
    words = html.unescape(_MARK.sub(_shown, "\n".join(dict.fromkeys(filter(None, parts)))))
    if text(message, "subtype") not in _SPOKEN or not words:
        return
    names = ("user_profile.name", "user_profile.real_name", "username", "bot_profile.name", "user")
    author = next(filter(None, (text(message, name) for name in names)), "")
    stamp, thread = text(message, "ts"), text(message, "thread_ts")
    said: Object = {"body": words, "author": author, "created": stamp}
    if thread and thread != stamp:
        yield said | {"comment_on": thread, "id": stamp, "bot": "bot_id" in message}
    else:
        yield said | {
            "key": stamp,
            "updated": text(message, "edited.ts"),
            "url": text(message, "permalink"),
            "channel": text(message, "channel.name") or text(message, "channel"),
        }


def _shown(mark: re.Match[str]) -> str:
    sign, target, label = mark.groups("")
    if sign:
        return ("#" if sign == "#" else "@") + (label or target).lstrip("@")
    target = target.removeprefix("mailto:")
    return f"{label} ({target})" if label and label not in target else target
