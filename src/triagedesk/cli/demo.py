"""Commands that show the product on sample files."""

from contextlib import closing
from pathlib import Path

import click

from triagedesk.cli.common import emit, item_table, json_option, on_terminal, say
from triagedesk.core.desk import Desk


@click.command()
@json_option
def demo(as_json: bool) -> None:
    """Open the console on a throwaway workspace of samples. With no terminal, list them."""
    from tempfile import TemporaryDirectory

    with (
        TemporaryDirectory(prefix="triagedesk-") as folder,
        closing(Desk.create(Path(folder, "demo"))) as desk,
    ):
        desk.demo.fill()
        if on_terminal() and not as_json:
            from triagedesk.tui.app import run

            try:
                run(desk)
            finally:
                desk.worker.dismiss()  # or it may write into the folder as that is being deleted
        else:
            found = desk.items.list("is:any")
            emit(as_json, found, lambda: item_table(found))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def example(folder: Path) -> None:
    """Make a workspace with the gated loop's example. It has a repository, roles and an issue."""
    with Desk.create(folder) as desk:
        desk.demo.install_example()
    say(f"Made {folder}. Next:\n  cd {folder}\n  triagedesk --batch\n  triagedesk evidence 1")


COMMANDS = [demo, example]
