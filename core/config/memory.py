"""The [memory] table of triagedesk.toml."""

from pydantic import Field

from triagedesk.core.config.tables import Settings

DEFAULT_MODEL = "default"
NO_MODEL = "none"


class MemorySettings(Settings):
    """Search, related items and the likely-duplicate mark."""

    model: str = Field(default=DEFAULT_MODEL, min_length=1)
    """The embedding model: "default", "none" to search by words alone, or a Model2Vec hub name or
    folder (relative to the workspace). Changing it rebuilds the vectors at the next intake."""

    encoder: str = Field(default=DEFAULT_MODEL, min_length=1)
    """The contextual encoder: "default", "none", or the hub name (with `@revision` to pin it) or
    folder of any sentence encoder in ONNX. The default one is off while `model` is "none"."""

    duplicate_chance: float = Field(default=0.5, gt=0, le=1)
    """The chance of repeating an earlier item from which an item is marked as its duplicate."""

    duplicate_threshold: float | None = Field(default=None, gt=0, le=1)
    """Marks by score instead: from this one, as `related` shows it, where the titles agree."""

    @property
    def has_encoder(self) -> bool:
        return self.encoder != NO_MODEL and (self.model, self.encoder) != (NO_MODEL, DEFAULT_MODEL)
