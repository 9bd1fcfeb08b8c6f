"""Finds the topics that are new or growing, and says each thing once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from triagedesk.core.base import times
from triagedesk.core.base.text import counted
from triagedesk.core.trends import subjects
from triagedesk.core.trends.subjects import Topic
from triagedesk.core.trends.surprise import FEWEST, Period, Rise
from triagedesk.core.trends.trend import Trend, plotted, usually
from triagedesk.storage.trends import FiledReport

SURPRISING = {"entity": 3.5, "area": 3.0, "cluster": 4.0}
"""At 4, one chance in ten thousand. A week has hundreds of clusters to try, and few areas."""
_SAME = 0.5
_MOST_IDS = 150


@dataclass
class Story:
    topic: Topic
    rise: Rise
    recent: set[int]
    also: list[str] = field(default_factory=list)
    """The entities and areas that rose by the same reports."""

    def covers(self, other: "Story") -> bool:
        """A busy area does not stand for one fault within it."""
        shared = len(self.recent & other.recent)
        if other.topic.kind == "cluster" != self.topic.kind and shared < _SAME * len(self.recent):
            return False
        return shared >= _SAME * min(len(other.recent), len(self.recent) * 2)


def find(
    topics: Iterable[Topic], reports: Sequence[FiledReport], period: Period
) -> Iterator[Trend]:
    """The most surprising first."""
    first, risen = period.window_from, []
    for topic in topics:
        own, centred = period.times[topic.members], topic.closeness
        rise = period.rise(own, 1, subjects.CLOSENESS[centred]) if centred else period.rise(own)
        if rise and (rise.surprise >= SURPRISING[topic.kind] or _on_sight(topic, rise, period)):
            risen.append(Story(topic, rise, {place for place in topic.members if place >= first}))
    risen.sort(key=lambda each: (-round(each.rise.surprise, 3), -len(each.recent)))
    told: list[Story] = []
    for story in risen:
        if not (stronger := next((each for each in told if each.covers(story)), None)):
            told.append(story)
        elif story.topic.kind != "cluster":
            stronger.also.append(story.topic.name)
    for story in told:
        yield _trend(story, [reports[place] for place in sorted(story.recent)], period)


def _on_sight(topic: Topic, rise: Rise, period: Period) -> bool:
    """A new desk has no usual rates, so there a name that keeps coming up is enough."""
    is_new = topic.members[0] >= period.window_from and rise.count > FEWEST
    return topic.evident or (topic.kind == "entity" and is_new and period.is_new_desk)


def _trend(story: Story, recent: Sequence[FiledReport], period: Period) -> Trend:
    topic, rise = story.topic, story.rise
    own, ids = period.times[topic.members], [each.id for each in recent]
    usual, name = period.usual(own), topic.name
    if topic.kind == "cluster":
        name = subjects.typical([each.title for each in recent])
    words = counted(len(ids), "report" if topic.kind == "cluster" else "item")
    if rise.seconds < period.end - period.start:
        within = f"within {times.short(rise.seconds)}"
        words += f" {within}" if rise.count == len(ids) else f", {rise.count:,} {within}"
    words += f", {usually(usual)}" if usual else ""
    words += f", in {', '.join(story.also[:3])}" if story.also else ""
    query = f"id:{','.join(map(str, ids[-_MOST_IDS:]))}"
    if topic.query and len(ids) > _MOST_IDS:
        start, end = (np.datetime64(each, "s") for each in (period.start, period.end))
        query = f"is:any {topic.query} created:>{start}Z created:<={end}Z"
    plot = plotted(own.tolist(), period.start, period.end)
    return Trend(topic.kind, name, len(ids), usual and round(usual, 2), words, plot, ids, query)
