"""What IMAP and HTTP connections share: a timeout, log suppression and secret-free errors."""

import logging
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ...core.errors import AgentMemError, Unauthenticated, Unavailable

TIMEOUT_SECONDS = 60

_RETRY = "Nothing is lost: the next sync continues from where this one stopped."
#: These loggers record each URL, redirect and command, which may contain secrets.
_LIBRARY_LOGGERS = ("httpx", "httpcore.http11", "imapclient.imaplib")
_is_suppressed = ContextVar("is_suppressed", default=False)


def _may_log(record: logging.LogRecord) -> bool:
    return not _is_suppressed.get()


@contextmanager
def without_library_logs() -> Iterator[None]:
    """Suppress the network libraries' log records, in this thread only."""
    for name in _LIBRARY_LOGGERS:
        logging.getLogger(name).addFilter(_may_log)
    token = _is_suppressed.set(True)
    try:
        yield
    finally:
        _is_suppressed.reset(token)


def refused_login(host: str, *, is_token: bool) -> AgentMemError:
    """Return the error for a failed login. It omits the server's reply, which may echo a secret."""
    if is_token:
        return Unauthenticated(
            f"{host} refused the user name or the token.",
            hint="Check that the command prints a current access token, with the right scope.",
        )
    return Unauthenticated(
        f"{host} refused the user name or the password.",
        hint="Most providers need an app password. Add the account again to give a new one.",
    )


def lost_connection(host: str, error: BaseException) -> AgentMemError:
    """Return our error for a network failure, whichever library wrapped it."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return Unavailable(
                f"The certificate of {host} is not trusted: {cause.verify_message.rstrip('.')}.",
                hint="Check the host's name. For a private CA, set $SSL_CERT_FILE.",
            )
        if isinstance(cause, ssl.SSLError) and cause.reason and "EOF" not in cause.reason:
            return Unavailable(
                f"No encrypted connection to {host} could be made ({cause.reason}).",
                hint="Check the URL's scheme and port.",
            )
        if isinstance(cause, TimeoutError):
            return Unavailable(f"{host} timed out.", hint=_RETRY)
        if isinstance(cause, socket.gaierror):
            return Unavailable(f"{host} was not found.", hint="Check its name, and the network.")
        if isinstance(cause, ConnectionRefusedError):
            return Unavailable(f"{host} refused the connection.", hint="Check the host and port.")
        cause = cause.__cause__ or cause.__context__
    return Unavailable(f"The connection to {host} failed or was dropped.", hint=_RETRY)
