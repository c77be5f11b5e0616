"""Recall at 10 on LoCoMo, through the public operations, beside stemmed BM25.

    python benchmarks/recall.py PATH/locomo.json [--semantic]

Each conversation is its own store. The figure is the mean share of a question's evidence turns
that are among the first ten rows. A fact counts for the turns that it cites.
"""

import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import locomo
from harness import BIN

from datasette_agentmem import AgentMem
from datasette_agentmem.core.text.english import STOP_WORDS
from datasette_agentmem.core.text.folding import fts_term, words

Search = Callable[[str], list[str]]


def ours(home: Path, conversation: locomo.Conversation, variant: str, model: str) -> Search:
    (home / "config.toml").write_text(f'timezone = "UTC"\nsemantic_model = "{model}"')
    agent = AgentMem(home)
    if variant == "messages":
        for session, messages in conversation.sessions.items():
            agent.add_messages(session, messages)
    else:
        agent.batch([{"operation": "memory.remember", "args": f} for f in conversation.facts])
    if model != "off":
        subprocess.run([BIN / "agentmem", "embed", "--home", home], check=True, capture_output=True)
        assert agent.recall("anything")["semantic"] == "on"
    return lambda question: [row["source"] or "" for row in agent.recall(question)["rows"]]


def bm25(conversation: locomo.Conversation, variant: str) -> Search:
    """Porter stemming, stop words dropped, any word. A message is indexed with its speaker."""
    rows = conversation.facts
    if variant == "messages":
        rows = [message for messages in conversation.sessions.values() for message in messages]
    db = sqlite3.connect(":memory:")
    db.execute("create virtual table t using fts5 (text, source unindexed, tokenize = porter)")
    texts = [(f"{row.get('speaker', '')} {row['text']}", row["source"]) for row in rows]
    db.executemany("insert into t values (?, ?)", texts)

    def search(question: str) -> list[str]:
        match = " OR ".join(fts_term(word) for word in words(question) if word not in STOP_WORDS)
        sql = "select source from t where t match ? order by bm25(t) limit 10"
        return [source for (source,) in db.execute(sql, [match])]

    return search


def download(folder: Path) -> str:
    subprocess.run([BIN / "agentmem", "embed", "--home", folder], check=True, capture_output=True)
    return str(next((folder / "models").iterdir()))


def main(path: Path, semantic: bool) -> None:
    conversations = locomo.read(path)
    with tempfile.TemporaryDirectory() as folder:
        models = {"words only": "off"} | ({"semantic": download(Path(folder))} if semantic else {})
        for variant in ("messages", "facts"):
            for name in ("stemmed BM25", *models):
                shares = defaultdict(list)
                for conversation in conversations:
                    home = Path(tempfile.mkdtemp(dir=folder))
                    search = (
                        ours(home, conversation, variant, models[name])
                        if name in models
                        else bm25(conversation, variant)
                    )
                    for question, category, evidence in conversation.questions:
                        found = locomo.turns_in(" ".join(search(question)))
                        shares[category].append(100 * len(evidence & found) / len(evidence))
                every = [share for category in shares.values() for share in category]
                each = "  ".join(f"{c}: {statistics.mean(shares[c]):.1f}" for c in sorted(shares))
                figure = f"{statistics.mean(every):.1f} on {len(every)} questions"
                print(f"{variant:<9}{name:<14}{figure}   by category  {each}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), "--semantic" in sys.argv)
