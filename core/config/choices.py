"""Spells out the choices in a phrase: `(risk|threat) map` is `risk map` and `threat map`."""

import math
import re
from itertools import product

MOST_SPELLINGS = 2000
_CHOICE = re.compile(r"\(([^()]*)\)")


def expand(phrase: str) -> list[str]:
    parts = _CHOICE.split(phrase)
    if any(sign in part for part in parts[::2] for sign in "()|"):
        raise ValueError(f'"{phrase}": write a choice as (a|b), and do not nest choices')
    options = [part.split("|") for part in parts]
    if math.prod(map(len, options)) > MOST_SPELLINGS:
        raise ValueError(f'"{phrase}" has over {MOST_SPELLINGS} spellings; split it in two')
    return ["".join(chosen) for chosen in product(*options)]
