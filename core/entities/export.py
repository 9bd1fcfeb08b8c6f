"""A graph as DOT, Mermaid or JSON. Names are other people's text, so each format escapes them."""

import re
from typing import Any

from triagedesk.core.base.text import one_line
from triagedesk.core.entities.graph import Graph


def dot(graph: Graph) -> str:
    lines = ["graph entities {", "  overlap=false;", "  node [shape=box, style=rounded];"]
    for node in graph.nodes.values():
        name = re.sub(r'["\\]', r"\\\g<0>", one_line(node.name)).replace("&", "&amp;")
        lines.append(f'  e{node.id} [label="{name}\\n{node.type}, {node.mentions}"];')
    for edge in graph.edges.values():
        style = f"label={edge.shared}, weight={round(100 * edge.weight)}"
        width = f"penwidth={1 + 5 * edge.weight:.1f}"
        lines.append(f"  e{edge.source.id} -- e{edge.target.id} [{style}, {width}];")
    return "\n".join([*lines, "}"])


def mermaid(graph: Graph) -> str:
    lines = ["graph LR"]
    for node in graph.nodes.values():
        name = re.sub(r"[^\w .,/+-]", lambda char: f"#{ord(char[0])};", one_line(node.name))
        lines.append(f'  e{node.id}["{name}<br>{node.type}, {node.mentions}"]')
    for edge in graph.edges.values():
        line = {"strong": "===", "fair": "---", "weak": "-.-"}[edge.strength]
        lines.append(f"  e{edge.source.id} {line}|{edge.shared}| e{edge.target.id}")
    return "\n".join(lines)


def to_json(graph: Graph) -> dict[str, Any]:
    return {
        "nodes": [node.to_json() for node in graph.nodes.values()],
        "edges": [
            {"source": e.source.id, "target": e.target.id, "weight": e.weight, "shared": e.shared}
            for e in graph.edges.values()
        ],
    }
