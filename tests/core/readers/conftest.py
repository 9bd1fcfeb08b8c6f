import json

import pytest

from triagedesk.core.base.errors import InputError
from triagedesk.core.readers.formats import read_file
from triagedesk.core.readers.records import Columns


@pytest.fixture
def read(write):
    """The records of a file with this content. A list or a dict is written as JSON."""

    def read(name, content, **options):
        content = json.dumps(content) if isinstance(content, list | dict) else content
        return list(read_file(write(name, content), Columns(**options)))

    return read


@pytest.fixture
def refusal(read):
    """The message with which such a file is refused."""

    def refusal(name, content, **options):
        with pytest.raises(InputError) as raised:
            read(name, content, **options)
        return str(raised.value)

    return refusal
