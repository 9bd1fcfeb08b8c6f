"""Reads the TOML files that people edit, with errors that name the file and the line."""

import re
import tomllib
from pathlib import Path
from typing import Any

from triagedesk.core.base.errors import UsageError


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: TOML must be UTF-8; save it in that encoding") from error
    except tomllib.TOMLDecodeError as error:
        # Escaped, since the cause is often a curly quote or a no-break space that looks right.
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1][:100] if found else ""
        where = f" in {line!a}" if line else ""
        raise UsageError(f"{path}: {error}{where}") from error
