"""JSON Lines. A broken line costs only itself."""

import json
from collections.abc import Iterator
from typing import Any

from triagedesk.core.errors import InputError
from triagedesk.core.intake.readers import json_values, objects
from triagedesk.core.intake.readers.input import Input, lines
from triagedesk.core.intake.records import Record
from triagedesk.core.text import counted


def read(file: Input) -> Iterator[Record]:
    # jq indents unless it is told not to, whatever the file is called.
    if file.head(100).lstrip().partition("\n")[0].strip() in ("{", "["):
        yield from json_values.read(file)
        return
    first_fault, faults = "", 0

    def values() -> Iterator[Any]:
        nonlocal first_fault, faults
        with file.text() as text:
            for number, line in enumerate(lines(text), 1):
                try:
                    if not line.isspace() and not line.startswith(("//", "```")):
                        yield json.loads(line, strict=False)
                except json.JSONDecodeError as error:
                    first_fault = first_fault or f"line {number} is not valid JSON ({error.msg})"
                    faults += 1

    yield from objects.records(values(), file.columns)
    if faults:
        raise InputError(f"{first_fault}; correct the {counted(faults, 'line')} that failed")
