"""Shell completion, which also knows the workspace's items, types, views and query fields."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

import click
from click.shell_completion import (
    BashComplete,
    CompletionItem,
    FishComplete,
    ShellComplete,
    ZshComplete,
    add_completion_class,
    split_arg_string,
)

from triagedesk.core.base.errors import DeskError
from triagedesk.core.base.text import one_line
from triagedesk.core.desk import Desk
from triagedesk.core.workspace import paths

Choices = Iterable[tuple[str, str]]
"""Each value with its description."""

VARIABLE = "_TRIAGEDESK_COMPLETE"
_ITEMS = 50


def _items(desk: Desk, typed: str) -> Choices:
    ids = [each for each in desk.items.ids() if str(each).startswith(typed)]
    return [(str(item.id), item.title) for item in desk.items.get_many(ids[:_ITEMS])]


def _types(desk: Desk, typed: str) -> Choices:
    return [(name, each.description) for name, each in desk.classifier.types().items()]


def _owners(desk: Desk, typed: str) -> Choices:
    routed = [each.owner for each in desk.classifier.types().values()]
    return [(name, "") for name in dict.fromkeys([*desk.items.values("owner"), *routed])]


def _users(desk: Desk, typed: str) -> Choices:
    return [(name, "") for name in ("me", *desk.items.values("assignee"))]


def _views(desk: Desk, typed: str) -> Choices:
    return [(view.name, view.query) for view in desk.views.all()]


def _failures(desk: Desk, typed: str) -> Choices:
    return [(each.id, f"{each.name}: {each.error}") for each in desk.failures.all()]


def _queries(desk: Desk, typed: str) -> Choices:
    return [(each, "") for each in desk.items.complete(typed)]


_BY_PARAMETER: dict[str, Callable[[Desk, str], Choices]] = {
    "ids": _items,
    "item": _items,
    "of": _items,
    "failures": _failures,
    "type": _types,
    "owner": _owners,
    "to": _users,
    "view": _views,
    "query": _queries,
    "where": _queries,
}
_OTHER_MEANINGS = {("teach", "owner"), ("entities", "type"), ("add", "type")}


class Bash(BashComplete):
    """Reads the line itself, since bash splits its words at the colon in `type:bug`."""

    source_template = """\
%(complete_func)s() {
    local line=${COMP_LINE:0:COMP_POINT} kind value
    local word=${line##*[[:space:]]}
    while IFS=, read -r kind value; do
        case $kind in
            dir) compopt -o dirnames ;;
            file) compopt -o default ;;
            plain) COMPREPLY+=("${value#"${word%%"$2"}"}") ;;
        esac
        [[ $value == *: ]] && compopt -o nospace
    done < <(COMP_LINE=$line %(complete_var)s=bash_complete "$1")
    return 0
}
complete -o nosort -F %(complete_func)s %(prog_name)s
"""

    def get_completion_args(self) -> tuple[list[str], str]:
        if "COMP_WORDS" in os.environ:
            return super().get_completion_args()
        _, *words, last = split_arg_string(os.environ["COMP_LINE"] + "_")
        return words, last[:-1]


def prepare(ctx: click.Context) -> None:
    """Gives the parameters of every command their completions, by their names."""
    add_completion_class(Bash)
    command = ctx.command
    for parameter in command.params:
        name = str(parameter.name)
        if name in _BY_PARAMETER and (command.name, name) not in _OTHER_MEANINGS:
            parameter.shell_complete = partial(_from_workspace, name)  # type: ignore[method-assign]
        elif name == "profile" or (command.name, name) == ("use", "name"):
            parameter.shell_complete = _profiles  # type: ignore[method-assign]
    if isinstance(command, click.Group):
        for each in filter(
            None, map(partial(command.get_command, ctx), command.list_commands(ctx))
        ):
            prepare(click.Context(each))


def _from_workspace(name: str, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
    try:
        # Not `open`, since a press of Tab must not start an upgrade.
        with closing(Desk(paths.find(ctx.find_root().params.get("workspace")))) as desk:
            choices = [] if desk.store.is_outdated else list(_BY_PARAMETER[name](desk, incomplete))
    except (DeskError, OSError):
        return []
    # Bash puts a completion on the command line unquoted, and these come from other people's text.
    return [
        CompletionItem(value, help=one_line(about)[:80] or None)
        for value, about in choices
        if value.casefold().startswith(incomplete.casefold()) and _is_one_word(value)
    ]


def _is_one_word(value: str) -> bool:
    return all(character.isalnum() or character in "_-.,:/@+=" for character in value)


def _profiles(ctx: click.Context, incomplete: str) -> list[CompletionItem]:
    from triagedesk.core.config.profile import built_in

    names = [CompletionItem(name) for name in built_in() if name.startswith(incomplete)]
    return names or [CompletionItem(incomplete, type="file")]


_SHELLS: dict[str, type[ShellComplete]] = {"bash": Bash, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a shell's completion script. It completes commands, items, types and queries."""
    click.echo(_SHELLS[shell](ctx.find_root().command, {}, "triagedesk", VARIABLE).source())


COMMANDS = [completion]
