"""The text that a person would see in HTML. Mail quotes come out with `>` before each line."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from triagedesk.core.readers import limits

_UNSEEN = "script, style, template, noscript, svg, iframe, head, [hidden]"
_LINES = {"div", "li", "tr", "dt", "dd", "section", "article", "header", "footer", "figcaption"}
_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_PARAGRAPHS = {"p", *_HEADINGS, "blockquote", "pre", "table", "hr", "dl"}
_SPACES = re.compile(r"[ \t\r\n\f]+")
_NESTING_TAG = re.compile(
    r"(?i)<(/?)(?:div|blockquote|[uod]l|table|section|article|h\d|span|font|em|strong|[abiu])[\s>]"
)


def parsed(html: str) -> LexborHTMLParser:
    # Parsing time grows with the square of the depth, so the depth is judged before it.
    depth = 0
    for closing in _NESTING_TAG.findall(html):
        depth = max(depth - 1, 0) if closing else depth + 1
        limits.MARKUP.check(depth)
    return LexborHTMLParser(html)


def text_of(html: str) -> str:
    """A message, with its headings and code marked as in Markdown."""
    return text_within(parsed(html).root, marked=True)


def text_within(root: LexborNode | None, *, marked: bool = False) -> str:
    if root is None:
        return ""
    unseen = {node.mem_id for node in root.css(_UNSEEN)}
    page = _Page(marked)
    pending = [(root, True)]
    while pending:
        node, entering = pending.pop()
        if node.is_text_node:
            page.write(node.text_content or "")
        elif node.is_element_node and node.mem_id not in unseen:
            page.cross(node, 1 if entering else -1)
            if entering:
                children = [(child, True) for child in node.iter(include_text=True)]
                pending += [(node, False), *reversed(children)]
    return page.text()


class _Page:
    def __init__(self, marked: bool) -> None:
        self._marked = marked
        self._heading = ""
        """The mark that the next words get, so that an empty heading leaves none."""
        self._code: list[slice] = []
        self._code_from = 0
        self._lines: list[str] = []
        self._line: list[str] = []
        self._quoted = self._preformatted = 0

    def write(self, text: str) -> None:
        if self._preformatted:
            *whole, text = text.split("\n")
            for line in whole:
                self._line.append(line)
                self._end_line()
        else:
            text = _SPACES.sub(" ", text)
            if not self._line or self._line[-1].endswith(" "):
                text = text.lstrip(" ")
        if self._heading and text.strip():
            text, self._heading = self._heading + text, ""
        if text:
            self._line.append(text)

    def cross(self, node: LexborNode, step: int) -> None:
        """Enters an element with a step of 1, or leaves it with -1."""
        tag = node.tag
        if tag == "br" and step > 0:
            self._end_line()
        elif tag in ("td", "th"):
            if step > 0 and self._line:
                self.write(" | ")
        elif tag == "a" and step < 0:
            self._follow_with(node.attributes.get("href") or "")
        elif tag == "p" and node.parent and node.parent.tag in ("td", "th", "li"):
            self.write(" ")
        elif tag in _LINES or tag in _PARAGRAPHS:
            if self._line:
                self._end_line()
            # Outlook makes each line a paragraph with no margins.
            spaced = tag in _PARAGRAPHS and "Mso" not in (node.attributes.get("class") or "")
            if spaced and self._lines and self._lines[-1].strip("> "):
                self._end_line()
            if tag == "li" and step > 0:
                self._line.append("- ")
            self._preformatted += step * (tag == "pre")
            self._quoted += step * (tag == "blockquote")
            if self._marked:
                self._mark(node, step)

    def _mark(self, node: LexborNode, step: int) -> None:
        if node.tag in _HEADINGS:
            self._heading = _HEADINGS[node.tag] if step > 0 else ""
        # Thunderbird puts signatures and plain text in <pre>.
        elif node.tag == "pre" and "moz-" not in (node.attributes.get("class") or ""):
            if step > 0 and self._preformatted == 1:
                self._code_from = len(self._lines)
            elif not self._preformatted and not self._quoted:
                self._code.append(slice(self._code_from, len(self._lines)))

    def _follow_with(self, address: str) -> None:
        """Adds a link's address, unless its text shows it or it is long enough to be a tracker."""
        shown = not self._line or _bare(address) in map(_bare, self._line[-1].split())
        if address.startswith("http") and len(address) < 200 and not shown:
            self.write(f" ({address})")

    def _end_line(self) -> None:
        line = "".join(self._line).replace("\xa0", " ")
        self._lines.append(("> " * min(self._quoted, 10) + line).rstrip())
        self._line = []

    def text(self) -> str:
        self._end_line()
        whole = "\n".join(self._lines).strip()
        for place in reversed(self._code):
            code = "\n".join(self._lines[place]).strip("\n")
            # A message that is all one <pre> is plain text, sent as HTML.
            if code and len(code) < len(whole):
                fence = "~~~" if "```" in code else "```"
                self._lines[place] = [fence, code, fence, ""]
        return re.sub(r"\n{3,}", "\n\n", "\n".join(self._lines)).strip()


def _bare(address: str) -> str:
    return address.split("//", 1)[-1].removeprefix("www.").rstrip("/.,>)")
