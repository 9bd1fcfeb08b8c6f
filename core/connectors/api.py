"""A JSON API over HTTP: one origin, its rate limits, and what each failure means for a write."""

from __future__ import annotations

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from triagedesk.core.base.text import one_line
from triagedesk.core.connectors.connector import Rejected, TryLater, Uncertain

if TYPE_CHECKING:
    import httpx2 as httpx

Params = Mapping[str, Any]

TIMEOUT_S = 30
RETRY_AFTER_S = (0.2, 1, 3)
"""The pauses between tries of a read that met a server's error."""
SHORT_WAIT_S = 10
"""A rate limit that ends sooner is waited out."""
_UNSTATED_WAIT_S, _LONGEST_WAIT_S = 60, 3700
_MOST_REDIRECTS = 3


class Refusal(Rejected):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True, slots=True)
class ApiReply:
    data: Any
    """None if it had no content, or has not changed."""
    etag: str | None
    next: dict[str, str] | None
    """The next page's query. The address beside it is the server's own idea of itself."""
    at: datetime


class Api:
    def __init__(
        self,
        url: str,
        headers: Mapping[str, str],
        stop: threading.Event,
        secret_advice: str,
        pace_s: float = 0,
    ) -> None:
        """`pace_s` is the least time between two writes."""
        self._url, self._headers, self._stop = url, headers, stop
        self._host, self._secret_advice = urlsplit(url).netloc, secret_advice
        self._pace_s, self._wrote_at = pace_s, -pace_s

    @cached_property
    def _client(self) -> httpx.Client:
        import httpx2 as httpx

        # Plain HTTP is for this machine alone: it needs no certificates, and a proxy would see
        # the secret.
        is_tls = self._url.startswith("https:")
        headers = {"User-Agent": "triagedesk", "Accept": "application/json", **self._headers}
        return httpx.Client(headers=headers, timeout=TIMEOUT_S, trust_env=is_tls, verify=is_tls)

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    def get(self, path: str, params: Params | None = None, etag: str | None = None) -> ApiReply:
        headers = {"If-None-Match": etag} if etag else {}
        for pause in RETRY_AFTER_S:
            with suppress(Uncertain):
                return self._ask("GET", path, params=params, headers=headers)
            self._pause(pause)
        try:
            return self._ask("GET", path, params=params, headers=headers)
        except Uncertain as error:
            raise TryLater(str(error)) from error

    def every(self, path: str, params: Params) -> list[Any]:
        """All pages of a list."""
        found: list[Any] = []
        query: Params | None = params
        while query is not None:
            answer = self.get(path, query)
            found += self.objects(answer.data)
            query = answer.next
        return found

    def objects(self, data: Any) -> list[dict[str, Any]]:
        if not isinstance(data, list) or not all(isinstance(each, dict) for each in data):
            raise TryLater(f"{self._host} did not answer with a list; check the address")
        return data

    def send(self, method: str, path: str, body: object = None) -> Any:
        self._pause(self._wrote_at + self._pace_s - time.monotonic())
        try:
            return self._ask(method, path, json=body).data
        finally:
            self._wrote_at = time.monotonic()

    def _ask(self, method: str, path: str, **request: Any) -> ApiReply:
        response = self._follow(method, self._url + path, request)
        if (wait := _asked_wait(response)) is not None and wait <= SHORT_WAIT_S:
            self._pause(wait)
            response = self._follow(method, self._url + path, request)
            wait = _asked_wait(response)
        if wait is not None:
            raise TryLater(f"{self._host} has reached its rate limit", wait)
        if (status := response.status_code) >= 400:
            said = f"{self._host} says {status} {_cause(response)}"
            if status == 401:
                raise TryLater(f"{said}; {self._secret_advice}")
            raise Uncertain(said) if status >= 500 or status == 408 else Refusal(said, status)
        try:
            data = response.json() if response.content else None
        except ValueError as error:
            raise Uncertain(f"{self._host} did not answer in JSON; check the address") from error
        following = response.links.get("next")
        query = dict(parse_qsl(urlsplit(following["url"]).query)) if following else None
        return ApiReply(data, response.headers.get("etag"), query, _time_of(response))

    def _follow(self, method: str, url: str, request: dict[str, Any]) -> httpx.Response:
        """A moved repository redirects. The method stays, and the secret stays on its host."""
        import httpx2 as httpx

        for _ in range(_MOST_REDIRECTS + 1):
            self._pause(0)
            try:
                response = self._client.request(method, url, **request)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                raise TryLater(f"{self._host} cannot be reached: {error}") from error
            except httpx.HTTPError as error:
                raise Uncertain(f"{self._host} did not answer ({type(error).__name__})") from error
            if not response.has_redirect_location:
                return response
            if method != "GET" and response.status_code in (302, 303):
                raise Uncertain(f"{self._host} answered a write with a redirect")
            moved = response.url.join(response.headers["location"])
            if (moved.scheme, moved.netloc) != (response.url.scheme, response.url.netloc):
                elsewhere = f"{moved.scheme}://{moved.netloc.decode()}"
                raise TryLater(f"{self._host} redirects to {elsewhere}; connect to that, if right")
            url = str(moved)
            request = request | {"params": None} if moved.query else request
        raise TryLater(f"{self._host} keeps redirecting; check the address")

    def _pause(self, seconds: float) -> None:
        if self._stop.wait(max(seconds, 0)):
            raise TryLater("it was stopped")


def _asked_wait(response: httpx.Response) -> float | None:
    """How long a rate limit lasts, if this is one."""
    status, headers = response.status_code, response.headers
    spent, after = headers.get("x-ratelimit-remaining") == "0", headers.get("retry-after", "")
    if status != 429 and not (status == 403 and (spent or after or "rate limit" in response.text)):
        return None
    wait: float = _UNSTATED_WAIT_S
    if after.isdecimal():
        wait = int(after)
    elif spent and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        wait = int(reset) - _time_of(response).timestamp() + 1
    return min(max(wait, 0), _LONGEST_WAIT_S)


def _time_of(response: httpx.Response) -> datetime:
    """By the server's clock, which is the one that dates its tickets."""
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(response.headers["date"]).astimezone(UTC)
    return datetime.now(UTC)


def _cause(response: httpx.Response) -> str:
    said: list[object] = []
    with suppress(ValueError, AttributeError, TypeError):
        data = response.json()
        errors = data.get("errors") or ()
        said = [data.get("message"), *data.get("errorMessages", ())]
        said += errors.values() if isinstance(errors, dict) else errors
    return one_line("; ".join(map(str, filter(None, said))))[:300] or response.reason_phrase
