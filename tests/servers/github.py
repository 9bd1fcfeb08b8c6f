"""Plays one repository at GitHub."""

from datetime import UTC, datetime, timedelta
from itertools import count
from typing import ClassVar
from urllib.parse import urlencode

from tests.servers.played import TOKEN, Played, Problem
from triagedesk.storage import clock

ISSUES = "/repos/{owner}/{repo}/issues"
USER_URLS = "avatar events followers following gists html organizations received_events repos"
MEMBERS = ("maintainer", "colleague")


def user(login):
    names = (*USER_URLS.split(), "starred", "subscriptions")
    urls = {f"{name}_url": f"https://github.com/{login}" for name in names}
    kind = "Bot" if login.endswith("[bot]") else "User"
    ids = {"id": 1, "node_id": "U", "gravatar_id": "", "url": urls["html_url"]}
    return {"login": login, "type": kind, "site_admin": False, **ids, **urls}


def label(name):
    plain = dict.fromkeys(("description", "archived_at", "archived_by"))
    own = {"id": 1, "node_id": "L", "url": "https://api.github.com/", "color": "888888"}
    return {"name": name, "default": False, **own, **plain}


class GitHub(Played):
    SPECIFICATION = "github"
    ROUTES: ClassVar = {
        "GET /user": "_user",
        "GET /repos/{owner}/{repo}/labels": "_labels",
        f"GET {ISSUES}": "_issues",
        f"GET {ISSUES}/comments": "_all_comments",
        f"GET {ISSUES}/{{issue_number}}": "_issue",
        f"PATCH {ISSUES}/{{issue_number}}": "_edit",
        f"GET {ISSUES}/{{issue_number}}/comments": "_comments",
        f"POST {ISSUES}/{{issue_number}}/comments": "_post",
        f"POST {ISSUES}/{{issue_number}}/labels": "_add_labels",
        f"DELETE {ISSUES}/{{issue_number}}/labels/{{name}}": "_remove_label",
    }
    name, may_push, most_a_page = "example/shop", True, 100

    def __init__(self, *labels):
        super().__init__()
        self.known_labels, self.issues, self.said = list(labels), {}, []
        self._numbers, self._seconds = count(1), count()
        self._epoch = datetime.now(UTC) - timedelta(hours=12)

    def now(self):
        return clock.stamp(self._epoch + timedelta(seconds=next(self._seconds)))

    # What its users do

    def open(self, title, body="", labels=(), closed=False, **more):
        number, now = next(self._numbers), self.now()
        self.issues[number] = {
            "number": number,
            "id": 9000 + number,
            "title": title,
            "body": body or None,
            "labels": list(labels),
            "assignees": [],
            "user": "reporter",
            "comments": 0,
            "state": "closed" if closed else "open",
            "created_at": now,
            "updated_at": now,
            **more,
        }
        return number

    def edit(self, number, **changes):
        self.issues[number] |= changes | {"updated_at": self.now()}

    def set_labels(self, number, *labels):
        self.edit(number, labels=list(labels))

    def add_label(self, name):
        self.known_labels.append(name)

    def delete(self, number):
        del self.issues[number]
        self.said = [each for each in self.said if each["number"] != number]

    def comment(self, number, body, by="reporter"):
        self.edit(number, comments=self.issues[number]["comments"] + 1)
        times = dict.fromkeys(("created_at", "updated_at"), self.issues[number]["updated_at"])
        own = {"id": 100_000 + next(self._seconds), "number": number, "body": body, "user": by}
        self.said.append(own | times)

    def state(self, number):
        return self.issues[number]["state"]

    def labels(self, number):
        return set(self.issues[number]["labels"])

    def assignees(self, number):
        return self.issues[number]["assignees"]

    def comments(self, number):
        return [(each["user"], each["body"]) for each in self.said if each["number"] == number]

    # The API

    def admit(self, request):
        given = request.headers["Authorization"]
        is_public = request.method == "GET" and request.path != "/user"
        if given != f"Bearer {TOKEN}" and (given or not is_public):
            raise Problem(401, {"message": f"Bad credentials: {given}"})
        if request.path.startswith("/repos") and not request.path.startswith(f"/repos/{self.name}"):
            raise Problem(404, {"message": "Not Found"})

    def _page(self, request, found, show):
        query = request.query
        size, page = (
            min(int(query.get("per_page", 30)), self.most_a_page),
            int(query.get("page", 1)),
        )
        following = f"{self.url}/repositories/1/list?{urlencode(query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if len(found) > page * size else {}
        return 200, [show(each) for each in found[(page - 1) * size : page * size]], link

    def _listed(self, request, found, direction):
        since, sort = request.query.get("since", ""), request.query.get("sort", "created")
        newest_first = request.query.get("direction", direction) == "desc"
        found = (each for each in found if each["updated_at"] >= since)
        return sorted(found, key=lambda each: each[f"{sort}_at"], reverse=newest_first)

    def _shown(self, issue):
        api, noun = f"https://api.github.com/repos/{self.name}", issue.get("noun", "issues")
        urls = ("url", "comments_url", "events_url", "labels_url")
        return {
            key: value for key, value in issue.items() if key not in ("noun", "duplicate_of")
        } | {
            **dict.fromkeys(urls, f"{api}/issues/{issue['number']}"),
            "node_id": "I",
            "locked": False,
            "repository_url": api,
            **dict.fromkeys(("assignee", "milestone", "closed_at")),
            "html_url": f"https://github.com/{self.name}/{noun}/{issue['number']}",
            "user": user(issue["user"]),
            "labels": list(map(label, issue["labels"])),
            "assignees": list(map(user, issue["assignees"])),
        }

    def _shown_comment(self, comment):
        issue = f"https://api.github.com/repos/{self.name}/issues/{comment['number']}"
        own = {key: value for key, value in comment.items() if key != "number"}
        urls = dict.fromkeys(("url", "html_url", "issue_url"), issue)
        return own | urls | {"node_id": "C", "user": user(comment["user"])}

    def _found(self, number):
        if int(number) not in self.issues:
            raise Problem(410, {"message": "This issue was deleted"})
        return self.issues[int(number)]

    def _user(self, request):
        unset = dict.fromkeys(("bio", "blog", "company", "email", "hireable", "location", "name"))
        counts = dict.fromkeys(("followers", "following", "public_gists", "public_repos"), 0)
        times = dict.fromkeys(("created_at", "updated_at"), self.now())
        return 200, user("maintainer") | unset | counts | times

    def _labels(self, request, *_):
        return self._page(request, self.known_labels, label)

    def _issues(self, request, *_):
        state = request.query.get("state", "open")
        found = (each for each in self.issues.values() if state in ("all", each["state"]))
        return self._page(request, self._listed(request, found, "desc"), self._shown)

    def _all_comments(self, request, *_):
        return self._page(request, self._listed(request, self.said, "asc"), self._shown_comment)

    def _issue(self, request, owner, repo, number):
        return 200, self._shown(self._found(number))

    def _comments(self, request, owner, repo, number):
        issue = self._found(number)
        own = [each for each in self.said if each["number"] == issue["number"]]
        return self._page(request, own, self._shown_comment)

    def _post(self, request, owner, repo, number):
        self.comment(self._found(number)["number"], request.body["body"], "maintainer")
        return 201, self._shown_comment(self.said[-1])

    def _edit(self, request, owner, repo, number):
        issue, changes = self._found(number), dict(request.body)
        changes["duplicate_of"] = changes.pop("duplicate_issue_id", None)
        if "assignees" in changes:
            changes["assignees"] = [each for each in changes["assignees"] if each in MEMBERS]
        if self.may_push:
            self.edit(issue["number"], **changes)
        return 200, self._shown(issue)

    def _add_labels(self, request, owner, repo, number):
        issue = self._found(number)
        if self.may_push:
            self.set_labels(
                issue["number"], *dict.fromkeys(issue["labels"] + request.body["labels"])
            )
        return 200, list(map(label, issue["labels"]))

    def _remove_label(self, request, owner, repo, number, name):
        issue = self._found(number)
        if name not in issue["labels"]:
            raise Problem(404, {"message": "Label does not exist"})
        if self.may_push:
            self.set_labels(issue["number"], *(each for each in issue["labels"] if each != name))
        return 200, list(map(label, issue["labels"]))
