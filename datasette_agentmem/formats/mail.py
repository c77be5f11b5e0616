"""Mail in mbox or .eml files. Only headers are read, a piece of the file at a time."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import getaddresses, parsedate_to_datetime
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from ..core.errors import InvalidInput
from ..core.text.folding import fold
from ..core.text.jsonable import to_jsonable
from ..core.text.times import YEARS, format_utc
from .encoding import decode, is_mostly_utf8
from .reader import File, Reader
from .records import Mail, Options, Party, Progress, Record, Skipped, Source
from .values import addresses_in, clean

MAX_HEADER_BYTES = 256 * 1024
_CHUNK_BYTES = 1 << 20

# An mbox's "From " separator. A body line may start that way, but no header follows it.
_ENVELOPE = re.compile(
    rb"From (?!\s*:)(?:\S*[ \t]*|[^\r\n]{0,300}\d:\d\d[^\r\n]{0,40})\r?\n(?=[\w-]{1,80}[ \t]*:)"
)
_COMMENT = re.compile(r"\([^()]*\)")
_ENVELOPE_TIME = re.compile(r"(\w{3}) +(\d\d?) (\d\d:\d\d(?::\d\d)?) (?:(\S+) )?(\d{4})")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_HEADER = re.compile(r"^([!-9;-~]+)[ \t]*:[ \t]*(.*(?:\n[ \t].*)*)", re.MULTILINE)
_MACHINE = re.compile(
    r"(.*[._+-])?(no[._-]?reply|do[._-]?not[._-]?reply|mailer-daemon|postmaster|bounces?"
    r"|notifications?|calendar-notification|unsub(scribe)?|opt-?out|listserv|majordomo)([._+=-].*)?@"
    # Addresses for unsubscribing from a mailing list.
    r"|reply\+|leave[+-][^@]*\d|[^@]*-(leave|request)@|[^@]*@(unsub(scribe)?\d*|opt-?out)\..*\."
)
# An unsubscribe command, perhaps with a list name or token. A longer sentence does not match.
_LIST_COMMAND = re.compile(
    r"(please )?(unsubscribe|unsub|opt[ -]?out|signoff|abmelden|abbestellen|desabonnement"
    r"|desinscription|darse de baja)( me)?( please)?([ :_=-]+\S*[\d@_=-]\S*| from .*)?[.!]*"
)
_AUTOMATIC_SUBJECT = re.compile(
    r"(automatic reply|auto(matic)?[ -]?(reply|response)|out of (the )?office( auto ?reply)?"
    r"|automatische antwort|abwesenheitsnotiz|reponse automatique|respuesta automatica"
    # What a calendar or a mail program sends at the press of a button.
    r"|accepted|declined|tentative(ly accepted)?|cancell?ed( event)?|(not )?read|undeliverable"
    r"|zugesagt|abgelehnt|abgesagt|gelesen|acceptee?|refusee?|aceptad[oa]|rechazad[oa])\s*:"
)
# Gmail translates its labels.
_DRAFTS = {"drafts", "draft", "entwurfe", "entwurf", "brouillons", "brouillon", "borradores"}
_DRAFTS |= {"borrador", "bozze", "concepten", "rascunhos", "utkast", "черновики", "下書き", "草稿"}
_DRAFTS |= {"outbox", "unsent messages", "templates", "postausgang"}
_SPAM = {"spam", "junk", "pourriel", "спам", "迷惑メール", "垃圾邮件", "junk email", "junk e-mail"}
_SPAM |= {"junk-e-mail", "bulk mail", "courrier indesirable", "correo no deseado"}
_SENT = {"sent", "sent items", "sent mail", "sent messages", "gesendet", "envoye", "enviados"}
_DRAFT_HEADERS = {"x-mozilla-draft-info", "x-apple-auto-saved"}
_BULK_HEADERS = {"list-id", "list-unsubscribe", "x-campaign", "x-campaignid", "x-campaign-id"}
_AUTOMATIC_HEADERS = {"x-autoreply", "x-autorespond", "x-apple-unsubscribe"}
#: No other header is read, so a mail server is asked for only these.
HEADERS = frozenset(
    "from sender to cc subject date received message-id content-type precedence auto-submitted "
    "x-gmail-labels x-unsent x-spam-flag".split()
).union(_DRAFT_HEADERS, _BULK_HEADERS, _AUTOMATIC_HEADERS)
# Apple Mail puts a message's length before it, in an .emlx file.
_PREAMBLE = re.compile(rb"(\xef\xbb\xbf)?\s*(\d+ *\n)?")


def recognise(file: File) -> Source | None:
    path, options = file.path, file.options
    if not (form := _format_of(file.head)):
        if file.head.startswith(b"From ") and _format_of(file.head.replace(b"\r", b"\n")):
            raise InvalidInput(
                "This mailbox's lines end in a bare carriage return.",
                hint="Convert it first: tr '\\r' '\\n' < OLD > NEW",
            )
        return None
    is_mbox = form == "mbox"

    def read(progress: Progress) -> Iterator[Record]:
        size, folder = path.stat().st_size, _folder(path, is_mbox)
        with path.open("rb") as file:
            heads = _message_heads(file) if is_mbox else iter([(1, _first_bytes(file))])
            for line, block in heads:
                progress(file.tell() / size)
                record = read_message(block, folder, options)
                record.line, record.file = (
                    line,
                    path.parent.name if path.name == "mbox" else path.name,
                )
                yield record

    return Source("mail", form, read)


def _is_mail(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(_format_of(file.read(MAX_HEADER_BYTES)))
    return False


def _format_of(head: bytes) -> str | None:
    start = _PREAMBLE.sub(b"", head, count=1)
    if _ENVELOPE.match(start):
        return "mbox"
    if not re.match(rb"[!-9;-~]+[ \t]*:", start):
        return None
    names = {name.lower() for name, _ in _HEADER.findall(_headers(start).decode("latin-1"))}
    is_message = {"received", "message-id", "dkim-signature"} & names or (
        "from" in names and {"to", "date", "subject"} & names
    )
    return "eml" if is_message else None


def _headers(message: bytes) -> bytes:
    return re.sub(rb"\r+\n?", b"\n", message.lstrip()).partition(b"\n\n")[0].replace(b"\0", b"")


def _folder(path: Path, is_mbox: bool) -> str:
    """Return the name of the mail folder that a file is, or is in."""
    path = path.absolute()
    # Apple Mail has Drafts.mbox/mbox, or messages deep inside it. A Maildir has .Drafts/cur.
    if path.name == "mbox" or path.suffix == ".emlx":
        path = next((above for above in path.parents if above.suffix == ".mbox"), path)
    elif not is_mbox:
        path = path.parent.parent if path.parent.name in ("cur", "new") else path.parent
    return fold(path.name).removesuffix(".mbox").removesuffix(".mbx").rpartition(".")[2]


def _first_bytes(file: BinaryIO) -> bytes:
    return _PREAMBLE.sub(b"", file.read(MAX_HEADER_BYTES), count=1)


def _message_heads(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Yield the line number and the header bytes of each message in an mbox."""
    buffer, line, position, ended = b"\n" + file.read(3).removeprefix(b"\xef\xbb\xbf"), 0, 0, False
    while not ended:
        more = file.read(_CHUNK_BYTES)
        buffer, ended = buffer + more, not more
        # Unless this is the end, leave room for the headers of a message that begins here.
        safe = len(buffer) if ended else len(buffer) - MAX_HEADER_BYTES
        counted = 0
        while 0 <= (found := buffer.find(b"\nFrom ", position)) < safe:
            position = found + 1
            if _ENVELOPE.match(buffer, position):
                line += buffer.count(b"\n", counted, position)
                counted, limit = position, position + MAX_HEADER_BYTES
                blank = _BLANK_LINE.search(buffer, position, limit)
                yield line, buffer[position : blank.start() if blank else limit]
        kept = max(safe, position, 0)
        line += buffer.count(b"\n", counted, kept)
        buffer, position = buffer[kept:], 0


def folder_use(name: str) -> str:
    """Return "drafts", "spam" or "sent" if a folder's name says so, and otherwise ""."""
    uses = {"drafts": _DRAFTS, "spam": _SPAM, "sent": _SENT}
    return next((use for use, names in uses.items() if fold(name) in names), "")


def read_message(
    block: bytes, folder: str, options: Options, stored_at: datetime | None = None
) -> Record:
    """Return a `Mail` for a message's headers, or a `Skipped` that says why it is left out.

    `stored_at` is an IMAP server's date for the message, used in place of an mbox envelope's.
    """
    data, warnings = _headers(block), []
    try:
        # Headers are UTF-8 by RFC 6532, but older programs wrote others.
        text = decode(data, "utf-8" if is_mostly_utf8(data) else None)[0]
    except InvalidInput as error:
        # Its addresses and its date are ASCII, so the message still counts.
        text = decode(data, options.encoding or "utf-8")[0]
        warnings = [] if options.encoding else [f"its headers: {error}"]
    headers: dict[str, str] = {}
    for name, value in _HEADER.findall(text):
        name = name.lower()
        # Only the last hop matters.
        if name not in HEADERS or (name == "received" and name in headers):
            continue
        value = " ".join(value.split())
        if name in ("to", "cc") and name in headers:
            headers[name] += f", {value}"
        headers.setdefault(name, value)
    subject = _decode_words(headers.get("subject", ""))[:1000]
    senders = _parties(headers.get("from", ""))
    gmail_labels = _decode_words(headers.get("x-gmail-labels", "")).split(",")
    labels = {folder, *(fold(label).strip() for label in gmail_labels)}
    if reason := _not_a_conversation(headers, subject, labels):
        return Skipped(reason=reason)
    if not senders:
        return Skipped(reason="no sender's address")
    if is_machine(senders[0].address):
        return Skipped(reason="from a no-reply address")
    envelope = text.partition("\n")[0] if text.startswith("From ") else ""
    sent = _sent_at(headers, envelope, stored_at)
    if sent is None or sent > options.now + timedelta(days=1):
        return Skipped(reason="no believable date")
    recipients = _parties(headers.get("to", "")) + _parties(headers.get("cc", ""))
    identity = headers.get("message-id") or f"{senders[0].address} {sent} {subject}"
    key = hashlib.blake2b(identity.encode(), digest_size=12).hexdigest()
    at = format_utc(min(sent, options.now))
    return Mail(
        key=key,
        occurred_at=at,
        subject=subject,
        sender=senders[0],
        recipients=recipients,
        is_in_sent=bool(labels & _SENT),
        warnings=warnings,
    )


def is_machine(address: str) -> bool:
    """Return whether an address looks automated, such as no-reply@ or an unsubscribe address."""
    return bool(_MACHINE.match(address))


def _not_a_conversation(headers: dict[str, str], subject: str, labels: set[str]) -> str | None:
    """Return the reason to skip a draft, spam or automated message, or None."""
    precedence = headers.get("precedence", "").lower()
    if labels & _DRAFTS or headers.get("x-unsent") == "1" or headers.keys() & _DRAFT_HEADERS:
        return "a draft"
    if labels & _SPAM or headers.get("x-spam-flag", "").lower() == "yes":
        return "spam"
    if (
        not headers.get("auto-submitted", "no").lower().startswith("no")
        or headers.keys() & _AUTOMATIC_HEADERS
        or precedence == "auto_reply"
        or "multipart/report" in headers.get("content-type", "").lower()
        or "calendar-notification@" in headers.get("sender", "")
        or _AUTOMATIC_SUBJECT.match(fold(subject))
    ):
        return "an automatic message"
    if _LIST_COMMAND.fullmatch(fold(subject)):
        return "a request to leave a mailing list"
    if precedence in ("bulk", "list", "junk") or headers.keys() & _BULK_HEADERS:
        return "a newsletter or mailing list"
    return None


def _sent_at(headers: dict[str, str], envelope: str, stored_at: datetime | None) -> datetime | None:
    """Return the Date header, or the arrival time if the sender's clock is clearly wrong."""
    arrived = _date(headers.get("received", "").rpartition(";")[2])
    stamped = not arrived and _ENVELOPE_TIME.search(envelope)
    # Git writes one made-up date on every envelope, and other programs write 1970.
    if stamped and not re.search(r"Sep 17 00:00:00 2001| 19[67]\d\b", envelope):
        month, day, clock, zone, year = stamped.groups()
        arrived = _date(f"{day} {month} {year} {clock} {zone or '+0000'}")
    if not arrived and stored_at and stored_at.year >= 1980:
        arrived = stored_at
    claimed = _date(headers.get("date", ""))
    if claimed and arrived and (claimed > arrived + timedelta(days=1) or claimed.year < 1980):
        return arrived
    return claimed or arrived


def _date(text: str) -> datetime | None:
    # Obsolete mail may have comments and spaces inside the time.
    tidy = " ".join(_COMMENT.sub(" ", text[:200]).split()).replace(" :", ":").replace(": ", ":")
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(tidy)
        if moment.year in YEARS:
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _parties(header: str) -> list[Party]:
    # A mailbox names the same few people over and over.
    return list(_cached_parties(header) if len(header) < 500 else _read_parties(header))


def _read_parties(header: str) -> list[Party]:
    try:
        pairs = getaddresses([header])
    except RecursionError:
        pairs = []
    # Names are decoded only after splitting, as an encoded one may hold a comma.
    parties = [
        Party(found, _decode_words(name)) for name, text in pairs for found in addresses_in(text)
    ]
    return parties or [Party(address) for address in addresses_in(header)]


_cached_parties = lru_cache(maxsize=4096)(_read_parties)


def _decode_words(text: str) -> str:
    """Return a header's text, with its RFC 2047 encoded words decoded."""
    if text.isascii() and text.isprintable() and "=?" not in text:
        return " ".join(text.split())

    def decoded(match: re.Match[str]) -> str:
        try:
            return "".join(
                data.decode(charset or "ascii", "replace") if isinstance(data, bytes) else data
                for data, charset in decode_header(match[0])
            )
        except (LookupError, ValueError, HeaderParseError):
            return match[0]

    word = r"=\?[^?\s]+\?[BbQq]\?[^?]*\?="
    return " ".join(clean(to_jsonable(re.sub(rf"{word}(?:\s+{word})*", decoded, text))).split())


# All mail files are one import, so that Sent shows which senders in Inbox are contacts. Mail
# programs give their files any name, so `claims` looks at the contents.
READER = Reader("mbox or .eml", recognise, ("*.mbox", "*.eml"), claims=_is_mail, joins=True)
