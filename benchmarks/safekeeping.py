"""The memory and time to back up, restore, export, import and check a large store."""

import filecmp
import sqlite3
import tempfile
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

from harness import fill, fill_memory, measured


def build(home: Path) -> None:
    """100,000 memories, 50,000 contacts and a million interactions."""
    fill(home, scale=10)
    fill_memory(home, 100_000)
    with closing(sqlite3.connect(home / "agentmem.db")) as db, db:
        db.execute("delete from api_calls where id > 100000")


def main(folder: Path) -> None:
    for home, *command in [
        ("home", "backup", folder / "backup.zip"),
        ("restored", "restore", folder / "backup.zip"),
        ("home", "doctor"),
        ("home", "export", folder / "first.json"),
        ("imported", "import", folder / "first.json"),
        ("imported", "export", folder / "second.json"),
    ]:
        seconds, megabytes = measured("--home", folder / home, *command)
        met = "met" if megabytes < 200 else "MISSED"
        print(
            f"{command[0]:<8} {seconds:6.1f} s {megabytes:4.0f} MB  (target < 200: {met})",
            flush=True,
        )
    assert filecmp.cmp(folder / "first.json", folder / "second.json", shallow=False)
    for name in ("home/agentmem.db", "backup.zip", "first.json"):
        print(f"{name}: {(folder / name).stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        # In another process: a child's peak memory starts from its parent's.
        builder = get_context("spawn").Process(target=build, args=(Path(name, "home"),))
        builder.start()
        builder.join()
        main(Path(name))
