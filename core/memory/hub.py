"""Brings a model's files to this machine once, and says quickly when that cannot be done."""

import logging
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import user_cache_path

from triagedesk.core.base.errors import DeskError

PATIENCE_SECONDS = 3
REST_SECONDS = 600
REFUSED = 401, 403, 404

log = logging.getLogger(__name__)


class Unavailable(DeskError):
    """The model is not on this machine and cannot be fetched now."""


@dataclass(frozen=True, slots=True)
class HubModel:
    name: str
    revision: str | None = None

    @classmethod
    def named(cls, setting: str) -> Self:
        """From `owner/name`, or `owner/name@revision`."""
        name, _, revision = setting.partition("@")
        return cls(name, revision or None)

    def has(self, file: str) -> bool:
        """Whether the file can be had without the network."""
        from huggingface_hub import try_to_load_from_cache

        return isinstance(try_to_load_from_cache(self.name, file, revision=self.revision), str)

    def file(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download

        return Path(
            hf_hub_download(
                self.name, name, revision=self.revision, local_files_only=self.has(name)
            )
        )

    def first_of(self, files: Sequence[str]) -> Path | None:
        from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

        for name in files:
            try:
                return self.file(name)
            except RemoteEntryNotFoundError:
                continue
            except LocalEntryNotFoundError as error:
                # A mirror says "not found" without the header by which the client knows it.
                if _status(error) != 404:
                    raise
        return None


def cache() -> Path:
    return user_cache_path("triagedesk") / "models"


def install(
    folder: Path, source: HubModel, files: Sequence[str], build: Callable[[Path], None]
) -> None:
    """Has `build` fill the folder unless it exists. With one of `files` at hand, it needs no hub.

    One process builds while the others wait, and the folder appears whole or not at all.
    """
    if folder.exists():
        return
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if folder.exists():
                return
            if not any(map(source.has, files)):
                _reach(folder.parent / "hub.stalled")
                log.warning("Fetching the model %s. This happens once.", source.name)
            built = Path(scratch, "model")
            built.mkdir()
            build(built)
            built.rename(folder)
    except Exception as error:  # the hub passes on the errors of whichever transport it uses
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        if (status := _status(error)) in REFUSED:
            reason = f"the hub answered {status}; check the name, and that you may read it"
        raise Unavailable(f"{source.name} could not be fetched: {reason}") from error


def _status(error: Exception) -> int | None:
    """The client reports some of the hub's answers as a lost connection."""
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    return getattr(response, "status_code", None)


def _reach(stalled: Path) -> None:
    """Fail within seconds where a download would retry for minutes."""
    from huggingface_hub import constants, get_session

    if stalled.exists() and 0 <= time.time() - stalled.stat().st_mtime < REST_SECONDS:
        raise Unavailable("the hub did not answer a few minutes ago")
    started = time.monotonic()
    try:
        answer = get_session().head(constants.ENDPOINT, timeout=PATIENCE_SECONDS)
        if answer.is_server_error:
            answer.raise_for_status()
    except Exception:
        # A refusal costs nothing to try again. A silent network would delay every command.
        if time.monotonic() - started >= PATIENCE_SECONDS:
            stalled.touch()
        raise
