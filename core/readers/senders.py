"""Who wrote a mail, also when a list or a forwarder has put its own address in From."""

import re
from collections.abc import Mapping
from email.utils import getaddresses

from triagedesk.core.readers.charsets import unencoded

# Mailman's archives write `ann at example.com (Ann Lee)`.
_DISGUISED = re.compile(r"^(\S+) (?:at|en|à|bei) (\S+\.\S+)(?= \(|$)")
_VIA = re.compile(r"\s\(?via\s")
# Groups.io writes `ann=example.com@groups.io`, and Apache's lists `ann@example.com.INVALID`.
_WRAPPED = re.compile(r"([^=@]+)=([\w-]+(?:\.[\w-]+)+)@.+")
_INVALIDATED = re.compile(r"(@.+\..+)\.INVALID$")
_ORIGINAL = ("x-original-from", "x-original-sender", "x-mailfrom", "reply-to", "cc")

Address = tuple[str, str]


def author(headers: Mapping[str, str]) -> str | None:
    header = " ".join(headers.get("from", "")[:500].split())
    name, address = next(iter(_addresses(_DISGUISED.sub(r"\1@\2", header))), ("", ""))
    if "@" not in address:
        return unencoded(header) or None
    if _is_a_lists(name, address, headers):
        name, address = _behind_list(name, address, headers)
    address = _INVALIDATED.sub(r"\1", address)
    return f"{name} <{address}>" if name else address


def _is_a_lists(name: str, address: str, headers: Mapping[str, str]) -> bool:
    is_rewritten = bool(_VIA.search(name)) or "-dmarc-request@" in address.lower()
    return is_rewritten or _posts_to(address, headers) or "x-original-from" in headers


def _posts_to(address: str, headers: Mapping[str, str]) -> bool:
    return address.lower() in re.findall(r"<mailto:([^>?]+)", headers.get("list-post", "").lower())


def _behind_list(shown: str, own: str, headers: Mapping[str, str]) -> Address:
    writer, *through = (each.strip("'\" ") for each in _VIA.split(shown))
    if wrapped := _WRAPPED.fullmatch(own):
        return writer, f"{wrapped[1]}@{wrapped[2]}"
    for header in _ORIGINAL:
        others = [each for each in _addresses(headers.get(header, "")) if "@" in each[1]]
        others = [each for each in others if each[1].lower() != own.lower()]
        # Replies often go to the list itself.
        others = [e for e in others if e[0] not in through and not _posts_to(e[1], headers)]
        named = [each for each in others if each[0] == writer]
        # Anyone may be in Cc, so there the name has to agree.
        if found := named or (others if header != "cc" else []):
            return found[0][0] or writer, found[0][1]
    return shown, own


def _addresses(header: str) -> list[Address]:
    return [(unencoded(name), address) for name, address in getaddresses([header[:2000]])]
