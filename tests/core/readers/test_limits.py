import gzip
import io
import json
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import formats
from triagedesk.core.base.errors import InputError
from triagedesk.core.readers import limits
from triagedesk.core.readers.formats import read_file


def nested_zips(levels):
    data = formats.zipped({"a.txt": "Hello"})
    return formats.zipped({"a.zip": nested_zips(levels - 1)}) if levels else data


def sheet_with_a_far_cell():
    with zipfile.ZipFile(io.BytesIO(formats.xlsx(S=[["Title"], ["A"]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    return formats.zipped(
        {name: part.replace(b'"A2"', b'"XFD999999"') for name, part in parts.items()}
    )


def front_matter_of_aliases():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["---", "a0: &a0 []", *levels, "---", "Text"])


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("a.json", lambda: "[" * 100_000, "nesting"),
        ("a.jsonl", lambda: '{"a":' * 100_000, "nesting"),
        ("a.html", lambda: "<div>" * 100_000, "markup nesting"),
        ("a.txt", lambda: "word " * 2_100_000, "text length"),
        ("a.csv", lambda: "title\n" + "word " * 2_100_000, "text length"),
        ("a.csv", lambda: "title" + ",x" * 30_000, "column"),
        ("a.md", front_matter_of_aliases, "column"),
        ("a.zip", lambda: nested_zips(6), "container"),
        ("a.docx", lambda: formats.docx(" " * 25 * limits.MB), "expansion"),
        ("a.gz", lambda: gzip.compress(bytes(25 * limits.MB)), "expansion"),
        ("a.xlsx", sheet_with_a_far_cell, "sheet size"),
    ],
)
def test_input_past_a_limit_is_refused_by_its_name(refusal, name, content, limit):
    message = refusal(name, content())
    assert message.startswith(f"{name}: ") and f"over the {limit} limit" in message


def test_a_file_past_the_size_limit_is_a_failure_and_is_not_stored(desk, write):
    path = write("huge.csv", "title\n")
    with path.open("r+b") as file:
        file.truncate(limits.FILE.most + 1)
    assert "over the file size limit" in desk.intake.add([path]).failures[0].error
    assert desk.store.value("select count(*) from originals") == 0


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.png", bytes(range(256)) * 4, "is not text"),
        ("a.odt", formats.zipped({"mimetype": "text", "content.xml": "<a/>"}), "save it as PDF"),
    ],
)
def test_what_holds_no_text_is_refused_with_the_cause(refusal, name, content, cause):
    assert cause in refusal(name, content)


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.jsonl"])
def test_a_large_export_is_never_held_in_memory(write, monkeypatch, name):
    monkeypatch.setattr("triagedesk.core.readers.decoding.EXAMINED", 1 << 20)
    rows = [{"title": f"Row {n}", "body": "word " * 1000} for n in range(4000)]
    content = {
        "a.csv": "title,body\n" + "".join(f"{row['title']},{row['body']}\n" for row in rows),
        "a.json": json.dumps({"tickets": rows}),
        "a.jsonl": "\n".join(map(json.dumps, rows)),
    }[name]
    path = write(name, content)
    next(read_file(path))  # loads the libraries
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_file(path)) == len(rows)
        assert tracemalloc.get_traced_memory()[1] < len(content) / 2
    finally:
        tracemalloc.stop()


WHOLE = {
    "a.csv": b'id,title,created\n1,"A, b",2024-03-15\n',
    "a.json": b'{"tickets": [{"id": 1, "title": "A", "tags": ["x"]}]}',
    "a.md": b"---\ntitle: A\ntags: [x]\n---\nText",
    "a.eml": bytes(formats.mail("Größe", "Text", attached=[("a.txt", "text/plain", b"More")])),
    "a.msg": formats.msg({0x37: "A", 0x1000: "Text"}),
    "a.xlsx": formats.xlsx(S=[["Title"], ["A"]]),
    "a.docx": formats.docx(formats.paragraph("A")),
    "a.pdf": formats.pdf([[(12, "Some text")]]),
}


@pytest.mark.parametrize("name", WHOLE)
@given(at=st.floats(0, 1), damage=st.binary(max_size=8), cut=st.booleans())
def test_a_damaged_file_gives_storable_records_or_an_input_error(read, name, at, damage, cut):
    whole = WHOLE[name]
    place = int(at * len(whole))
    with suppress(InputError):
        for record in read(name, whole[:place] + damage + whole[place + len(damage) :] * (not cut)):
            assert record.title.encode() and "\n" not in record.title
