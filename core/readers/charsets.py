"""The text of mail, whose parts and headers each name a charset, and not always the true one."""

import binascii
import codecs
import io
import re
from contextlib import suppress

import webencodings

from triagedesk.core.readers import decoding
from triagedesk.core.readers.input import Input

_WORD = re.compile(r"=\?([^?\s*]+)(?:\*[\w-]+)?\?([bqBQ])\?([^?]*)\?=")
_WORDS = re.compile(rf"{_WORD.pattern}(?:\s*{_WORD.pattern})*")
_LONGEST_HEADER = 8000
_DEFAULTS = ("cp1252", "utf-8")
"""What programs claim when they have not looked."""


def decoded(data: bytes, label: str | None = None, file: Input | None = None) -> str:
    """A message is never refused for its charset. A byte with no meaning shows as U+FFFD."""
    claimed = _codec(label or "")
    if claimed in _DEFAULTS:
        tried: tuple[str, ...] = ("utf-8",)
    elif decoding.is_plainly_utf8(data):
        tried = ("utf-8", claimed)
    else:
        tried = (claimed, "utf-8")
    for encoding in tried:
        with suppress(ValueError, LookupError):
            return data.decode(encoding)
    if claimed == "utf-8" or "ascii" in (label or "").lower():
        if file and file.columns.encoding:
            claimed = _codec(file.columns.encoding.rpartition(",")[2].strip())
        else:
            claimed = found.encoding if (found := decoding.detect(data)) else "cp1252"
            if file:
                file.own_to(claimed, io.BytesIO(data), " for a mail's text")
    if claimed in _DEFAULTS:  # a list adds its footer in its own
        return data.decode("utf-8", decoding.falling_back("cp1252"))
    return data.decode(claimed, "replace")


def _codec(label: str) -> str:
    """A browser's meaning of the label, which is the superset that senders really use."""
    known = webencodings.lookup(label)
    if known and known.name not in ("replacement", "x-user-defined", "utf-16le"):
        return {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}.get(
            known.codec_info.name, known.codec_info.name
        )
    with suppress(LookupError, ValueError):
        b"a".decode(label, "replace")  # which refuses a codec that is not for text
        return codecs.lookup(label).name
    return "utf-8"


def unencoded(header: str) -> str:
    """On one line, with its `=?charset?b?…?=` words decoded."""
    header = " ".join(header[:_LONGEST_HEADER].split())
    return _WORDS.sub(_joined, header) if "=?" in header else header


def _joined(run: re.Match[str]) -> str:
    """Some senders cut a character in two between words, so neighbours are decoded together."""
    parts: list[tuple[str, bytes]] = []
    for label, method, text in _WORD.findall(run[0]):
        raw = text.encode("ascii", "ignore")
        try:
            data = (
                binascii.a2b_base64(raw + b"==") if method in "bB" else binascii.a2b_qp(raw, True)
            )
        except binascii.Error:
            return run[0]
        earlier = parts.pop()[1] if parts and parts[-1][0] == label.lower() else b""
        parts.append((label.lower(), earlier + data))
    return "".join(decoded(data, label) for label, data in parts)
