"""What one chunk of text, or one run of capitalised words, looks like it names."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from triagedesk.core.config.entities import LONGEST_NAME
from triagedesk.core.entities.vocabulary import Vocabulary
from triagedesk.storage.entities import EntityType, key_of


@dataclass(slots=True, eq=False)
class Name:
    """One way of writing something that might be an entity."""

    spelling: str
    type: EntityType | None = None
    """None for a plain word, which counts as a mention but is no evidence of a name."""
    certain: bool = False
    """One sighting makes it an entity."""
    label: str = ""
    """What to call it instead of its spelling: the name that goes with a mail address."""
    key: str = field(init=False)

    def __post_init__(self) -> None:
        self.key = key_of(self.spelling)


PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+")
"""The words in `S3AFileSystem` or `web-01`."""

ADDRESS = re.compile(r"[\w.+-]{1,64}@(?:[a-zA-Z\d-]{1,63}\.){1,6}[a-zA-Z]{2,24}")
_MEMO_SIZE = 100_000
_CVE = re.compile(r"CVE-\d{4}-\d{4,7}|GHSA(?:-[a-z\d]{4}){3}", re.IGNORECASE)
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IP = re.compile(rf"(?!127\.|255\.|\d\.){_OCTET}(?:\.{_OCTET}){{3}}")
_NUMBERED = re.compile(r"((?:[a-z][a-z\d]*-)*?[a-z]{2,})-?(\d{1,4})[a-z]?")
_DOMAIN = re.compile(r"[a-z\d-]+(?:\.[a-z\d-]+)+")
_ERROR = re.compile(
    r"[A-Z]\w+(?:Exception|Error|Warning|Fault)|SIG[A-Z]{3,4}|ERR_[A-Z_]+|ORA-\d{5}"
)
_MAY_BE_CERTAIN = re.compile(
    r"Exception|Error|Warning|Fault|SIG|ERR_|ORA-|CVE-|GHSA-|cve-"
    r"|[a-z]{2}-?\d{1,4}[a-z]?(?![\w-])|\d\.\d{1,3}\.\d{1,3}\.\d"
)
_HANDLE = re.compile(r"[@~]([a-z][\w.-]{2,38})")
_PACKAGE = re.compile(r"[a-z][a-z\d]*(?:/[a-z][\w-]*)+")
_METHOD = re.compile(r"[a-z]{2,}[A-Z]")
_TICKET = re.compile(r"[A-Z][A-Z\d]+-\d{2,}")
_SERIAL = re.compile(r"\d{4}|^\d|^[vV]\d|^[\da-fA-F]{7,}$|(?:\d[a-zA-Z]+){3}")
_LINE_OR_PORT = re.compile(r"(?::\d+)+$")
_MEMBERS = re.compile(r"\.|::|[#$]")
_WORDS = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*(?:\+\+)?")


class Shapes:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._words = vocabulary
        # Paths and qualified names are mostly new, but are made of words that are not.
        self._word = lru_cache(_MEMO_SIZE)(self._of_word)
        self._is_ordinary = lru_cache(_MEMO_SIZE)(vocabulary.is_ordinary)

    def of_token(self, token: str) -> list[Name]:
        token = token.rstrip(".-_:#/\\").lstrip("-_:#$+\\")
        if not 1 < len(token) <= LONGEST_NAME:
            return [Name(cve.upper(), "cve", True) for cve in _CVE.findall(token[:2000])]
        if token.isalnum():
            return self._word(token)
        if cves := _CVE.findall(token):
            return [Name(cve.upper(), "cve", True) for cve in cves]
        if "://" in token:
            host = _LINE_OR_PORT.sub("", token.split("://")[1].split("/")[0].split("@")[-1])
            return [name for name in self._host(host) if name.certain]
        token = _LINE_OR_PORT.sub("", token)
        if "@" in token or token.startswith("~"):
            return self._person(token) or self._path(token)
        if "/" in token or "\\" in token:
            return self._path(token) or self._each_word(token)
        if "." in token or "#" in token or "::" in token:
            return self._host(token) or self._path(token) or self._qualified(token)
        return self._each_word(token)

    def certain_in(self, token: str) -> list[Name]:
        hinted = not (token.isalpha() and token.islower()) and _MAY_BE_CERTAIN.search(token)
        return [name for name in self.of_token(token) if name.certain] if hinted else []

    def of_run(self, run: tuple[str, str]) -> list[Name]:
        """Capitalised words, and the space before them unless they start a sentence."""
        words, mid_sentence = run[0].split(), bool(run[1])
        while words and words[0].lower() in self._words.filler:
            words, mid_sentence = words[1:], True
        if len(words) > 1 and words[-1].lower() in self._words.companies:
            return [Name(" ".join(words), "customer")]
        if words and not mid_sentence and self._is_ordinary(words[0]):
            del words[0]
        words = list(takewhile(lambda word: word.lower() not in self._words.filler, words))
        unusual = [word for word in words if not self._is_ordinary(word)]
        plain = [word for word in words if word.istitle() and word.isalpha()]
        alone = [Name(word, "name") for word in unusual if word in plain]
        # In "S3A Connector" the name is S3A, which its own shape gives away.
        whole = len(words) > 1 and (plain == words or (plain == words[1:] and len(words[0]) == 2))
        if not (whole and unusual):
            return [name for name in alone if len(name.key) > 2]
        return [Name(" ".join(words), "name"), *(alone if unusual == words[:1] else [])]

    def of_label(self, word: str) -> list[Name]:
        """A word that stands where a name would: as a tag, say, or before a version number."""
        if _PACKAGE.fullmatch(word):
            return [Name(word, "component")]
        return [
            name if name.type else Name(name.spelling, "component")
            for name in self.of_token(word)
            if name.spelling == word
        ]

    def of_service(self, phrase: str) -> list[Name]:
        """`billing service`, as found after `the`."""
        word, ending = phrase.split()
        named = ending in self._words.services and word.lower() not in self._words.filler
        return [Name(phrase, "service")] if named else []

    def _each_word(self, token: str) -> list[Name]:
        return [name for word in _WORDS.findall(token) for name in self._word(word)]

    def _of_word(self, word: str) -> list[Name]:
        if not word.isascii():
            return self._other_script(word)
        if word.isalpha() and word[1:].islower():
            plain = len(word) > 2 and not self._is_ordinary(word)
            return [Name(word)] if plain else []
        if _ERROR.fullmatch(word):
            return [Name(word, "component")] if "Test" in word else [Name(word, "error", True)]
        if machine := self._machine(word):
            return machine
        if len(word) < 2 or _SERIAL.search(word) or _TICKET.fullmatch(word):
            return []
        if "-" in word or "_" in word:
            return self._compound(word)
        word = word.removesuffix("s") if word[:-1].isupper() and len(word) > 3 else word
        if self._is_ordinary(word) or self._is_ordinary(word.rstrip("0123456789")):
            return []
        if _METHOD.match(word) and self._is_everyday(word):
            return []  # getValue, maxSize: any program has these
        return [Name(word, "component")]

    def _compound(self, word: str) -> list[Name]:
        pieces = re.split("[-_]", word)
        plain = [Name(name.spelling) for piece in pieces for name in self._word(piece)]
        if pieces[-1] in self._words.services and pieces[0] not in self._words.filler:
            return [Name(word, "service"), *plain]
        if pieces[0].lower() in self._words.filler or self._is_everyday(word):
            return plain
        return [Name(word, "setting" if word.isupper() and "_" in word else "component"), *plain]

    def _is_everyday(self, word: str) -> bool:
        parts = PARTS.findall(word)
        return all(len(part) < 3 or part.isdigit() or self._is_ordinary(part) for part in parts)

    def _other_script(self, word: str) -> list[Name]:
        # Latin names stand unspaced inside Chinese and Japanese. Elsewhere only a capital hints.
        if word[0].isupper() and word[1:].lower() == word[1:] and max(word) < "\u2e80":
            return [Name(word)]
        if word.isupper() and word.isalpha() and 2 < len(word) < 6:
            return [Name(word, "name")]
        latin = re.findall(r"[A-Za-z][A-Za-z\d_-]*[A-Za-z\d]", word) if max(word) > "\u2e80" else []
        return [name for each in latin for name in self._word(each)]

    def _machine(self, word: str) -> list[Name]:
        """web-1 and kafka03 are machines, and exp013 may be one; sha-256 and java11 are not."""
        if not (numbered := _NUMBERED.fullmatch(word)):
            return []
        role, number = numbered.groups()
        if not self._words.machines.isdisjoint(role.split("-")):
            return [Name(word, "host", True)]
        padded = number[0] == "0" and 1 < len(number) < 4
        return [Name(word, "host", len(number) == 2 or "-" in word)] if padded else []

    def _host(self, token: str) -> list[Name]:
        if _IP.fullmatch(token):
            return [Name(token, "host", True)]
        if not _DOMAIN.fullmatch(token):
            return self._machine(token)
        first, *_, last = token.split(".")
        if first in self._words.public_domains and first not in self._words.machines:
            return []  # org.example.io is a package
        public, private = last in self._words.public_domains, last in self._words.private_domains
        if self._machine(first) and last.isalpha() and last not in self._words.extensions:
            return [Name(token, "host", True), Name(first, "host", True)]
        # In two parts, such a name is more often a file: settings.local, Main.app.
        is_file = token.count(".") == 1 and last in self._words.also_extensions
        return [Name(token, "host")] if (public or private) and not is_file else []

    def _person(self, token: str) -> list[Name]:
        if ADDRESS.fullmatch(token):
            return [Name(token.lower(), "person")]
        handle = _HANDLE.fullmatch(token)
        if handle and not self._is_ordinary(handle[1]):
            return [Name(f"@{handle[1]}", "person")]
        return []

    def _path(self, token: str) -> list[Name]:
        *folders, file_name = re.split(r"[/\\]+", token)
        stem, _, extension = file_name.rpartition(".")
        if stem and extension in self._words.extensions:
            # A file goes by its own name, since everyone's checkout is in a different folder.
            rooted = token.startswith(("/etc/", "/var/", "/opt/", "/srv/"))
            about = [name for name in self._word(stem) if name.type] if stem.isalnum() else []
            if about and stem[0].isupper() and not stem.isupper():
                return about
            return [Name(token if rooted else file_name, "path")]
        if len(folders) > 1 and folders[0] in ("", "~") and ":" not in token:
            return [Name(token, "path")]
        return []

    def _qualified(self, token: str) -> list[Name]:
        members = [member for member in _MEMBERS.split(token) if member]
        if not members or _SERIAL.search(members[0]) or members[-1][0].isdigit():
            return self._word(re.split(r"-v?\d", members[0])[0]) if members else []
        if classes := [member for member in members if member[0].isupper()]:
            return [name for member in classes for name in self._each_word(member)]
        if members[0] in self._words.public_domains or min(map(len, members)) < 2:
            return []
        return [Name(token, "setting" if len(members) > 2 else "component")]
