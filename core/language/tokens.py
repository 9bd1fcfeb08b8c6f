"""The tokeniser, which reads a text at two levels.

A *word* is a run of letters and digits, and is what search and readiness look at. A *token* is
what a reader takes as one unit, and is what the classifier and briefs match phrases against: a
word, words joined into one name (`can't`, `org.example.Token`), inline code, a link or a mark.
"""

import re
import unicodedata
from collections.abc import Callable

LONGEST_WORD = 80

_MARKUP = r"`(?:``)?[^`\n]{1,200}`(?:``)?|\{\{[^}\n]{1,200}\}\}|<(?:/|[a-z]\w*+ )[^<>\n]{1,200}>"
INLINE = re.compile(rf"{_MARKUP}|https?://\S+")
"""Code, links and HTML tags inside a line, each one token. A bare `<select>` is a word."""
# A hyphen never joins words. A slash does only in a file's path or after one letter, as in A/B,
# so "go/no-go" is the phrase "go no go".
_JOINT = r"[.'’]|[,:](?<=\d.)(?=\d)|/(?:(?<=\b[^\W\d]/)|(?=[\w/]{1,200}+\.\w))"
TOKEN = re.compile(
    rf"\w++(?:(?=[.'’,:/])(?:://\S+|(?:{_JOINT})\w++))*+|[.,;:!?\n()+^—]|[-–](?<= .)(?= )|{_MARKUP}"
)
_ASCII_TOKEN = re.compile(TOKEN.pattern, re.ASCII)  # a quarter faster
SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!тыс\.)(?<!\b[тг]\.)\s+"
)

_SPELLINGS = str.maketrans({"ё": "е", "'": None, "’": None, "–": "—", "-": "—"})
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_RUNS = re.compile(f"[{_UNSPACED}]+|[^ {_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HUMPS = re.compile(r"[A-Z][A-Z0-9]*(?![a-z])|[A-Z]?[a-z][a-z0-9]*")
# With the vowel marks of Hebrew and Arabic, and the stroke that stretches an Arabic word.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
# Unicode does not take these apart into a letter and a mark.
_LETTERS = str.maketrans(dict(zip("łıđøħٱىةæœ", [*"lidohايه", "ae", "oe"], strict=True)))
_LANGUAGES = re.compile(r"\b([cf])(\+\+|#)", re.IGNORECASE)


def tokenise(text: str) -> list[str]:
    return (_ASCII_TOKEN if text.isascii() else TOKEN).findall(text)


def form(token: str) -> str:
    """A token as word lists spell it: in lower case, with no apostrophe and one kind of dash."""
    return token.lower().translate(_SPELLINGS)


def chunker(kept: str) -> Callable[[str], list[str]]:
    """A function that cuts text at spaces and at all ASCII punctuation but `kept`.

    It is much faster than a pattern, so bulk work cuts first and reads each distinct chunk once.
    """
    table = bytes(c if c > 127 or chr(c).isalnum() or chr(c) in kept else 32 for c in range(256))
    return lambda text: text.encode(errors="replace").translate(table).decode().split()


chunks = chunker("+#")


def words(text: str) -> list[str]:
    """The words as written. In a script without spaces, a whole run of characters is one."""
    found = chunks(text)
    if text.isascii() and "".join(found).isalnum() and max(map(len, found)) <= LONGEST_WORD:
        return found
    return [word for chunk in found for word in words_in(chunk)]


def words_in(chunk: str) -> list[str]:
    if chunk.isascii() and chunk.isalnum():
        return [chunk[:LONGEST_WORD]]
    named = _LANGUAGES.sub(lambda hit: hit[1] + ("sharp" if hit[2] == "#" else "pp"), chunk)
    # One ligature can stand for a whole phrase, which would multiply the work.
    plain = unicodedata.normalize("NFKC", named)[: 2 * len(named) + 8]
    if not plain.isalnum():
        signs = {
            ord(each): " " for each in set(plain) if unicodedata.category(each)[0] not in "LNM"
        }
        plain = plain.translate(signs)
    runs = (run if unspaced(run) else run[:LONGEST_WORD] for run in _RUNS.findall(plain))
    return [run for run in runs if run[0].isalnum() or fold(run)]


def unspaced(word: str) -> bool:
    """Whether it is in a script that has no spaces between words, such as Chinese."""
    return not word.isascii() and bool(_IS_UNSPACED.match(word))


def fold(word: str) -> str:
    """The word without case or accents."""
    if word.isascii():
        return word.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare.translate(_LETTERS))


def humps(word: str) -> list[str]:
    """The parts of a camel-case word, and nothing for any other."""
    if word[1:].islower() or not word.isascii():
        return []
    parts = _HUMPS.findall(word)
    return [part for part in parts if len(part) > 1] if len(parts) > 1 else []
