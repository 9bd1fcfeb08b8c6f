"""Which addresses a secret may be sent to."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ip_address(host or "").is_loopback
    return host == "localhost"


def problem_with(url: str) -> str | None:
    """It never repeats the address, which may have a password in it."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        return "the address is malformed; write it as https://HOST or https://HOST:PORT"
    if not (parts.scheme and parts.hostname):
        return "the address needs a scheme and a host, as in https://HOST"
    if parts.password is not None or parts.query or (parts.username and "http" in parts.scheme):
        return "the address must hold no credentials or query; secrets come from the environment"
    if parts.scheme == "http" and not is_loopback(parts.hostname):
        return f"http to {parts.hostname} is not encrypted; use https, or a tunnel to this machine"
    return None
