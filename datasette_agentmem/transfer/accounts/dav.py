"""A read-only CalDAV and CardDAV client: discovery, listing and multiget.

It follows RFC 6764, RFC 4791 and RFC 6352. The `caldav` package has no CardDAV support, and uses
its own HTTP stack, which would bypass our rules on redirects and reply sizes.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import httpx

from ...core.errors import InvalidInput, Unavailable
from .web import Reply, Web

BATCH_ITEMS = 50

_NAMESPACES = {
    "d": "DAV:",
    "cal": "urn:ietf:params:xml:ns:caldav",
    "card": "urn:ietf:params:xml:ns:carddav",
    "cs": "http://calendarserver.org/ns/",
}
_DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _NAMESPACES.items())
# Servers copy these control characters from a card's text, although XML forbids them.
_CONTROLS = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


class Protocol(NamedTuple):
    name: str
    #: Its XML elements.
    collection: str
    home: str
    multiget: str
    data: str


CALDAV = Protocol(
    "caldav", "cal:calendar", "cal:calendar-home-set", "cal:calendar-multiget", "cal:calendar-data"
)
CARDDAV = Protocol(
    "carddav",
    "card:addressbook",
    "card:addressbook-home-set",
    "card:addressbook-multiget",
    "card:address-data",
)
#: The protocols for each kind of account. Contacts go first, so that meetings can match them.
PROTOCOLS = {"dav": (CARDDAV, CALDAV), "carddav": (CARDDAV,), "caldav": (CALDAV,)}


class Collection(NamedTuple):
    url: httpx.URL
    #: The CTag or sync token, which changes whenever an item does. Empty if the server has neither.
    version: str


class Resource(NamedTuple):
    """One `response` of a multistatus."""

    base: httpx.URL
    element: ElementTree.Element

    @property
    def href(self) -> str:
        return self.element.findtext("d:href", "", _NAMESPACES).strip()

    @property
    def url(self) -> httpx.URL:
        return self.base.join(self.href)

    def all(self, path: str) -> list[ElementTree.Element]:
        return self.element.findall(f"d:propstat/d:prop/{path}", _NAMESPACES)

    def text(self, path: str) -> str:
        return next((one.text.strip() for one in self.all(path) if one.text), "")

    def links(self, path: str) -> list[httpx.URL]:
        return [self.base.join(one.text.strip()) for one in self.all(f"{path}/d:href") if one.text]

    @property
    def is_gone(self) -> bool:
        statuses = self.element.findall(".//d:status", _NAMESPACES)
        return any(re.search(r" (404|410)\b", status.text or "") for status in statuses)


def collections(web: Web, protocol: Protocol) -> list[Collection]:
    """Return the calendars or address books at the account's URL, or else all of its user's."""
    wanted = ["d:resourcetype", "d:current-user-principal", protocol.home, "cs:getctag"]
    wanted += ["d:sync-token"]
    refusals = []
    for url in (web.url, web.url.join(f"/.well-known/{protocol.name}")):
        reply = _propfind(web, url, 0, wanted)
        # If the URL names a missing calendar, do not fall back to all of the user's calendars.
        if reply.status in (404, 410) and url == web.url and url.path != "/":
            raise web.failure(reply)
        if reply.status != 207:
            refusals += [reply] if reply.status in (401, 403, 429) or reply.status > 501 else []
            # A wrong password is not tried twice.
            if reply.status == 401:
                break
            continue
        found = _resources(reply)
        if any(
            one.all(f"d:resourcetype/{p.collection}") for one in found for p in PROTOCOLS["dav"]
        ):
            return _collections(found, protocol)
        homes = _links(web, found, protocol.home)
        for principal in [] if homes else _links(web, found, "d:current-user-principal"):
            homes += _links(web, _listed(web, principal, 0, [protocol.home]), protocol.home)
        listed = [one for home in homes or [reply.url] for one in _listed(web, home, 1, wanted)]
        if here := _collections(listed, protocol):
            return here
    if refusals:
        raise web.failure(refusals[0])
    return []


def is_dav_server(web: Web) -> bool:
    return _propfind(web, web.url, 0, ["d:resourcetype"]).status == 207


def etags(web: Web, collection: Collection) -> dict[str, str]:
    """Return the ETag of each item in a collection, by its href."""
    return {
        one.href: one.text("d:getetag")
        for one in _listed(web, collection.url, 1, ["d:getetag", "d:resourcetype"])
        if not one.all("d:resourcetype/d:collection") and not one.href.endswith("/")
    }


def download(
    web: Web, collection: Collection, protocol: Protocol, hrefs: list[str]
) -> Iterator[dict[str, str]]:
    """Yield batches of the items' text by href. An item that was just deleted is left out."""
    for start in range(0, len(hrefs), BATCH_ITEMS):
        batch = {
            _path(collection.url.join(href)): href for href in hrefs[start : start + BATCH_ITEMS]
        }
        listed = "".join(f"<d:href>{escape(href)}</d:href>" for href in batch.values())
        inner = f"{_prop(['d:getetag', protocol.data])}{listed}"
        reply = _xml_request(web, "REPORT", collection.url, 1, protocol.multiget, inner)
        if reply.status != 207:
            raise web.failure(reply)
        found = {_path(one.url): one for one in _resources(reply)}
        texts = {path: found[path].text(protocol.data) for path in batch if path in found}
        if any(not text and not found[path].is_gone for path, text in texts.items()):
            raise Unavailable(
                f"{reply.url.host} listed an item, but did not send it.", hint="Try again later."
            )
        yield {batch[path]: text for path, text in texts.items() if text}


def _path(url: httpx.URL) -> str:
    """Return a URL's unescaped path, since servers do not escape an href consistently."""
    return unquote(url.path)


def _collections(resources: list[Resource], protocol: Protocol) -> list[Collection]:
    return [
        Collection(one.url, one.text("cs:getctag") or one.text("d:sync-token"))
        for one in resources
        if one.all(f"d:resourcetype/{protocol.collection}")
    ]


def _links(web: Web, resources: list[Resource], name: str) -> list[httpx.URL]:
    links = [link for one in resources for link in one.links(name)]
    for link in links:
        web.trust_home(link)
    return links


def _listed(web: Web, url: httpx.URL, depth: int, names: list[str]) -> list[Resource]:
    reply = _propfind(web, url, depth, names)
    if reply.status != 207:
        raise web.failure(reply)
    return _resources(reply)


def _propfind(web: Web, url: httpx.URL, depth: int, names: list[str]) -> Reply:
    return _xml_request(web, "PROPFIND", url, depth, "d:propfind", _prop(names))


def _prop(names: list[str]) -> str:
    return f"<d:prop>{''.join(f'<{name}/>' for name in names)}</d:prop>"


def _xml_request(web: Web, method: str, url: httpx.URL, depth: int, root: str, inner: str) -> Reply:
    headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
    body = f'<?xml version="1.0" encoding="utf-8"?><{root} {_DECLARED}>{inner}</{root}>'
    return web.request(method, url, headers, body)


def _resources(reply: Reply) -> list[Resource]:
    try:
        root = ElementTree.fromstring(_CONTROLS.sub(b"", reply.body))
    except ElementTree.ParseError:
        root = None
    if root is None or root.tag != "{DAV:}multistatus":
        raise InvalidInput(
            f"{reply.url.host} answered with XML that cannot be read.",
            hint="Check that this is a CalDAV or CardDAV server.",
        )
    return [Resource(reply.url, one) for one in root.iterfind("d:response", _NAMESPACES)]
