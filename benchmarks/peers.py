"""Ours beside mem0 on LoCoMo's conversations, each installed in an environment of its own.

    python benchmarks/peers.py PATH/locomo.json

The environments are kept in build/peers. Each conversation is its own store, filled one message
a call, and the systems take turns. mem0 ranks by the text alone, so it runs three times: with
the speaker and date in its fields, then with the speaker in the text too, then with both.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import locomo

ROOT = Path(__file__).parent.parent
ENVIRONMENTS = ROOT / "build" / "peers"
PINNED = ("-c", str(ROOT / "constraints.txt"))
PACKAGES = {
    "default": (*PINNED, str(ROOT)),
    "semantic": (*PINNED, f"{ROOT}[semantic]"),
    "mem0": ("mem0ai==2.2.1", "sentence-transformers", "torch==2.13.0"),
}
DOWNLOAD = """
import huggingface_hub
skipped = ["onnx/*", "openvino/*", "*.bin", "*.h5", "*.ot"]
huggingface_hub.snapshot_download(
    "sentence-transformers/all-MiniLM-L6-v2", local_dir="model", ignore_patterns=skipped
)
"""


@dataclass
class Contender:
    label: str
    environment: Path
    system: str
    options: dict[str, str]

    def run(self, folder: str, step: str, job: dict) -> dict:
        python, script = self.environment / "bin/python", Path(__file__).with_name("contender.py")
        done = subprocess.run(
            [python, script, self.system, folder, step],
            input=json.dumps(job | self.options),
            # Waiting threads spin, which would count against mem0 as CPU time.
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])


def install(name: str) -> Path:
    folder = ENVIRONMENTS / name
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", *PACKAGES[name]], check=True)
    return folder


def contenders() -> list[Contender]:
    default, semantic, mem0 = map(install, PACKAGES)
    subprocess.run([semantic / "bin/agentmem", "embed", "--home", semantic / "home"], check=True)
    subprocess.run([mem0 / "bin/python", "-c", DOWNLOAD], cwd=mem0, check=True)
    ours, theirs = str(next((semantic / "home/models").iterdir())), str(mem0 / "model")
    templates = {
        "mem0, fields only": "{text}",
        "mem0, speaker in text": "{speaker}: {text}",
        "mem0, both in text": "[{day}] {speaker}: {text}",
    }
    return [
        Contender("ours", default, "ours", {"model": "off"}),
        Contender("ours [semantic]", semantic, "ours", {"model": ours}),
        *(
            Contender(label, mem0, "mem0", {"model": theirs, "template": template})
            for label, template in templates.items()
        ),
    ]


def measure(contender: Contender, conversation: locomo.Conversation) -> dict[str, list[float]]:
    """Samples of each figure. A time is repeated for each call that shared it."""
    questions = [question for question, _, _ in conversation.questions]
    calls = {"add": sum(map(len, conversation.sessions.values())), "search": len(questions)}
    with tempfile.TemporaryDirectory() as folder:
        job = {"sessions": conversation.sessions, "questions": questions}
        result = contender.run(folder, "fill", job)
        start = time.perf_counter()
        assert contender.run(folder, "first", {"questions": questions[:1]})
        samples = {"start-up s": [time.perf_counter() - start], "peak MB": [result["megabytes"]]}
    samples["recall at 10"] = [
        100 * len(evidence & set(found)) / len(evidence)
        for (_, _, evidence), found in zip(conversation.questions, result["found"], strict=True)
    ]
    for call, count in calls.items():
        for clock, seconds in result[call].items():
            samples[f"{call} {clock} ms"] = [1000 * seconds / count] * count
    return samples


def installed_megabytes(environment: Path) -> float:
    """Packages and the model, without the installer that every environment starts with."""
    files = (
        path
        for folder in ("lib", "model", "home/models")
        for path in (environment / folder).rglob("*")
        if path.is_file() and not {"pip", "setuptools"} & set(path.relative_to(environment).parts)
    )
    return sum(path.stat().st_size for path in files) / 2**20


def main(path: Path) -> None:
    conversations, everyone = locomo.read(path), contenders()
    samples = {contender.label: defaultdict(list) for contender in everyone}
    for conversation in conversations:
        for contender in everyone:
            for name, values in measure(contender, conversation).items():
                samples[contender.label][name] += values
    means = {}
    for contender in everyone:
        figures = {name: statistics.mean(all) for name, all in samples[contender.label].items()}
        means[contender.label] = figures | {
            "installed MB": installed_megabytes(contender.environment)
        }
    print(f"{'':<16}", *(f"{label:>22}" for label in means))
    for name in means["ours"]:
        print(f"{name:<16}", *(f"{figures[name]:22.2f}" for figures in means.values()))

    ours, peers = means["ours"], [means[one.label] for one in everyone if one.system == "mem0"]
    lead = ours["recall at 10"] - max(peer["recall at 10"] for peer in peers)
    print(f"Recall over mem0's best: {lead:.1f} points ({verdict(lead, 20)})")
    for name, target in (("search cpu ms", 8), ("add cpu ms", 10)):
        ratio = min(peer[name] for peer in peers) / ours[name]
        print(f"{name} under mem0's best: {ratio:.1f}x ({verdict(ratio, target)})")


def verdict(figure: float, target: float) -> str:
    return f"target >= {target}: {'met' if figure >= target else 'MISSED'}"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
