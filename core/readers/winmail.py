"""A winmail.dat that was saved by itself, or a message that is packed inside another's."""

from collections.abc import Iterator

from triagedesk.core.readers import message, tnef
from triagedesk.core.readers.input import Input
from triagedesk.core.readers.records import Record


def read(file: Input) -> Iterator[Record]:
    packed = tnef.unpack(file.document().read())
    yield message.record({}, packed.text, [message.attachment(file, *e) for e in packed.files])
