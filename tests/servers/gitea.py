"""A real Gitea, and what its users do there."""

import os
import subprocess
from itertools import count

import httpx2 as httpx

from tests.servers.programs import NOBODY, Server, program

SETTINGS = """
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""
USERS = ("maintainer", "colleague", "reporter")


class Gitea(Server):
    def __init__(self):
        gitea = program("gitea")
        super().__init__()
        settings = self.folder / "app.ini"
        settings.write_text(SETTINGS.format(folder=self.folder, port=self.port))
        self._command, self._numbers = [gitea, "-c", str(settings)], count(1)
        self._options = {"env": {"HOME": str(self.folder), "PATH": os.environ["PATH"]}}
        if os.geteuid() == 0:
            self._options["user"], self._options["env"]["USER"] = NOBODY, "nobody"
            for path in (self.folder, settings):
                os.chown(path, NOBODY, -1)
        self._run("migrate")
        self.tokens = {name: self._add_user(name) for name in USERS}
        self._client = httpx.Client(base_url=f"{self.url}/api/v1", trust_env=False, timeout=60)
        self.start()

    def start(self):
        self.launch([*self._command, "web"], **self._options)

    def _run(self, *arguments):
        command = [*self._command, *arguments]
        return subprocess.check_output(command, text=True, cwd=self.folder, **self._options)

    def _add_user(self, name):
        login = ("--username", name, "--email", f"{name}@example.org", "--random-password")
        token = ("--access-token", "--access-token-scopes=all", "--must-change-password=false")
        said = self._run("admin", "user", "create", *login, *token)
        return next(line for line in said.splitlines() if "ccess token" in line).split()[-1]

    def ask(self, method, path, body=None, by="maintainer"):
        headers = {"Authorization": f"token {self.tokens[by]}"}
        response = self._client.request(method, path, json=body, headers=headers)
        return response.raise_for_status().json() if response.content else None

    def repository(self, *labels):
        name = f"shop{next(self._numbers)}"
        self.ask("POST", "/user/repos", {"name": name})
        return Repository(self, f"maintainer/{name}", labels)


class Repository:
    def __init__(self, gitea, name, labels):
        self.gitea, self.name, self.url = gitea, name, gitea.url
        self.ask("PUT", "/collaborators/colleague", {"permission": "write"})
        for label in labels:
            self.add_label(label)

    def ask(self, method, path, body=None, by="maintainer"):
        return self.gitea.ask(method, f"/repos/{self.name}{path}", body, by)

    def add_label(self, name):
        self.ask("POST", "/labels", {"name": name, "color": "#888888"})

    def open(self, title, body="", labels=(), closed=False):
        number = self.ask("POST", "/issues", {"title": title, "body": body}, "reporter")["number"]
        if labels:
            self.set_labels(number, *labels)
        if closed:
            self.edit(number, state="closed")
        return number

    def set_labels(self, number, *labels):
        self.ask("PUT", f"/issues/{number}/labels", {"labels": labels}, "colleague")

    def edit(self, number, **changes):
        self.ask("PATCH", f"/issues/{number}", changes, "colleague")

    def delete(self, number):
        self.ask("DELETE", f"/issues/{number}")

    def comment(self, number, body, by="reporter"):
        self.ask("POST", f"/issues/{number}/comments", {"body": body}, by)

    def state(self, number):
        return self.ask("GET", f"/issues/{number}")["state"]

    def labels(self, number):
        return {each["name"] for each in self.ask("GET", f"/issues/{number}")["labels"]}

    def assignees(self, number):
        return [each["login"] for each in self.ask("GET", f"/issues/{number}")["assignees"] or ()]

    def comments(self, number):
        said = self.ask("GET", f"/issues/{number}/comments")
        return [(each["user"]["login"], each["body"]) for each in said]
