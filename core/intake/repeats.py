"""Takes an item's known credentials out of its later messages and versions.

Which item a record belongs to is known only once its batch has been planned.
"""

from collections.abc import Sequence

from triagedesk.core.intake.arrivals import Arrival, redact_again
from triagedesk.core.intake.merging import MergePlan
from triagedesk.core.items import known_secrets
from triagedesk.storage.driver import Store


def take_out(store: Store, plan: MergePlan, arrivals: Sequence[Arrival]) -> bool:
    """True if any arrival has changed, so that the plan is out of date."""
    homes = [plan.homes(each) for each in arrivals]
    known = known_secrets.of(store, {number for each in homes for number in each if number > 0})
    for arrival, numbers in zip(arrivals, homes, strict=True):
        for number in numbers[:1] if arrival.credentials else ():
            known.setdefault(number, []).extend(arrival.credentials)
    changed = False
    for arrival, numbers in zip(arrivals, homes, strict=True) if known else ():
        theirs = dict.fromkeys(each for number in numbers for each in known.get(number, ()))
        if others := [each for each in theirs if each not in arrival.credentials]:
            changed |= redact_again(arrival, others)
    return changed
