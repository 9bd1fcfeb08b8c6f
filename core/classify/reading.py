"""A batch of items, read once for both the cues and the learner."""

from collections.abc import Sequence
from functools import cached_property

from triagedesk.core.classify import words, zones
from triagedesk.core.classify.words import Floats, Words
from triagedesk.storage.texts import Text


class Reading:
    def __init__(
        self, texts: Sequence[Text], vectors: Floats | None, label_hints: bool = False
    ) -> None:
        self.texts = texts
        self.vectors = vectors
        self.zones = [zones.of(text, label_hints) for text in texts]
        self.title = words.split([each.title for each in self.zones])
        self.prose = words.split([each.prose for each in self.zones])
        self.headings = words.split([each.headings for each in self.zones])

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def aside(self) -> Words:
        return words.split([each.aside for each in self.zones])
