"""Markdown as lines of a given width."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node
from textual.content import Content

from triagedesk.core.base.errors import DeskError
from triagedesk.core.language import pieces
from triagedesk.tui.kit.widgets.text import Part, fit, folded, joined, text
from triagedesk.tui.report import code, inline

# Each rule left out would hide or alter what was typed: a path's backslashes, a footnote's address,
# an unknown tag, the line above a signature's dashes. Tables need no rule here.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable("strikethrough")
_PARSER.disable(["escape", "reference", "html_block", "lheading"])
_BLOCK = r"(?:table|div|p|[uo]l|h\d|blockquote|pre|html|body)"
_HTML = re.compile(rf"(?ism)\s*<{_BLOCK}\b.*</{_BLOCK}> *$")
_UNDRAWN = re.compile(
    r"(?i)<(?!(?:t(?:able|head|body|foot|[rdht])|div|span|p|pre|code|[uod]l|li|d[dt]|h[\dr]|br"
    r"|blockquote|html|body|[abiu]|em|strong|su[bp]|kbd|font|center|details|summary)[\s/>])\w"
    r"|\shidden\b[^<>]{0,200}>"
)
"""HTML with a control, a script or a hidden part is a sample, and would lose them if drawn."""
_IMAGE = re.compile(r"(?i)<img\b[^<>]*>")
_FENCED = re.compile(r"\n?(?:```|~~~)\n")
_RULE = re.compile(r"[\s|:-]+")
_BORDER = re.compile(r"(?<!\\)\|(?=(?:[^`]*`[^`]*`)*[^`]*$)")
_BOX = re.compile(r"\[([ xX]?)\] +")
_WRAPPED = re.compile(r"(?m)^(?=.{60,100}$)(.*[\w,])\n(?=[a-zа-я])")
"""A line that a mail program or an editor broke in the middle of a sentence."""
_DEEPEST = 8
_SENTENCE = re.compile(r"\b(?:[^\W\d_]{1,30}[,.]? ){3}[^\W\d_]{1,30}\b")


def drops_a_sentence(source: str, drawn: str) -> bool:
    """Whether a model would read words in a row that the person who approves its work does not."""
    shown = " ".join(drawn.split())
    return any(each not in shown for each in _SENTENCE.findall(source))


@dataclass(frozen=True)
class Markdown:
    whole_links: bool

    def draw(self, source: str, width: int) -> list[Content]:
        """What would hide a sentence in a tag or a link is shown as it was typed."""
        if "<" in source or "](" in source:
            drawn = "\n".join(row.plain for row in self._draw(source, len(source) + 100))
            if drops_a_sentence(source, drawn):
                return folded(text(source), width)
        return self._draw(source, width)

    def _draw(self, source: str, width: int) -> list[Content]:
        tokens = _PARSER.parse(source)
        if any(token.level > 2 * _DEEPEST for token in tokens):
            return folded(text(source), width)
        return self._blocks(Node(tokens).children, width)

    def _blocks(self, nodes: Sequence[Node], width: int) -> list[Content]:
        """Blank lines are where the writer left them, except under a heading."""
        rows: list[Content] = []
        for before, node in zip([None, *nodes], nodes, strict=False):
            apart = before and before.map and node.map and before.map[1] < node.map[0]
            if before and before.type != "heading" and (apart or before.type.endswith("list")):
                rows.append(Content())
            rows += self._block(node, max(8, width))
        return rows

    def _block(self, node: Node, width: int) -> Iterator[Content]:
        match node.type:
            case "heading":
                yield from folded(self._words(node.children[0].content).stylize("bold"), width)
            case "paragraph":
                yield from self._paragraph(node.children[0].content, width)
            case "fence" | "code_block":
                yield from code.draw(node.content.rstrip("\n"), node.info.strip(), width)
            case "blockquote":
                for row in self._blocks(node.children, width - 2):
                    yield text(("> ", "$muted"), row.stylize_before("$muted"))
            case "bullet_list" | "ordered_list":
                for number, entry in enumerate(node.children, int(node.attrs.get("start", 1))):
                    sign = "• " if node.type == "bullet_list" else f"{number}. "
                    yield from _hung(sign, self._blocks(entry.children, width - len(sign)))
            case "hr":
                yield text(("┄" * min(width, 20), "$muted"))

    def _words(self, source: str) -> Content:
        return inline.draw(_PARSER.parseInline(source)[0].children or (), self.whole_links)

    def _paragraph(self, source: str, width: int) -> Iterator[Content]:
        if (html := _HTML.match(source)) and (seen := _text_of(html[0])):
            yield from self._draw(seen, width)
            yield from self._draw(source[html.end() :], width)
            return
        for columns, group in groupby(source.split("\n"), _columns):
            run = list(group)
            if columns > 1 and len(run) > 1:
                yield from self._table([_cells(r) for r in run if not _RULE.fullmatch(r)], width)
            else:
                yield from folded(self._words(_WRAPPED.sub(r"\1 ", "\n".join(run))), width)

    def _table(self, rows: list[list[str]], width: int) -> Iterator[Content]:
        """The widest columns give way, and wrap."""
        cells = [[self._words(each) for each in row] for row in rows]
        widths = [max(1, *(c.cell_length for c in column)) for column in zip(*cells, strict=True)]
        while sum(widths) + 3 * (len(widths) - 1) > width and max(widths) > 4:
            widths[widths.index(max(widths))] -= 1
        for number, row in enumerate(cells):
            if sum(widths) + 3 * (len(widths) - 1) > width:
                yield from folded(joined((" │ ", "$border"), row), width)
                continue
            wrapped = (folded(each, room) for each, room in zip(row, widths, strict=True))
            for line in zip_longest(*wrapped, fillvalue=Content()):
                drawn = joined((" │ ", "$border"), map(fit, line, widths))
                yield drawn if number else drawn.stylize("bold")


def _hung(sign: str, rows: list[Content]) -> Iterator[Content]:
    first, *rest = rows or [Content()]
    mark: Part = (sign, "$muted")
    if box := _BOX.match(first.plain):
        mark, first = "☑ " if box[1].strip() else "☐ ", first[box.end() :]
    yield text(mark, first)
    yield from (row.pad_left(len(sign)) for row in rest)


def _cells(line: str) -> list[str]:
    inner = line.strip().removeprefix("|").removesuffix("|")
    return [each.strip().replace("\\|", "|") for each in _BORDER.split(inner)]


def _columns(line: str) -> int:
    is_row = len(line) < 1000 and (line[:1] == "|" or " | " in line or _RULE.fullmatch(line))
    return len(_cells(line)) if is_row else 0


def _text_of(html: str) -> str:
    """As Markdown with no tags left in it. Empty if it is better shown as it was typed."""
    from triagedesk.core.readers import markup

    html = _IMAGE.sub("[image]", html)
    try:
        seen = "" if _UNDRAWN.search(html) else markup.text_of(html)
    except DeskError:
        return ""
    parts = pieces.split(seen, frozenset())
    return "".join(each if _FENCED.match(each) else each.replace("<", "&lt;") for _, each in parts)
