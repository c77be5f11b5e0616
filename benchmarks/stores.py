"""Reading a set of memories and questions, from a path that you give.

A file is LoCoMo's, or a JSON list of stores. A store has `memories`, each with `id` and `text`,
and for a message `speaker`, `session` and `at`. It has `questions`, each with `text` and
`evidence`: a list of pieces, each a list of ids of which any one counts. A question with no
evidence is not asked.
"""

import json
import statistics
from dataclasses import dataclass, field
from pathlib import Path

import locomo


@dataclass
class Store:
    questions: list[tuple[str, list[set[str]]]]
    #: Arguments for memory.add_messages and memory.remember. `source` has the ids.
    sessions: dict[str, list[dict[str, str]]] = field(default_factory=dict)
    facts: list[dict[str, str]] = field(default_factory=list)

    def texts(self) -> list[tuple[str, str]]:
        """Each text, with its speaker if it has one, and its source."""
        rows = [*self.facts, *(turn for turns in self.sessions.values() for turn in turns)]
        return [(f"{row.get('speaker', '')} {row['text']}".strip(), row["source"]) for row in rows]


def share_found(evidence: list[set[str]], sources: list[str]) -> float:
    """Return the share of a question's pieces of evidence that these rows' sources cover."""
    found = set(" ".join(sources).split())
    return statistics.mean(bool(found & piece) for piece in evidence)


def read(path: Path) -> dict[str, list[Store]]:
    """By title. LoCoMo gives two sets: its turns, and the facts that its authors drew from them."""
    samples = json.loads(path.read_text(encoding="utf-8"))
    if "conversation" not in samples[0]:
        return {path.stem: [_store(sample) for sample in samples]}
    turns, facts = [], []
    for talk in locomo.read(path):
        questions = [(text, [{turn} for turn in cited]) for text, _, cited in talk.questions]
        turns.append(Store(questions, sessions=talk.sessions))
        facts.append(Store(questions, facts=talk.facts))
    return {"LoCoMo turns": turns, "LoCoMo facts": facts}


def _store(sample: dict) -> Store:
    answered = (question for question in sample["questions"] if question["evidence"])
    store = Store([(one["text"], [set(piece) for piece in one["evidence"]]) for one in answered])
    for memory in sample["memories"]:
        row = {"text": memory["text"], "source": memory["id"], "occurred_at": memory.get("at")}
        if "speaker" in memory:
            turns = store.sessions.setdefault(memory["session"], [])
            turns.append(row | {"speaker": memory["speaker"]})
        else:
            store.facts.append(row)
    return store
