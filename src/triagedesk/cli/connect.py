"""Commands for connections, and for what goes back through them."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from triagedesk.cli import common
from triagedesk.cli.common import desk_command, emit, fail_if, json_option, progress, say, table
from triagedesk.core.base import times
from triagedesk.core.base.errors import UsageError
from triagedesk.core.base.text import counted
from triagedesk.core.desk import Desk
from triagedesk.core.workspace import paths

if TYPE_CHECKING:
    from triagedesk.core.config.connections import ConnectionSettings
    from triagedesk.core.connectors.connections import Connection
    from triagedesk.core.operations.connect import FirstSync

_NEW_FOLDER = "triage"
_NONE = "No connections. Add one, as with `triagedesk connect github OWNER/REPO`."


@click.command()
@click.argument("kind", required=False)
@click.argument("target", required=False)
@click.option("--url", metavar="URL", help="The service's address; for mail, imaps://HOST/FOLDER.")
@click.option("--smtp", metavar="URL", help="For mail replies: smtps://HOST, or smtp://HOST.")
@click.option("--write", is_flag=True, help="Send decisions and replies back.")
@click.option("--name", help="What to call it, if not after its target.")
@click.option("--secret-variable", metavar="NAME", help="The variable that holds the secret.")
@click.option("--secret-command", metavar="COMMAND", help="A command that prints the secret.")
@json_option
@click.pass_context
def connect(
    ctx: click.Context,
    /,
    kind: str | None,
    target: str | None,
    name: str | None,
    secret_command: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Add a connection and sync it. With no arguments, list them.

    KIND is github, gitea, jira, mail or alertmanager. TARGET is OWNER/REPO, a project key or JQL,
    a mail address, or Alertmanager's URL. Where there is no workspace, this makes one.
    """
    if not kind:
        known = common.open_desk(ctx).connections.all()
        emit(as_json, known, lambda: connection_table(known) or [_NONE])
        return
    if not target:
        raise click.UsageError("name what to connect to, as in `connect github OWNER/REPO`")
    from triagedesk.core.connectors.syncing import Order
    from triagedesk.core.operations.connect import settings_of

    try:
        command = shlex.split(secret_command or "")
    except ValueError as error:
        raise click.UsageError(f"--secret-command: {error}") from error
    settings = settings_of(kind, target, secret_command=command, **given)
    desk = _found_or_made(ctx, settings)
    desk.embedder.prefetch()
    with progress("Syncing") as shown:
        connected = desk.connecting.add(settings, name, Order(progress=shown, say=say))
    run = desk.service.carry_on(connected.synced.tally, connected.synced.sent)
    emit(as_json, run.to_json() | connected.to_json(), lambda: _story(desk, connected))
    fail_if(run.problems)


def new_folder() -> Path:
    """Here, unless this folder has other files."""
    return Path(_NEW_FOLDER if any(Path().iterdir()) else ".")


def _found_or_made(ctx: click.Context, settings: ConnectionSettings) -> Desk:
    """A new workspace goes where it was named, else in the `new_folder`."""
    from triagedesk.core.connectors import kinds

    connector = kinds.named(settings.kind)
    connector.check(settings)
    named = ctx.find_root().params.get("workspace") or os.environ.get("TRIAGEDESK_WORKSPACE")
    here = Path(named or new_folder())
    for folder in (named, here):
        try:
            root = paths.find(folder).root
        except UsageError:
            continue
        return ctx.with_resource(closing(Desk.open(root, common.progress)))
    desk = ctx.with_resource(closing(Desk.create(here, connector.PROFILE)))
    say(f"Made a workspace in {desk.workspace.root}.")
    return desk


def _story(desk: Desk, connected: FirstSync) -> Iterator[str]:
    settings, mapping = connected.settings, connected.settings.mapping
    yield f"{connected.name}: {connected.synced}"
    for title, words in (("Types", mapping.types), ("Priorities", mapping.priorities)):
        if words:
            pairs = (f"{name} = {', '.join(own)}" for name, own in words.items())
            yield f"{title}: {'; '.join(pairs)}"
    if owners := list(mapping.owners):
        yield f"Owners: {', '.join(owners[:8])}" + f" and {len(owners) - 8} more" * (
            len(owners) > 8
        )
    if mapping.types or owners:
        yield f"Edit these under [connections.{connected.name}.mapping] in triagedesk.toml."
    if score := connected.accuracy:
        routed = (
            ""
            if score.owner_accuracy is None
            else f", and {score.owner_accuracy:.0%} of the owners"
        )
        yield (
            f"Learned from {counted(score.lessons, 'labelled ticket')}. On the newest "
            f"{score.tested:,}, it would have had {score.accuracy:.0%} of the types right{routed}."
        )
    if not settings.write:
        yield "Nothing goes back until you run this again with --write."
    root = desk.workspace.root
    where = "" if Path.cwd().is_relative_to(root) else f" -w {shlex.quote(os.path.relpath(root))}"
    yield f"{desk.items.count('is:inbox'):,} in the inbox. Open it with: triagedesk{where}"


def connection_table(known: list[Connection]) -> list[str]:
    rows = (
        (
            each.name,
            f"{each.kind} {each.target}",
            "yes" if each.write else "no",
            f"{times.age(each.synced_at)} ago" if each.synced_at else "never",
            f"failed: {each.error}" if each.error else each.outcome,
        )
        for each in known
    )
    return table(("CONNECTION", "TO", "WRITES", "SYNCED", "RESULT"), rows, whole=True)


@click.command()
@click.argument("name")
@desk_command
def disconnect(desk: Desk, name: str, as_json: bool) -> None:
    """Remove a connection. Its items stay."""
    desk.connecting.remove(name)
    emit(as_json, desk.connections.all(), lambda: [f"Removed {name}. Its items stay."])


@click.command()
@click.argument("name", required=False)
@click.option("--now", is_flag=True, help="Send without the outbox's delay.")
@desk_command
def sync(desk: Desk, name: str | None, now: bool, as_json: bool) -> None:
    """Send what is due, and pull what has changed."""
    from triagedesk.core.connectors.syncing import Order

    if not (name or desk.connections.settings()):
        say(_NONE)
    desk.embedder.prefetch()
    with progress("Syncing") as shown:
        synced = desk.connections.sync(name, Order(now=now, progress=shown, say=say))
    run = desk.service.carry_on(synced.tally, synced.sent)
    emit(as_json, run, lambda: [str(synced)])
    if waiting := desk.outbox.pending():
        say(f"{waiting:,} still in the outbox; `triagedesk outbox` shows whose they are.")
    fail_if(run.problems)


@click.command()
@click.option("--cancel", metavar="N", type=int, multiple=True, help="Do not send this entry.")
@click.option(
    "--send", metavar="N", type=int, multiple=True, help="Send this entry now, as yourself."
)
@common.limit_option(50)
@desk_command
def outbox(
    desk: Desk, cancel: tuple[int, ...], send: tuple[int, ...], limit: int, as_json: bool
) -> None:
    """List what failed, what waits to be sent, and what has gone."""
    desk.outbox.cancel(cancel)
    failures = desk.failures.resend(send).failures if send else []
    entries = desk.outbox.all(limit)
    rows = (
        (
            *(each.entry.id, each.entry.status, each.item.ref or f"#{each.item.id}"),
            *(each.entry.actor, times.age(each.entry.created_at)),
            each.what + f" ({each.entry.error})" * bool(each.entry.error),
        )
        for each in entries
    )
    heading = ("N", "STATUS", "ITEM", "BY", "AGE", "WHAT")
    emit(as_json, entries, lambda: table(heading, rows, whole=True) or ["The outbox is empty."])
    fail_if(failures)


COMMANDS = [connect, disconnect, sync, outbox]
