"""The command that shows the product on sample files."""

from pathlib import Path

import click

from triagedesk.cli.common import emit, item_table, json_option, on_terminal


@click.command()
@json_option
def demo(as_json: bool) -> None:
    """Open the console on a throwaway workspace of samples. With no terminal, list them."""
    from tempfile import TemporaryDirectory

    from triagedesk.core.demo.demo import create

    with TemporaryDirectory(prefix="triagedesk-") as folder, create(Path(folder, "demo")) as desk:
        if on_terminal() and not as_json:
            from triagedesk.tui.app import run

            run(desk)
        else:
            found = desk.items.list("is:any")
            emit(as_json, found, lambda: item_table(found))


COMMANDS = [demo]
