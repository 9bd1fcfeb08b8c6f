"""Which of a folder's files are meant to be read."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from triagedesk.core.readers import mailboxes

_TEMPORARY = re.compile(
    r"""(?ix) ^\. | ^~\$ | ^\#.*\#$ | ~$ | :Zone\.Identifier$
    | \.(tmp|temp|part|partial|filepart|crdownload|download|sw[a-p]|lock|msf)$
    | ^(thumbs\.db|desktop\.ini|__MACOSX|@eaDir|lost\+found|4913)$"""
)
_MAILDIR_OWN = re.compile(r"tmp$|dovecot|courier|maildirfolder$|maildirsize$|subscriptions$")

log = logging.getLogger(__name__)


def is_temporary(name: str) -> bool:
    """Also true of hidden files and of the sidecars that editors and desktops leave."""
    return bool(_TEMPORARY.search(name))


def signature(status: os.stat_result) -> str:
    """Differs after a write, a replacement or a change of permissions."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def files(folder: Path) -> Iterator[Path]:
    """The files to read at any depth: no temporaries, sidecars or links that lead outside."""
    return map(Path, entries(folder))


def named(paths: Iterable[Path | str]) -> Iterator[Path]:
    """The files that an operator means by these files and folders."""
    for each in paths:
        path = Path(each).expanduser().absolute()
        path = path.parent.resolve() / path.name
        yield from files(path.resolve()) if path.is_dir() else [path]


def entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    """The regular files at any depth, by name. No link is followed out of the folder."""
    root, pending = folder.resolve(), [str(folder)]
    while pending:
        subfolders = []
        for entry in _listing(pending.pop()):
            if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(root):
                _warn_once(f"{entry.path}: the link leads out of {folder.name}; copy the file in")
            elif entry.is_dir(follow_symlinks=False):
                subfolders.append(entry.path)
            elif mailboxes.is_left_out(entry.path.removeprefix(f"{folder}/").split("/")):
                continue
            elif os.path.isfile(entry) if entry.is_symlink() else entry.is_file():  # noqa: PTH113
                yield entry
        pending += reversed(subfolders)


def _natural(name: str) -> tuple[list[str | int], str]:
    """`export.csv`, `export (2).csv`, `export (10).csv`: the order in which they were saved."""
    parts = re.split(r"(\d{1,18})", name.rpartition(".")[0] or name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _listing(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as scan:
            found = sorted(scan, key=lambda entry: _natural(entry.name))
    except FileNotFoundError:
        return []
    except OSError as error:
        _warn_once(f"{folder}: {error.strerror}; its files are not taken in")
        return []
    if not {"cur", "new"} <= {entry.name for entry in found}:
        return [entry for entry in found if not is_temporary(entry.name)]
    return [entry for entry in found if _is_wanted_in_maildir(entry)]


def _is_wanted_in_maildir(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(".") and Path(entry, "cur").is_dir():
        return True
    return not is_temporary(entry.name) and not _MAILDIR_OWN.match(entry.name)


@lru_cache(maxsize=10_000)
def _warn_once(message: str) -> None:
    log.warning("%s", message)
