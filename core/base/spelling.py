"""What to tell someone who typed a name that does not exist."""

from collections.abc import Iterable

SHOWN = 30


def advice(word: str, choices: Iterable[str]) -> str:
    from rapidfuzz import fuzz, process

    names = list(dict.fromkeys(choices))
    if best := process.extractOne(
        word, names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=70
    ):
        return f'try "{best[0]}"'
    return f"use one of {', '.join(names[:SHOWN])}{', …' if len(names) > SHOWN else ''}"
