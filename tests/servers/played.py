"""A loopback server that plays a remote service, and holds both sides to its specification.

SPECIFICATIONS names a folder with github.json, adf.json and jira.json. Without one, nothing is
validated.
"""

import json
import os
import re
import threading
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from jsonschema import Draft4Validator

TOKEN = "a-token-for-tests"


def _nullable(node):
    """OpenAPI's one addition to JSON Schema that matters here."""
    return {"anyOf": [{"type": "null"}, node]} if node.get("nullable") is True else node


@cache
def specification(name):
    path = Path(os.environ.get("SPECIFICATIONS", os.devnull), f"{name}.json")
    return json.loads(path.read_bytes(), object_hook=_nullable) if path.exists() else None


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: object
    status: int = 0


class Problem(Exception):
    def __init__(self, status, body=None, headers=None):
        self.answer = status, body, headers or {}


@dataclass
class Fault:
    pattern: str
    answer: tuple | None
    after: bool
    skip: int
    times: int


class Played:
    """A subclass has ROUTES, from "GET /path/{name}" to the name of a method."""

    SPECIFICATION = ""

    def __init__(self):
        self.requests, self.violations, self._faults = [], [], []
        self._lock, played = threading.Lock(), self
        self._routes = [
            (re.compile(re.sub(r"\{\w+\}", "([^/]+)", route)), route, getattr(self, name))
            for route, name in self.ROUTES.items()
        ]

        class Handler(BaseHTTPRequestHandler):
            protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

            def do_GET(self):
                played._handle(self)

            do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *arguments: None  # a client that was killed
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, pattern, status=None, body=None, headers=None, after=False, skip=0, times=1):
        """With no status it hangs up. With `after`, it does what was asked first."""
        answer = status and (status, body or {"message": "Played fault"}, headers or {})
        self._faults.append(Fault(pattern, answer, after, skip, times))

    def mend(self):
        self._faults.clear()

    def writes(self):
        return [each for each in self.requests if each.method != "GET"]

    def _handle(self, handler):
        url, sent = (
            urlsplit(handler.path),
            handler.rfile.read(int(handler.headers["Content-Length"] or 0)),
        )
        body = json.loads(sent) if sent else None
        request = Request(
            handler.command, url.path, dict(parse_qsl(url.query)), handler.headers, body
        )
        with self._lock:
            self.requests.append(request)
            fault = self._fault(f"{handler.command} {handler.path}")
            answer = self._answer(request) if not fault or fault.after else None
        if not (answer := fault.answer if fault else answer):
            handler.close_connection = True
            return
        request.status, body, headers = answer
        data = b"" if body is None else json.dumps(body).encode()
        if (request.method, request.status) == ("GET", 200):
            headers = headers | {"ETag": f'"{sha256(data).hexdigest()}"'}
            if request.headers["If-None-Match"] == headers["ETag"]:
                request.status, data = 304, b""
        handler.send_response(request.status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(data)

    def _fault(self, line):
        for fault in self._faults:
            if fault.times and re.search(fault.pattern, line):
                if fault.skip:
                    fault.skip -= 1
                    continue
                fault.times -= 1
                return fault
        return None

    def _answer(self, request):
        for pattern, route, method in self._routes:
            if found := pattern.fullmatch(f"{request.method} {request.path}"):
                try:
                    self.admit(request)
                    status, body, *headers = method(request, *map(unquote, found.groups()))
                except Problem as problem:
                    return problem.answer
                except Exception as error:
                    self.violations.append(f"{route}: {error!r}")
                    return 500, None, {}
                if spec := specification(self.SPECIFICATION):
                    self.violations += _violations(spec, route, request, status, body)
                return status, body, headers[0] if headers else {}
        self.violations.append(f"there is no {request.method} {request.path}")
        return 404, None, {}


def _violations(spec, route, request, status, body):
    def resolved(node):
        for key in node.get("$ref", "#").split("/")[1:]:
            node = spec[key] if key == "components" else node[key]
        return node

    def against(holder, value):
        schema = resolved(holder)["content"]["application/json"]["schema"]
        for error in Draft4Validator({**schema, "components": spec["components"]}).iter_errors(
            value
        ):
            yield f"{route}: {error.json_path}: {error.message[:200]}"

    operation = spec["paths"][route.split()[1]][request.method.lower()]
    allowed = {resolved(each)["name"]: resolved(each) for each in operation.get("parameters", ())}
    for name, value in request.query.items():
        if name not in allowed or value not in allowed[name]["schema"].get("enum", [value]):
            yield f"{route}: there is no {name}={value}"
    if request.body is not None:
        yield from against(operation["requestBody"], request.body)
    if str(status) not in operation["responses"]:
        yield f"{route} never answers {status}"
    elif body is not None:
        yield from against(operation["responses"][str(status)], body)
