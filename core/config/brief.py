"""The [brief] table of triagedesk.toml."""

from typing import Literal

from pydantic import Field

from triagedesk.core.config.tables import Settings

Provider = Literal["anthropic", "openai"]


class BriefSettings(Settings):
    """Briefs and the readiness gate."""

    threshold: float = Field(default=0.6, ge=0, le=1)
    """The readiness below which a request is sent back with questions."""
    provider: Provider | None = None
    """Who writes model briefs. With none, no text leaves the machine. INTAKE_PROVIDER overrides."""
    model: str | None = None
    """The provider's name for the model. INTAKE_MODEL overrides."""
    base_url: str | None = None
    """Another address that speaks the provider's protocol, such as a local server."""
    on_submit: bool = False
    """Whether `submit` asks the model for each brief. Otherwise it is asked only per item."""
    timeout: float = Field(default=30, gt=0, le=3600)
    """Seconds to wait for the model before falling back on the rule-based brief."""
    price: tuple[float, float] | None = None
    """US dollars per million input and output tokens. With none, the cost is recorded as null."""
