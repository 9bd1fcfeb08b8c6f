"""Markdown, with YAML or TOML front matter whose keys are read like an export's columns."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from triagedesk.core.readers import plain
from triagedesk.core.readers.dates import Dates
from triagedesk.core.readers.flattening import flattened
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.layout import layout_of
from triagedesk.core.readers.records import Record

_FRONT_MATTER = re.compile(r"(?s)\s{0,20}(---|\+\+\+) *\n(.{0,20000}?)\n(?:\1|\.{3}) *(?:\n|$)")


def read(file: Input) -> Iterator[Record]:
    text = file.whole_text().replace("\xa0", " ")
    match = _FRONT_MATTER.match(text)
    if not match:
        yield plain.note(text)
        return
    if not (pairs := flattened(_parsed(match[1], match[2]))):
        yield plain.note(f"{match[2]}\n\n{text[match.end() :]}")
        return
    header, row = zip(*pairs, strict=True)
    record = layout_of(header, file.columns).record(row, Dates(file.columns.day_first))
    title, body = record.title, text[match.end() :].strip()
    if body and not title:
        note = plain.note(body)
        title, body = note.title, note.body
    yield replace(record, title=title, body=f"{record.body}\n\n{body}", kind="document")


def _parsed(fence: str, source: str) -> dict[str, Any]:
    """Empty when the block is no mapping: a note may simply open with a rule."""
    import yaml

    try:
        # BaseLoader builds only strings, so `id: 010` and `title: no` stay as they were typed.
        matter = tomllib.loads(source) if fence == "+++" else yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError):
        # An unquoted colon, as in `title: Bug: no login`, is the usual slip.
        matter = dict(re.findall(r"(?m)^([\w -]+): +(.+)$", source))
        return matter if len(matter) == len(source.strip().splitlines()) else {}
    return matter if isinstance(matter, dict) else {}
