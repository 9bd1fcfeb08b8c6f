"""A brief as named lists of lines: the form in which it is shown, edited and compared."""

from dataclasses import dataclass

from triagedesk.core.brief.model import RULES, Brief, Deliverable

LABELS = {
    "objective": "Objective",
    "intent": "Intent",
    "topic": "Topic",
    "target_audience": "Audience",
    "geography": "Geography",
    "monetization_model": "Monetization",
    "budget_constraints": "Budget",
    "timeline": "Timeline",
    "actual": "Actual",
    "expected": "Expected",
    "version": "Version",
    "steps": "Steps",
    "must_have": "Must have",
    "nice_to_have": "Nice to have",
    "requirements": "Requirements",
    "constraints": "Constraints",
    "in_scope": "In scope",
    "out_of_scope": "Out of scope",
    "acceptance": "Acceptance",
    "ambiguities": "Questions",
    "answers": "Answers",
}
PRIORITIES = ("must_have", "nice_to_have")
OF_BUG = ("actual", "expected", "version", "steps")
LISTS = tuple(LABELS)[tuple(LABELS).index("steps") :]
EDITABLE = tuple(name for name in LABELS if name not in ("intent", "ambiguities", "answers"))


@dataclass(frozen=True, slots=True)
class SectionChange:
    field: str
    removed: list[str]
    added: list[str]


def entries(brief: Brief) -> dict[str, list[str]]:
    """Every field in reading order. One that holds a single value has one entry or none."""
    values = {name: getattr(brief.bug if name in OF_BUG else brief, name, None) for name in LABELS}
    for priority in PRIORITIES:
        values[priority] = [line(each) for each in brief.deliverables if each.priority == priority]
    values["ambiguities"] = [each.what_is_unclear for each in brief.ambiguities]
    values["answers"] = [f"{each.question} {each.answer}" for each in brief.answers]
    return {
        name: [value] if isinstance(value, str) else list(value or ())
        for name, value in values.items()
    }


def line(deliverable: Deliverable) -> str:
    return f"{deliverable.name}: {deliverable.raw_phrase}"


def provenance(brief: Brief) -> str:
    """Who wrote it, and at what cost."""
    if brief.intake_model == RULES:
        return f"version {brief.version}, by rules"
    cost = "cost unknown" if brief.intake_cost_usd is None else f"${brief.intake_cost_usd:.4f}"
    took = f"{brief.intake_duration_s:.1f} s"
    return f"version {brief.version}, by {brief.intake_model} in {took}, {cost}"


def compare(old: Brief, new: Brief) -> list[SectionChange]:
    before, after = entries(old), entries(new)
    changes = (
        SectionChange(
            name,
            removed=[entry for entry in before[name] if entry not in after[name]],
            added=[entry for entry in after[name] if entry not in before[name]],
        )
        for name in LABELS
    )
    return [change for change in changes if change.removed or change.added]
