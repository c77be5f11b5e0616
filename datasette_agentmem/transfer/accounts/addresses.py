"""Parsing an account's URL. Any part of it may be a secret, so no error quotes it."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ...core.errors import InvalidInput

_EXAMPLES = (
    "Write it like imaps://you@example.com@imap.example.com, webcal://example.com/calendar.ics "
    "or https://you@dav.example.com/."
)
#: The schemes that stand for HTTP, with or without a final "s", and the kind that each names.
_WEB_SCHEMES = {"http": None, "webcal": "ics", "caldav": "caldav", "carddav": "carddav"}


class Address(NamedTuple):
    #: The URL without any user name or password.
    url: str
    #: None if the scheme does not say, so that the server has to be asked.
    kind: str | None
    user: str
    password: str


def read_address(text: str) -> Address:
    scheme, _, rest = text.strip().strip("<>").partition("://")
    scheme = scheme.lower()
    family, is_tls = scheme.removesuffix("s"), scheme.endswith("s")
    if not rest or family not in ("imap", *_WEB_SCHEMES):
        raise InvalidInput("This is not the URL of an account.", hint=_EXAMPLES)
    # A user name may contain "@", and a password any character. Only a web URL has a path.
    end = len(rest) if family == "imap" else len(re.split("[/?#]", rest)[0])
    login, at, _ = rest[:end].rpartition("@")
    user, _, password = login.partition(":")
    try:
        parts = urlsplit(f"//{rest[len(login + at) :]}")
        host = (parts.hostname or "").encode("idna").decode()
        if not re.fullmatch(r"[\w.:-]+", host) or parts.port == 0:
            raise ValueError
    except ValueError:
        raise InvalidInput(
            "This URL has no host, or its host or port cannot be read.",
            hint=f"Leave any password out of it. {_EXAMPLES}",
        ) from None
    if family == "imap":
        if parts.path.strip("/") or parts.query:
            raise InvalidInput(
                "An IMAP URL cannot name a folder, because every folder is read.",
                hint="Remove everything after the host and port.",
            )
        url = f"{scheme}://{parts.netloc.lower()}"
        return Address(url, "imap", unquote(user), unquote(password))
    if scheme == "http" and not is_loopback(host):
        raise InvalidInput(
            f"{host} is not this machine, so the connection must be encrypted.",
            hint="Start the URL with https://.",
        )
    url = parts._replace(
        scheme="http" if is_loopback(host) and not is_tls else "https",
        netloc=parts.netloc.lower(),
        path=parts.path or "/",
        fragment="",
    ).geturl()
    return Address(url, _WEB_SCHEMES[family], unquote(user), unquote(password))


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
