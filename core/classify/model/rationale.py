"""Says why: the cues found, the words that decisions gave weight, and similar decisions."""

from collections import defaultdict

import numpy as np

from triagedesk.core.base.text import counted
from triagedesk.core.classify.arrays import Floats, Indexes, hashed
from triagedesk.core.classify.cues import words
from triagedesk.core.classify.cues.scoring import IDLE, Cues, CueScores
from triagedesk.core.classify.cues.text_batch import TextBatch
from triagedesk.core.classify.labels import named_by
from triagedesk.core.classify.model import features
from triagedesk.core.classify.model.model import Model, Verdicts
from triagedesk.core.classify.model.precedents import ALIKE

NAMED = 3
_IDLE = words.stems_of([*IDLE, ".", words.START])
NOTABLE = 0.02
LIKE_EXAMPLES = 0.12


def explain(
    model: Model, cues: Cues, batch: TextBatch, cue_scores: CueScores, verdicts: Verdicts
) -> list[str]:
    labels, names = verdicts.labels, model.taxonomy.names
    cue_words = _cue_words(cues, cue_scores, labels)
    learned_words = _learned_words(model, batch, labels) if model.has_learned else {}
    precedents = _precedents(model, cues.item_vectors(batch), labels) if model.has_learned else {}
    similarity = cue_scores.similarity[np.arange(len(labels)), labels].tolist()
    others = np.where(np.arange(len(names)) == labels[:, None], -1, verdicts.odds).argmax(axis=1)
    counts = model.counts.tolist()
    rationales = []
    for row, label in enumerate(labels.tolist()):
        kind, route, reasons = batch.texts[row].kind, cues.types[label], []
        if kind in route.kinds:
            reasons.append(f"It came as {'an' if kind == 'alert' else 'a'} {kind}.")
        for given in batch.texts[row].labels:
            if names[label] in named_by([given], model.taxonomy):
                reasons.append(f"It is labelled {_quoted([given])}.")
                break
        if found := cue_words.get(row):
            reasons.append(f"Cues: {_quoted(found)}.")
        if learned := [word for word in learned_words.get(row, ()) if word not in (found or ())]:
            decisions = counted(counts[label], "decision")
            reasons.append(f"Learned from {decisions}: {_quoted(learned)}.")
        if similar := precedents.get(row):
            reasons.append(f"Like {' and '.join(similar)}, decided as {names[label]}.")
        if not reasons and similarity[row] > LIKE_EXAMPLES:
            reasons.append(f"No cue for {names[label]}, but it reads like that type's examples.")
        elif not reasons:
            reasons.append(f"No cue or earlier decision points to {names[label]}.")
        if verdicts.owners[row] != route.owner:
            reasons.append(f"Earlier decisions sent such items to {verdicts.owners[row]}.")
        if verdicts.odds[row, others[row]] > verdicts.odds[row, label]:
            reasons.append(f"More likely {names[others[row]]}, but too risky to miss.")
        elif verdicts.unsure[row] and len(names) > 1:
            reasons.append(f"Could be {names[others[row]]}.")
        rationales.append(" ".join(reasons))
    return rationales


def _quoted(phrases: list[str]) -> str:
    return ", ".join(f'"{phrase[:40]}"' for phrase in list(dict.fromkeys(phrases))[:NAMED])


def _strongest(rows: Indexes, strengths: Floats, most: int) -> list[int]:
    """The entries with the greatest positive strengths in each row, strongest first."""
    order = np.flatnonzero(strengths > 0)
    order = order[np.lexsort((-strengths[order], rows[order]))]
    ranks = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    entries: list[int] = order[ranks < most].tolist()
    return entries


def _cue_words(cues: Cues, cue_scores: CueScores, labels: Indexes) -> dict[int, list[str]]:
    found, named = cue_scores.found, defaultdict(list)
    cells = (found.phrases, labels[found.rows])
    weights = cues.weights[cells] * cues.citable[cells]
    # Weak cues such as "error" explain little, and are named only when there is nothing better.
    has_better = np.bincount(found.rows, weights >= 1, len(labels))[found.rows] > 0
    strengths = found.strengths * weights * ((weights >= 1) | ~has_better)
    rows = found.rows.tolist()
    for entry in _strongest(found.rows, strengths, NAMED):
        named[rows[entry]].append(found.quote(entry))
    return named


def _learned_words(model: Model, batch: TextBatch, labels: Indexes) -> dict[int, list[str]]:
    named: dict[int, list[str]] = defaultdict(list)
    for block, text in (("title", batch.title), ("words", batch.prose)):
        _, places = np.unique(hashed(text.stems, text.rows.astype(np.uint64)), True)
        places = places[~np.isin(text.stems[places], _IDLE)]
        rows, columns = text.rows[places], features.columns(block, text.stems[places])
        strengths = np.zeros(len(places), np.float32)
        for weights in model.type_weights:
            strengths += weights.matrix[weights.lookup[columns], labels[rows]]
        for entry in _strongest(rows, strengths - NOTABLE, 2):
            if len(word := text.quote(places[entry])) > 2 and not word[0].isdigit():
                named[int(rows[entry])].append(word)
    return named


def _precedents(model: Model, item_vectors: Floats, labels: Indexes) -> dict[int, list[str]]:
    named: dict[int, list[str]] = defaultdict(list)
    for label in np.unique(labels):
        ids = np.concatenate([each.ids[each.labels == label] for each in model.precedents])
        known = np.concatenate(
            [each.item_vectors[each.labels == label] for each in model.precedents]
        )
        rows = np.flatnonzero(labels == label)
        similarity = item_vectors[rows] @ known.T
        for _ in range(min(2, len(ids))):
            nearest = (np.arange(len(rows)), similarity.argmax(axis=1))
            alike = similarity[nearest] >= ALIKE
            for row, item_id in zip(rows[alike].tolist(), ids[nearest[1][alike]], strict=True):
                named[row].append(f"#{item_id}")
            similarity[nearest] = -1
    return named
