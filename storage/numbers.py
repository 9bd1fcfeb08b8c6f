"""Compares a cell as the number that it is, however its source groups digits, or not at all."""

import operator
import re
from collections.abc import Iterable
from functools import lru_cache

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# ServiceNow ranks as in "2 - High".
_DRESSED = re.compile(
    r"([+-]?)[$€£¥₽₹]? ?([\d.,' ]*\d|\d\.)(e[+-]?\d{1,3})? ?(?:[$€£¥₽₹%]|- \D+)?", re.I
)
# An IP address or a telephone number may be grouped as thousands are.
_ADDRESS = re.compile(r"\d{1,3}(?:\.[12]\d\d){3}|\+\d{1,3}(?: \d+){3,}")
_POINTED = re.compile(r"[+-]?(?:0\.\d+|\d+\.(?:\d\d?|\d{4,}))")


def _style(group: str, point: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}' ]\d\d)*(?:[{group}' ]\d{{3}})+"
    return re.compile(rf"({grouped}|\d*)(?:[{point}](\d*))?")


_POINT, _COMMA = _style(",", "."), _style(".", ",")


@lru_cache(maxsize=4096)
def readings(text: str, pointed: bool = False) -> frozenset[float]:
    """None for what is no number, and two for `1,200`. With `pointed`, `1.200` has only one."""
    plain = " ".join(text[:80].replace("−", "-").replace("’", "'").split())
    if not (dressed := _DRESSED.fullmatch(plain)) or _ADDRESS.fullmatch(plain):
        return frozenset()
    sign, digits, exponent = dressed.groups("")
    styles = [_POINT] if pointed and "," not in digits else [_POINT, _COMMA]
    return frozenset(
        float(f"{sign}0{''.join(filter(str.isdigit, match[1]))}.{match[2] or 0}{exponent}")
        for style in styles
        if (match := style.fullmatch(digits))
    )


def are_pointed(cells: Iterable[str]) -> bool:
    """Whether a column shows that its dots are decimal points."""
    return any(map(_POINTED.fullmatch, cells))


def compares(cell: str, comparison: str, wanted: str, pointed: bool) -> bool:
    """A cell that can be read in two ways matches only if it does in both."""
    scale = 100 if wanted.endswith("%") and not cell.endswith("%") else 1
    bound, found = min(readings(wanted, True)) / scale, readings(cell, bool(pointed))
    return bool(found) and all(_COMPARISONS[comparison](each, bound) for each in found)
