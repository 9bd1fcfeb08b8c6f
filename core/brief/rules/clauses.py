"""A clause, with the words in it that ask, decline or hedge."""

from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from triagedesk.core.brief.rules.outline import Sentence
from triagedesk.core.language import word_lists
from triagedesk.core.language.phrases import Match, Phrases, Tokens, covered
from triagedesk.core.language.word_lists import word_set

Link = Literal["start", "comma", "and", "dash", "colon", "turn", "aside", "reason"]
Modality = Literal["asked", "optional", "hoped", "declined", "existing", "described"]
"""What a clause does with the things that it names. `hoped` is a polite request, which becomes
optional if something else is asked for firmly. `described` is neither a request nor a refusal."""


@dataclass(slots=True)
class Clause:
    sentence: Sentence
    start: int
    end: int
    link: Link
    """How it is joined to the clause before."""
    marks: list[Match] = field(default_factory=list)
    """Phrases of [marks] in the word lists, such as "no need for"."""
    terms: list[Match] = field(default_factory=list)
    """Phrases of the profile's vocabulary."""
    content: list[int] = field(default_factory=list)
    """The positions of the words that name something."""
    verb: Match | None = None
    """The verb that gives an order, if it opens with one."""
    modality: Modality | None = None
    bracketed: bool = False
    illustrates: bool = False
    """It is among examples, as after "such as"."""

    @property
    def words(self) -> Tokens:
        return self.sentence.words

    @property
    def forms(self) -> list[str]:
        """Of the whole sentence, since positions count from its start."""
        return self.sentence.words.forms

    @property
    def section(self) -> str:
        return self.sentence.line.section

    @property
    def is_reference(self) -> bool:
        """As in "fix #12", which only links to another ticket."""
        last = self.forms[self.end - 1]
        return self.end - self.start == 2 and (last.isdigit() or last.startswith("http"))

    @property
    def opens_entry(self) -> bool:
        """Whether it starts an entry of a list, or a line under a heading that asks."""
        line = self.sentence.line
        entry = line.listed or line.section in ("wanted", "optional")
        return entry and self.link == "start" and self.sentence.opens_line

    @property
    def says_please(self) -> bool:
        """Whether its sentence opens with "please", anywhere but in the steps of a report."""
        return self.forms[0] in word_set("plea") and self.section != "steps"

    @property
    def has_subject(self) -> bool:
        lead = self.forms[self.start : self.content[0] if self.content else self.end]
        return not word_set("subject").isdisjoint(lead)

    @property
    def named(self) -> set[int]:
        """The positions of the words in its terms."""
        return covered(self.terms)

    @property
    def inquires(self) -> bool:
        """Whether it is a question, or reports one as in "find out what rivals charge"."""
        return (
            self.words.text.endswith("?")
            or self.mark("wh") is not None
            or not word_set("inquiring").isdisjoint(self.forms[self.start : self.end][:2])
        )

    @property
    def retracts(self) -> bool:
        return not word_set("retraction").isdisjoint(self.forms[: self.end])

    def has(self, kind: str) -> bool:
        return not word_set(kind).isdisjoint(self.forms[self.start : self.end])

    def mark(self, *labels: str) -> Match | None:
        for mark in self.marks:
            if mark.label in labels:
                return mark
        return None

    def quote(self, start: int | None = None) -> str:
        """Its words as written, without the filler at either end."""
        forms, filler = self.forms, word_set("filler")
        start, end = self.start if start is None else start, self.end
        while start < end - 1 and forms[start] in filler:
            start += 1
        while end > start + 1 and forms[end - 1] in filler:
            end -= 1
        return self.words.quote(start, end)


def asserts(clause: Clause, label: str) -> bool:
    """Whether it says that something should be so, rather than asking or supposing."""
    mark = clause.mark(label)
    if mark is None or clause.sentence.text.endswith("?") or clause.mark("showing", "chat"):
        return False
    doubt = clause.mark("wh")
    supposed = clause.forms[clause.start] in word_set("condition")
    return not supposed and not (doubt and doubt.start < mark.start)


@cache
def idle_words() -> frozenset[str]:
    return word_set("filler") | word_set("article") | word_set("pronoun") | word_set("preposition")


@cache
def marks() -> Phrases:
    return Phrases(word_lists.lists("reading", "marks"), inflected=False)
