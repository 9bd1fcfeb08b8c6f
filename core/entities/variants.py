"""Whether two keys are one name, misspelt or inflected."""

import re
from bisect import bisect_right
from itertools import accumulate

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from triagedesk.core.entities import vocabulary
from triagedesk.core.entities.shapes import PARTS
from triagedesk.core.language.stems import stem

PREFIX = 3
"""Variants are sought among keys that share this many first letters, which typos seldom touch."""

_SHORTEST_PLURAL = 5
_SHORTEST_NAME = 7
_SHORTEST_WORD = 5


def close_to(key: str, others: list[str]) -> list[str]:
    """Those of the others that are near enough to be worth `is_variant`."""
    edits = 1 if key.isascii() else 3
    found = process.extract(key, others, scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [other for other, distance, _ in found if distance]


def is_variant(key: str, name_key: str, name: str) -> bool:
    """`Zookeper` and `DataNodes` are variants. `web-02`, `queue-b` and `S3InputStream` are not.

    A typo has to fall inside a long word, because a number or a short word is what tells one of
    a family of names from the next.
    """
    if not key.isascii():
        return stem(key) == stem(name_key)
    shorter, longer = sorted((key, name_key), key=len)
    if longer == f"{shorter}s":
        proper = longer in vocabulary.load().not_plurals or (name_key == longer and name.istitle())
        return len(shorter) >= _SHORTEST_PLURAL and shorter[-1].isalpha() and not proper
    at = Prefix.similarity(key, name_key)
    if len(shorter) < _SHORTEST_NAME or OSA.distance(key, name_key) != 1 or at >= len(shorter) - 1:
        return False
    if re.findall(r"\d+", key) != re.findall(r"\d+", name_key):
        return False
    if sorted(key) == sorted(name_key):
        return True
    words = PARTS.findall(name)
    ends = list(accumulate(map(len, words)))
    around = {bisect_right(ends, at), bisect_right(ends, at - (len(key) > len(name_key)))}
    return all(index < len(words) and len(words[index]) >= _SHORTEST_WORD for index in around)
