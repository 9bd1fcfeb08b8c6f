"""What all commands share: the workspace, --json, and safe printing."""

import dataclasses
import json
import logging
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial, wraps
from typing import Any, TypeVar
from unicodedata import combining, east_asian_width

import click

from triagedesk.core.base import times
from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import one_line, printable
from triagedesk.core.desk import Desk
from triagedesk.storage import events
from triagedesk.storage.item import Item

F = TypeVar("F", bound=Callable[..., Any])

# JSON escapes C0 controls itself, but not these, which a terminal also obeys.
_UNESCAPED = re.compile(r"[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def limit_option(default: int, short: bool = True) -> Callable[[F], F]:
    return click.option(
        "--limit",
        *(["-n"] if short else []),
        type=click.IntRange(0, 2**31),
        metavar="N",
        default=default,
        help=f"At most this many; 0 for no limit. The default is {default}.",
    )


def open_desk(ctx: click.Context) -> Desk:
    """When the command ends, the worker is handed what it has left owing."""
    desk = ctx.with_resource(closing(Desk.open(ctx.find_root().params.get("workspace"), progress)))
    ctx.call_on_close(partial(_hand_over, desk, events.latest_id(desk.store)))
    return desk


def _hand_over(desk: Desk, start: int) -> None:
    with suppress(DeskError):
        if events.latest_id(desk.store) != start:
            desk.background.delegate()
            desk.store.checkpoint()


def pass_desk(command: Callable[..., None]) -> Callable[..., None]:
    """Passes the open workspace as the first argument."""

    @wraps(command)
    def with_desk(*args: Any, **options: Any) -> None:
        command(open_desk(click.get_current_context()), *args, **options)

    return with_desk


def quick_command(command: Callable[..., None]) -> Callable[..., None]:
    """A command that takes the open workspace and --json, and waits for no learning."""

    @wraps(command)
    def typed(desk: Desk, *args: Any, **options: Any) -> None:
        if on_terminal() and not options["as_json"]:
            desk.items.at_terminal = True
        command(desk, *args, **options)

    return json_option(pass_desk(typed))


def desk_command(command: Callable[..., None]) -> Callable[..., None]:
    """The same, for one that may show suggestions: they first follow the latest decisions."""

    @wraps(command)
    def settled(desk: Desk, *args: Any, **options: Any) -> None:
        desk.follow_up.settle()
        command(desk, *args, **options)

    return quick_command(settled)


def on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def as_document(data: object, indent: int | None = None) -> str:
    escaped = "utf" not in sys.stdout.encoding.lower()
    document = json.dumps(data, ensure_ascii=escaped, indent=indent, default=_plain)
    return _UNESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", document)


def _plain(value: Any) -> object:
    if hasattr(value, "to_json"):
        return value.to_json()
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return sorted(value) if isinstance(value, set | frozenset) else str(value)


def emit(as_json: bool, data: object, lines: Callable[[], Iterable[str]]) -> None:
    """Prints the result: `data` as JSON, or else the lines, made safe for a terminal."""
    if as_json:
        click.echo(as_document(data, indent=2 if sys.stdout.isatty() else None))
    elif text := "\n".join(lines()):
        echo(printable(text))


def echo(text: str) -> None:
    """Prints a question mark for what the locale's encoding lacks."""
    encoding = sys.stdout.encoding
    click.echo(text.encode(encoding, "replace").decode(encoding))


def say(message: str) -> None:
    """A progress bar replaces `sys.stderr`, and moves out of the way only for what goes through."""
    print(printable(message), file=sys.stderr, flush=True)


def fail_if(problems: Iterable[object]) -> None:
    """Tells of what failed while the rest was done, and exits with status 1 if anything did."""
    told = [str(problem) for problem in problems]
    for problem in told:
        say(f"error: {problem}")
    if told:
        click.get_current_context().exit(1)


def follow_up(desk: Desk) -> None:
    """A hook that fails is only a warning, since what it was to tell of has been done."""
    for failure in desk.follow_up.notify():
        say(f"warning: {failure}")


def text_or_stdin(text: str) -> str:
    return sys.stdin.buffer.read().decode(errors="replace") if text == "-" else text


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def progress(label: str) -> Iterator[Progress | None]:
    """A callback that draws a bar on a terminal, given what is done and the total or 0."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, TimeElapsedColumn
    from rich.progress import Progress as Bars

    columns = label, BarColumn(), "{task.completed:,.0f}", TimeElapsedColumn()
    with Bars(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def table(
    heading: Sequence[str], rows: Iterable[Sequence[object]], whole: bool = False
) -> list[str]:
    """Straight columns. On a terminal, the last one is cut to fit unless wanted `whole`."""
    cells = [[one_line("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not cells:
        return []
    cells = [list(heading), *cells] if heading else cells
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)][:-1]
    lines = [
        "".join(
            cell + " " * (width + 2 - _width(cell))
            for cell, width in zip(row, widths, strict=False)
        )
        + row[-1]
        for row in cells
    ]
    if sys.stdout.isatty() and not whole:
        room = shutil.get_terminal_size().columns - 2  # `titled` may indent it
        lines = [_cut(line, room) for line in lines]
    return [line.rstrip() for line in lines]


def titled(sections: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Each section that has lines, indented under its title."""
    for title, lines in sections.items():
        if lines:
            yield f"\n{title}"
            yield from (f"  {line}" for line in lines)


def spark(counts: Sequence[int]) -> str:
    peak = max(counts, default=0) or 1
    return "".join("·▁▂▃▄▅▆▇█"[-(-8 * count // peak)] for count in counts)


def item_table(items: Sequence[Item]) -> list[str]:
    """A star marks what is unread."""
    heading: list[Any] = ["ID", "REF", "STATUS", "PRIORITY", "TYPE", "OWNER", "AGE", "TITLE"]
    rows: list[list[Any]] = [
        [
            item.id,
            item.ref,
            (f"waiting {times.age(item.waiting_since)}" if item.waiting_since else item.status)
            + ("*" if item.unread else ""),
            item.priority,
            item.type + ("?" if item.unsure else ""),
            item.owner,
            times.age(item.created_at),
            (f"({item.repeats}x) " if item.repeats > 1 else "") + item.title,
        ]
        for item in items
    ]
    if not any(item.ref for item in items):
        for row in (heading, *rows):
            del row[1]
    return table(heading, rows)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def _cut(line: str, room: int) -> str:
    if _width(line) <= room:
        return line
    line = line[: room - 1]
    while _width(line) >= room:
        line = line[:-1]
    return line + "…"
