"""Words that several screens use for the same thing."""

from typing import TYPE_CHECKING

from textual.content import Content

from triagedesk.storage.keys import Kind
from triagedesk.tui.kit.widgets.text import text

if TYPE_CHECKING:
    from triagedesk.core.brief.score import Score


def name_of(kind: Kind, id: int) -> str:
    return {"item": f"#{id}", "knowledge": "doc"}.get(kind, kind)


def readiness(score: "Score") -> Content:
    """The readiness gate's verdict in words. `triagedesk brief` gives its arithmetic."""
    if not score.informed:
        said = score.completeness**score.strictness
        enough = f" ({said:.0%} complete; work starts at {score.threshold:.0%})"
        return text(("Needs information", "$warning"), (enough, "$muted"))
    return text(("Ready", "$success") if score.ready else ("Ready once approved", "$warning"))
