"""Who wrote a mail, also when a list or a forwarder has put its own address in From."""

import re
from collections.abc import Mapping
from email.utils import getaddresses

from triagedesk.core.readers.charsets import unencoded

# Mailman's archives write `ann at example.com (Ann Lee)`.
_DISGUISED = re.compile(r"^(\S+) (?:at|en|à|bei) (\S+\.\S+)(?= \(|$)")
_VIA = re.compile(r"\s\(?via\s")
_ORIGINAL = ("x-original-from", "x-original-sender", "x-mailfrom", "reply-to", "cc")

Address = tuple[str, str]


def author(headers: Mapping[str, str]) -> str | None:
    header = " ".join(headers.get("from", "")[:500].split())
    name, address = next(iter(_addresses(_DISGUISED.sub(r"\1@\2", header))), ("", ""))
    if "@" not in address:
        return unencoded(header) or None
    if _is_a_lists(name, address, headers):
        name, address = _behind_list(name, address, headers)
    return f"{name} <{address}>" if name else address


def _is_a_lists(name: str, address: str, headers: Mapping[str, str]) -> bool:
    posts_to = f"<mailto:{address.lower()}>" in headers.get("list-post", "").lower()
    return posts_to or bool(_VIA.search(name)) or "x-original-from" in headers


def _behind_list(shown: str, own: str, headers: Mapping[str, str]) -> Address:
    writer = _VIA.split(shown)[0].strip("'\" ")
    for header in _ORIGINAL:
        others = [each for each in _addresses(headers.get(header, "")) if "@" in each[1]]
        others = [each for each in others if each[1].lower() != own.lower()]
        named = [each for each in others if each[0] == writer]
        # Anyone may be in Cc, so there the name has to agree.
        if found := named or (others if header != "cc" else []):
            return found[0][0] or writer, found[0][1]
    return shown, own


def _addresses(header: str) -> list[Address]:
    return [(unencoded(name), address) for name, address in getaddresses([header[:2000]])]
