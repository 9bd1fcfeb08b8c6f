"""Writes docs/reference from the code: `make reference`. A test fails when it is out of date."""

import ast
import inspect
import json
import re
import textwrap
import typing
from graphlib import TopologicalSorter
from itertools import pairwise
from pathlib import Path

import click
import grimp
from pydantic import BaseModel

from triagedesk.cli.main import cli
from triagedesk.core.config.profile import Profile
from triagedesk.core.config.schema import Config
from triagedesk.tui import registry
from triagedesk.tui.settings import ConsoleFile, ThemeFile

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "Generated from the code by `make reference`."


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells) if rows else ""


def command_sections(command, name, parent=None):
    context = click.Context(command, info_name=name, parent=parent)
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    records = filter(None, (param.get_help_record(context) for param in command.params))
    yield f"## {context.command_path}"
    yield f"`{usage}`"
    yield inspect.cleandoc(command.help).replace("\b\n", "")
    rows = [[f"`{flags}`", meaning] for flags, meaning in records if meaning]
    yield table(["Option", "Meaning"], rows)
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            if not (child := command.get_command(context, each)).hidden:
                yield from command_sections(child, each, context)


def commands():
    yield from ("# Commands", NOTICE)
    yield (
        "Exit status: 0 when all was done, 1 when some input or check failed and the rest was "
        "done, 2 for\nwrong usage or configuration. `--json` prints one document on standard "
        "output; messages and\nprogress go to standard error."
    )
    yield from command_sections(cli, "triagedesk")


def keys():
    yield from ("# Keys", NOTICE)
    yield "To remap a key, use the action's id as [the console's page](console.md) shows."
    for scope, actions in registry.every().items():
        rows = [
            [" ".join(f"`{key}`" for key in each.keys), each.help, f"`{each.id}`"]
            for each in actions
        ]
        yield from (f"## {scope}", table(["Keys", "Does", "Id"], rows))


def docstrings(model):
    """The string that follows each field in the source."""
    found = {}
    for cls in reversed(model.__mro__):
        if cls.__module__.startswith("triagedesk"):
            body = ast.parse(textwrap.dedent(inspect.getsource(cls))).body[0].body
            for field, after in pairwise(body):
                if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                    found[field.target.id] = after.value.value
    return found


def nested(annotation, path):
    """The table that a field is, if it is one, and its path."""
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        return annotation, path
    inner = f"{path}.NAME" if typing.get_origin(annotation) is dict else path
    found = (nested(argument, inner) for argument in typing.get_args(annotation))
    return next(filter(None, found), None)


def default(field):
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return (
        ""
        if value in (None, "", (), {})
        else f"`{json.dumps(value, ensure_ascii=False, default=str)}`"
    )


def setting_sections(model, path, seen):
    model.model_rebuild()
    yield f"### [{path}]" if path else ""
    if model in seen:
        yield f"As [{seen[model]}]."
        return
    seen[model] = path
    yield inspect.cleandoc(model.__doc__ or "")
    meanings, rows, tables = docstrings(model), [], []
    for name, field in model.model_fields.items():
        key = field.alias or name
        if inner := nested(field.annotation, f"{path}.{key}".lstrip(".")):
            tables.append(inner)
        else:
            rows.append([f"`{key}`", default(field), meanings[name]])
    yield table(["Key", "Default", "Meaning"], rows)
    for inner in tables:
        yield from setting_sections(*inner, seen)


def configuration():
    yield from ("# Configuration", NOTICE)
    seen = {}
    files = {"triagedesk.toml": Config, "A profile": Profile, "console.toml": ConsoleFile}
    files["A theme"] = ThemeFile
    for heading, model in files.items():
        yield f"## {heading}"
        yield from setting_sections(model, "", seen)


def floors():
    """The imports between the packages of core, without those that follow from two others."""
    graph = grimp.build_graph("triagedesk", cache_dir=None)
    packages = graph.find_children("triagedesk.core")
    for package in packages:
        graph.squash_module(package)
    uses = {each: graph.find_modules_directly_imported_by(each) & packages for each in packages}
    order = TopologicalSorter({each: sorted(uses[each]) for each in sorted(uses)}).static_order()
    below, lines = {}, []
    for package in order:
        implied = set().union(*(below[each] for each in uses[package]))
        below[package] = uses[package] | implied
        if direct := sorted(uses[package] - implied):
            lines.append(f"    {package} --> {' & '.join(direct)}".replace("triagedesk.core.", ""))
    return "\n".join(["```mermaid", "flowchart TD", *reversed(lines), "```"])


def pages():
    architecture = FOLDER.with_name("architecture.md")
    drawn = re.sub(r"(?s)```mermaid.*?```", floors(), architecture.read_text(), count=1)
    return {architecture: drawn} | {
        FOLDER / f"{page.__name__}.md": "\n\n".join(filter(None, page())) + "\n"
        for page in (commands, keys, configuration)
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text)
