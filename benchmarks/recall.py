"""Recall through the public operations, beside stemmed BM25 and plain MiniLM.

    python benchmarks/recall.py FILE... [--semantic]

A file is LoCoMo's, or a list of stores in the shape that stores.py describes. The figure is the
mean share of a question's pieces of evidence that are among the first rows. With --semantic, the
model is downloaded, and it is measured alone and as part of our search.
"""

import sqlite3
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import stores
from harness import BIN

from datasette_agentmem import AgentMem
from datasette_agentmem.core.text.english import STOP_WORDS
from datasette_agentmem.core.text.folding import fts_term, words

DEPTHS = (3, 10)
#: Gives the sources of the first ten rows for a question.
Search = Callable[[str], list[str]]


def ours(folder: Path, model: str, store: stores.Store) -> Search:
    home = Path(tempfile.mkdtemp(dir=folder))
    (home / "config.toml").write_text(f'timezone = "UTC"\nsemantic_model = "{model}"')
    agent = AgentMem(home)
    for session, messages in store.sessions.items():
        agent.add_messages(session, messages)
    for start in range(0, len(store.facts), 500):
        facts = store.facts[start : start + 500]
        agent.batch([{"operation": "memory.remember", "args": fact} for fact in facts])
    if model != "off":
        subprocess.run([BIN / "agentmem", "embed", "--home", home], check=True, capture_output=True)
        assert agent.recall("anything")["semantic"] == "on"
    return lambda question: [row["source"] or "" for row in agent.recall(question)["rows"]]


def bm25(store: stores.Store) -> Search:
    """Porter stemming, English stop words dropped, any word."""
    db = sqlite3.connect(":memory:")
    db.execute("create virtual table t using fts5 (text, source unindexed, tokenize = porter)")
    db.executemany("insert into t values (?, ?)", store.texts())

    def search(question: str) -> list[str]:
        # As they are written: SQLite folds fewer letters than we do.
        asked = [word for word in question.lower().split() if set(words(word)) - STOP_WORDS]
        parts = (part for word in asked for part in word.replace("’", "'").split("'"))
        match = " OR ".join(fts_term(part) for part in parts if set(words(part)) - STOP_WORDS)
        sql = "select source from t where t match ? order by bm25(t) limit 10"
        return [source for (source,) in db.execute(sql, [match or '""'])]

    return search


def model_alone(folder: Path, store: stores.Store) -> Search:
    import numpy as np

    from datasette_agentmem.memory.semantic import MODEL_FILES
    from datasette_agentmem.memory.semantic.model import Model, as_matrix

    model, rows = Model(folder / MODEL_FILES[0], folder / "tokenizer.json"), store.texts()
    vectors = as_matrix([model.embed(text) for text, _ in rows]).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def search(question: str) -> list[str]:
        cosines = vectors @ as_matrix([model.embed(question)])[0]
        return [rows[place][1] for place in np.argsort(-cosines)[:10]]

    return search


def download(folder: Path) -> Path:
    subprocess.run([BIN / "agentmem", "embed", "--home", folder], check=True, capture_output=True)
    return next((folder / "models").iterdir())


def measure(system: Callable[[stores.Store], Search], every: list[stores.Store]) -> str:
    shares: dict[int, list[float]] = {depth: [] for depth in DEPTHS}
    for store in every:
        search = system(store)
        for question, evidence in store.questions:
            sources = search(question)
            for depth in DEPTHS:
                shares[depth].append(stores.share_found(evidence, sources[:depth]))
    figures = (f"at {depth}: {100 * statistics.mean(shares[depth]):5.1f}" for depth in DEPTHS)
    return f"{'   '.join(figures)}   on {len(shares[DEPTHS[0]])} questions"


def main(paths: list[Path], semantic: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        systems = {"stemmed BM25": bm25, "ours": partial(ours, folder, "off")}
        if semantic:
            model = download(folder)
            systems["MiniLM alone"] = partial(model_alone, model)
            systems["ours [semantic]"] = partial(ours, folder, str(model))
        for path in paths:
            for title, every in stores.read(path).items():
                for label, system in systems.items():
                    print(f"{title:<16}{label:<17}{measure(system, every)}", flush=True)


if __name__ == "__main__":
    if not (files := [Path(name) for name in sys.argv[1:] if name != "--semantic"]):
        sys.exit(__doc__)
    main(files, "--semantic" in sys.argv)
