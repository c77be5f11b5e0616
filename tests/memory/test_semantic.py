"""Search by meaning, with the real model."""

import json
import shutil

import pytest
from support import column, run

pytestmark = pytest.mark.slow

FACTS = ["Ana owns a Subaru", "Backups run at 02:00 on the NAS", "Bo is allergic to walnuts"]
QUESTION = "what car does she drive"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("download")
    done = run("agentmem", "--home", folder, "embed", env={"HOME": str(folder)})
    assert done.returncode == 0, done.stderr
    return next((folder / "models").iterdir())


@pytest.fixture
def known(home, agent, model):
    (home / "config.toml").write_text(f'semantic_model = "{model}"')
    for text in FACTS:
        agent.remember(text)
    return agent


def embed(home):
    return json.loads(run("agentmem", "--home", home, "embed", "--json").stdout)["embedded"]


def test_meaning_finds_what_words_do_not(home, known, sql):
    assert sql("select count(vector) from _memory_vectors") == [(0,)]
    assert embed(home) == 3
    reply = known.recall(QUESTION)
    assert (column(reply, "text"), reply["semantic"]) == (FACTS[:1], "on")
    assert known.recall("quantum chromodynamics")["rows"] == []
    (home / "config.toml").write_text('semantic_model = "off"')
    reply = known.recall(QUESTION)
    assert (column(reply, "text")[:1], reply["semantic"]) == (FACTS[:1], "off")


def test_an_english_model_is_not_used_for_another_language(home, known):
    known.remember("Jürgen fährt einen alten Wagen")
    embed(home)
    question = "Welches Auto fährt Jürgen gerne?"
    with_model = known.recall(question)["rows"]
    (home / "config.toml").write_text('semantic_model = "off"')
    assert [row["score"] for row in with_model] == column(known.recall(question), "score") != []


def test_new_memory_is_found_before_upkeep_has_run(known):
    assert column(known.recall(QUESTION), "text") == FACTS[:1]


def test_vectors_follow_changes_privacy_and_forgetting(home, known, owner, connect, sql):
    embed(home)
    known.recall(QUESTION)
    known.call("memory.update", id=1, text="Ana grows tomatoes")
    hidden = known.remember("Kim has a red Volvo estate", private=True)["id"]
    assert run("agentmem", "--home", home, "tick").returncode == 0
    assert column(known.recall(QUESTION), "id")[0] == hidden
    assert max(column(connect("other").recall(QUESTION), "similarity"), default=0) < 0.3
    owner.forget(hidden)
    assert max(column(known.recall(QUESTION), "similarity"), default=0) < 0.3
    assert sql("select count(*) from _memory_vectors") == [(3,)]


def test_filter_reaches_past_nearer_memories(home, known):
    known.add_messages("s", [{"text": f"She drives car number {n}"} for n in range(700)])
    assert known.recall(QUESTION)["semantic"] == "indexing"
    embed(home)
    assert column(known.recall(QUESTION, kinds=["fact"]), "text") == FACTS[:1]


def test_missing_or_damaged_model_leaves_word_search_working(home, known, model, tmp_path):
    damaged = shutil.copytree(model, tmp_path / "damaged")
    (damaged / "onnx/model_quantized.onnx").write_bytes(b"junk")
    for setting in (damaged, tmp_path / "nowhere", "Xenova/all-MiniLM-L6-v2"):
        (home / "config.toml").write_text(f'semantic_model = "{setting}"')
        reply = known.recall("Subaru")
        assert (column(reply, "id"), reply["semantic"]) == ([1], "model missing")
        failed = run("agentmem", "--home", home, "embed")
        assert (failed.returncode, "Traceback" in failed.stderr) == (1, False)
