"""The sentences and questions that a brief writes, in the requester's language."""

from dataclasses import dataclass
from functools import cache

from triagedesk.core.base.toml import read_toml
from triagedesk.core.brief.model import Ambiguity
from triagedesk.core.language import word_lists


@dataclass(frozen=True, slots=True)
class Language:
    """The sentences that a brief writes in one language."""

    code: str
    sentences: dict[str, str]
    questions: dict[str, list[str]]

    def say(self, sentence: str, **values: object) -> str:
        return self.sentences[sentence].format(**values)

    def ask(self, question: str, topic: str = "", **values: object) -> Ambiguity:
        unclear, default = (each.format(**values) for each in self.questions[question])
        return Ambiguity(
            topic=topic or question, what_is_unclear=unclear, suggested_default=default
        )


@cache
def load(code: str) -> Language:
    data = read_toml(word_lists.FOLDER / f"{code}-writing.toml")
    return Language(code, data["sentences"], data["questions"])


def of(text: str) -> Language:
    return load(word_lists.code_of(text))
