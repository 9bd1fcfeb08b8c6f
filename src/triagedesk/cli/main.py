"""The `triagedesk` command. Each subcommand's module is imported only when it is needed."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from triagedesk.cli import common
from triagedesk.core.base.errors import DeskError, UsageError
from triagedesk.core.workspace.paths import NoWorkspace

SECTIONS = {
    "Triage": ("items", "decide", "on_call"),
    "Take in": ("connect", "intake", "sources", "rules"),
    "Remember": ("memory", "entities"),
    "Learn": ("learn", "profiles"),
    "Work": ("brief", "work", "tasks", "roles"),
    "Watch over": ("status", "audit", "upkeep"),
    "Set up": ("setup", "demo", "completion", "mcp"),
}
"""The modules that list their COMMANDS, under the headings of --help. The commonest come first."""


def _commands(*sections: str) -> Iterator[click.Command]:
    for section in sections or SECTIONS:
        for name in SECTIONS[section]:
            yield from import_module(f"triagedesk.cli.{name}").COMMANDS


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(str(command.name) for command in _commands())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((command for command in _commands() if command.name == cmd_name), None)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section in SECTIONS:
            with formatter.section(section):
                room = formatter.width - 18
                listed = _commands(section)
                formatter.write_dl([(f"{c.name:12}", c.get_short_help_str(room)) for c in listed])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DeskError as error:
            common.say(f"error: {error}")
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except BrokenPipeError:
            raise
        except OSError as error:
            common.say(f"error: {error.filename or 'triagedesk'}: {error.strerror or error}")
            ctx.exit(1)


@click.group(
    "triagedesk",
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "-w",
    "--workspace",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="The workspace. Else TRIAGEDESK_WORKSPACE, or the nearest triagedesk.toml upward.",
)
@click.option("--batch", is_flag=True, help="Take in the inbox, run the work that can run, exit.")
@click.option("--json", "as_json", is_flag=True, help="With --batch: print the result as JSON.")
@click.version_option(package_name="triagedesk")
@click.pass_context
def cli(ctx: click.Context, workspace: Path | None, batch: bool, as_json: bool) -> None:
    """A triage console that learns from every correction. With no command, opens the console."""
    if ctx.invoked_subcommand and (batch or as_json):
        raise click.UsageError("--batch takes no command, and --json goes after the command")
    if batch:
        from triagedesk.cli import intake

        intake.batch(common.open_desk(ctx), as_json)
    elif as_json:
        raise click.UsageError("--json goes after a command, or beside --batch")
    elif not ctx.invoked_subcommand:
        _console(ctx)


def _console(ctx: click.Context) -> None:
    try:
        desk = common.open_desk(ctx)
    except NoWorkspace:
        if not common.on_terminal():
            raise
        from triagedesk.cli import welcome

        if not (made := welcome.offer(ctx)):
            return
        ctx.params["workspace"] = made
        desk = common.open_desk(ctx)
    if not common.on_terminal():
        raise UsageError("the console needs a terminal; in a script, use --batch or `list`")
    from triagedesk.tui.app import run

    run(desk)


def main() -> None:
    gc.set_threshold(300_000)  # imports and batches make many objects and few cycles
    atexit.register(gc.freeze)  # looking for cycles on the way out takes longer than a query
    logging.basicConfig(format="%(message)s", handlers=[common.Messages()])
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:  # under nohup it is to stay ignored
            signal.signal(number, lambda number, frame: sys.exit(128 + number))
    if "_TRIAGEDESK_COMPLETE" in os.environ:
        from triagedesk.cli import completion

        completion.prepare(click.Context(cli))
    cli(prog_name="triagedesk")
