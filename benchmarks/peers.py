"""Ours beside mem0, on chats and on facts, each installed in an environment of its own.

    python benchmarks/peers.py FILE...

The files are those that recall.py takes. The environments are kept in build/peers, and spaCy's
English model is installed with micromamba. Each store is filled one memory a call, and the systems
take turns. mem0 ranks by the text alone, so a message's speaker is put in its text. It runs with
vectors only, and with its optional keyword and entity search. Where memories have dates, the
latter runs again with the date in the text.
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

import stores

ROOT = Path(__file__).parent.parent
ENVIRONMENTS = ROOT / "build" / "peers"
PINNED = ("-c", str(ROOT / "constraints.txt"))
MEM0 = ("mem0ai==2.2.1", "sentence-transformers", "torch==2.13.0")
PACKAGES = {
    "default": (*PINNED, str(ROOT)),
    "semantic": (*PINNED, f"{ROOT}[semantic]"),
    "mem0": MEM0,
    "mem0-hybrid": (*MEM0, "spacy==3.8.*", "fastembed"),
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
    options: dict[str, object]

    def run(self, folder: str, step: str, job: dict) -> dict:
        python, script = self.environment / "bin/python", Path(__file__).with_name("contender.py")
        spacy = {"PYTHONPATH": str(self.environment / "spacy-model")}
        done = subprocess.run(
            [python, script, self.system, folder, step],
            input=json.dumps(job | self.options),
            # Waiting threads spin, which would count against mem0 as CPU time.
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | spacy,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])


def install(name: str) -> Path:
    folder = ENVIRONMENTS / name
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pip = [folder / "bin/python", "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, *PACKAGES[name]], check=True)
    return folder


def contenders() -> list[Contender]:
    default, semantic, mem0, hybrid = map(install, PACKAGES)
    subprocess.run([semantic / "bin/agentmem", "embed", "--home", semantic / "home"], check=True)
    for folder in (mem0, hybrid):
        subprocess.run([folder / "bin/python", "-c", DOWNLOAD], cwd=folder, check=True)
    if not (prefix := hybrid / "spacy-model").exists():
        conda = ["micromamba", "create", "--quiet", "--yes", "--no-deps", "-c", "conda-forge"]
        subprocess.run([*conda, "--prefix", prefix, "spacy-model-en_core_web_sm=3.8"], check=True)
    ours = str(next((semantic / "home/models").iterdir()))
    plain = {"model": str(mem0 / "model"), "hybrid": False, "dated": False}
    return [
        Contender("ours", default, "ours", {"model": "off"}),
        Contender("ours [semantic]", semantic, "ours", {"model": ours}),
        Contender("mem0", mem0, "mem0", plain),
        Contender("mem0 hybrid", hybrid, "mem0", plain | {"hybrid": True}),
        Contender("mem0 hybrid, dated", hybrid, "mem0", plain | {"hybrid": True, "dated": True}),
    ]


def measure(contender: Contender, store: stores.Store) -> dict[str, list[float]]:
    """Return samples of each figure. A time is repeated for each call that shared it."""
    questions = [question for question, _ in store.questions]
    calls = {"add": len(store.texts()), "search": len(questions)}
    with tempfile.TemporaryDirectory() as folder:
        job = {"sessions": store.sessions, "facts": store.facts, "questions": questions}
        result = contender.run(folder, "fill", job)
        start = time.perf_counter()
        assert contender.run(folder, "first", {"questions": questions[:1]})
        samples = {"start-up s": [time.perf_counter() - start], "peak MB": [result["megabytes"]]}
    samples["recall at 10"] = [
        100 * stores.share_found(evidence, sources)
        for (_, evidence), sources in zip(store.questions, result["found"], strict=True)
    ]
    for call, count in calls.items():
        for clock, seconds in result[call].items():
            samples[f"{call} {clock} ms"] = [1000 * seconds / count] * count
    return samples


def installed_megabytes(environment: Path) -> float:
    """Packages and the model, without the installer that every environment starts with."""
    files = (
        path
        for folder in ("lib", "model", "spacy-model", "home/models")
        for path in (environment / folder).rglob("*")
        if path.is_file() and not {"pip", "setuptools"} & set(path.relative_to(environment).parts)
    )
    return sum(path.stat().st_size for path in files) / 2**20


def compare(title: str, every: list[stores.Store], everyone: list[Contender]) -> None:
    if not any(store.sessions or store.facts[0]["occurred_at"] for store in every):
        everyone = [one for one in everyone if not one.options.get("dated")]
    samples = {contender.label: defaultdict(list) for contender in everyone}
    for store in every:
        for contender in everyone:
            for name, values in measure(contender, store).items():
                samples[contender.label][name] += values
    means = {}
    for contender in everyone:
        figures = {name: statistics.mean(all) for name, all in samples[contender.label].items()}
        means[contender.label] = figures | {
            "installed MB": installed_megabytes(contender.environment)
        }
    print(f"{title:<16}", *(f"{label:>22}" for label in means))
    for name in means["ours"]:
        print(f"{name:<16}", *(f"{figures[name]:22.2f}" for figures in means.values()))

    ours, peers = means["ours"], [means[one.label] for one in everyone if one.system == "mem0"]
    lead = ours["recall at 10"] - max(peer["recall at 10"] for peer in peers)
    print(f"Recall over mem0's best: {lead:.1f} points ({verdict(lead, 20)})")
    for name, target in (("search cpu ms", 8), ("add cpu ms", 10)):
        ratio = min(peer[name] for peer in peers) / ours[name]
        print(f"{name} under mem0's best: {ratio:.1f}x ({verdict(ratio, target)})", flush=True)


def verdict(figure: float, target: float) -> str:
    return f"target >= {target}: {'met' if figure >= target else 'MISSED'}"


def main(paths: list[Path]) -> None:
    everyone = contenders()
    for path in paths:
        for title, every in stores.read(path).items():
            compare(title, every, everyone)


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main([Path(name) for name in sys.argv[1:]])
