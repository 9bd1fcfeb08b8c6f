"""Plays one project at Jira, as Cloud or as Data Center."""

import re
from base64 import b64encode
from datetime import UTC, datetime, timedelta, timezone
from itertools import count

from jsonschema import Draft4Validator

from tests.servers.played import TOKEN, Played, Problem, specification

EMAIL = "maintainer@example.org"
STATUSES = {"To Do": "new", "In Progress": "indeterminate", "Done": "done"}
RESOLUTIONS = ("Fixed", "Won't Do", "Duplicate")
PEOPLE = ("maintainer", "colleague", "colleague's namesake", "reporter")
JQL = re.compile(
    r'(?:project = "OPS"|\(project = OPS\))(?P<open> AND statusCategory != Done)?'
    r"(?: AND updated >= -(?P<minutes>\d+)m)? ORDER BY created DESC"
)
ZONE = timezone(timedelta(hours=-7))


def named(names):
    return [{"id": str(number), "name": name} for number, name in enumerate(names, 1)]


class Jira(Played):
    name, most_a_page, most_comments, drops_edits = "OPS", 100, 20, False

    me = "maintainer"

    def __init__(self, cloud):
        api = f"/rest/api/{3 if cloud else 2}"
        issue = f"{api}/issue/{{issueIdOrKey}}"
        self.SPECIFICATION = "jira" if cloud else "jira data center"
        self.ROUTES = {
            f"GET {api}/myself": "_myself",
            f"GET {api}/priority": "_priorities",
            f"GET {api}/project/{{projectIdOrKey}}": "_project",
            f"GET {api}/search{'/jql' * cloud}": "_search",
            f"GET {api}/user/assignable/search": "_assignable",
            f"POST {api}/issueLink": "_link",
            f"DELETE {api}/issueLink/{{linkId}}": "_unlink",
            f"GET {issue}": "_issue",
            f"PUT {issue}": "_edit",
            f"PUT {issue}/assignee": "_assign",
            f"GET {issue}/comment": "_comments",
            f"POST {issue}/comment": "_post",
            f"GET {issue}/transitions": "_transitions",
            f"POST {issue}/transitions": "_transition",
        }
        super().__init__()
        self.cloud, self.issues, self.links, self.tokens = cloud, {}, {}, {}
        self._numbers, self._ids = count(1), count(50_000)

    # What its users do

    def open(self, title, body="", labels=(), closed=False, **more):
        number = next(self._numbers)
        self.issues[number] = {
            "key": f"OPS-{number}",
            "summary": title,
            "description": body,
            "said": [],
            "labels": list(labels),
            "components": [],
            "issuetype": "Bug",
            "priority": "Medium",
            "status": "Done" if closed else "To Do",
            "resolution": "Fixed" if closed else None,
            "assignee": None,
            "created": datetime.now(ZONE),
            "updated": datetime.now(ZONE),
            **more,
        }
        return number

    def edit(self, number, state=None, **changes):
        if state:
            closed = state == "closed"
            changes |= {"status": "Done" if closed else "To Do", "resolution": closed and "Fixed"}
        self.issues[number] |= {"updated": datetime.now(ZONE)} | changes

    def set_labels(self, number, *labels):
        self.edit(number, labels=list(labels))

    def add_label(self, name):
        """Any word is a label here."""

    def delete(self, number):
        del self.issues[number]

    def comment(self, number, body, by="reporter"):
        self.issues[number]["said"].append((next(self._ids), by, body, datetime.now(ZONE)))
        self.edit(number)

    def state(self, number):
        return "closed" if self.issues[number]["status"] == "Done" else "open"

    def labels(self, number):
        return set(self.issues[number]["labels"])

    def assignees(self, number):
        return list(filter(None, [self.issues[number]["assignee"]]))

    def comments(self, number):
        return [(by, body) for _, by, body, _ in self.issues[number]["said"]]

    # The API

    def admit(self, request):
        """A search with a token that has expired is answered, as for someone who sees nothing."""
        pair = b64encode(f"{EMAIL}:{TOKEN}".encode()).decode()
        right = f"Basic {pair}" if self.cloud else f"Bearer {TOKEN}"
        if request.headers["Authorization"] != right:
            if "/search" in request.path:
                raise Problem(200, {"issues": []})
            raise Problem(
                401 if "myself" in request.path else 404, {"errorMessages": ["No access"]}
            )

    def _person(self, name):
        own = {"accountId": f"id-{name}", "displayName": name}
        return name and (own if self.cloud else {"name": name, "displayName": name.upper()})

    def _rich(self, text):
        paragraphs = [{"type": "paragraph", "content": [{"type": "text", "text": text}]}]
        return {"type": "doc", "version": 1, "content": paragraphs} if self.cloud and text else text

    def _plain(self, body):
        if not self.cloud:
            return body
        if schema := specification("adf"):
            self.violations += (each.message for each in Draft4Validator(schema).iter_errors(body))
        lines = ("".join(n.get("text", "\n") for n in each["content"]) for each in body["content"])
        return "\n\n".join(lines)

    def _time(self, moment):
        return f"{moment:%Y-%m-%dT%H:%M:%S}.000-0700"

    def _status(self, name):
        return {"name": name, "statusCategory": {"key": STATUSES[name]}}

    def _shown_comment(self, comment):
        comment_id, by, body, at = comment
        times = dict.fromkeys(("created", "updated"), self._time(at))
        return {
            "id": str(comment_id),
            "author": self._person(by),
            "body": self._rich(body),
            **times,
        }

    def _shown(self, number, request):
        issue = self.issues[number]
        said = list(map(self._shown_comment, issue["said"][: self.most_comments]))
        fields = {
            **{key: issue[key] for key in ("summary", "labels")},
            **{key: self._time(issue[key]) for key in ("created", "updated")},
            **{
                k: {"name": issue[k]} if issue[k] else None
                for k in ("issuetype", "priority", "resolution")
            },
            "status": self._status(issue["status"]),
            "components": named(issue["components"]),
            "reporter": self._person("reporter"),
            "assignee": self._person(issue["assignee"]),
            "description": self._rich(issue["description"]) or None,
            "project": {"key": issue["key"].partition("-")[0]},
            "issuelinks": [
                {"id": link_id, "type": {"name": name}, f"{end}Issue": {"id": str(10_000 + other)}}
                for (name, inward, outward), link_id in self.links.items()
                for own, end, other in ((inward, "outward", outward), (outward, "inward", inward))
                if own == number
            ],
            "comment": {"comments": said, "total": len(issue["said"])},
        }
        wanted = request.query["fields"].split(",")
        fields = {key: value for key, value in fields.items() if key in wanted}
        return {"id": str(10_000 + number), "key": issue["key"], "fields": fields}

    def _number(self, issue_id):
        number = int(issue_id) - 10_000
        if number not in self.issues or self.issues[number].get("hidden_from") == self.me:
            raise Problem(404, {"errorMessages": ["Issue does not exist"]})
        return number

    def _myself(self, request):
        return 200, self._person(self.me)

    def _priorities(self, request):
        return 200, named(("Highest", "High", "Medium", "Low", "Lowest"))

    def _project(self, request, key):
        kinds = named(("Bug", "New Feature", "Spike"))
        return 200, {"key": key, "issueTypes": kinds, "components": named(("Billing", "Search"))}

    def _search(self, request):
        query, asked = request.query, JQL.fullmatch(request.query["jql"])
        since = datetime.now(UTC) - timedelta(minutes=int(asked["minutes"] or 10**8))
        found = [
            number
            for number, issue in reversed(self.issues.items())
            if issue["key"].startswith("OPS") and issue["updated"] >= since
            if issue.get("hidden_from") != self.me
            if not (asked["open"] and issue["status"] == "Done")
        ]
        if (token := query.get("nextPageToken")) and token not in self.tokens:
            raise Problem(400, {"errorMessages": ["The page token has expired"]})
        start = self.tokens[token] if token else int(query.get("startAt", 0))
        end = start + min(int(query["maxResults"]), self.most_a_page)
        page = {"issues": [self._shown(number, request) for number in found[start:end]]}
        if not self.cloud:
            return 200, page | {"startAt": start, "total": len(found)}
        self.tokens[token := f"token-{next(self._ids)}"] = end
        return 200, page | ({"nextPageToken": token} if end < len(found) else {"isLast": True})

    def _issue(self, request, issue_id):
        return 200, self._shown(self._number(issue_id), request)

    def _edit(self, request, issue_id):
        number = self._number(issue_id)
        changes = {key: value["name"] for key, value in request.body.get("fields", {}).items()}
        for key, steps in request.body.get("update", {}).items():
            changes[key] = list(self.issues[number][key])
            for ((verb, value),) in map(dict.items, steps):
                name = value if key == "labels" else value["name"]
                (changes[key].append if verb == "add" else changes[key].remove)(name)
        if not self.drops_edits:
            self.edit(number, **changes)
        return 204, None

    def _assignable(self, request):
        return 200, [self._person(n) for n in PEOPLE if n.startswith(request.query["query"])]

    def _assign(self, request, issue_id):
        if not (given := request.body["accountId" if self.cloud else "name"]):
            request.body = {}  # the specification's words allow null, and its schema does not
        if (name := given and given.removeprefix("id-")) not in (*PEOPLE, self.me, None):
            raise Problem(400, {"errors": {"assignee": f"User '{name}' does not exist."}})
        self.edit(self._number(issue_id), assignee=name)
        return 204, None

    def _comments(self, request, issue_id):
        said, start = self.issues[self._number(issue_id)]["said"], int(request.query["startAt"])
        page = list(map(self._shown_comment, said[start : start + self.most_comments]))
        return 200, {"comments": page, "startAt": start, "total": len(said)}

    def _post(self, request, issue_id):
        number = self._number(issue_id)
        self.comment(number, self._plain(request.body["body"]), "maintainer")
        return 201, self._shown_comment(self.issues[number]["said"][-1])

    def _transitions(self, request, issue_id):
        described = {"key": "resolution", "name": "Resolution", "operations": ["set"]}
        resolution = described | {"required": True, "schema": {"type": "resolution"}}
        screen = {"resolution": resolution | {"allowedValues": named(RESOLUTIONS)}}
        offered = [
            {
                **step,
                "to": self._status(step["name"]),
                "fields": screen if step["name"] == "Done" else {},
            }
            for step in named(STATUSES)
            if step["name"] != self.issues[self._number(issue_id)]["status"]
        ]
        return 200, {"transitions": offered}

    def _transition(self, request, issue_id):
        status = list(STATUSES)[int(request.body["transition"]["id"]) - 1]
        chosen = request.body["fields"]["resolution"]["id"] if status == "Done" else None
        resolution = chosen and RESOLUTIONS[int(chosen) - 1]
        self.edit(self._number(issue_id), status=status, resolution=resolution)
        return 204, None

    def _link(self, request):
        ends = (self._number(request.body[f"{end}Issue"]["id"]) for end in ("inward", "outward"))
        self.links.setdefault((request.body["type"]["name"], *ends), str(next(self._ids)))
        return 201, None

    def _unlink(self, request, link_id):
        self.links = {link: own for link, own in self.links.items() if own != link_id}
        return 204, None
