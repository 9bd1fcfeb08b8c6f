"""Makes docs/screenshot.svg: the console itself, on the demo workspace.

python -m tests.benchmarks.screenshot
"""

import os
import tempfile
from pathlib import Path

from tests.tui.driver import Operator
from triagedesk.core import desk as desk_module
from triagedesk.tui.app import Console
from triagedesk.tui.triage.main import MainScreen

PICTURE = Path(__file__).parents[2] / "docs" / "screenshot.svg"


def main(folder):
    os.environ.pop("NO_COLOR", None)
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        os.environ[name] = str(folder / "user")
    desk_module.unix_user = lambda: "operator"
    with desk_module.Desk.create(folder / "demo") as desk:
        desk.demo.fill()
        operator = Operator(lambda: Console(desk, MainScreen), (160, 30))
        (with_news,) = desk.items.ids("is:unread")
        operator.type("j" * operator.screen.listing.ids.index(with_news))
        PICTURE.write_text(operator.svg(), encoding="utf-8")
        operator.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
