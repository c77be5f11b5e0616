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


class Ours:
    def __init__(self, folder: Path, job: dict) -> None:
        from datasette_agentmem import AgentMem

        self.folder, self.is_semantic = folder, job["model"] != "off"
        (folder / "config.toml").write_text(f'timezone = "UTC"\nsemantic_model = "{job["model"]}"')
        self.agent = AgentMem(folder)

    def add(self, session: str, message: Message) -> None:
        self.agent.add_messages(session, [message])

    def settle(self) -> None:
        """Vectors are made after the write, so that time is shared among the adds."""
        if self.is_semantic:
            command = [Path(sys.executable).with_name("agentmem"), "embed", "--home", self.folder]
            subprocess.run(command, check=True, capture_output=True)

    def search(self, question: str) -> list[str]:
        reply = self.agent.recall(question, limit=10)
        assert (reply.get("semantic") == "on") == self.is_semantic
        return [row["source"] for row in reply["rows"]]


class Mem0:
    def __init__(self, folder: Path, job: dict) -> None:
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "HF_HUB_OFFLINE": "1"}
        from mem0 import Memory

        self.template = job["template"]
        vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": 384, "on_disk": True}
        self.memory = Memory.from_config(
            {
                "embedder": {"provider": "huggingface", "config": {"model": job["model"]}},
                "vector_store": {"provider": "qdrant", "config": vectors},
                # It will not start without a model, though infer=False never calls one.
                "llm": {"config": {"api_key": "none", "openai_base_url": "http://unused.invalid"}},
            }
        )

    def add(self, session: str, message: Message) -> None:
        at = datetime.fromisoformat(message["occurred_at"])
        content = self.template.format(**message, day=f"{at.day} {at:%B %Y}")
        self.memory.add(
            [{"role": "user", "name": message["speaker"], "content": content}],
            user_id="owner",
            metadata={"source": message["source"], "session": session, "created_at": str(at)},
            infer=False,
        )

    def settle(self) -> None:
        """It makes each vector as it adds."""

    def search(self, question: str) -> list[str]:
        found = self.memory.search(question, top_k=10, filters={"user_id": "owner"}, threshold=0)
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
