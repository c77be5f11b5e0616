"""Syncing mail over IMAP. Folders are opened read-only and read with PEEK, so no flag changes."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from ...core.errors import Unavailable
from ...core.text.quoting import quote
from ...crm.addresses import added_since, last_added
from ...formats.mail import HEADERS, MAX_HEADER_BYTES, folder_use, read_message
from ...formats.records import Options, Record, Skipped
from . import connections
from .addresses import is_loopback
from .intake import Intake
from .logins import Login

BATCH_MESSAGES = 600
#: With more new addresses than this, reading a folder again is quicker than searching it for them.
MAX_SEARCHED = 200
_SEARCHED_AT_ONCE = 20

HEADER_FIELDS = f"BODY.PEEK[HEADER.FIELDS ({' '.join(sorted(HEADERS)).upper()})]"
_GMAIL = "X-GM-EXT-1"
_USES = {
    b"\\sent": "sent",
    b"\\drafts": "drafts",
    b"\\junk": "spam",
    b"\\all": "all",
    b"\\trash": "trash",
    b"\\flagged": "view",
    b"\\important": "view",
}
_UNWANTED = ("drafts", "spam", "view")


class Folder(NamedTuple):
    name: str
    #: One of the values of `_USES`, or nothing.
    use: str

    @property
    def is_essential(self) -> bool:
        return self.use in ("sent", "all") or self.name.upper() == "INBOX"


@contextmanager
def signed_in(login: Login) -> Iterator[Any]:
    """Connect and log in, and translate the library's errors into ours."""
    parts, secret = urlsplit(login.url), login.secret()
    host, is_tls = parts.hostname or "", parts.scheme == "imaps"
    needs_starttls = not (is_tls or is_loopback(host))
    context = ssl.create_default_context() if is_tls or needs_starttls else None
    try:
        client = IMAPClient(
            host, parts.port, ssl=is_tls, ssl_context=context, timeout=connections.TIMEOUT_SECONDS
        )
        try:
            client.normalise_times = False
            if needs_starttls:
                _start_tls(client, context)
            _sign_in(client, login, secret)
            yield client
            with suppress(OSError, IMAPClientError):
                client.logout()
        finally:
            # After a failure, LOGOUT would only wait for a second timeout.
            with suppress(OSError):
                client.shutdown()
    except (OSError, IMAPClientAbortError) as error:
        raise connections.lost_connection(host, error) from None
    except IMAPClientError as error:
        raise Unavailable(
            f"{host} answered with an error: {quote(str(error).replace(secret, '***'), 200)}.",
            hint="Check that this is an IMAP server. The next sync tries again.",
        ) from None


def _start_tls(client: Any, context: ssl.SSLContext | None) -> None:
    if not client.has_capability("STARTTLS"):
        raise Unavailable(
            f"{client.host} offers no encryption here, so the password was not sent.",
            hint="Start the URL with imaps://.",
        )
    client.starttls(context)


def _sign_in(client: Any, login: Login, secret: str) -> None:
    try:
        if login.token_command:
            client.oauth2_login(login.user, secret)
        # Unlike LOGIN, PLAIN can send any character.
        elif client.has_capability("AUTH=PLAIN") or not (login.user + secret).isascii():
            client.plain_login(login.user, secret)
        else:
            client.login(login.user, secret)
    except LoginError as error:
        if isinstance(error.__context__, IMAPClientAbortError):
            raise error.__context__ from None
        if "[UNAVAILABLE]" in str(error):
            raise Unavailable(
                f"{client.host} cannot sign anyone in just now.", hint="Try again later."
            ) from None
        raise connections.refused_login(client.host, is_token=bool(login.token_command)) from None


def folders(client: Any) -> list[Folder]:
    """Return the folders to sync.

    Sent comes first, because received mail is only logged for people whom the owner has written to
    or who are already contacts.
    """
    listed = client.list_folders()
    found, skipped = [], list(_shared_prefixes(client))
    for flags, separator, name in listed:
        flags, separator = {flag.lower() for flag in flags}, (separator or b"/").decode()
        flagged = (use for flag, use in _USES.items() if flag in flags)
        use = next(flagged, "") or folder_use(name.rpartition(separator)[2])
        if use in _UNWANTED:
            skipped.append(name + separator)
        elif not flags & {b"\\noselect", b"\\nonexistent"}:
            found.append(Folder(name, use))
    found = [folder for folder in found if not folder.name.startswith(tuple(skipped))]
    # Gmail's other folders are labels on what is in All Mail.
    if client.has_capability(_GMAIL) and any(folder.use == "all" for folder in found):
        found = [folder for folder in found if folder.use]
    return sorted(found, key=lambda folder: (folder.use != "sent", not folder.is_essential))


def _shared_prefixes(client: Any) -> Iterator[str]:
    """Yield the name prefixes of other users' folders and of public folders."""
    if client.has_capability("NAMESPACE"):
        _, others, shared = client.namespace()
        yield from (prefix for prefix, _ in (*(others or ()), *(shared or ())) if prefix)


def sync_mail(login: Login, intake: Intake) -> None:
    with signed_in(login) as client:
        newest, failures = last_added(intake.db), []
        readable = []
        for folder in folders(client):
            try:
                status = client.folder_status(folder.name, ["UIDVALIDITY", "UIDNEXT"])
            except IMAPClientAbortError:
                raise
            except IMAPClientError:
                if folder.is_essential:
                    raise
                intake.warnings.append(f"The folder {quote(folder.name, 80)} cannot be opened.")
                continue
            try:
                _sync_folder(client, intake, folder, status)
                readable.append((folder, status))
            except IMAPClientAbortError:
                raise
            except IMAPClientError as error:
                # The folder keeps its cursor for the next sync. Continue with the other folders.
                failures.append(error)
        # If this pass added contacts, make a second pass for the mail that they sent earlier.
        for folder, status in readable if last_added(intake.db) != newest else ():
            _sync_folder(client, intake, folder, status)
        if failures:
            raise failures[0]


def _sync_folder(client: Any, intake: Intake, folder: Folder, status: dict[bytes, int]) -> None:
    """Read a folder's new messages, and any older ones from people who have become contacts.

    The cursor records the last UID that was read, and the newest contact address at that time.
    """
    newest = last_added(intake.db) if folder.use != "sent" else 0
    name = f"folder {folder.name}"
    cursor = intake.cursor(name, status.get(b"UIDVALIDITY"))
    if cursor == {"uid": status.get(b"UIDNEXT", 0) - 1, "address": newest}:
        return
    opened = client.select_folder(folder.name, readonly=True)
    # A new UIDVALIDITY discards the cursor. The ledger then skips the messages that it has.
    validity = opened[b"UIDVALIDITY"]
    cursor = intake.cursor(name, validity)
    last = cursor.get("uid", 0)

    def save(uid: int) -> None:
        intake.save_cursor("mail", name, validity, {"uid": uid, "address": newest})

    if last and folder.use != "sent":
        addresses = added_since(intake.db, cursor["address"], MAX_SEARCHED + 1)
        if len(addresses) > MAX_SEARCHED:
            last = 0
        else:
            for batch in _batches(_sent_by(client, addresses, last), BATCH_MESSAGES):
                intake.store("mail", _read(client, batch, folder, intake.options))
    # The range n:* always includes the last message, even if its UID is below n.
    found = client.search(["UID", f"{last + 1}:*"]) if opened[b"EXISTS"] else []
    for batch in _batches(sorted(uid for uid in found if uid > last), BATCH_MESSAGES):
        intake.store("mail", _read(client, batch, folder, intake.options))
        save(last := batch[-1])
    save(max(last, opened.get(b"UIDNEXT", 1) - 1))


def _sent_by(client: Any, addresses: list[str], last: int) -> list[int]:
    """Return the UIDs, up to `last`, of the messages from these addresses."""
    found: set[int] = set()
    for some in _batches([one for one in addresses if one.isascii()], _SEARCHED_AT_ONCE):
        senders = [word for address in some for word in ("FROM", address)]
        found.update(client.search(["UID", f"1:{last}", *["OR"] * (len(some) - 1), *senders]))
    return sorted(found)


def _read(client: Any, uids: list[int], folder: Folder, options: Options) -> list[Record]:
    labels = ["X-GM-LABELS"] if client.has_capability(_GMAIL) else []
    records = []
    for uid, data in client.fetch(uids, ["FLAGS", "INTERNALDATE", HEADER_FIELDS, *labels]).items():
        headers = next((value for key, value in data.items() if key.startswith(b"BODY[")), None)
        flags = (*data.get(b"FLAGS", ()), *(data.get(b"X-GM-LABELS") or ()))
        marks = {flag.lower() for flag in flags if isinstance(flag, bytes)}
        record: Record
        if b"\\draft" in marks:
            record = Skipped(reason="a draft")
        elif b"$junk" in marks and b"$notjunk" not in marks:
            record = Skipped(reason="spam")
        else:
            block = (headers or b"")[:MAX_HEADER_BYTES]
            record = read_message(block, folder.use, options, data.get(b"INTERNALDATE"))
        record.file, record.line = folder.name, uid
        records.append(record)
    return records


def _batches(items: list[Any], size: int) -> Iterator[list[Any]]:
    return (items[start : start + size] for start in range(0, len(items), size))
