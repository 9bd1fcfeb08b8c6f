"""What `triagedesk` offers at a terminal where there is no workspace."""

from pathlib import Path

import click

from triagedesk.cli import common, connect, demo
from triagedesk.core.desk import Desk
from triagedesk.core.workspace.paths import CONFIG_NAME

_OFFER = """There is no workspace here or in a folder above.

  d  Open the demo, on samples that are thrown away
  c  Connect to GitHub, Gitea, Jira, a mailbox or Alertmanager
  n  Make an empty workspace in {folder}, for files and exports
  q  Quit
"""
_TARGETS = {
    "github": "Repository, as OWNER/REPO",
    "gitea": "Repository, as OWNER/REPO",
    "jira": "Project key, or JQL",
    "mail": "Mail address",
    "alertmanager": "Alertmanager's URL",
}
_ADDRESSES = {
    "gitea": "Gitea's URL",
    "jira": "Jira's URL",
    "mail": "Mailbox, as imaps://HOST/FOLDER",
}


def offer(ctx: click.Context) -> Path | None:
    """Gives the workspace to open, if the answer made one."""
    folder = connect.new_folder()
    if (folder / CONFIG_NAME).is_file():  # an earlier answer made it
        return folder
    click.echo(_OFFER.format(folder="this folder" if folder == Path() else f"{folder}/"))
    answer = click.prompt("Which", type=click.Choice("dcnq", case_sensitive=False), default="d")
    if answer == "d":
        ctx.invoke(demo.demo, as_json=False)
    elif answer == "c":
        kind = click.prompt("Service", type=click.Choice(_TARGETS), default="github")
        target = click.prompt(_TARGETS[kind])
        url = click.prompt(_ADDRESSES[kind]) if kind in _ADDRESSES else None
        ctx.invoke(connect.connect, kind=kind, target=target, url=url)
        click.pause("Press a key to open the console.")
    elif answer == "n":
        with Desk.create(folder) as desk:
            common.say(f"Made {desk.workspace.root}.")
    return folder if answer in "cn" else None
