"""Tells the mail that was deleted, junked, drafted or sent from the mail that came in."""

import base64
import re
from collections.abc import Sequence

from triagedesk.core.readers.vocabulary import WORDS, all_folded, folded

_FOLDERS = frozenset(all_folded(WORDS["mailboxes"]["left_out"]))
_MAIL_FILE = re.compile(r"(?i)[^.]*$|.*\.(?:eml|msg|mbox|mbx)$")
_MAILDIR_FLAG = re.compile(r"[:;!]2,[A-Z]*[DT][A-Za-z]*$")
_IMAP_NAME = re.compile(r"&([A-Za-z0-9+,]{3,})-")
_MARKS = re.compile(
    rb"(?im)^(x-gmail-labels|x-mozilla-status|x-status|x-unsent):(.*(?:\n[ \t].*)*)"
)
_EXPUNGED = 0x0008


def is_left_out(path: Sequence[str]) -> bool:
    """`path` is below the folder that was asked for. Notes in a folder "Drafts" are no mail."""
    in_maildir = len(path) > 1 and path[-2] in ("cur", "new")
    if not in_maildir and not _MAIL_FILE.match(path[-1]):
        return False
    is_one_message = in_maildir or path[-1].lower().endswith((".eml", ".msg"))
    names = path[:-1] if is_one_message else path
    return any(map(_is_such_a_folder, names)) or bool(_MAILDIR_FLAG.search(path[-1]))


def _is_such_a_folder(name: str) -> bool:
    """Maildir++ names a folder `.INBOX.Trash.2023`, in IMAP's own encoding."""
    return not _FOLDERS.isdisjoint(all_folded(_IMAP_NAME.sub(_letters, name).split(".")))


def _letters(encoded: re.Match[str]) -> str:
    digits = encoded[1].replace(",", "/")
    whole = digits[: -1 if len(digits) % 4 == 1 else None]
    return base64.b64decode(whole + "==").decode("utf-16-be", "replace")


def is_marked_out(data: bytes) -> bool:
    """Gmail exports every folder as one mailbox, and others only mark what has been deleted."""
    from triagedesk.core.readers import charsets

    head = re.split(rb"\n\r?\n", data[:100_000], maxsplit=1)[0]
    marks = {
        name.lower().decode(): charsets.unencoded(charsets.decoded(value))
        for name, value in _MARKS.findall(head)
    }
    labels = {folded(each) for each in marks.get("x-gmail-labels", "").split(",")}
    status = re.fullmatch(r"[0-9a-fA-F]{4}", marks.get("x-mozilla-status", ""))
    return bool(
        # What one sends to oneself is in the inbox too.
        (labels & _FOLDERS and labels.isdisjoint(all_folded(WORDS["mailboxes"]["inbox"])))
        or (status and int(status[0], 16) & _EXPUNGED)
        or re.fullmatch(r"[AF]*[DT][ADFT]*", marks.get("x-status", ""))
        or marks.get("x-unsent") == "1"
    )
