"""Items, passages and observations, all seen as texts under their keys in the index."""

from collections.abc import Iterable

from triagedesk.storage import keys, knowledge, observations, texts
from triagedesk.storage.driver import Store
from triagedesk.storage.texts import Text


def ids(entry_keys: Iterable[int], kind: keys.Kind) -> list[int]:
    return [keys.id_of(key) for key in entry_keys if keys.kind_of(key) == kind]


def of_passage(passage: knowledge.Passage) -> Text:
    return Text(passage.title, passage.text, file_name=passage.path)


def of_observation(observation: observations.Observation) -> Text:
    return Text(
        observation.summary,
        observation.content,
        labels=observation.tags,
        created_at=observation.created_at,
    )


def read(store: Store, entry_keys: list[int]) -> dict[int, Text]:
    found = texts.get_many(store, ids(entry_keys, "item"))
    for item_id, earlier in texts.earlier(store, found).items():
        found[item_id].earlier = earlier
    for passage in knowledge.get_many(store, ids(entry_keys, "knowledge")):
        found[keys.key("knowledge", passage.id)] = of_passage(passage)
    for observation in observations.get_many(store, ids(entry_keys, "observation")):
        found[keys.key("observation", observation.id)] = of_observation(observation)
    return found
