"""The [classifier] table of triagedesk.toml."""

from pydantic import Field

from triagedesk.core.config.tables import Settings


class ClassifierSettings(Settings):
    """How sure the classifier must be, and whether it may decide alone."""

    unsure_below: float = Field(default=0.55, ge=0, le=1)
    """A suggestion with less confidence than this is marked unsure."""
    auto_accept: float | None = Field(default=None, ge=0.5, lt=1)
    """Accept new items without a person, where your own decisions show at least this precision
    (0.95, say). Off unless set. Types that need approval are never accepted this way."""
    label_hints: bool = False
    """Read all of an item's labels as cues. One that names a type is evidence for it anyway."""
    refresh_limit: int = Field(default=5000, ge=0)
    """After a decision, this many items at the top of the inbox are suggested afresh, and those
    most like the decided one wherever they are. 0 means the whole inbox."""
