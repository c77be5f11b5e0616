"""One memory system's side of peers.py. It runs in that system's own environment.

contender.py SYSTEM FOLDER fill|first, with a job as JSON on standard input.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

Message = dict[str, str]
OWNER = {"user_id": "owner"}


class Ours:
    def __init__(self, folder: Path, job: dict) -> None:
        from datasette_agentmem import AgentMem

        self.folder, self.is_semantic = folder, job["model"] != "off"
        (folder / "config.toml").write_text(f'timezone = "UTC"\nsemantic_model = "{job["model"]}"')
        self.agent = AgentMem(folder)

    def add(self, session: str, message: Message) -> None:
        self.agent.add_messages(session, [message])

    def remember(self, fact: Message) -> None:
        self.agent.call("memory.remember", **fact)

    def settle(self) -> None:
        """Vectors are made after the write, so that time is shared among the adds."""
        if self.is_semantic:
            command = [Path(sys.executable).with_name("agentmem"), "embed", "--home", self.folder]
            subprocess.run(command, check=True, capture_output=True)

    def search(self, question: str) -> list[str]:
        reply = self.agent.recall(question, limit=10)
        assert (reply.get("semantic") == "on") == self.is_semantic
        return [row["source"] or "" for row in reply["rows"]]


class Mem0:
    def __init__(self, folder: Path, job: dict) -> None:
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "HF_HUB_OFFLINE": "1"}
        from mem0 import Memory

        vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": 384, "on_disk": True}
        self.memory = Memory.from_config(
            {
                "embedder": {"provider": "huggingface", "config": {"model": job["model"]}},
                "vector_store": {"provider": "qdrant", "config": vectors},
                # It will not start without a model, though infer=False never calls one.
                "llm": {"config": {"api_key": "none", "openai_base_url": "http://unused.invalid"}},
            }
        )
        self.is_dated, self.is_hybrid = job["dated"], job["hybrid"]
        if self.is_hybrid:
            from fastembed import SparseTextEmbedding
            from spacy.lang.en import STOP_WORDS

            # The BM25 model is only a list of stop words. Using spaCy's saves a download.
            self.memory.vector_store._bm25_encoder = SparseTextEmbedding(
                "Qdrant/bm25", specific_model_path=str(folder), stopwords=STOP_WORDS
            )

    def add(self, session: str, message: Message) -> None:
        self.remember(message | {"text": f"{message['speaker']}: {message['text']}"})

    def remember(self, fact: Message) -> None:
        text = fact["text"]
        if self.is_dated and fact["occurred_at"]:
            at = datetime.fromisoformat(fact["occurred_at"])
            text = f"[{at.day} {at:%B %Y}] {text}"
        (added,) = self.memory.add(
            [{"role": "user", "content": text}],
            **OWNER,
            metadata={"source": fact["source"]},
            infer=False,
        )["results"]
        if self.is_hybrid:
            # With infer=False it links no entities, so call the method that its update() uses.
            self.memory._link_entities_for_memory(added["id"], text, OWNER)
        self.latest = text

    def settle(self) -> None:
        """Check that hybrid search is on, since mem0 silently goes without it if it fails."""
        if self.is_hybrid:
            from mem0.utils.lemmatization import lemmatize_for_bm25

            assert self.memory.vector_store.keyword_search(lemmatize_for_bm25(self.latest))
            assert self.memory.entity_store.list(filters=OWNER, top_k=1)[0]

    def search(self, question: str) -> list[str]:
        found = self.memory.search(question, top_k=10, filters=OWNER, threshold=0)
        return [row["metadata"]["source"] for row in found["results"]]


def spent(work: Callable[[], object]) -> dict[str, float]:
    """Seconds by the clock, and of CPU in every thread and child process."""
    cpu, start = sum(os.times()[:4]), time.perf_counter()
    work()
    return {"wall": time.perf_counter() - start, "cpu": sum(os.times()[:4]) - cpu}


def fill_and_ask(system: Ours | Mem0, job: dict) -> dict:
    def fill() -> None:
        for session, messages in job["sessions"].items():
            for message in messages:
                system.add(session, message)
        for fact in job["facts"]:
            system.remember(fact)
        system.settle()

    found: list[list[str]] = []
    adding = spent(fill)
    # Loading the model belongs to the start-up time.
    system.search("hello")
    searching = spent(lambda: found.extend(map(system.search, job["questions"])))
    return {"add": adding, "search": searching, "found": found, "megabytes": peak_megabytes()}


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 1024)


def main(name: str, folder: str, step: str) -> None:
    job = json.load(sys.stdin)
    system = {"ours": Ours, "mem0": Mem0}[name](Path(folder), job)
    result = fill_and_ask(system, job) if step == "fill" else system.search(job["questions"][0])
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
