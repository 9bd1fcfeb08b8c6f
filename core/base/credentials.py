"""Finds the credentials in a text, and puts a marker in the place of each.

The rules are Kingfisher's, and those in credentials.yml. It only ever scans: nothing is sent to a
provider to learn whether a key works.
"""

import re
import string
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from triagedesk.core.base import pasted_tables

if TYPE_CHECKING:
    from kingfisher_sdk import Finding, Scanner

_OWN = "triagedesk."
_OF_A_KEY = (string.ascii_letters + string.digits + "+/=_-").encode()
_RUNS = bytes(ord("x") if byte in _OF_A_KEY else ord(" ") for byte in range(256))
_SPACED = bytes.maketrans(b"()<>,&?*|", b" " * 9)
_SHORTEST_KEY = b"x" * 16
_HINTS = (
    *("pass", "pw", "://", "curl ", "bearer", "authoriz", "secret"),
    *("identified ", "mysql", "docker login", "redis-cli", "jdbc:"),
    *("creds", "credentials", "login with", "login:"),
    *("kennw", "contras", "senha", "парол"),
    *("wachtw", "hasło", "lösenord", "密码", "密碼", "パスワード", "비밀번호"),
)
_STAND_IN = re.compile(
    r"""(?ix) ^[$%{<\[(] | \*\*\*|xxxx|\.\.\.|…|redacted|example|your[_-]
    | ^(?:pass(?:word|wd)?|pwd|secret|token)$"""
)
_CODE = re.compile(r"[A-Za-z_][A-Za-z_]*\d*(?:(?:\.|::|->)[A-Za-z_]+\d*)+|[\w.]+[(\[].*|~?\.*/.*")
_NO_PLAIN_PASSWORD = re.compile(
    r".{2,}(?:ed|ing|ly|[ai]ble|ive|less|ous|tion|[ct]i[ae]l|ient|[dt]ant|[at]ory|[aer][rt]ic)|[a-z]+[A-Z].*"
)
"""Adjectives, participles and variables."""
_NAMES_NO_VALUE = re.compile(
    rb"""(?ix) (?: (?:forg[eo]t\w*|lost|reset|change|wrong|bad|invalid|incorrect|re:|subject:)
        (?:[ ](?:my|your|the))?[ ]pass\w+[ ]?:[ ]*
    | (?:\w\(|\w\([^()\n]*,[ ]?)\w*pass\w+=
    | (?:^|\W)\(["'][\w.-]+["'],\s*["'] )\Z"""
)
"""What stands before a topic ("Forgot password: help"), an argument or the rest of a tuple."""
_GOES_ON = re.compile(
    rb"""(?x) (?:
        (?: [&;,]+ (?! (?:amp;)? [A-Za-z_][\w.-]* (?:[ ]\w+)? [=:] )
        | < (?! /?\w+[ />] ) | \\ (?! [nrt"'] ) | ['"`] (?= \w ) )
        [^\s"'`\\;&,<]+
    )*"""
)
"""The rest of a password past a mark, unless that begins the next setting, a tag or an escape."""
_TO_ITS_QUOTE = re.compile(rb"""(["'`]).{1,128}?(?=\\?\1(?!\w))""")
_NO_LOOSE_PASSWORD = re.compile(
    r"""(?ix) .*(?:::|[/=]|:$).* | 0x[\da-f]+ | [^@]+@[\w.-]+\.[a-z]+
    | [\w-]+(?:\.[\w-]+)*\.[a-z]{2,4} | [a-z]+-\d{1,5} | \W?[a-z]?[\d.:-]+(?:-?[a-z]+)?
    | (?:sha|md|aes|utf|base|pbkdf|argon)-?\d+\w{0,2}"""
)
"""Code, paths, settings, addresses, file names, tickets, versions, amounts and algorithms."""
_OF_A_MESSAGE = frozenset(
    ("must", "should", "not", "cannot", "please", "enter", "your", "least", "characters", "field")
)
_ESCAPED_WORD = re.compile(rb"(?<![\w\\-])[\w-]+(?:\\_[\w-]*)+")
_HEADING = rb"pass(?:words?|wd|phrase|wort)|pw(?<![a-z]pw)d?|kennwort"
"""Each choice begins with a letter, which lets a search skip most of a text."""
_IN_A_URL = ("url-password", "generic-credential-uri")
_CLOSING = ".)]}*"  # what ends the sentence or the markup around a value
_MOST_REPEATED = 100
_WRAP_MARKS = re.compile(r"(?<=[!-~])[\xad\u200b\u2060\ufeff]+(?=[!-~])")
"""Web pages put these in long words. They are dropped from what is shown, which joins the key."""


@dataclass(frozen=True, slots=True)
class Credential:
    kind: str
    """Such as `github pat` or `password`."""
    value: str

    @classmethod
    def marked(cls, marker: str, value: str) -> "Credential":
        """The one that this marker stands for."""
        return cls(re.sub(r"^\[redacted |(?: \d{4})?\]$", "", marker), value)

    @property
    def marker(self) -> str:
        """Four digits of a hash tell two keys apart. They would help to guess a password."""
        guessable = "password" in self.kind or len(self.value) < 20
        digits = int.from_bytes(sha256(self.value.encode()).digest()) % 10_000
        tag = "" if guessable else f" {digits:04}"
        return f"[redacted {self.kind}{tag}]"


Span = tuple[int, int, Credential]


def redact(text: str, known: Sequence[Credential] = ()) -> str:
    """The text with a marker, such as `[redacted github pat 0731]`, for each credential."""
    return redact_together([text], known)[0][0]


def redact_together(
    parts: Sequence[str], known: Sequence[Credential] = ()
) -> tuple[Sequence[str], list[Credential]]:
    """The parts of one document with their markers, and what those stand for.

    They are read as consecutive lines, and what is found in one is taken out of all. So is what
    is `known` from elsewhere.
    """
    whole = "\n".join(parts)
    if not whole.isascii() and _WRAP_MARKS.search(whole):
        joined, found = redact_together([_WRAP_MARKS.sub("", part) for part in parts], known)
        return (joined if found else parts), found
    data = whole.encode(errors="replace")
    spans = list(_spans(data)) if _may_hold_any(whole, data) else []
    if known:
        spans += _repeats(data, known)
    if not spans:
        return parts, []
    found = list(dict.fromkeys(credential for _, _, credential in sorted(spans, key=itemgetter(0))))
    spans = _merged([*spans, *_repeats(data, found[:_MOST_REPEATED])])
    redacted, start, first = [], 0, 0
    for part in parts:
        end, pieces = start + len(part.encode(errors="replace")), []
        while first < len(spans) and spans[first][0] < end:
            opens, closes, credential = spans[first]
            pieces += [data[start:opens].decode(errors="replace"), credential.marker]
            start = closes
            if closes > end + 1:
                break  # it goes on in the next part
            first += 1
        redacted.append("".join(pieces) + data[start:end].decode(errors="replace"))
        start = end + 1
    return redacted, found


def is_distinctive(value: str) -> bool:
    """Whether it is the credential wherever it stands. A password may be a plain word."""
    return len(value) >= (20 if value.isalpha() else 6)


def _may_hold_any(text: str, data: bytes) -> bool:
    """Loading the rules takes a quarter of a second, which a plain note should not cost."""
    return _SHORTEST_KEY in data.translate(_RUNS) or any(map(text.lower().__contains__, _HINTS))


def prepare() -> None:
    """Loads the rules beside whatever comes next, since that does not hold the interpreter."""
    _loading()


def _scanner() -> "Scanner":
    return _loading().result()


@cache
def _loading() -> "Future[Scanner]":
    from kingfisher_sdk import Rules, Scanner

    pool = ThreadPoolExecutor(1)
    loading = pool.submit(lambda: Scanner(Rules([Path(__file__).with_suffix(".yml")])))
    pool.shutdown(wait=False)
    return loading


def _spans(data: bytes) -> Iterator[Span]:
    # Rules for source code expect a space or a quote after a key, and prose has other marks there.
    spaced = (data + b" ").translate(_SPACED).replace(b". ", b"  ").replace(b".\n", b" \n")
    findings = [each for each in _scanner().scan(spaced) if not each.rule_id.startswith(_OWN)]
    findings += _scanner().scan(data)
    # Of two rules that find the same, the provider's gives the better name.
    findings.sort(key=lambda each: each.rule_id.startswith(_OWN))
    found: dict[str, Credential] = {}
    yield from _escaped(data)
    yield from _in_columns(data)
    for finding in (each for each in findings if _counts(each, data)):
        start, end = finding.location["start_offset"], finding.location["end_offset"]
        if finding.rule_id.startswith(f"{_OWN}password"):
            wholes = _TO_ITS_QUOTE.match(data, start - 1), _GOES_ON.match(data, end)
            end = max(end, next(filter(None, wholes)).end())
        value = data[start:end].decode(errors="replace")
        if finding.rule_id.startswith(_OWN):
            value = value.rstrip(_CLOSING)
        if "[redacted" not in value:
            kind = re.sub(r"[^a-z0-9]+", " ", finding.rule_id.split(".")[1].lower())
            yield (
                start,
                start + len(value.encode()),
                found.setdefault(value, Credential(kind, value)),
            )


def _escaped(data: bytes) -> Iterator[Span]:
    """Markdown's editors put a backslash before each underscore, also within a key."""
    for word in _ESCAPED_WORD.finditer(data) if b"\\_" in data else ():
        for _, _, credential in _spans(word[0].replace(b"\\", b"")):
            yield *word.span(), credential


def _in_columns(data: bytes) -> Iterator[Span]:
    for start, cell in pasted_tables.column(data, _HEADING):
        value = cell.decode(errors="replace")
        is_a_word = len(value) >= 6 and value.split() == [value] and not _STAND_IN.search(value)
        if is_a_word and _looks_like_a_password(value):
            yield start, start + len(cell), Credential("password", value)


def _counts(finding: "Finding", data: bytes) -> bool:
    """After `password:` there is more often a word, a variable or a stand-in than a password."""
    rule, value = finding.rule_id.split(".")[1], finding.secret.rstrip(_CLOSING)
    if rule not in (*_IN_A_URL, "password", "token", "authorization"):
        return finding.visible
    if _STAND_IN.search(finding.secret):
        return False
    if rule in _IN_A_URL:
        return True
    if finding.rule_id.endswith((".word", "password.pair", "password.variable")):
        start = finding.location["start_offset"]
        return _may_be_a_password(value, data[max(0, start - 100) : start])
    if finding.rule_id.endswith(".phrase"):
        return _may_be_a_passphrase(value)
    if finding.rule_id.endswith(".loose"):
        return _looks_like_a_password(value.rstrip("?"))
    has_digit = any(map(str.isdigit, value))
    is_mixed = sum(map(str.isupper, value)) > len(value) / 4 and not value.isupper()
    is_odd = rule == "password" and not set(value.rstrip("!")).isdisjoint("!@#$%^")
    return (has_digit or is_mixed or is_odd) and not _CODE.fullmatch(value)


def _may_be_a_password(word: str, before: bytes) -> bool:
    """Unless it is what people say of one, as in "the password is wrong"."""
    return not re.sub("[-_]", "", word).isalpha() or not (
        _NO_PLAIN_PASSWORD.fullmatch(word)
        or word.lower() in _said_of_one()
        or _NAMES_NO_VALUE.search(before)
    )


def _may_be_a_passphrase(phrase: str) -> bool:
    """Unless it is a form's label or message, such as "must have 8 characters"."""
    words = re.findall(r"\w+", phrase.lower())
    is_about_one = any(word.startswith("pass") or word in _OF_A_MESSAGE for word in words)
    is_plain = phrase.replace(" ", "").isalpha()
    said = sum(not _may_be_a_password(word, b"") for word in words)
    if is_about_one or 2 * said >= len(words):
        return False
    return phrase.isascii() and (len(words) >= 4 if is_plain else any(map(str.isdigit, phrase)))


def _looks_like_a_password(value: str) -> bool:
    has_both = re.search(r"[^\W\d_]", value) and re.search(r"\d|.[!@#$%^].", value)
    return bool(has_both) and not (_CODE.fullmatch(value) or _NO_LOOSE_PASSWORD.fullmatch(value))


@cache
def _said_of_one() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("not_passwords.txt").read_text("utf-8").split())


def _repeats(data: bytes, found: Sequence[Credential]) -> Iterator[Span]:
    """Where a value stands again, with nothing beside it to say what it is."""
    for credential in found:
        value = credential.value
        if is_distinctive(value):
            pattern = rb"%b(?![A-Za-z0-9])" % re.escape(value.encode())
            yield from ((*match.span(), credential) for match in re.finditer(pattern, data))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end, credential in sorted(spans, key=lambda span: (span[0], -span[1])):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1]), merged[-1][2]
        else:
            merged.append((start, end, credential))
    return merged
