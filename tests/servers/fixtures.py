"""Each service as a fixture, with this user's secret for it in the environment."""

from contextlib import closing

import pytest

from tests.servers import mail
from tests.servers.alertmanager import Alertmanager
from tests.servers.gitea import Gitea
from tests.servers.github import GitHub
from tests.servers.jira import EMAIL, Jira
from tests.servers.played import TOKEN

LABELS = ("bug", "enhancement", "question", "security", "area/billing", "area/search", "P0", "P3")


@pytest.fixture(autouse=True)
def no_real_secrets(monkeypatch):
    names = ("GH_TOKEN", "GITHUB_TOKEN", "GITEA_TOKEN", "JIRA_API_TOKEN", "JIRA_EMAIL")
    for name in (*names, "MAIL_PASSWORD", "ALERTMANAGER_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr("triagedesk.core.connectors.api.RETRY_AFTER_S", (0, 0))
    monkeypatch.setattr("triagedesk.core.connectors.services.github.GitHub.PACE_S", 0)
    monkeypatch.setattr("triagedesk.core.connectors.outbox.sending.SETTLE_S", 0)


@pytest.fixture(scope="session")
def gitea_server():
    with closing(Gitea()) as server:
        yield server


@pytest.fixture
def gitea(gitea_server, monkeypatch, no_pauses):
    monkeypatch.setenv("GITEA_TOKEN", gitea_server.tokens["maintainer"])
    repository = gitea_server.repository(*LABELS, "wontfix", "duplicate")
    repository.arguments = ("gitea", repository.name, "--url", repository.url)
    return repository


def _played(server, kind):
    server.arguments = (kind, server.name, "--url", server.url)
    with closing(server):
        yield server
    assert server.violations == []


@pytest.fixture
def github(monkeypatch, no_pauses):
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    yield from _played(GitHub(*LABELS), "github")


@pytest.fixture
def jira_cloud(monkeypatch, no_pauses):
    monkeypatch.setenv("JIRA_API_TOKEN", TOKEN)
    monkeypatch.setenv("JIRA_EMAIL", EMAIL)
    yield from _played(Jira(cloud=True), "jira")


@pytest.fixture
def jira_data_center(monkeypatch, no_pauses):
    monkeypatch.setenv("JIRA_API_TOKEN", TOKEN)
    yield from _played(Jira(cloud=False), "jira")


@pytest.fixture(scope="session")
def dovecot():
    with closing(mail.Dovecot()) as server:
        yield server


@pytest.fixture
def smtp():
    with closing(mail.Smtp()) as server:
        yield server


@pytest.fixture
def mailbox(dovecot, smtp, monkeypatch):
    monkeypatch.setenv("MAIL_PASSWORD", mail.PASSWORD)
    box = dovecot.mailbox()
    box.arguments = ("mail", box.address, "--url", box.url, "--smtp", smtp.url)
    return box


@pytest.fixture
def alertmanager():
    with closing(Alertmanager()) as server:
        server.arguments = ("alertmanager", server.url)
        yield server
