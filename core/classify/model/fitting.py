"""The costly part of the model: fitted to the settled examples, tried on later ones and stored."""

import io
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Self

import numpy as np

from triagedesk.core.base.progress import Progress
from triagedesk.core.classify.arrays import Flags, Floats, Indexes
from triagedesk.core.classify.model.balance import MOST_DAMPING, Backlog, Balance
from triagedesk.core.classify.model.calibration import Calibration
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.heads import LabelNames, OwnerHead, TypeHead
from triagedesk.core.classify.model.linear import as_stored
from triagedesk.core.classify.model.meaning import FOR_KINDS, FOR_TOPICS, SHARES
from triagedesk.core.classify.model.precedents import Precedents
from triagedesk.core.classify.model.training_set import (
    REFIT_ALWAYS,
    UNKNOWN,
    Examples,
    latest_of_each,
)

FOLDS = 3
"""The latest fifths of the examples are held out, each from a model of all that came before it."""
FEWEST_TO_VALIDATE = 10
ENOUGH_HELD_OUT = 1000
"""Once this many examples have been held out, further folds would add time and little else."""
CLEARLY_BETTER = 10.0
"""The log loss that another share of the meaning has to save, times its distance from the usual."""
MOST_PRECEDENTS = 1000


@dataclass(frozen=True, slots=True)
class Material:
    """All that a model is fitted to."""

    examples: Examples
    inputs: FeatureMatrix
    risky: Flags
    type_names: LabelNames
    owner_names: LabelNames
    backlog: Backlog | None

    def type_head(self, rows: Indexes) -> TypeHead:
        labels = self.examples.labels[rows]
        return TypeHead.fit(self.inputs.take(rows), labels, self.risky, self.type_names)

    def owner_head(self, rows: Indexes) -> OwnerHead:
        rows = rows[self.examples.owners[rows] != UNKNOWN]
        owned = self.examples.take(rows)
        return OwnerHead.fit(self.inputs.take(rows), owned.labels, owned.owners, self.owner_names)


@dataclass(frozen=True, slots=True)
class Fitted:
    types: TypeHead
    owners: OwnerHead
    balance: Balance
    meaning_share: float
    plain: Calibration
    """For items that have not been encoded, as none has when it arrives."""
    encoded: Calibration
    precedents: Precedents
    owner_accuracy: float = -1.0
    """On held-out examples. Negative where there are none."""

    @classmethod
    def blank(cls, types: int) -> Self:
        calibration, precedents = Calibration.blank(types), Precedents.blank()
        heads = TypeHead.blank(types), OwnerHead.blank(types)
        return cls(*heads, Balance.blank(), 0.0, calibration, calibration, precedents)

    @classmethod
    def fit(cls, material: Material, progress: Progress | None = None) -> Self:
        examples, inputs = material.examples, material.inputs
        everything = np.arange(len(examples))
        folds = _folds(len(examples))
        samples = [everything, *(everything[: fold[0]] for fold in folds)]
        types, *earlier = _type_heads(material, samples, progress)
        balance = _balance(material, types)
        shares = (0.0, *SHARES) if len(types.head.meaning.centre) else (0.0,)
        rows, scores = _held_out(inputs, zip(folds, earlier, strict=True), shares)
        # Held-out examples of an unfair sample say little of how sure to be about the rest.
        weight = 1 - balance.damping / MOST_DAMPING
        tried = [Calibration.fit(each, examples.labels[rows], weight) for each in scores]
        uncued = np.isin(examples.labels, material.type_names.labels).mean()
        usual = FOR_TOPICS if uncued > 0.5 else FOR_KINDS
        losses = [each.loss for each in tried] + CLEARLY_BETTER * np.abs(np.array(shares) - usual)
        best = int(losses.argmin())
        cited = latest_of_each(examples.labels, MOST_PRECEDENTS)
        item_vectors = as_stored(inputs.item_vectors[cited])
        expected = inputs.shares[cited].argmax(axis=1)
        precedents = Precedents(examples.ids[cited], examples.labels[cited], item_vectors, expected)
        owners = material.owner_head(everything)
        return cls(
            types,
            owners,
            balance,
            shares[best],
            tried[0],
            tried[best],
            precedents,
            _owner_accuracy(material),
        )

    def type_scores(self, inputs: FeatureMatrix) -> Floats:
        (moves,) = self.types.moves(inputs, self.meaning_share)
        return inputs.shares + self.balance.applied(moves, inputs)

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = dict(_arrays(self, ""))
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            fitted: Self = _record(cls, arrays, "")
        return fitted


def _balance(material: Material, types: TypeHead) -> Balance:
    """History is taken to be a fair sample, and cues say nothing of types that have none."""
    examples, backlog = material.examples, material.backlog
    doubted = ~examples.from_history & ~np.isin(examples.labels, material.type_names.labels)
    if backlog is None or not doubted.any():
        return Balance.blank()
    (moves,) = types.moves(backlog.inputs, FOR_KINDS)
    before, decided = backlog.inputs.shares, material.inputs.shares
    return Balance.fit(backlog, before, moves, decided, examples.labels, float(doubted.mean()))


def _owner_accuracy(material: Material) -> float:
    """Only of history, since it costs a fit and only `teach` reports it."""
    examples = material.examples
    owned = np.flatnonzero((examples.owners != UNKNOWN) & examples.from_history)
    if len(owned) < FEWEST_TO_VALIDATE or not examples.owners[owned].any():
        return -1.0
    earlier, later = np.split(owned, [max(len(owned) * 4 // 5, len(owned) - ENOUGH_HELD_OUT)])
    head = material.owner_head(earlier)
    scores = head.priors[examples.labels[later]] + head.moves(material.inputs.take(later))
    return float(np.mean(scores.argmax(axis=1) == examples.owners[later]))


def _folds(count: int) -> list[Indexes]:
    """The rows that are held out, the latest first."""
    fifths = range(FOLDS if count >= FEWEST_TO_VALIDATE else 0)
    folds = (np.arange(count * (4 - n) // 5, count * (5 - n) // 5) for n in fifths)
    return [rows for rows in folds if count - 1 - rows[-1] < ENOUGH_HELD_OUT]


def _type_heads(
    material: Material, samples: list[Indexes], progress: Progress | None
) -> list[TypeHead]:
    """Two at a time where there are many examples, since large arrays free the interpreter."""
    heads = []
    with ThreadPoolExecutor(2) as pool:
        each_of = pool.map if len(material.examples) > REFIT_ALWAYS else map
        for head in each_of(material.type_head, samples):
            heads.append(head)
            if progress:
                progress(len(heads), len(samples) + 1)
    return heads


def _held_out(
    inputs: FeatureMatrix, folds: Iterable[tuple[Indexes, TypeHead]], shares: tuple[float, ...]
) -> tuple[Indexes, list[Floats]]:
    """Rows, and for each share of the meaning their scores by models of earlier rows."""
    rows, scores = [np.zeros(0, np.intp)], [[inputs.shares[:0]] for _ in shares]
    for fold, head in folds:
        rows.append(fold)
        later = inputs.take(fold)
        for kept, moves in zip(scores, head.moves(later, *shares), strict=True):
            kept.append(later.shares + moves)
    return np.concatenate(rows), list(map(np.concatenate, scores))


def _arrays(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """Every array in these nested records, in the narrowest type that loses nothing."""
    for field in fields(record):
        value = getattr(record, field.name)
        if is_dataclass(value):
            yield from _arrays(value, f"{prefix}{field.name}.")
            continue
        array = np.asarray(value)
        narrow = array.astype(np.float16 if array.dtype.kind == "f" else np.int32)
        yield (
            prefix + field.name,
            narrow if array.ndim and array.itemsize > 1 and (narrow == array).all() else array,
        )


def _record(kind: Any, arrays: Mapping[str, Any], prefix: str) -> Any:
    values = {}
    for field in fields(kind):
        if is_dataclass(field.type):
            values[field.name] = _record(field.type, arrays, f"{prefix}{field.name}.")
            continue
        array = arrays[prefix + field.name]
        wide = {"f": np.float32, "b": np.bool_}.get(array.dtype.kind, np.intp)
        values[field.name] = array.astype(wide) if array.ndim else array.item()
    return kind(**values)
