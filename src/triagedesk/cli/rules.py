"""The command that previews and applies the workspace's rules."""

import click

from triagedesk.cli.common import desk_command, emit, follow_up, item_table, say, table
from triagedesk.core.base.text import counted
from triagedesk.core.desk import Desk


@click.command()
@click.argument("name", required=False)
@click.option("--apply", is_flag=True, help="Act on the items that are already in the inbox.")
@desk_command
def rules(desk: Desk, name: str | None, apply: bool, as_json: bool) -> None:
    """List the rules, or preview the rule NAME. The list counts what each would act on."""
    from triagedesk.core.automation.rules import describe

    if name:
        found = desk.items.get_many((desk.rules.apply if apply else desk.rules.preview)(name))
        emit(as_json, found, lambda: item_table(found))
        follow_up(desk)
        say(f"It {'acted' if apply else 'would act'} on {counted(len(found), 'item')}.")
    elif apply:
        raise click.UsageError("--apply needs the name of a rule")
    else:
        rows = [
            {
                "name": key,
                "matches": len(desk.rules.preview(key)),
                "does": describe(rule),
                "query": rule.query,
            }
            for key, rule in desk.rules.all().items()
        ]
        heading = ("RULE", "MATCHES", "DOES", "QUERY")
        emit(as_json, rows, lambda: table(heading, (list(row.values()) for row in rows)))
        if not rows:
            say("No rules yet; add a [rules.NAME] table to triagedesk.toml.")


COMMANDS = [rules]
