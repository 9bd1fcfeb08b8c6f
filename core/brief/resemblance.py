"""How much a passage resembles each deliverable's example sentences.

Two ridge regressions are averaged: one on letter n-grams, which serves any language, and one on
sentence vectors, which knows synonyms. What they learn is kept in the user's cache.
"""

import io
import json
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from rapidfuzz import process
from rapidfuzz.distance import OSA

from triagedesk.core.base.atomic_file import write_once
from triagedesk.core.brief.rules.clauses import idle_words
from triagedesk.core.brief.senses import Sense
from triagedesk.core.config.choices import expand
from triagedesk.core.config.vocabulary import BriefVocabulary
from triagedesk.core.language import stems, tokens, word_lists

Matrix = NDArray[np.float32]
Labelled = list[tuple[str, str]]
"""Sentences, each with its deliverable, or with an empty name if it asks for none of them."""

METHOD = 1
"""Raise it with any change to the features or the fit, so that cached weights are not used."""
GRAMS = (4, 5)
LONGEST = 300
MOST_SPELLINGS = 6
"""Of one phrase. All of them would let a phrase with many choices outweigh the examples."""
SHORTEST_CORRECTED = 6
EXAMPLE_RIDGE, PHRASE_RIDGE, VECTOR_RIDGE = 0.5, 1.5, 0.1
UNSEEN_RARITY = 0.7
"""Of the rarest known n-gram's. What no example has tells against every deliverable."""
CONTEXTUAL_SHARE, STATIC_SHARE = 0.7, 0.4


class Resemblance:
    def __init__(self, vocabulary: BriefVocabulary, language: str, sense: Sense | None) -> None:
        deliverables = vocabulary.deliverables
        examples = [(text, name) for name, each in deliverables.items() for text in each.examples]
        examples += [(text, "") for text in word_lists.lists("examples", "other")["sentences"]]
        self._names = [name for name, each in deliverables.items() if each.examples or each.hints]
        self._examples = _in_language(examples, language)
        self._phrases = [
            (phrase, name)
            for name, each in deliverables.items()
            for phrase in (*each.phrases, *each.topics, *each.hints)
        ]
        self._language, self._sense = language, sense
        self.best = lru_cache(maxsize=2000)(self._best)

    def _best(self, passage: str) -> tuple[str, float]:
        """The likeliest deliverable and its score, which is about 1 for an example itself."""
        if not self._names:
            return "", 0.0
        passage = " ".join(map(self._corrected, tokens.words(passage[:LONGEST].lower())))
        scores = self._letter_scores(passage)
        if self._sense:
            share = CONTEXTUAL_SHARE if self._sense.contextual else STATIC_SHARE
            weights, vectors = np.hsplit(self._by_vectors, [len(self._names)])
            by_vector = _kernel(self._sense.encode([passage]), vectors)[0] @ weights
            scores = (1 - share) * scores + share * by_vector
        return self._names[int(scores.argmax())], float(scores.max())

    def _letter_scores(self, passage: str) -> Matrix:
        known, rarities, weights = (
            self._by_letters[:, 0],
            self._by_letters[:, 1],
            self._by_letters[:, 2:],
        )
        grams, counts = np.unique(_grams(passage), return_counts=True)
        rows = np.searchsorted(known, grams).clip(max=len(known) - 1)
        seen = known[rows] == grams
        rarity = np.where(seen, rarities[rows], rarities.max() * UNSEEN_RARITY)
        scores: Matrix = (_unit(np.sqrt(counts) * rarity) * seen) @ weights[rows]
        return scores

    def _corrected(self, word: str) -> str:
        """The vocabulary's word that this is one slip of the finger away from, if there is one."""
        if len(word) < SHORTEST_CORRECTED or word in self._words:
            return word
        near = process.extractOne(word, self._words.keys(), scorer=OSA.distance, score_cutoff=1)
        return near[0] if near and near[0][0] == word[0] else word

    @cached_property
    def _words(self) -> dict[str, None]:
        text = " ".join(each for each, _ in (*self._examples, *self._phrases))
        return dict.fromkeys(tokens.words(text.lower()))

    @cached_property
    def _by_letters(self) -> Matrix:
        """A row for each n-gram: its hash, its rarity, then its weight for each deliverable."""

        def fit() -> Matrix:
            spelled = [(text, name) for each, name in self._phrases for text in _spellings(each)]
            phrases = _in_language(list(dict.fromkeys(spelled)), self._language)
            known = [*self._examples, *phrases]
            grams = [_grams(text) for text, _ in known]
            distinct, columns = np.unique(np.concatenate(grams), return_inverse=True)
            counts = np.zeros((len(known), len(distinct)), np.float32)
            np.add.at(counts, (np.repeat(range(len(known)), list(map(len, grams))), columns), 1)
            rarity = 1 + np.log((1 + len(known)) / (1 + (counts > 0).sum(axis=0)), dtype=np.float32)
            features = _unit(np.sqrt(counts) * rarity)
            ridges = [EXAMPLE_RIDGE] * len(self._examples) + [PHRASE_RIDGE] * len(phrases)
            weights = features.T @ self._solved(features @ features.T, known, ridges)
            return np.column_stack([distinct, rarity, weights])

        return _cached([self._names, self._language, self._examples, self._phrases], fit)

    @cached_property
    def _by_vectors(self) -> Matrix:
        """A row for each example: its weight for each deliverable, then its vector."""
        sense, known = self._sense, self._examples
        assert sense

        def fit() -> Matrix:
            vectors = sense.encode([text.lower() for text, _ in known])
            weights = self._solved(_kernel(vectors, vectors), known, [VECTOR_RIDGE] * len(known))
            return np.column_stack([weights, vectors])

        return _cached([self._names, known, sense.name], fit)

    def _solved(self, kernel: Matrix, known: Labelled, ridges: Sequence[float]) -> Matrix:
        wanted = [[label == name for name in self._names] for _, label in known]
        return np.linalg.solve(kernel + np.diag(ridges), np.array(wanted, float)).astype(np.float32)


def _in_language(labelled: Labelled, language: str) -> Labelled:
    return [each for each in labelled if word_lists.code_of(each[0]) == language]


def _spellings(phrase: str) -> list[str]:
    spellings = expand(phrase.replace("...", " "))
    return spellings[:: -(-len(spellings) // MOST_SPELLINGS)]


def _grams(text: str) -> NDArray[np.intp]:
    """Hashed to 24 bits, which a float32 holds exactly."""
    words = tokens.words(text.lower().replace("ё", "е"))
    stemmed, idle, empty = (
        list(map(stems.stem, words)),
        idle_words(),
        word_lists.word_set("empty", "readiness"),
    )
    padded = [
        f" {s} " for w, s in zip(words, stemmed, strict=True) if w not in idle and w not in empty
    ]
    grams = [each[at : at + n] for each in padded for n in GRAMS for at in range(len(each) - n + 1)]
    grams += [*padded, *(f"{one}+{other}" for one, other in pairwise(stemmed))]
    return np.array([zlib.crc32(each.encode(errors="replace")) >> 8 for each in grams], np.intp)


def _kernel(ones: Matrix, others: Matrix) -> Matrix:
    """A wide Gaussian on unit vectors."""
    return np.exp((ones @ others.T - 1) / 2)


def _unit(rows: Matrix) -> Matrix:
    units: Matrix = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return units


def _cached(basis: list[object], fit: Callable[[], Matrix]) -> Matrix:
    name = sha256(json.dumps([METHOD, basis]).encode()).hexdigest()[:24]
    path = user_cache_path("triagedesk") / "briefs" / f"{name}.npy"
    with suppress(OSError, ValueError, EOFError):
        found: Matrix = np.load(path)
        return found
    fitted, data = fit().astype(np.float32), io.BytesIO()
    np.save(data, fitted)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        write_once(path, data.getvalue())
    return fitted
