"""The costly part of the model: fitted to the settled examples, cross-validated and stored."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Self

import numpy as np

from triagedesk.core.base.progress import Progress
from triagedesk.core.classify.arrays import Flags, Floats, Indexes, hashed, softmax
from triagedesk.core.classify.model import calibration
from triagedesk.core.classify.model.calibration import HeldOut
from triagedesk.core.classify.model.features import FeatureMatrix
from triagedesk.core.classify.model.heads import OwnerHead, TypeHead
from triagedesk.core.classify.model.linear import as_stored, blank
from triagedesk.core.classify.model.precedents import Precedents
from triagedesk.core.classify.model.training_set import UNKNOWN, Examples, latest_of_each

FOLDS = 5
FEWEST_TO_VALIDATE = 10
ENOUGH_HELD_OUT = 1800
"""Once this many examples have been held out, further folds would add time and little else."""
MOST_PRECEDENTS = 1000


@dataclass(frozen=True, slots=True)
class Fitted:
    types: TypeHead
    owners: OwnerHead
    inverse_temperature: float
    held_out: HeldOut
    precedents: Precedents

    @classmethod
    def blank(cls, types: int) -> Self:
        none = np.zeros(0, np.intp)
        return cls(
            TypeHead(blank(types), np.ones(types, np.float32), np.zeros(types, np.intp)),
            OwnerHead.blank(types),
            calibration.initial_inverse_temperature(types),
            HeldOut(none, none, np.zeros(0, np.float32)),
            Precedents(none, none, np.zeros((0, 0), np.float32)),
        )

    @classmethod
    def fit(
        cls,
        inputs: FeatureMatrix,
        examples: Examples,
        risky: Flags,
        progress: Progress | None = None,
    ) -> Self:
        rows, scores = _held_out(inputs, examples, risky, progress)
        labels = examples.labels[rows]
        inverse_temperature = calibration.inverse_temperature(scores, labels)
        odds = softmax(scores * inverse_temperature)
        owned = np.flatnonzero(examples.owners != UNKNOWN)
        cited = latest_of_each(examples.labels, MOST_PRECEDENTS)
        item_vectors = as_stored(inputs.item_vectors[cited])
        return cls(
            TypeHead.fit(inputs, examples.labels, risky),
            OwnerHead.fit(inputs.take(owned), examples.labels[owned], examples.owners[owned]),
            inverse_temperature,
            HeldOut(labels, odds.argmax(axis=1), odds.max(axis=1)),
            Precedents(examples.ids[cited], examples.labels[cited], item_vectors),
        )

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


def _held_out(
    inputs: FeatureMatrix, examples: Examples, risky: Flags, progress: Progress | None
) -> tuple[Indexes, Floats]:
    """Rows, and their scores by models fitted without them."""
    # By a hash of the id, so that a new example leaves the others in their folds.
    folds = (hashed(examples.ids.astype(np.uint64)) >> np.uint64(8)) % FOLDS
    rows, scores = [np.zeros(0, np.intp)], [inputs.shares[:0]]
    for fold in range(FOLDS if len(examples) >= FEWEST_TO_VALIDATE else 0):
        held, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(held) and len(kept) and sum(map(len, rows)) < ENOUGH_HELD_OUT:
            head = TypeHead.fit(inputs.take(kept), examples.labels[kept], risky)
            rows.append(held)
            scores.append(head.scores(inputs.take(held)))
        if progress:
            progress(fold + 1, FOLDS + 1)
    return np.concatenate(rows), np.concatenate(scores)


def _arrays(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """Every array in these nested records, in the narrowest type that loses nothing."""
    for field in fields(record):
        value = getattr(record, field.name)
        if is_dataclass(value):
            yield from _arrays(value, f"{prefix}{field.name}.")
            continue
        array = np.asarray(value)
        narrow = array.astype(np.float16 if array.dtype.kind == "f" else np.int32)
        yield prefix + field.name, narrow if array.ndim and (narrow == array).all() else array


def _record(kind: Any, arrays: Mapping[str, Any], prefix: str) -> Any:
    values = {}
    for field in fields(kind):
        if is_dataclass(field.type):
            values[field.name] = _record(field.type, arrays, f"{prefix}{field.name}.")
            continue
        array = arrays[prefix + field.name]
        wide = np.float32 if array.dtype.kind == "f" else np.intp
        values[field.name] = array.astype(wide) if array.ndim else array.item()
    return kind(**values)
