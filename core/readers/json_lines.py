"""JSON Lines. A broken line costs only itself."""

import json
from collections.abc import Iterator
from typing import IO, Any

from triagedesk.core.readers import json_values, objects
from triagedesk.core.readers.input import Input, lines
from triagedesk.core.readers.read_errors import Faults
from triagedesk.core.readers.records import Record

# Python writes a data frame's empty cell as NaN.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def read(file: Input) -> Iterator[Record]:
    # jq indents unless it is told not to, whatever the file is called.
    if file.head(100).lstrip().partition("\n")[0].strip() in ("{", "["):
        yield from json_values.read(file)
        return
    faults = Faults("line")
    with file.text() as text:
        yield from objects.records(_values(text, faults), file.columns)
    faults.report()


def _values(text: IO[str], faults: Faults) -> Iterator[Any]:
    for number, line in enumerate(lines(text), 1):
        line = line.removeprefix("\ufeff")  # files that were joined each bring their mark
        try:
            if line.strip() and not line.startswith(("//", "```")):
                yield _DECODER.decode(line)
        except json.JSONDecodeError as error:
            faults.add(f"line {number} is not valid JSON: {error.msg}; correct it")
        except ValueError:
            faults.add(f"line {number} has {json_values.TOO_LARGE}")
