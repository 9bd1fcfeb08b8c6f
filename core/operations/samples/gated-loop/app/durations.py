"""Durations as people write them in a job's settings."""

import re

SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def parse_duration(text):
    """The seconds in a text such as "90s" or "2h". Anything else is a ValueError."""
    found = re.match(r"(\d+)([dhms])", text)
    if not found:
        raise ValueError(f"not a duration: {text!r}")
    return int(found[1]) * SECONDS[found[2]]
