"""What a role's command finds: a home of its own, and the work in place of the original."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

TOOLCHAINS = {
    "RUSTUP_HOME": ".rustup",
    "PYENV_ROOT": ".pyenv",
    "RBENV_ROOT": ".rbenv",
    "NVM_DIR": ".nvm",
    "VOLTA_HOME": ".volta",
    "ASDF_DATA_DIR": ".asdf",
    "MISE_DATA_DIR": ".local/share/mise",
    "PYTHONUSERBASE": ".local",
    "PIP_CONFIG_FILE": ".config/pip/pip.conf",
}
"""Programs on PATH that would look for the rest of themselves under $HOME, and where that is."""
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_PROGRAMS = (".venv/bin", "node_modules/.bin")


def home(folder: Path, granted: Iterable[Path]) -> dict[str, str]:
    """Makes the folder a home, with a link to each granted path of the user's own."""
    own = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path raises where there is no home)
    if own in (granted := sorted(granted)):
        return {"HOME": str(own)}
    for path in granted:
        if path.is_relative_to(own) and path.exists():
            link = folder / path.relative_to(own)
            # A command has been here already, and may have left a link that leads elsewhere.
            if not os.path.lexists(link) and link.resolve().is_relative_to(folder):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(path)
    found = {name: os.environ.get(name, str(own / usual)) for name, usual in TOOLCHAINS.items()}
    return {"HOME": str(folder)} | {n: at for n, at in found.items() if os.access(at, os.F_OK)}


def programs(worktree: Path) -> list[str]:
    """The folders into which a set-up step may have installed the project's tools."""
    return [str(worktree / each) for each in _PROGRAMS if (worktree / each).is_dir()]


def import_roots(worktree: Path, changed: Iterable[str]) -> list[str]:
    """Where Python must look first, or it would import an installed copy of the changed code."""
    roots: list[Path] = []
    for path in (worktree / each for each in changed if each.endswith(".py")):
        above = [each for each in path.parents if each.is_relative_to(worktree)]
        packages = [each for each in above[:-1] if (each / "__init__.py").exists()]
        roots += [each.parent for each in packages[-1:]]
        roots += [each for each in above if each.name == "src"][-1:]
        roots += [each for each in above if any((each / n).exists() for n in _PROJECT_FILES)][:1]
    return list(dict.fromkeys(map(str, roots)))


def stale_copies(repository: Path, changed: Iterable[str]) -> Iterator[Path]:
    """The user's own copies of the changed files, and the bytecode that would stand in for them."""
    for path in (repository / each for each in changed):
        if path.is_file() and not path.is_symlink():
            yield path
            yield from (path.parent / "__pycache__").glob(f"{path.stem}.*.pyc")
