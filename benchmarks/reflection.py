"""Gathering for reflection costs time for the new messages, and not for the old ones."""

import random
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from harness import compare, report

from datasette_agentmem import AgentMem


def store(home: Path, old: int, new: int) -> Callable[[], object]:
    """A way to gather `new` messages, after `old` ones and beside 500 facts."""
    chance, words = random.Random(1), [f"w{n}" for n in range(5000)]

    def sentences(count: int) -> list[str]:
        weights = [1 / rank for rank in range(1, 5001)]
        drawn = chance.choices(words, weights, k=12 * count)
        return [" ".join(drawn[start : start + 12]) for start in range(0, len(drawn), 12)]

    agent = AgentMem(home)
    agent.batch([{"operation": "memory.remember", "args": {"text": t}} for t in sentences(500)])
    for start in range(0, old, 1000):
        agent.add_messages(f"old {start}", [{"text": text} for text in sentences(1000)])
    with closing(sqlite3.connect(home / "agentmem.db")) as db, db:
        db.execute("insert into _reflection_cursors select '', max(id), 0 from memories")
    agent.add_messages("new", [{"text": text} for text in sentences(new)])

    def gather() -> None:
        found = agent.call("reflection.gather", max_chars=200_000)["sources"]
        assert sum(source["origin"] == "person" for source in found) == new

    return gather


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sizes = [(100_000, 20), (1000, 20), (1000, 200)]
        large, small, more = compare(*(store(Path(name, str(size)), *size) for size in sizes))
        report("20 new after 100,000 / after 1,000", large, small, at_most=1.5)
        report("200 new / 20 new", more, small, at_most=10)
