"""Finds the names that people declared or added, in any case and even as ordinary words."""

import re
from collections.abc import Iterable

from triagedesk.core.entities.shapes import PARTS, Name
from triagedesk.core.entities.vocabulary import Vocabulary
from triagedesk.core.language import tokens
from triagedesk.storage.entities import key_of


class DeclaredNames:
    """A name of several words is looked up by its longest word, then checked with a pattern.

    So a thousand names cost no more than one, where a single pattern would have to try each.
    """

    def __init__(self, spellings: Iterable[str], vocabulary: Vocabulary) -> None:
        self._by_word: dict[str, list[Name]] = {}
        self._unspaced: list[Name] = []
        self._patterns: dict[Name, str] = {}
        for spelling in spellings:
            parts = PARTS.findall(spelling) if spelling.isascii() else tokens.words(spelling)
            if any(map(tokens.unspaced, parts)):
                self._unspaced.append(Name(spelling))
            elif spelling.lower() in vocabulary.filler:
                self._suggest(spelling, spelling, re.escape(spelling))  # IT, but not "it"
            else:
                self._by_word.setdefault(key_of(spelling), []).append(Name(spelling))
                if len(parts) > 1:
                    pattern = r"[\W_]{0,3}".join(map(re.escape, parts))
                    self._suggest(spelling, max(parts, key=len), f"(?i:{pattern})")

    def _suggest(self, spelling: str, word: str, pattern: str) -> None:
        name = Name(spelling)
        self._by_word.setdefault(key_of(word), []).append(name)
        self._patterns[name] = rf"(?<![^\W_]){pattern}(?![^\W_])"

    def suggested_by(self, token: str) -> list[Name]:
        if not self._by_word and not self._unspaced:
            return []
        keys = {key_of(token), *map(key_of, tokens.words(re.sub("[+#]", " ", token)))}
        found = [name for key in keys for name in self._by_word.get(key, ())]
        if not token.isascii():
            found += [name for name in self._unspaced if name.key in key_of(token)]
        return found

    def absent(self, names: set[Name], *texts: str) -> list[Name]:
        """Those that a token suggested and the text does not hold in full."""
        doubtful = self._patterns.keys() & names if self._patterns else ()
        return [name for name in doubtful if not re.search(self._patterns[name], "\n".join(texts))]
