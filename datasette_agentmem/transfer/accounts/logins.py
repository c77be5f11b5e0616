"""Each account's login: its URL, its user name and where its password comes from.

Logins are kept in their own private file, and never in a database, export or backup. So no HTTP
request or imported file can set a command to run or redirect a password.
"""

import fcntl
import json
import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from ...core.errors import InvalidInput, StorageError
from ...core.storage.files import atomic_write
from ...core.storage.store import Store
from ...formats.values import addresses_in

FILE_NAME = "accounts.json"
COMMAND_SECONDS = 60


@dataclass(frozen=True, repr=False)
class Login:
    url: str
    user: str = ""
    #: At most one of these four is set.
    password: str = ""
    password_variable: str = ""
    password_command: str = ""
    token_command: str = ""
    #: The owner's own addresses, as given with --me.
    own_emails: list[str] = field(default_factory=list)

    @property
    def has_secret(self) -> bool:
        return any(
            (self.password, self.password_variable, self.password_command, self.token_command)
        )

    def secret(self) -> str:
        """Return the current password or token, or "" for an account that needs none."""
        if self.token_command:
            return _output(self.token_command, "token")
        if self.password_command:
            return _output(self.password_command, "password")
        if self.password_variable and not os.environ.get(self.password_variable):
            raise InvalidInput(
                "The environment variable for the password is not set.",
                hint="Set the variable that --password-variable names, for the server too.",
            )
        return os.environ[self.password_variable] if self.password_variable else self.password


def _output(command: str, what: str) -> str:
    """Run a command and return its first line. Errors quote neither, as both may be secret."""
    try:
        done = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        problem = f"took more than {COMMAND_SECONDS} seconds"
    else:
        line = done.stdout.decode(errors="replace").partition("\n")[0].rstrip("\r")
        if line and not done.returncode:
            return line
        problem = f"ended with status {done.returncode}" if done.returncode else "printed nothing"
    raise InvalidInput(
        f"The {what} command {problem}.",
        hint="Run it yourself to see why. It must work without a terminal.",
    )


def read_logins(store: Store) -> dict[str, Login]:
    """Return the logins by account key."""
    path = store.home / FILE_NAME
    try:
        return {key: Login(**fields) for key, fields in json.loads(path.read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError, AttributeError):
        raise StorageError(
            f"{path} cannot be read.",
            hint="Check its permissions, or delete it and add the accounts again.",
        ) from None


@contextmanager
def editing_logins(store: Store) -> Iterator[dict[str, Login]]:
    """Yield the logins under an exclusive lock, and save them if the block succeeds."""
    with store.lock_path("logins").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        logins = read_logins(store)
        yield logins
        with atomic_write(store.home / FILE_NAME) as draft:
            draft.write_text(json.dumps({k: asdict(v) for k, v in logins.items()}, indent=2))


def own_addresses(store: Store, logins: Iterable[Login]) -> frozenset[str]:
    """Return the owner's email addresses, from the settings, --me and the accounts' user names."""
    given = (one for login in logins for one in (login.user, *login.own_emails))
    found = (address for text in given for address in addresses_in(text))
    return frozenset(one.strip().lower() for one in (*store.settings.owner_emails, *found))


def require_own_addresses(store: Store, logins: Iterable[Login]) -> None:
    if not own_addresses(store, logins):
        raise InvalidInput(
            "This account needs your own addresses, to tell you from the people you talk to.",
            hint=f'Put owner_emails = ["you@example.com"] in {store.config_path}, '
            "or add the account with --me ADDRESS.",
        )
