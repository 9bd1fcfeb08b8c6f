"""An item's brief and its versions. One is written when it is first wanted, never at intake."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import TYPE_CHECKING

from triagedesk.core.base.credentials import redact_together
from triagedesk.core.base.errors import Refused, UsageError
from triagedesk.core.brief import amending, model_writer, questions, score, sections
from triagedesk.core.brief.amending import Edit
from triagedesk.core.brief.model import RULES, Brief
from triagedesk.core.brief.questions import Question
from triagedesk.core.brief.rules import writer
from triagedesk.core.brief.rules.reading import KnownType
from triagedesk.core.brief.senses import Senses
from triagedesk.core.config.brief import BriefSettings
from triagedesk.core.config.vocabulary import BriefVocabulary
from triagedesk.core.items import known_secrets
from triagedesk.storage import briefs, clock, secrets, texts
from triagedesk.storage.briefs import Version
from triagedesk.storage.driver import Store
from triagedesk.storage.item import Item
from triagedesk.storage.texts import Text

if TYPE_CHECKING:
    from triagedesk.core.config.profile import Profile
    from triagedesk.core.config.schema import Config
    from triagedesk.core.external.providers import Endpoint
    from triagedesk.core.external.trust import Trust
    from triagedesk.core.items.lifecycle import Lifecycle
    from triagedesk.core.items.lookup import Items


def disabled() -> bool:
    return os.environ.get("INTAKE_DISABLED", "").lower() in ("1", "true", "yes")


def require_enabled() -> None:
    if disabled():
        raise UsageError("briefs are switched off by INTAKE_DISABLED; unset it to have one")


def of_text(
    text: str, vocabulary: BriefVocabulary, senses: Senses | None = None, *, by_model: bool = False
) -> Brief:
    """The brief of a text, with no workspace. Only the environment can then name a model."""
    require_enabled()
    if not text.strip():
        raise UsageError("the text is empty; say what is wanted")
    brief = writer.write(
        Text("", text.encode(errors="replace").decode(), kind="request"),
        vocabulary,
        senses=senses or Senses(),
    )
    if by_model:
        endpoint = model_writer.endpoint(BriefSettings())
        return model_writer.write(brief, vocabulary, lambda: endpoint)
    return brief


@dataclass
class Briefs:
    _store: Store
    _config: Config
    _profile: Profile
    _trust: Trust
    _items: Items
    _lifecycle: Lifecycle
    _senses: Senses

    def of(self, item_id: int) -> Brief | None:
        """The latest version, brought up to date with the item. None if briefs are switched off."""
        return None if disabled() else brief_of(self._current(item_id))

    def get(self, item_id: int, version: int | None = None) -> Brief:
        versions = self.versions(item_id)
        if version is not None and not 1 <= version <= len(versions):
            raise UsageError(
                f"item {item_id}: its brief has no version {version}; the latest is {len(versions)}"
            )
        return brief_of(versions[(version or len(versions)) - 1])

    def versions(self, item_id: int) -> list[Version]:
        require_enabled()
        self._current(item_id)
        return briefs.of_item(self._store, item_id)

    def of_text(self, text: str, *, by_model: bool = False) -> Brief:
        brief = of_text(text, self._vocabulary, self._senses)
        if by_model:
            self.endpoint()
        return self._by_model(brief) if by_model else brief

    def for_submit(self, item_id: int) -> Brief | None:
        """As `of`, but by the model if the workspace says so. Its failure blocks nothing."""
        if disabled() or not self._config.brief.on_submit:
            return self.of(item_id)
        return self._rewrite_by_model(item_id)

    def ask_model(self, item_id: int) -> Brief:
        require_enabled()
        self.endpoint()
        self._require_amendable(self._items.get(item_id))
        return self._rewrite_by_model(item_id)

    def endpoint(self) -> Endpoint:
        """The model to ask. UsageError says what is missing if there is none."""
        return model_writer.endpoint(self._config.brief)

    def readiness(self, item: Item) -> score.Score:
        return score.of(item, self._text(item), self._lifecycle.readiness)

    def questions(self, item_id: int) -> list[Question]:
        return questions.open_questions(self.get(item_id), self.readiness(self._items.get(item_id)))

    def reply(self, item_id: int) -> str:
        return questions.reply(self.get(item_id), self.questions(item_id))

    def answer(self, item_id: int, answers: Mapping[str, str]) -> Brief:
        """Answers questions by topic. An empty answer takes the suggested default."""
        known = (*questions.unasked(self.get(item_id)), *self.questions(item_id))
        asked = {each.topic: each for each in known}

        def amend(brief: Brief) -> Brief:
            for topic, words in answers.items():
                given = amending.answer_to(item_id, topic, self._redacted(item_id, words), asked)
                brief = amending.answered(brief, given, self._vocabulary)
            return brief

        return self._amend(item_id, f"answered {', '.join(answers)}", amend)

    def edit(self, item_id: int, edits: Sequence[Edit]) -> Brief:
        """An edit's `old` may be just the start of an entry."""
        made: list[Edit] = []

        def amend(brief: Brief) -> Brief:
            for each in edits:
                clean = replace(each, new=self._redacted(item_id, each.new))
                made.append(amending.resolved(item_id, clean, brief))
                brief = amending.edited(brief, made[-1], self._vocabulary)
            return brief

        fields = ", ".join(dict.fromkeys(each.field for each in edits))
        return self._amend(item_id, f"edited {fields}", amend, made)

    @property
    def _vocabulary(self) -> BriefVocabulary:
        return self._profile.brief

    def _redacted(self, item_id: int, words: str) -> str:
        """Inside a transaction, since the item keeps what is taken out."""
        known = known_secrets.of(self._store, [item_id]).get(item_id, ())
        (clean,), found = redact_together([words], known)
        secrets.put(self._store, item_id, ((each.marker, each.value) for each in found))
        return clean

    def _current(self, item_id: int) -> Version:
        store, item = self._store, self._items.get(item_id)
        known, last = _known_type(item), briefs.latest(store, item_id)
        basis = json.dumps([item.revision, known and astuple(known)])
        # Work that has started, and its receipt, hold to the brief that it started with.
        if last and (last.basis == basis or item.state not in ("received", "validated")):
            return last
        same_text = last is not None and json.loads(last.basis)[0] == item.revision
        if last and same_text and brief_of(last).intake_model != RULES:
            return last
        fresh = self._amended_again(self._by_rules(item), last)
        with store.write():
            if (now := briefs.latest(store, item_id)) and now != last:
                return now
            if last and same_text and not sections.compare(brief_of(last), fresh):
                briefs.rebase(store, last, basis)
                return last
            change = "type changed" if same_text else "text changed" if last else "written by rules"
            return self._keep(item_id, last, fresh, change, basis)

    def _text(self, item: Item) -> Text:
        return texts.get_many(self._store, [item.id])[item.id]

    def _by_rules(self, item: Item) -> Brief:
        return writer.write(
            self._text(item), self._vocabulary, _known_type(item), item.received_at, self._senses
        )

    def _by_model(self, by_rules: Brief) -> Brief:
        return model_writer.write(by_rules, self._vocabulary, self._trusted_endpoint)

    def _trusted_endpoint(self) -> Endpoint:
        """Whoever can edit the address could otherwise collect this user's API key."""
        endpoint = self.endpoint()
        if endpoint.base_url:
            self._trust.require_address(endpoint.base_url)
        return endpoint

    def _rewrite_by_model(self, item_id: int) -> Brief:
        item = self._items.get(item_id)
        written = self._by_model(self._by_rules(item))
        required = writer.stated_apart(self._text(item), "requirements")
        written.requirements.extend(each for each in required if each not in written.requirements)
        change = "model failed" if written.intake_model == RULES else "written by model"

        def amend(_: Brief) -> Brief:
            if self._items.get(item_id).revision != item.revision:
                raise Refused(f"item {item_id} changed while the model was writing; ask again")
            return self._amended_again(written, briefs.latest(self._store, item_id))

        return self._amend(item_id, change, amend)

    def _amended_again(self, brief: Brief, last: Version | None) -> Brief:
        """People's answers and edits outlive any rewriting."""
        for answer in brief_of(last).answers if last else ():
            brief = amending.answered(brief, answer, self._vocabulary)
        for edit in json.loads(last.edits) if last else ():
            brief = amending.edited(brief, Edit(*edit), self._vocabulary)
        return brief

    def _amend(
        self, item_id: int, change: str, amend: Callable[[Brief], Brief], edits: Sequence[Edit] = ()
    ) -> Brief:
        require_enabled()
        self._current(item_id)
        with self._lifecycle.changing() as changes:
            item, last = self._items.get(item_id), briefs.latest(self._store, item_id)
            assert last
            self._require_amendable(item)
            before = brief_of(last)
            if (amended := amend(before)) == before:
                return before
            kept = self._keep(item_id, last, amended, change, last.basis, edits)
            changes.log("brief", item, version=kept.version, change=change)
            readiness = self._lifecycle.readiness
            changes.reword(item, readiness.completeness(self._text(item), item.type, item.id))
        return brief_of(kept)

    def _keep(
        self,
        item_id: int,
        last: Version | None,
        brief: Brief,
        change: str,
        basis: str,
        edits: Sequence[Edit] = (),
    ) -> Version:
        number = last.version + 1 if last else 1
        document = brief.model_copy(update={"version": number}).model_dump_json()
        all_edits = json.dumps([*(json.loads(last.edits) if last else ()), *map(astuple, edits)])
        version = Version(
            item_id, number, basis, change, self._store.actor, clock.now(), document, all_edits
        )
        briefs.add(self._store, version)
        return version

    @staticmethod
    def _require_amendable(item: Item) -> None:
        if item.state == "completed":
            raise Refused(
                f"item {item.id} is done and its receipt covers this brief; reopen it first"
            )
        if item.state not in ("received", "validated", "rejected"):
            raise Refused(
                f"item {item.id} is being worked on from this brief; cancel the work first"
            )


def brief_of(version: Version) -> Brief:
    return Brief.model_validate_json(version.brief)


def _known_type(item: Item) -> KnownType | None:
    if item.type_by or not item.unsure:
        return KnownType(item.type, confirmed=item.type_by in ("person", "history"))
    return None
