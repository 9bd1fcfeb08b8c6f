"""format=flowed (RFC 3676), in which a line that ends in a space goes on in the next."""

_SIGNATURE = "-- "


def joined(text: str, delete_space: bool) -> str:
    """With `delete_space`, that space is not part of the text: the break may be within a word."""
    lines: list[list[str]] = []
    open_at: int | None = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if open_at != depth or words == _SIGNATURE:
            lines.append([">" * depth + " " if depth else ""])
        flows = words.endswith(" ") and words != _SIGNATURE
        lines[-1].append(words[:-1] if flows and delete_space else words)
        open_at = depth if flows else None
    return "\n".join(map("".join, lines))
