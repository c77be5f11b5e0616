"""The home folder: its files, its settings and its clock."""

import os
import threading
import weakref
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from ..errors import StorageError, Unavailable
from ..text.times import Clock, system_clock
from . import locks
from .credentials import Credentials
from .database import Database, create_private
from .deferred_writes import DeferredWrites
from .files import bundled
from .pool import Pool
from .settings import TEMPLATE, Settings, read_settings
from .zones import adopt_zone

#: This file is in the home while a restore moves its files.
RESTORING = "restore-in-progress"

Home = str | os.PathLike[str] | None


def find_home(home: Home = None) -> Path:
    return Path(home or os.environ.get("AGENTMEM_HOME") or "~/.agentmem").expanduser().absolute()


class Store:
    """One home folder, created on first use. Safe to share between threads."""

    def __init__(self, home: Home = None, *, clock: Clock | None = None) -> None:
        self.home = find_home(home)
        self.path = self.home / "agentmem.db"
        self.config_path = self.home / "config.toml"
        self.settings = Settings()
        self.zone: tzinfo = UTC
        self.closed = threading.Event()
        self.deferred_writes = DeferredWrites()
        self._auth_pool = Pool(self.home / "auth.db", bundled("migrations") / "auth")
        self.credentials = Credentials(self._auth_pool)
        self._clock = clock or system_clock
        self._pool = Pool(self.path, bundled("migrations"))
        self._config_version: tuple[int, int] | None = None
        self._create_home()

    def now(self) -> datetime:
        moment = self._clock()
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

    def connect(self) -> AbstractContextManager[Database]:
        """A connection to the main file, which is migrated and in step with the settings."""
        return self._pool.borrow(self._follow_settings)

    def check_files(self) -> None:
        """Raise if a database file has been deleted or replaced.

        This is for code that uses Datasette's connections, since ours check for themselves.
        """
        self._pool.check_file()
        self._auth_pool.check_file()

    def url(self, path: str = "") -> str:
        """Build a link to the server, from `public_url` or the address where it last listened."""
        base = self.settings.public_url or self.credentials.server_url() or "http://127.0.0.1:8001"
        return f"{base.rstrip('/')}/{path}"

    def lock_path(self, name: str) -> Path:
        (self.home / "locks").mkdir(mode=0o700, exist_ok=True)
        return self.home / "locks" / name

    def close(self) -> None:
        self.closed.set()
        if self.deferred_writes:
            with suppress(StorageError), self._pool.borrow() as db:
                self.deferred_writes.save(db, now=True)
        self._pool.close()
        self.credentials.close()
        self._release()

    def _create_home(self) -> None:
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._hold_home()
            if not self.path.exists():
                # Only restrict the folder's permissions if nothing else is in it. Our own files are
                # private either way.
                if {entry.name for entry in self.home.iterdir()} <= {self.config_path.name}:
                    self.home.chmod(0o700)
                create_private(self.config_path, TEMPLATE)
                create_private(self.path)
        except OSError as error:
            raise StorageError(
                f"Cannot use {self.home} as the home folder: {error.strerror}.",
                hint="Choose a folder you can write to, with --home or $AGENTMEM_HOME.",
            ) from error

    def _hold_home(self) -> None:
        """Keep a restore from replacing the files while we have them."""
        if (held := locks.take(self.home, shared=True)) is None:
            raise Unavailable(f"{self.home} is being restored.", hint="Try again in a moment.")
        self._release = weakref.finalize(self, os.close, held)
        if (self.home / RESTORING).exists():
            self._release()
            raise StorageError(
                f"A restore into {self.home} was interrupted.",
                hint="Run `agentmem restore` again. What it replaced is in backups/.",
            )

    def _follow_settings(self, db: Database) -> None:
        try:
            status = self.config_path.stat()
            version = (status.st_mtime_ns, status.st_size)
        except FileNotFoundError:
            version = (0, 0)
        if version != self._config_version:
            self.settings = read_settings(self.config_path)
            self.zone = adopt_zone(db, self.settings.timezone)
            self._config_version = version
