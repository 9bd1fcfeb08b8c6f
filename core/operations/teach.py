"""Brings in a tracker's labelled history and learns from it."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from triagedesk.core.base.errors import InputError, UsageError
from triagedesk.core.base.progress import Progress
from triagedesk.core.base.text import counted
from triagedesk.core.classify import labels
from triagedesk.core.classify.classifier import Classifier
from triagedesk.core.config.profile import Profile
from triagedesk.core.intake.intake import Intake
from triagedesk.core.intake.tally import Failure, Tally
from triagedesk.core.items.taxonomy import Types
from triagedesk.core.readers import limits
from triagedesk.core.readers.formats import read_file
from triagedesk.core.readers.records import Columns
from triagedesk.storage import events, learning
from triagedesk.storage.driver import Store

MOST_TYPES = 500
NAMED_LABELS = 8


@dataclass(frozen=True, slots=True)
class CrossValidation:
    """How the workspace's latest examples fared, each by a model of only the earlier ones."""

    lessons: int
    """How many examples there are, under the name that its JSON has."""
    tested: int
    accuracy: float
    macro_f1: float
    owner_accuracy: float | None = None
    """On the latest fifth of those with an owner, given the type. None if no owner is taught."""


@dataclass(frozen=True, slots=True)
class Taught:
    tally: Tally
    skipped: int
    """Records with no label, or with none that names a type. They are not taken in."""
    new_types: list[str]
    resuggested: int
    cross_validation: CrossValidation | None

    def to_json(self) -> dict[str, Any]:
        names = ("skipped", "new_types", "resuggested", "cross_validation")
        return self.tally.to_json() | {name: getattr(self, name) for name in names}


@dataclass
class Teacher:
    _store: Store
    _profile: Profile
    _types: Types
    _classifier: Classifier
    _intake: Intake

    def teach(
        self,
        path: Path,
        label: str,
        owner: str | None = None,
        *,
        add_types: bool = False,
        columns: Columns | None = None,
        source: str | None = None,
        progress: Progress | None = None,
    ) -> Taught:
        """`label` and `owner` name columns. Nothing is taken in unless some label can be used."""
        columns = replace(columns or Columns(), pick=tuple(filter(None, (label, owner))))

        pairs = _survey(path, columns)
        cells: Counter[str] = Counter()
        for (cell, _), count in pairs.items():
            cells[cell] += count
        types = labels.resolve(cells, self._types.taxonomy(), add_types)
        unknown = Counter({cell: n for cell, n in cells.items() if cell and cell not in types})
        if not types:
            cause = self._unknown(unknown) if unknown else f'no record has a value in "{label}"'
            raise UsageError(f"{path.name}: {cause}")
        new_types = self._add_types(path, types, pairs)
        tally = self._intake.add([path], columns, source, progress, types)
        if unknown:
            tally.failures.append(Failure(str(path), self._unknown(unknown)))
        done = {"file": path.name, "added": tally.added, "new_types": new_types}
        events.append(self._store, [("teach", None, done)])
        resuggested = self._classifier.refresh(progress, thorough=True)
        skipped = sum(count for cell, count in cells.items() if cell not in types)
        return Taught(tally, skipped, new_types, resuggested, self.cross_validation())

    def cross_validation(self) -> CrossValidation | None:
        """None while there are too few examples to hold any out."""
        fitted = self._classifier.learner().model().fitted
        if not (tested := len(fitted.encoded.held_out.labels)):
            return None
        accuracy, macro_f1 = fitted.encoded.held_out.accuracy(), fitted.encoded.held_out.macro_f1()
        examples = int(fitted.types.counts.sum())
        owners = round(fitted.owner_accuracy, 4) if fitted.owner_accuracy >= 0 else None
        return CrossValidation(examples, tested, round(accuracy, 4), round(macro_f1, 4), owners)

    def _add_types(
        self, path: Path, types: dict[str, str], pairs: Counter[tuple[str, str]]
    ) -> list[str]:
        """Each new type's owner is the one that most of its history has."""
        known = self._classifier.types()
        owners: dict[str, str | None] = dict.fromkeys(sorted(set(types.values()).difference(known)))
        if len(known) + len(owners) > MOST_TYPES:
            raise UsageError(
                f"{path.name}: its labels would make {len(owners):,} new types, and a workspace "
                f"holds at most {MOST_TYPES}; check that --label names the right column"
            )
        for (cell, owner), _ in pairs.most_common():
            if cell in types and types[cell] in owners and owner:
                owners[types[cell]] = owners[types[cell]] or owner
        with self._store.write():
            learning.add_types(self._store, owners)
        return list(owners)

    def _unknown(self, cells: Counter[str]) -> str:
        named = ", ".join(
            f'"{labels.name_in(cell)}"' for cell, _ in cells.most_common(NAMED_LABELS)
        )
        return (
            f"skipped {counted(cells.total(), 'record')} whose label is not a type of the "
            f"{self._profile.name} profile ({named}{', …' * (len(cells) > NAMED_LABELS)}); "
            "use --add-types to make them types"
        )


def _survey(path: Path, columns: Columns) -> Counter[tuple[str, str]]:
    """How often each label goes with each owner."""
    cells_of = partial(labels.cells_of, columns=columns.pick)
    if not path.is_file():
        raise UsageError(f"{path}: no such file; name an export with a column of labels")
    try:
        limits.check_size(path)
        records = read_file(path, columns)
        pairs = Counter(cells_of(record) for _, record in zip(range(1), records, strict=False))
    except InputError as error:
        raise UsageError(str(error)) from error
    with suppress(InputError):  # intake meets it too, and lists it as a failure
        pairs.update(map(cells_of, records))
    return pairs
