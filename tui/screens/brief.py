"""An item's brief, with its open questions to answer."""

from collections.abc import Callable
from functools import partial

from triagedesk.core.base.errors import DeskError, Refused
from triagedesk.core.base.text import counted
from triagedesk.core.brief import questions, sections
from triagedesk.core.brief.amending import Edit
from triagedesk.core.brief.model import Brief
from triagedesk.core.brief.questions import Question
from triagedesk.core.brief.score import Score
from triagedesk.tui.frame.live import LiveScreen
from triagedesk.tui.kit.actions import action
from triagedesk.tui.kit.dialogs import Choice
from triagedesk.tui.kit.widgets.text import Part
from triagedesk.tui.screens import brief_page
from triagedesk.tui.screens.brief_versions import VersionsScreen


class BriefScreen(LiveScreen[tuple[Brief, list[Question], Score]]):
    SCOPE = "brief"
    caption = "Brief"

    def __init__(self, item_id: int) -> None:
        super().__init__()
        self._item_id = item_id

    def fetch(self) -> tuple[Brief, list[Question], Score]:
        item, briefs = self.desk.items.get(self._item_id), self.desk.briefs
        self.subject = f"#{item.id} {item.title}"
        return briefs.get(item.id), briefs.questions(item.id), briefs.readiness(item)

    def show(self) -> None:
        self._brief, self._questions, _ = self.shown
        self.pane.show(*brief_page.blocks(*self.shown), keep_place=True)

    def summary(self) -> Part:
        return sections.provenance(self._brief), "$muted"

    def _no_questions(self) -> str | None:
        return None if self._questions else "no question is open"

    def _no_model(self) -> str | None:
        try:
            self.desk.briefs.endpoint()
        except DeskError as error:
            return str(error)
        return None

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
        if not topics:
            raise Refused("Only the requester can say what this is about.")
        self._answer(dict.fromkeys(topics, ""))

    @action("Copy reply", "y", footer=True, unless=_no_questions)
    def action_reply(self) -> None:
        """Copy the open questions as a message to the requester, in their language."""
        if not (message := questions.reply(self._brief, self._questions)):
            raise Refused("None of these questions is for the requester.")
        self.app.copy(message)

    @action("Edit", "e", footer=True)
    def action_edit(self) -> None:
        """Change, add or remove one entry of the brief."""
        entries = sections.entries(self._brief)
        choices = []
        for field in sections.EDITABLE:
            label = sections.LABELS[field]
            choices += [Choice(Edit(field, entry), label, entry) for entry in entries[field]]
            if field in sections.LISTS or not entries[field]:
                choices.append(Choice(Edit(field), f"Add {label.lower()}"))
        self.pick("Edit what?", choices, self._rewrite)

    @action("Priority", "p")
    def action_priority(self) -> None:
        """Move a deliverable between must have and nice to have."""
        choices = []
        for each in self._brief.deliverables:
            other = "nice_to_have" if each.priority == "must_have" else "must_have"
            note = f"make {sections.LABELS[other].lower()}"
            edit = Edit(other, new=sections.line(each))
            choices.append(Choice(edit, each.name, each.raw_phrase, note))
        self.pick("Change the priority of", choices, self._edit)

    @action("Versions", "v", footer=True)
    def action_versions(self) -> None:
        """List the brief's versions and compare them."""
        self.app.open(VersionsScreen(self._item_id, self.subject))

    @action("Ask model", "m", unless=_no_model)
    def action_model(self) -> None:
        """Send the item's text to the workspace's model, for a brief of its own."""
        endpoint = self.desk.briefs.endpoint()
        place = endpoint.base_url or endpoint.provider
        self.confirm(f"Send this item's text to {endpoint.model} at {place}?", self._ask_model)

    def _ask(self, question: Question) -> None:
        def answer(words: str) -> None:
            self._answer({question.topic: words})

        usable = question.has_usable_default
        self.ask(question.text, answer, question.default if usable else "", required=not usable)

    def _answer(self, answers: dict[str, str]) -> None:
        work = partial(self.desk.briefs.answer, self._item_id, answers)
        self._amend(work, f"Answered {counted(len(answers), 'question')}")

    def _rewrite(self, entry: Edit) -> None:
        note = " (leave it empty to remove it)" if entry.old else ""
        title = sections.LABELS[entry.field] + note
        self.ask(title, lambda new: self._edit(Edit(entry.field, entry.old, new)), value=entry.old)

    def _edit(self, edit: Edit) -> None:
        self._amend(partial(self.desk.briefs.edit, self._item_id, [edit]), "Edited")

    def _ask_model(self) -> None:
        work = partial(self.desk.briefs.ask_model, self._item_id)
        self._amend(work, "Written by the model", by_model=True)

    def _amend(self, work: Callable[[], Brief], said: str, by_model: bool = False) -> None:
        before = self._brief.version

        def tell(brief: Brief) -> str:
            if by_model and brief.failure:
                raise Refused(brief.failure)
            same = brief.version == before
            return "Nothing changed." if same else f"{said}: version {brief.version}."

        self.write(work, tell, long=by_model)
