import pytest

from tests.benchmarks.briefs import vocabulary
from triagedesk.core.brief.rules import writer
from triagedesk.storage.texts import Text


@pytest.fixture
def ask():
    """The brief of a request."""
    return lambda text, profile="research": writer.write(
        Text("", text, kind="request"), vocabulary(profile)
    )


@pytest.fixture
def ticket():
    """The brief of a ticket."""
    return lambda title, body="", **more: writer.write(
        Text(title, body, **more), vocabulary("maintainer")
    )
