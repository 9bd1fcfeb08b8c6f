"""Mutates sound input for our own parsers. Refusing it is fine; a crash or a hang is not."""

import io
import json
import random
import signal
import traceback
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tests import exports, formats
from triagedesk import Desk, InputError, UsageError
from triagedesk.core.base import credentials
from triagedesk.core.readers.formats import read_file
from triagedesk.core.readers.records import Record
from triagedesk.core.readers.screening import may_hold_credential
from triagedesk.core.work.proof import replies, suites
from triagedesk.storage import numbers

HANG_S = 5
"""Of CPU, so that a busy machine is never taken for a hang."""

_ISSUE = {
    "number": 7,
    "title": "Crash on save",
    "body": "Steps:\n1. Save",
    "labels": [{"name": "bug"}],
    "author": {"login": "support"},
    "createdAt": "2024-05-01T09:30:00Z",
    "url": "https://example.com/team/app/issues/7",
}
_JIRA = {"key": "APP-1", "fields": {"summary": "Slow", "created": "2024-05-01T09:30:00.000+0200"}}
_JIRA["fields"]["description"] = {"type": "doc", "content": [{"type": "text", "text": "Very"}]}
_ALERT = {"status": "firing", "labels": {"alertname": "Disk"}, "annotations": {"summary": "Full"}}
_ALERT |= {"startsAt": "2024-05-01T09:30:00Z", "fingerprint": "f1"}
_MAIL = (
    "From: Support <support@example.com>\nSubject: =?utf-8?q?Caf=C3=A9?=\n"
    "Message-ID: <2@example.com>\nReferences: <1@example.com>\n"
    "Date: Wed, 1 May 2024 09:30:00 +0200\nContent-Type: multipart/mixed; boundary=b\n\n"
    "--b\nContent-Type: text/plain; charset=utf-8\n\nIt fails.\n\nOn Monday, ops wrote:\n> Why?\n"
    '--b\nContent-Disposition: attachment; filename="a.txt"\nContent-Transfer-Encoding: base64\n\n'
    "bG9n\n--b--\n"
)
_TABLE = (
    'id,title,body,labels,created\n1,Crash,"A\nB",bug;ui,21/02/2024 9:30\n2,Slow,,,1714555800\n'
)
_ATOM = (
    '<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">A &lt;b&gt;</title>'
    '<link rel="self" href="x"/><content type="xhtml"><div><p>B</p></div></content></entry></feed>'
)
FILES = {
    "a.csv": _TABLE,
    "a.tsv": _TABLE.replace(",", "\t"),
    "issues.json": json.dumps([_ISSUE, _ISSUE | {"number": 8}]),
    "jira.json": json.dumps({"total": 1, "issues": [_JIRA]}),
    "alerts.json": json.dumps({"status": "firing", "alerts": [_ALERT]}),
    "a.jsonl": f"{json.dumps(_ISSUE)}\n{json.dumps(_JIRA)}\n",
    "a.eml": _MAIL,
    "a.mbox": f"From support@example.com Wed May  1 09:30:00 2024\n{_MAIL}\n" * 2,
    "a.md": "---\ntitle: Plan\ndate: 2024-05-01\ntags: [a, b]\n---\n# Plan\n\nWords.\n",
    "a.html": "<html><title>T</title><ul><li>One<li><a href=x>Two</a></ul><table><tr><td>3</table>",
    "a.log": "2024-05-01 09:30:00 ERROR x\nTraceback (most recent call last):\n  x\nKeyError: 1\n",
    "a.rtf": r"{\rtf1\ansi Caf\'e9\par \u233? words}",
}
QUERIES = [
    'type:bug,incident -label:wontfix age:>2d sort:-newest "disk full"',
    "is:any risk:>=high confidence:<50% repeats:>1 due:<4h created:2024-05-31",
    'id:#1,2 title:"cra*" entity:checkout assignee:me os:linux field.os:>3 C++ can\'t',
    "status:done,rejected created:>=2024-05-31T10:00+02:00 waiting:owner !kind:mail 検索",
]
REPLIES = {
    "work": json.dumps({"summary": "Fixed", "observations": [{"summary": "A", "tags": ["b"]}]}),
    "check": 'Ran 3 tests\n{"verdict": "pass", "result": "ok"}',
    "vote": "It reads well.\nyes",
    "adversary": '```json\n{"verdict": "broke", "reproduction": "Pass -1"}\n```',
    "junit": '<testsuite tests="2"><testcase name="a"/><testcase><failure/></testcase></testsuite>',
}
_SHARDS = [
    *"\"'\\,;:\t\n\r\0{}[]()<>*%-=&#!/ ",
    *[
        "\ufeff",
        "\u202e",
        "\u0130",
        "²",
        "٣",
        "検",
        "😀",
        "\\ud83d",
        "\\u0000",
        "=?x?b?",
        "&a [*a]",
    ],
    *["null", "true", "[]", "{}", '""', "-1", "1e999", "NaN", "9" * 30, "0000-00-00", "9999-12-31"],
    *["0001-01-01T00:00:00+23:59", " OR ", "NEAR(", "--b\n", "\nFrom ", "---\n"],
]
_SLIPS = (ArithmeticError, AssertionError, AttributeError, LookupError, NameError, TypeError)
_VALUES = [None, True, -1, 1e308, 10**30, "", " ", [], {}, [[]], [None], {"name": {}}, "\ud83d"]


@dataclass(frozen=True)
class Crash:
    parser: str
    name: str
    data: bytes
    where: str


class Hang(BaseException):
    """Not an Exception, so that no parser can take it for bad input."""


def mutated(dice: random.Random, data: bytes) -> bytes:
    if data[:1] in b"[{" and dice.random() < 0.5:
        try:
            return json.dumps(_reshaped(dice, json.loads(data))).encode()
        except ValueError:
            pass
    for _ in range(dice.randint(1, 4)):
        start = dice.randint(0, len(data))
        end = start + dice.choice([0, 1, 1, 3, 12, 60])
        shard = dice.choice(_SHARDS).encode()
        middles = [shard] * 4 + [b"", dice.randbytes(2), data[start:end] * 50, shard * 3000]
        data = data[:start] + dice.choice(middles) + data[end:] * (dice.random() > 0.05)
    return data


def _reshaped(dice, value):
    """Still JSON, but with one value of a kind that no reader expects there."""
    if not value or not isinstance(value, dict | list) or dice.random() < 0.15:
        return dice.choice(_VALUES)
    key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = _reshaped(dice, value[key])
    return value


def crashes(parser: str, folder: Path, seed: int, more: Callable[[int], bool]) -> list[Crash]:
    """One example for each place that fails. `more` is told how many cases have been tried."""
    dice, found = random.Random(seed), {}
    with Desk.create(folder / parser) as desk:
        samples, parse = PARSERS[parser](desk, folder)
        for name, data in samples.items():
            parse(name, _bytes(data))  # or the mutations would only ever test the first refusal
        for tried in count():
            if not more(tried):
                break
            name = dice.choice(list(samples))
            data = mutated(dice, _bytes(samples[name]))
            try:
                with _deadline():
                    parse(name, data)
            except (Exception, Hang) as error:
                where = _fault(error)
                if where and (where not in found or len(data) < len(found[where].data)):
                    found[where] = Crash(parser, name, data, where)
    return list(found.values())


def _bytes(sample):
    if isinstance(sample, bytes):
        return sample
    return (sample if isinstance(sample, str) else json.dumps(sample)).encode()


def _fault(error: BaseException) -> str | None:
    """Where our code went wrong, unless this is a refusal that it meant."""
    while isinstance(error, InputError) and _is_ours(error.__cause__):
        error = error.__cause__
    if isinstance(error, InputError | UsageError | replies.Unclear):
        return None
    frames = traceback.extract_tb(error.__traceback__)
    ours = [each for each in frames if "/core/" in each.filename or "/storage/" in each.filename]
    frame = (ours or frames)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"


def _is_ours(cause: BaseException | None) -> bool:
    """The readers report any exception as a damaged file, which must not hide their own slips."""
    if isinstance(cause, _SLIPS):
        frames = traceback.extract_tb(cause.__traceback__)
        return "/core/" in frames[-1].filename
    return isinstance(cause, InputError)


@contextmanager
def _deadline() -> Iterator[None]:
    def hung(number, frame):
        raise Hang

    before = signal.signal(signal.SIGVTALRM, hung)
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _queries(desk, folder):
    desk.intake.take([Record("Checkout crashes", "The disk is full", fields={"os": "linux"})])

    def parse(name, data):
        query = data.decode(errors="surrogateescape")  # as a command line gives it
        desk.items.complete(query)
        desk.items.ids(query)

    return dict(enumerate(QUERIES)), parse


def _files(desk, folder):
    def parse(name, data):
        path = folder / name.removeprefix("zipped ")
        if name.startswith("zipped "):
            with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
                archive.writestr(path.name, data)
            path, data = folder / "a.zip", packed.getvalue()
        path.write_bytes(data)
        if len(data) % 4 == 1:
            may_hold_credential([data])
        records = list(read_file(path))
        if len(data) % 8 == 0:  # now and then, what a reader lets through goes on into intake
            desk.intake.take(records[:3])

    return FILES | {"zipped a.csv": _TABLE, "stdin": FILES["issues.json"], "piped": _MAIL}, parse


def _exports(desk, folder):
    issue = {"key": "AB-1", "fields": {"summary": "A", "description": exports.RICH_TEXT}}
    samples = {
        "a.sarif": exports.sarif(),
        "dependabot.json": [exports.DEPENDABOT],
        "trello.json": exports.TRELLO,
        "slack.json": exports.SLACK,
        "gitlab.json": exports.GITLAB,
        "servicenow.json": exports.SERVICENOW,
        "servicenow.xml": exports.SERVICENOW_XML,
        "bugzilla.json": exports.BUGZILLA,
        "bugzilla.xml": exports.BUGZILLA_XML,
        "jira.xml": exports.JIRA_XML,
        "a.atom": _ATOM,
        "rows.xml": '<data><row id="1" title="A"/></data>',
        "nested.xml": "<a><b/><tickets><ticket><id>1</id><title>A</title></ticket></tickets></a>",
        "report.csv": "sep=;\nid;title;tags;date\n--;--\n1;A;['b', 'c'];/Date(1)/\n(1 row)\n",
        "rich.json": issue,
        "nested.json": {"data": {"found": {"edges": [{"node": {"title": "A"}}]}}, "errors": []},
        "form.csv": "Timestamp,Name,Did it break?\n04/8月/26 9:30 下午,Ann,Yes it did\n",
    }
    return samples | exports.REVIEWS, _files(desk, folder)[1]


def _mails(desk, folder):
    history = "Fra: D <h@x.example>\nSendt: 4. marts 2024 10:00\nTil: Ann\nEmne: A\n\nOld \n> a"
    listed = (
        "From: A via u <u@x.example>\nCc: A <a@x.example>\nSubject: =?gb2312?B?UkU6tcc=?=\n"
        "X-Gmail-Labels: Inbox\nContent-Type: text/plain; charset=x-sjis; format=flowed\n\n"
    )
    signed = b"From: a@x.example\nContent-Type: application/pkcs7-mime\n\n"
    samples = {
        "list.txt": f"From a at x.example  Mon Mar  4 00:00:00 2024\n{listed}New\n{history}",
        "signed.eml": signed + formats.smime(_MAIL.encode()),
        "a.emlx": f"{len(_MAIL)}  \n{_MAIL}<plist/>",
        "winmail.dat": formats.winmail(),
        "a.ics": formats.INVITATION,
    }
    return samples, _files(desk, folder)[1]


def _texts(desk, folder):
    def parse(name, data):
        text = data.decode(errors="replace")
        numbers.compares(text, "<", "3", False)
        credentials.redact_together(text.split("\n"))

    key = "AKIA" + "Q3ZR7TXW2MPL5VBN"
    pem = f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{'Ab3+' * 16}\n"
    loose = '### Password\n\nZima2024\n| password | <b>a1b2c3</b> | pw: "my 2 dogs" ghp\\_a'
    samples = [f"é {key}\npassword: Zima2024 a://b:cde@f", pem, "-1,200.5e3 €", loose]
    return dict(enumerate(samples)), parse


def _replies(desk, folder):
    def parse(name, data):
        if name == "junit":
            (report := folder / "junit.xml").write_bytes(data)
            suites.reported([report])
            return
        reply = replies.parse(data.decode(errors="replace"), name)
        replies.summary(reply, name).encode()
        reply.model_dump_json()
        replies.verdict(reply, name, implied=name == "work")

    return REPLIES, parse


PARSERS = {
    "queries": _queries,
    "files": _files,
    "exports": _exports,
    "mails": _mails,
    "texts": _texts,
    "replies": _replies,
}
