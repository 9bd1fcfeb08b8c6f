"""The stemmer. The search index stores its stems, so changing them needs a migration."""

import re
from collections.abc import Callable

from Stemmer import Stemmer

from triagedesk.core.language.tokens import fold, unspaced
from triagedesk.core.language.word_lists import word_set

# Threads can share these: they have no cache, and hold the interpreter's lock throughout.
_english: Callable[[str], str] = Stemmer("english", 0).stemWord
_russian: Callable[[str], str] = Stemmer("russian", 0).stemWord
_FLEETING_VOWEL = re.compile(r"(?<=..[^аеиоуыэюя])[ое](?=[кц]$)")


def stem(word: str) -> str:
    """What all inflections of a word share, without case or accents."""
    if word.isascii():
        return _english(word.lower()) if word.isalpha() else word.lower()
    if not "\u0400" <= word[0] <= "\u04ff":
        folded = word if unspaced(word) else fold(word)
        return _english(folded) if folded.isalpha() else folded
    # One pass of Snowball leaves "объем" and "объема" apart, and none joins "рынок" to "рынка".
    root = _russian(word.lower())
    while (shorter := _russian(root)) != root and len(shorter) > 2:
        root = shorter
    return fold(_FLEETING_VOWEL.sub("", root))  # only now, since endings include й


def sense(form: str) -> str:
    """The stem, except for the listed words that it would confuse: marketing is not a market."""
    listed = word_set("unstemmed", "text")
    if form.isascii():
        kept = [each for each in (form, form.removesuffix("s")) if each in listed]
    else:
        kept = [root for root in listed if form.startswith(root)]
    return min(kept) if kept else stem(form)
