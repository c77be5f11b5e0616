"""Search and remember at 10,000 and 100,000 memories, beside one FTS5 query that ORs every word.

    python benchmarks/search.py [PATH/locomo.json]

With LoCoMo, the texts are its turns and observations, repeated, and the questions are its own.
Without it, both are drawn from a Zipf vocabulary. One memory in ten is a fact.
"""

import itertools
import random
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import locomo
from harness import compare, report

from datasette_agentmem import AgentMem
from datasette_agentmem.core.text.folding import fts_term, words

COMMONEST = "the a to and i of is it in that you for was my what did with on when we".split()
# The peak is read from /proc, because the one in rusage is inherited from the parent.
ASKING = """
import re, sys, time
from datasette_agentmem import AgentMem
agent, times = AgentMem(sys.argv[1]), []
agent.call("whoami")
for question in sys.argv[2:]:
    start = time.process_time()
    agent.recall(question)
    times.append(1000 * (time.process_time() - start))
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
print(times[0], sum(times[1:]) / len(times[1:]), peak / 1024)
"""
Corpus = tuple[Iterator[dict[str, str]], Iterator[str], list[str]]


def synthetic() -> Corpus:
    chance = random.Random(1)
    made_up = ("".join(chance.choices("bdfgklmnprtvz", k=6)) + "o" for _ in range(30_000))
    vocabulary = [*COMMONEST, *made_up]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def text(length: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=weights, k=length))

    turns = ({"speaker": "user", "text": text(chance.randint(5, 35))} for _ in itertools.count())
    facts = (text(10) for _ in itertools.count())
    return turns, facts, [f"what did the {text(5)}?" for _ in range(60)]


def repeated(path: Path) -> Corpus:
    talks = locomo.read(path)
    said = [turn for talk in talks for turns in talk.sessions.values() for turn in turns]
    facts = itertools.cycle(fact["text"] for talk in talks for fact in talk.facts)
    questions = [question for talk in talks for question, _, _ in talk.questions]
    numbered = (f"{fact} ({number})" for number, fact in enumerate(facts))
    return itertools.cycle(said), numbered, random.Random(1).sample(questions, 60)


def build(home: Path, size: int, corpus: Corpus) -> AgentMem:
    (home / "config.toml").write_text('semantic_model = "off"')
    agent, (turns, facts, _) = AgentMem(home), corpus
    for thousand in range(size // 1000):
        calls = [
            {
                "operation": "memory.add_messages",
                "args": {
                    "session": f"{thousand}.{n}",
                    "messages": list(itertools.islice(turns, 30)),
                },
            }
            for n in range(30)
        ]
        remembered = itertools.islice(facts, 100)
        agent.batch(
            calls + [{"operation": "memory.remember", "args": {"text": f}} for f in remembered]
        )
    return agent


def each(search: Callable[[str], object], questions: list[str]) -> Callable[[], None]:
    def run() -> None:
        for question in questions:
            search(question)

    return run


def in_process(home: Path, questions: list[str]) -> None:
    """The CPU time of a search, and the peak memory of a process that does nothing else."""
    done = subprocess.run(
        [sys.executable, "-c", ASKING, home, *questions], capture_output=True, text=True, check=True
    )
    first, later, megabytes = map(float, done.stdout.split())
    print(
        f"CPU of a search at 100,000: {later:.1f} ms (target <= 25), and the first {first:.0f} ms"
    )
    print(f"Peak memory at 100,000: {megabytes:.0f} MB (target < 80)")


def main(corpus: Corpus) -> None:
    _, facts, questions = corpus
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small, large = build(Path(first), 10_000, corpus), build(Path(second), 100_000, corpus)
        db = sqlite3.connect(Path(second) / "agentmem.db")

        def every_word(question: str) -> object:
            sql = "select rowid, text from memories_fts(?) order by bm25(memories_fts) limit 10"
            return db.execute(sql, [" OR ".join(map(fts_term, words(question)))]).fetchall()

        searches = (each(search, questions) for search in (small.recall, large.recall, every_word))
        in_small, in_large, plain = (t / len(questions) for t in compare(*searches, rounds=3))
        report("search at 100,000 / every word ORed", in_large, plain, at_least=15)
        report("search at 100,000 / at 10,000", in_large, in_small, at_most=4)
        in_process(Path(second), questions)
        times = compare(*(lambda a=a: a.remember(next(facts)) for a in (large, small)), seconds=0.2)
        report("remember at 100,000 / at 10,000", *times, at_most=2)


if __name__ == "__main__":
    main(repeated(Path(sys.argv[1])) if len(sys.argv) > 1 else synthetic())
