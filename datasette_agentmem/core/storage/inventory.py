"""Tracking which databases a home should have, to notice one that is deleted or emptied.

SQLite silently recreates a missing file. The list cannot be kept in a database, because that
database might be the one that is lost. So each database has an empty, hidden marker file in the
home.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LOSS_HINT = (
    "`agentmem restore BACKUP` brings back the home, or with `--only FILE` one scratch file. "
    "To go on without it, run `agentmem doctor --accept-loss`."
)

_KNOWN, _LOST = ".known", ".lost"


@contextmanager
def opening(home: Path, path: Path) -> Iterator[None]:
    """Wrap the opening of a database, and record a loss before SQLite recreates the file."""
    name = str(path.relative_to(home))
    is_known = _marker(home, name, _KNOWN).exists()
    if is_known and _is_gone(path):
        _mark(home, name, _LOST)
    yield
    if not is_known and not _is_gone(path):
        expect(home, name)


def expect(home: Path, name: str) -> None:
    _mark(home, name, _KNOWN)


def take(home: Path, names: list[str]) -> None:
    """Expect these databases from now on, though nothing may have opened them yet."""
    for name in set(names).difference(_marked(home, _KNOWN)):
        if not _is_gone(home / name):
            expect(home, name)


def forget(home: Path, name: str) -> None:
    for state in (_KNOWN, _LOST):
        _marker(home, name, state).unlink(missing_ok=True)


def reset(home: Path, names: list[str]) -> None:
    """Expect these databases, and no others."""
    for name in (*_marked(home, _KNOWN), *_marked(home, _LOST)):
        forget(home, name)
    for name in names:
        expect(home, name)


def losses(home: Path) -> dict[str, str]:
    """Map the name of each lost database to a sentence that describes the loss."""
    found = {
        name: f"{name} was deleted or emptied, and a new one has taken its place"
        for name in _marked(home, _LOST)
    }
    return found | {
        name: f"{name} has been deleted or emptied"
        for name in _marked(home, _KNOWN)
        if _is_gone(home / name)
    }


def _is_gone(path: Path) -> bool:
    try:
        return not path.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return True


def _marker(home: Path, name: str, state: str) -> Path:
    return home / f".{name.replace('/', '+')}{state}"


def _marked(home: Path, state: str) -> list[str]:
    return sorted(path.stem[1:].replace("+", "/") for path in home.glob(f".*.db{state}"))


def _mark(home: Path, name: str, state: str) -> None:
    # A full disk must not stop a read.
    with suppress(OSError):
        _marker(home, name, state).touch(0o600)
