"""An item's brief, with its open questions to answer."""

from functools import partial

from textual.app import ComposeResult

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.text import counted
from triagedesk.core.brief import sections
from triagedesk.core.brief.amending import Edit
from triagedesk.core.brief.model import Brief
from triagedesk.core.brief.questions import Question
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets.pane import Pane
from triagedesk.tui.kit.widgets.text import Part
from triagedesk.tui.screens import brief_page
from triagedesk.tui.screens.base import DeskScreen
from triagedesk.tui.screens.brief_versions import VersionsScreen


class BriefScreen(DeskScreen):
    SCOPE = "brief"
    caption = "Brief"

    def __init__(self, item_id: int) -> None:
        super().__init__()
        self._item_id = item_id
        self._brief: Brief | None = None
        self._questions: list[Question] = []
        self._page = Pane()

    def body(self) -> ComposeResult:
        yield self._page

    def load(self) -> None:
        item = self.desk.items.get(self._item_id)
        self.subject = f"#{item.id} {item.title}"
        self._brief = self.desk.briefs.get(item.id)
        self._questions = self.desk.briefs.questions(item.id)
        score = self.desk.briefs.readiness(item)
        self._page.show(*brief_page.blocks(self._brief, self._questions, score), keep_place=True)

    def changed(self) -> None:
        self.load()

    def summary(self) -> Part:
        return (sections.provenance(self._brief), "$muted") if self._brief else ""

    def _no_brief(self) -> str | None:
        return None if self._brief else "there is no brief"

    def _no_questions(self) -> str | None:
        return None if self._questions else "no question is open"

    def _no_model(self) -> str | None:
        try:
            self.desk.briefs.endpoint()
        except DeskError as error:
            return str(error)
        return self._no_brief()

    @action("Answer", "a", "enter", footer=True, unless=_no_questions)
    def action_answer(self) -> None:
        """Answer an open question, or take its suggested default."""
        if len(self._questions) == 1:
            self._ask(self._questions[0])
        else:
            choices = [Choice(each, each.topic, each.text) for each in self._questions]
            self.pick("Answer which question?", choices, self._ask)

    @action("Take defaults", "d", footer=True, unless=_no_questions)
    def action_defaults(self) -> None:
        """Answer every open question with its suggested default."""
        topics = [each.topic for each in self._questions if each.has_usable_default]
        if topics:
            self._answer(dict.fromkeys(topics, ""))
        else:
            self.complain("Only the requester can say what this is about.")

    @action("Copy reply", "y", footer=True, unless=_no_questions)
    def action_reply(self) -> None:
        """Copy the open questions as a message to the requester, in their language."""
        if message := self.desk.briefs.reply(self._item_id):
            self.app.copy(message)
        else:
            self.complain("None of these questions is for the requester.")

    @action("Edit", "e", footer=True, unless=_no_brief)
    def action_edit(self) -> None:
        """Change, add or remove one entry of the brief."""
        assert self._brief
        entries = sections.entries(self._brief)
        choices = []
        for field in sections.EDITABLE:
            label = sections.LABELS[field]
            choices += [Choice(Edit(field, entry), label, entry) for entry in entries[field]]
            if field in sections.LISTS or not entries[field]:
                choices.append(Choice(Edit(field), f"Add {label.lower()}"))
        self.pick("Edit what?", choices, self._rewrite)

    @action("Priority", "p", unless=_no_brief)
    def action_priority(self) -> None:
        """Move a deliverable between must have and nice to have."""
        assert self._brief
        choices = []
        for each in self._brief.deliverables:
            other = "nice_to_have" if each.priority == "must_have" else "must_have"
            note = f"make {sections.LABELS[other].lower()}"
            choices.append(
                Choice(Edit(other, new=sections.line(each)), each.name, each.raw_phrase, note)
            )
        self.pick("Change the priority of", choices, self._edit)

    @action("Versions", "v", footer=True, unless=_no_brief)
    def action_versions(self) -> None:
        """List the brief's versions and compare them."""
        self.app.open(VersionsScreen(self._item_id))

    @action("Ask model", "m", unless=_no_model)
    def action_model(self) -> None:
        """Send the item's text to the workspace's model, for a brief of its own."""
        endpoint = self.desk.briefs.endpoint()
        place = endpoint.base_url or endpoint.provider
        self.confirm(f"Send this item's text to {endpoint.model} at {place}?", self._ask_model)

    def _ask(self, question: Question) -> None:
        usable = question.has_usable_default
        self.ask(
            question.text,
            lambda words: self._answer({question.topic: words}),
            placeholder=question.default if usable else "",
            required=not usable,
        )

    def _answer(self, answers: dict[str, str]) -> None:
        self.desk.briefs.answer(self._item_id, answers)
        self._saved(f"Answered {counted(len(answers), 'question')}")

    def _rewrite(self, entry: Edit) -> None:
        self.ask(
            sections.LABELS[entry.field] + (" (leave it empty to remove it)" if entry.old else ""),
            lambda words: self._edit(Edit(entry.field, entry.old, words.strip())),
            value=entry.old,
        )

    def _edit(self, edit: Edit) -> None:
        self.desk.briefs.edit(self._item_id, [edit])
        self._saved("Edited")

    def _ask_model(self) -> None:
        self.say("Waiting for the model…")
        self.background(partial(self.desk.briefs.ask_model, self._item_id), self._model_replied)

    def _model_replied(self, brief: Brief) -> None:
        self._saved("Written by the model")
        if brief.failure:
            self.complain(brief.failure)

    def _saved(self, what: str) -> None:
        before = self._brief
        self.load()
        assert before and self._brief
        same = self._brief.version == before.version
        self.say("Nothing changed." if same else f"{what}: version {self._brief.version}.")
