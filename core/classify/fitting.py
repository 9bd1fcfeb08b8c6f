"""The costly part of the model: fitted to the settled lessons, cross-validated and stored."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Self

import numpy as np

from triagedesk.core.classify import calibration, words
from triagedesk.core.classify.calibration import Trials
from triagedesk.core.classify.cues import softmax
from triagedesk.core.classify.heads import OwnerHead, TypeHead
from triagedesk.core.classify.linear import as_stored
from triagedesk.core.classify.precedents import Precedents
from triagedesk.core.classify.sheet import Sheet
from triagedesk.core.classify.syllabus import UNKNOWN, Lessons, latest_of_each
from triagedesk.core.classify.words import Flags, Floats, Indexes
from triagedesk.core.progress import Progress

FOLDS = 5
FEWEST_TO_TRY = 10
ENOUGH_TRIALS = 1800
"""Once this many lessons have been held out, further folds would add time and little else."""
MOST_PRECEDENTS = 1000


@dataclass(frozen=True, slots=True)
class Fitted:
    types: TypeHead
    owners: OwnerHead
    sharpness: float
    trials: Trials
    precedents: Precedents

    @classmethod
    def blank(cls, types: int) -> Self:
        none = np.zeros(0, np.intp)
        return cls(
            TypeHead.blank(types),
            OwnerHead.blank(types),
            calibration.first_sharpness(types),
            Trials(none, none, np.zeros(0, np.float32)),
            Precedents(none, none, np.zeros((0, 0), np.float32)),
        )

    @classmethod
    def fit(
        cls, sheet: Sheet, lessons: Lessons, risky: Flags, progress: Progress | None = None
    ) -> Self:
        tried, scores = _held_out(sheet, lessons, risky, progress)
        labels = lessons.labels[tried]
        sharpness = calibration.sharpness(scores, labels)
        odds = softmax(scores * sharpness)
        owned = np.flatnonzero(lessons.owners != UNKNOWN)
        cited = latest_of_each(lessons.labels, MOST_PRECEDENTS)
        gists = as_stored(sheet.gists[cited])
        return cls(
            TypeHead.fit(sheet, lessons.labels, risky),
            OwnerHead.fit(sheet.take(owned), lessons.labels[owned], lessons.owners[owned]),
            sharpness,
            Trials(labels, odds.argmax(axis=1), odds.max(axis=1)),
            Precedents(lessons.ids[cited], lessons.labels[cited], gists),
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
    sheet: Sheet, lessons: Lessons, risky: Flags, progress: Progress | None
) -> tuple[Indexes, Floats]:
    """Rows, and their scores by models fitted without them."""
    # By a hash of the id, so that a new lesson leaves the others in their folds.
    folds = (words.joined(lessons.ids.astype(np.uint64), np.uint64(0)) >> np.uint64(8)) % FOLDS
    rows, scores = [np.zeros(0, np.intp)], [sheet.shares[:0]]
    for fold in range(FOLDS if len(lessons) >= FEWEST_TO_TRY else 0):
        held, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(held) and len(kept) and sum(map(len, rows)) < ENOUGH_TRIALS:
            head = TypeHead.fit(sheet.take(kept), lessons.labels[kept], risky)
            rows.append(held)
            scores.append(head.scores(sheet.take(held)))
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
