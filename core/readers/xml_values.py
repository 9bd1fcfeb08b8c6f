"""XML whose root holds a list, as Jira, Bugzilla, ServiceNow, Redmine and feeds write it.

Each element of the list is read as the JSON object of the same shape. Other XML is a document.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser, tostring

from triagedesk.core.base.errors import InputError
from triagedesk.core.base.text import one_line
from triagedesk.core.readers import limits, objects, plain, shapes
from triagedesk.core.readers.flattening import words
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.layout import USUAL
from triagedesk.core.readers.read_errors import Unrecognised
from triagedesk.core.readers.records import Record
from triagedesk.core.readers.shapes import paths
from triagedesk.core.readers.shapes.paths import Attributed
from triagedesk.core.readers.vocabulary import WORDS, all_folded

Child = tuple[str, str, Any]
"""The name of its holder, its own name, and its value."""

_OFFICE = ("Workbook", "office:document", "wordDocument", "pkg:package")
_LISTS: dict[str, str] = WORDS["xml"]["lists"]
# Trackers write out what people pasted, though XML forbids it.
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_WORD = re.compile(r"\w")
_ATOM = "{http://www.w3.org/2005/Atom}"
_BLOCK, _SAMPLE = 1 << 16, 50


def read(file: Input) -> Iterator[Record]:
    failures: list[InputError] = []
    with file.text() as text:
        children = _children(text, failures)
        head = list(islice(children, _SAMPLE))
        if head and head[0][0].lower() in ("error", "errors", "errorcollection"):
            said = one_line(" ".join(words(value) for *_, value in head))[:200]
            raise InputError(f'is an error reply, "{said}"; mend the request and fetch it again')
        if head and head[0][0].endswith(_OFFICE):
            raise Unrecognised("is an office file saved as XML; save it as .xlsx, CSV or .docx")
        if len(head) < _SAMPLE and _listed(head) is None:
            head = _one_down(head) or head
        if (name := _listed(head)) is not None:
            values = (value for _, tag, value in chain(head, children) if tag == name)
            if head and head[0][0] == "rss":  # an item is known by its date, which it may lack
                values = ({"pubDate": ""} | each for each in values if isinstance(each, dict))
            yield from objects.records(map(objects.Element, values), file.columns)
    if failures:
        raise failures[0]
    if name is None:
        if refusal := shapes.refusal({tag: value for _, tag, value in head}, titled=True):
            raise refusal
        yield plain.note(file.whole_text())


def _listed(head: list[Child]) -> str | None:
    """The name of the elements that are records."""
    if head and head[0][0] in _LISTS:
        return _LISTS[head[0][0]] or head[0][1]
    counts = Counter(tag for _, tag, value in head if isinstance(value, dict))
    for tag, count in counts.most_common(1):
        is_alone = len(head) == 1 and _is_ticket(head[0][2])
        if count > 1 or is_alone or head[0][0] == f"{tag}s":
            return tag
    return None


def _one_down(head: list[Child]) -> list[Child]:
    """The elements of a list, such as <tickets>, that stands beside an export's details."""
    if _is_ticket({tag: value for _, tag, value in head}):  # whose lists are only its links
        return []
    lists = {
        holder: found
        for _, holder, value in head
        if holder in WORDS["json"]["collections"] and isinstance(value, dict)
        if (found := paths.every(value, holder.removesuffix("s")))
    }
    if len(lists) > 1:
        raise Unrecognised(f"has several lists, {' and '.join(lists)}; export each by itself")
    return [(name, name.removesuffix("s"), each) for name in lists for each in lists[name]]


def _is_ticket(members: Mapping[str, Any]) -> bool:
    names = all_folded(members)
    return all(any(name in USUAL[role] for name in names) for role in ("id", "title"))


def _children(text: IO[str], failures: list[InputError]) -> Iterator[Child]:
    """Those of the root, or of a feed's channel."""
    prefixes: dict[str, str] = {}
    opened: list[Element] = []
    try:
        for event, node in _events(text):
            if event == "start-ns":
                prefixes[node[1]] = node[0]
            elif event == "start":
                opened.append(node)
                limits.NESTING.check(len(opened))
            elif opened.pop() is not None and opened:
                root = _name(opened[0].tag, prefixes)
                if len(opened) == (2 if root == "rss" else 1):
                    is_row = not len(node) and not node.text and _is_ticket(node.attrib)
                    value = node.attrib if is_row else _value(node, prefixes)
                    yield root, _name(node.tag, prefixes), value
                    opened[-1].remove(node)
    except ParseError as error:
        failures.append(InputError(f"is not valid XML ({error}); correct or export it again"))


def _events(text: IO[str]) -> Iterator[Any]:
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end", "start-ns"))
    # Copied from a browser, it begins with a remark that it has no style information.
    block = "".join(text.read(_BLOCK).partition("<")[1:])
    if "<!ENTITY" in block:
        raise InputError("declares entities, which no export does; export it again")
    while block:
        parser.feed(_FORBIDDEN.sub("", block))
        yield from parser.read_events()
        block = text.read(_BLOCK)
    parser.close()
    yield from parser.read_events()


def _name(tag: str, prefixes: dict[str, str]) -> str:
    space, _, local = tag.removeprefix("{").rpartition("}")
    return f"{prefix}:{local}" if (prefix := prefixes.get(space)) else local


def _value(node: Element, prefixes: dict[str, str]) -> Any:
    if node.tag.startswith(_ATOM) and node.get("type") in ("html", "xhtml"):
        return _shown(node)
    if not len(node):
        # As in Redmine's <status id="1" name="New"/> and Atom's <link href="…"/>.
        text = Attributed((node.text or "").strip() or node.get("name") or node.get("href") or "")
        text.attributes = node.attrib
        return text
    if (node.text or "").strip() or any(_WORD.search(child.tail or "") for child in node):
        return "".join(node.itertext()).strip()  # markup within a text
    members: dict[str, list[Any]] = {name: [value] for name, value in node.attrib.items()}
    for child in node:
        name = _name(child.tag, prefixes)
        if name == "link" and child.get("rel", "alternate") != "alternate":  # not its own page
            name = f"{child.get('rel')} link"
        members.setdefault(name, []).append(_value(child, prefixes))
    return {name: values if values[1:] else values[0] for name, values in members.items()}


def _shown(node: Element) -> str:
    """Atom holds HTML either as text or as elements."""
    from triagedesk.core.readers import markup

    for each in node.iter():
        each.tag = each.tag.rpartition("}")[2]
    inner = (tostring(child, "unicode", method="html") for child in node)
    return markup.text_of("".join([node.text or "", *inner]))
