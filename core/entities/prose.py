"""Parts a body into what its author wrote and what was pasted in, and drops what a form added."""

import re

from triagedesk.storage.texts import Text

READ_CHARS = 20_000
"""How much of a body, with its attachments, is read."""

_FENCE = re.compile(r"```|\{(?:code|noformat)[^}\n]{0,80}\}")
_LINES = r"""\n(?:
    [ \t\xa0]{0,16}(?:at\ [\w$.<>/]{1,300}\ ?\(|File\ "|\#\d+\ ).*     # a frame of a stack trace
  | [-*]\ \[[ xX]\].*(?:\n\ \ .*)?                                     # a checklist
  | (?:<!--|Sent\ from\ |Get\ Outlook).*                               # a hint or a footer
  | (?:-\ |\*\*)[\w /()]{1,30}\ [^:\n]{0,70}:                          # the label of a form's field
  | ((?:\[?\d{2,4}[-/:]\d\d[-/:]\d\d|\[[A-Z]{4,7}\]|\$\ %s).*)         # pasted: a log or a command
    %s
)"""
# In a ticket, headings come from its template and tables from a program. In a document both count.
_IN_TICKETS = re.compile(_LINES % (r"|\|", r"|\#{2,4}\ .*"), re.VERBOSE)
_ELSEWHERE = re.compile(_LINES.replace("%s", ""), re.VERBOSE)

# A greeting, or the lines from a sign-off to the end of that message in the thread.
_COURTESIES = re.compile(
    r"""\n(?:
        (?:hi|hello|hey|dear)\ [^,\n]{1,40},
      | (?:(?:\w{1,9}\ )?(?:regards|wishes|thanks)|thank\ you|cheers|sincerely|best|--)
        [,.!\ ]*(?:\n(?!---\ ).{0,400}){1,12}(?=\n---\ |\Z)
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def prose_and_pasted(text: Text) -> tuple[str, str]:
    body = text.body[:READ_CHARS]
    pasted = [text.attached[: READ_CHARS - len(body)]]
    if text.kind == "log":
        return "", f"{body}\n{pasted[0]}"
    if text.kind == "mail":
        body = _COURTESIES.sub("", f"\n{body.strip()}")
    parts = (_IN_TICKETS if text.kind == "ticket" else _ELSEWHERE).split(f"\n{body}")
    pasted += filter(None, parts[1::2])
    body = "\n".join(parts[::2])
    if "<details>" in body:
        before, _, rest = body.partition("<details>")
        folded, _, after = rest.rpartition("</details>")
        body = f"{before}\n{after}"
        pasted.append(folded)
    blocks = _FENCE.split(body) if "```" in body or "{" in body else [body]
    return "\n".join(blocks[::2]), "\n".join(pasted + blocks[1::2])
