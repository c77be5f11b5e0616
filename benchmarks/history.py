"""Importing 500 MB of transcripts, importing them again, and the time that the end hook takes."""

import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from harness import BIN, measured, report

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from transcripts import append, working_session


def main(folder: Path) -> None:
    chance, home = random.Random(1), folder / "home"
    for number in range(451):
        path = folder / f"projects/p{number % 9}/s{number}.jsonl"
        append(path, *working_session(chance, path.stem, 10**6 if number else 50 * 10**6))
    size = sum(path.stat().st_size for path in folder.rglob("*.jsonl"))
    first, megabytes = measured("--home", home, "import", folder / "projects")
    with closing(sqlite3.connect(home / "agentmem.db")) as db:
        counts = db.execute("select (select count(*) from messages), count(*) from api_calls")
        print("{:,.0f} MB, {:,} messages, {:,} calls".format(size / 1e6, *counts.fetchone()))
    print(f"{megabytes:.0f} MB of memory at most (target < 200)")
    second, _ = measured("--home", home, "import", folder / "projects")
    report("nothing new / the first import", second, first, at_most=0.02)

    start = time.perf_counter()
    subprocess.run(
        [BIN / "agentmem", "--home", home, "hook", "session-end"],
        input=json.dumps({"transcript_path": str(folder / "projects/p0/s0.jsonl")}).encode(),
        env=os.environ | {"XDG_STATE_HOME": str(folder / "state")},
        check=True,
    )
    print(
        f"The end hook, with a 50 MB transcript: {time.perf_counter() - start:.2f} s (target < 1)"
    )
    while any(folder.glob("state/*/*/*.todo")):
        time.sleep(0.2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
