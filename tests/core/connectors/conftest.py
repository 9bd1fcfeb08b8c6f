from contextlib import closing

import pytest

from triagedesk import Desk


@pytest.fixture
def desk(tmp_path):
    with closing(Desk.create(tmp_path / "team", "maintainer")) as desk:
        yield desk


@pytest.fixture
def ok(run):
    """Runs a command that must succeed, and gives its JSON."""

    def ok(*arguments):
        ran = run(*arguments, "--json")
        assert ran.code == 0, ran.err
        return ran.json

    return ok


@pytest.fixture
def item(desk):
    """By its number at the tracker. Reading it so does not mark it as read."""

    def item(number):
        (found,) = (
            e for e in desk.items.list("is:any") if e.external_id.split("-")[-1] == str(number)
        )
        return found

    return item


@pytest.fixture
def configure(desk):
    """Changes settings of the only connection."""
    from triagedesk.core.config import editing

    def configure(**settings):
        with editing.of(desk.workspace) as document:
            (table,) = document["connections"].values()
            editing.merge(table, settings)

    return configure


@pytest.fixture(params=["gitea", "github", "jira_cloud", "jira_data_center"])
def tracker(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["gitea", "github"])
def forge(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["jira_cloud", "jira_data_center"])
def jira(request):
    return request.getfixturevalue(request.param)
