"""Small exports in the shapes that services write."""


def sarif(shift=0):
    def result(path, line, **more):
        region = {"startLine": line + shift, "snippet": {"text": "cursor.execute(q)"}}
        place = {"physicalLocation": {"artifactLocation": {"uri": path}, "region": region}}
        return {"message": {"id": "m", "arguments": ["id"]}, "locations": [place], **more}

    rule = {
        "id": "sql",
        "fullDescription": {"text": "Queries built from input"},
        "messageStrings": {"m": {"text": "Input [{0}](1) reaches a query."}},
        "properties": {"security-severity": "9.8"},
    }
    quiet = {"level": "note", "message": {"text": "Unused"}, "suppressions": [{"kind": "inSource"}]}
    results = [
        result("app/a%20b.py", 3, ruleId="sql"),
        result("app/a%20b.py", 9, ruleIndex=0),
        result("app/c.py", 4, ruleId="style") | quiet,
        result("app/d.py", 1, ruleId="sql", kind="pass"),
    ]
    tool = {"driver": {"name": "lint", "rules": [rule]}}
    return {"version": "2.1.0", "runs": [{"results": results, "tool": tool}]}


DEPENDABOT = {
    "number": 4,
    "state": "open",
    "dependency": {"package": {"name": "pad"}, "manifest_path": "web/package-lock.json"},
    "security_advisory": {
        "summary": "pad hangs",
        "description": "It takes minutes.",
        "severity": "high",
        "published_at": "2025-01-01T00:00:00Z",
    },
    "created_at": "2026-06-10T00:00:00Z",
}

_CARD = "65e58d90" + "0" * 16
TRELLO = {
    "name": "Support",
    "desc": "Our board",
    "actions": [
        {
            "id": words,
            "type": "commentCard",
            "data": {"text": words, "card": {"id": _CARD}},
            "memberCreator": {"username": who},
        }
        for who, words in (("bob", "Still"), ("ann", "Seen"))
    ],
    "cards": [
        {"id": _CARD, "name": "Login fails", "desc": "An error shows.", "idList": "a"}
        | {"labels": [{"name": "bug"}]},
        {"id": "c2", "name": "Dark theme", "idList": "b"},
    ],
    "lists": [{"id": "a", "name": "Ideas"}, {"id": "b", "name": "Done"}],
    "checklists": [
        {
            "idCard": _CARD,
            "name": "Steps",
            "checkItems": [{"name": "Reproduce", "state": "complete"}],
        }
    ],
}

SLACK = [
    {"type": "message", "ts": "1709542800.000100", "thread_ts": "1709542800.000100", "user": "U1"}
    | {
        "text": "<@U2> cart &amp; <https://x.example|shop> are down",
        "user_profile": {"name": "ann"},
    },
    {"type": "message", "ts": "1709542900.000200", "subtype": "channel_join", "text": "joined"},
    {"type": "message", "ts": "1709642800.000300", "thread_ts": "1709542800.000100"}
    | {"user": "U2", "text": "Looking"},
]

_ISSUE = {"iid": 1, "title": "Cart crashes", "description": "On pay", "state": "opened"}
_URL = "https://gitlab.example/acme/shop/-/issues/1"
GITLAB = [
    {"object_kind": "issue", "user": {"username": "ann"}, "labels": [{"title": "bug"}]}
    | {
        "project": {"description": "Shop"},
        "object_attributes": _ISSUE | {"url": _URL, "action": "open"},
    },
    {"object_kind": "note", "user": {"username": "bob"}, "issue": _ISSUE}
    | {
        "object_attributes": {
            "note": "Same here",
            "noteable_type": "Issue",
            "url": f"{_URL}#note_9",
        }
    },
    {"object_kind": "issue", "user": {"username": "cy"}}
    | {"object_attributes": _ISSUE | {"url": _URL, "action": "close", "state": "closed"}},
]

SERVICENOW = {
    "result": [
        {
            "sys_id": {"display_value": "a1", "value": "a1"},
            "number": {"display_value": "INC1", "value": "INC1"},
            "short_description": {"display_value": "No VPN", "value": "No VPN"},
            "caller_id": {"display_value": "Ann Lee", "link": "https://x.example", "value": "b2"},
            "opened_at": {"display_value": "04/03/2024 10:00:00", "value": "2024-03-04 09:00:00"},
        }
    ]
}
SERVICENOW_XML = """<?xml version="1.0"?><unload><incident action="INSERT_OR_UPDATE">
<sys_id>a1</sys_id><number>INC1</number><short_description>No VPN</short_description>
<caller_id display_value="Ann Lee">b2</caller_id><opened_at>2024-03-04 09:00:00</opened_at>
</incident></unload>"""

BUGZILLA = {
    "bugs": [
        {"id": 35, "summary": "Crash", "creator": "ann", "creation_time": "2024-03-04T09:00:00Z"}
        | {
            "comments": [
                {"count": 0, "creator": "ann", "text": "It stops"},
                {"count": 1, "creator": "bob", "text": "Here too"},
            ]
        }
    ]
}
BUGZILLA_XML = """<?xml version="1.0" encoding="UTF-8" standalone="yes" ?>
<!DOCTYPE bugzilla SYSTEM "https://bugs.example/bugzilla.dtd">
<bugzilla version="5.0"><bug><bug_id>35</bug_id><creation_ts>2024-03-04 09:00:00 +0000</creation_ts>
<short_desc>Crash</short_desc><reporter name="Ann Lee">ann</reporter>
<long_desc isprivate="0"><who name="Ann Lee">ann</who><thetext>It stops</thetext></long_desc>
<long_desc isprivate="0"><who>bob</who><thetext>Here too</thetext></long_desc></bug></bugzilla>"""

_DAY = "2024-03-04T09:00:00Z"
_PLAYED = {"text": "\tIt crashes", "starRating": 2, "lastModified": {"seconds": "1709542800"}}
_FED = {"id": "9", "title": "Bad", "content": "It crashes", "updated": _DAY, "im:rating": "2"}
REVIEWS = {
    "play.csv": (
        "Package Name,Review Submit Date and Time,Star Rating,Review Title,Review Text\n"
        f"com.example,{_DAY},2,,It crashes\n"
    ).encode("utf-16"),
    "play.json": {"reviews": [{"reviewId": "r", "comments": [{"userComment": _PLAYED}]}]},
    "connect.json": {
        "data": [
            {"type": "customerReviews", "id": "9"}
            | {
                "attributes": {
                    "rating": 2,
                    "title": "Bad",
                    "body": "It crashes",
                    "createdDate": _DAY,
                }
            }
        ]
    },
    "feed.json": {
        "feed": {
            "title": {"label": "Reviews"},
            "entry": [{key: {"label": value} for key, value in _FED.items()}],
        }
    },
    "feed.xml": f"""<feed xmlns:im="http://itunes.apple.com/rss" xmlns="http://www.w3.org/2005/Atom">
<title>Reviews</title><entry><id>9</id><title>Bad</title><updated>{_DAY}</updated>
<content type="text">It crashes</content><im:rating>2</im:rating>
<content type="html">&lt;table/&gt;</content></entry></feed>""",
}

JIRA_XML = """<!-- RSS generated by JIRA -->
<rss version="0.92"><channel><title>Jira</title><issue start="0" end="1" total="1"/>
<item><title>[AB-1] Größe</title><link>https://jira.example/browse/AB-1</link>
<description>&lt;p&gt;It stops&lt;/p&gt;
&lt;p&gt;at 3&lt;/p&gt;</description><key id="10001">AB-1</key><summary>Größe</summary>
<status id="9">Shipped</status><statusCategory id="3" key="done"/>
<reporter username="ann">Ann Lee</reporter><labels><label>ui</label><label>cart</label></labels>
<created>Mon, 4 Mar 2024 09:00:00 +0000</created>
<comments><comment id="7" author="bob">&lt;p&gt;Here too&lt;/p&gt;</comment></comments>
<customfields><customfield id="c1"><customfieldname>Sprint</customfieldname><customfieldvalues>
<customfieldvalue id="5">Five</customfieldvalue></customfieldvalues></customfield></customfields>
</item></channel></rss>"""


def _node(kind, *content, **attributes):
    words = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    return {"type": kind, "attrs": attributes, "content": words}


_LINK = {"type": "link", "attrs": {"href": "https://logs.example"}}
_INNER = _node("bulletList", _node("listItem", _node("paragraph", "the cart")))
RICH_TEXT = _node(
    "doc",
    _node("heading", "Steps", level=2),
    _node(
        "paragraph",
        *(_node("mention", text="@Ann"), " see "),
        *({"type": "text", "text": "the log", "marks": [_LINK]}, " by "),
        *(_node("date", timestamp="1798761600000"), " ", _node("status", text="BLOCKED"), " "),
        _node("inlineCard", url="https://x.example/AB-7"),
    ),
    _node("orderedList", _node("listItem", _node("paragraph", "open"), _INNER), order=3),
    _node("taskList", _node("taskItem", "restart", state="DONE")),
    _node("table", _node("tableRow", _node("tableHeader", "OS"), _node("tableCell", "Linux"))),
    _node("codeBlock", "rm -r cache", language="sh"),
    _node("expand", _node("mediaSingle", _node("media", alt="shot.png")), title="More"),
)
