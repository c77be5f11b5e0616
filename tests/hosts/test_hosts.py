import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml
from support import Server, eventually, free_port, run
from transcripts import KEY, append, claude, reply

from datasette_agentmem.formats.transcripts.projects import project_of
from datasette_agentmem.formats.transcripts.speech import said

CASES = Path(__file__).parents[1] / "cases"


def settings():
    return json.loads((Path.home() / ".claude/settings.json").read_text())


def fire(event, env=None, **given):
    """Runs our hook as Claude Code would."""
    command = settings()["hooks"][event][-1]["hooks"][0]["command"]
    options = {"capture_output": True, "text": True, "timeout": 60, "env": os.environ | (env or {})}
    done = subprocess.run(command, shell=True, input=json.dumps(given), **options)
    assert done.returncode == 0
    return done


def given_to_the_model(event, **given):
    return json.loads(fire(event, **given).stdout)["hookSpecificOutput"]["additionalContext"]


def all_sent():
    return not list(Path.home().glob(".local/state/agentmem/*/*.todo"))


@pytest.mark.parametrize("host", ["claude-code", "openclaw", "hermes", "generic"])
def test_connect_prints_configuration_and_touches_nothing(tmp_path, host):
    home = tmp_path / "it's a home"
    done = run("agentmem", "--home", home, "connect", host, "--agent", "Bot", "--json")
    texts = [row["text"] for row in json.loads(done.stdout)["rows"]]
    assert ("--connect-timeout 30" in texts[0]) == (host == "openclaw")
    if host != "generic":
        assert f"AGENTMEM_HOME={home}" in shlex.split(texts.pop(0))
    config = yaml.safe_load(texts[0])
    servers = config.get("mcpServers") or config.get("mcp_servers") or config["mcp"]["servers"]
    assert servers["agentmem"]["env"] == {"AGENTMEM_AGENT": "bot", "AGENTMEM_HOME": str(home)}
    assert Path(servers["agentmem"]["command"]).is_file()
    assert yaml.safe_load(texts[-1].split("---")[1])["name"] == "agentmem"
    assert (list(Path.home().iterdir()), home.exists()) == ([], False)


def test_write_merges_keeps_a_backup_and_is_safe_to_repeat(home, tmp_path):
    theirs = {"hooks": [{"type": "command", "command": "say hello"}]}
    original = json.dumps({"model": "opus", "hooks": {"SessionStart": [theirs]}})
    (Path.home() / ".claude").mkdir()
    (tmp_path / "dotfile").write_text(original)
    (Path.home() / ".claude/settings.json").symlink_to(tmp_path / "dotfile")
    (Path.home() / ".claude.json").write_text("{oops")

    def write(*more):
        return run("agentmem", "--home", home, "connect", "claude-code", "--write", *more)

    assert (write().returncode, json.dumps(settings())) == (1, original)
    (Path.home() / ".claude.json").write_text('{"mcpServers": {"other": {}}, "cut": "\\ud83d"}')
    assert ["Wrote" in write().stdout for _ in range(2)] == [True, False]
    assert [p.read_text() for p in Path.home().glob(".claude/*.bak")] == [original]
    write("--agent", "other")
    assert (settings()["model"], settings()["hooks"]["SessionStart"][0]) == ("opus", theirs)
    assert [len(groups) for groups in settings()["hooks"].values()] == [2, 1, 1, 1]
    assert "AGENTMEM_AGENT=other" in (tmp_path / "dotfile").read_text()
    state = json.loads((Path.home() / ".claude.json").read_text())
    assert (list(state["mcpServers"]), state["cut"]) == (["other", "agentmem"], "\ud83d")


def test_start_hook_gives_a_briefing_that_fits(home, owner):
    owner.batch(
        [
            {"operation": "memory.remember", "args": {"text": f"{n} " + "🌰" * 200}}
            for n in range(80)
        ]
    )
    run("agentmem", "--home", home, "connect", "claude-code", "--write")
    output = json.loads(fire("SessionStart").stdout)["hookSpecificOutput"]
    assert output["hookEventName"] == "SessionStart"
    assert 5000 < len(output["additionalContext"].encode("utf-16-le")) / 2 < 10_000


@pytest.mark.slow
def test_end_hook_returns_before_the_transcript_is_read(home, tmp_path, sql):
    padding = claude("user", [{"type": "tool_result", "content": "x" * 500_000}])
    path = append(
        tmp_path / "s1.jsonl", *[padding] * 100, claude("user", "Bye"), reply("Bye!", "m")
    )
    append(tmp_path / "s1/subagents/agent-1.jsonl", reply("Found it", "m2"))
    run("agentmem", "--home", home, "connect", "claude-code", "--write")
    # Nothing can be stored while this lock is held, so a hook that tried would not return.
    sql("begin immediate")
    assert (fire("SessionEnd", transcript_path=str(path)).stderr, all_sent()) == ("", False)
    sql("rollback")
    eventually(all_sent)
    assert sql("select kind, count(*) from memories group by 1") == [("episode", 1), ("message", 2)]
    assert sql("select session_type from api_calls") == [("main",), ("subagent",)]
    imported = json.loads(run("agentmem", "--home", home, "import", path, "--json").stdout)
    assert imported["rows"][0]["added"] == 0


@pytest.mark.slow
def test_transcript_waits_for_a_server_that_is_down(home, tmp_path, token, sql):
    port, env = free_port(), {"AGENTMEM_TOKEN": token}
    run(
        "agentmem",
        "connect",
        "claude-code",
        "--write",
        "--url",
        f"http://127.0.0.1:{port}",
        env=env,
    )
    assert token not in (Path.home() / ".claude.json").read_text() + str(settings())
    bad = reply("Noted", "m2", output=-1)
    path = append(tmp_path / "s1.jsonl", claude("user", f"Use {KEY}"), reply("OK", "m1"), bad)
    fire("SessionEnd", env, transcript_path=str(path))
    (log,) = Path.home().glob(".local/state/agentmem/*/last-run.log")
    eventually(lambda: "No reply" in log.read_text())
    with Server("agentmem", "--home", home, "serve", "--port", port):
        assert "Memory briefing" in fire("SessionStart", env).stdout
        eventually(all_sent)
    assert sql("select text from messages order by id") == [
        ("Use [redacted]",),
        ("OK",),
        ("Noted",),
    ]
    assert sql("select call_id, agent from api_calls") == [("m1", "main")]


@pytest.mark.parametrize(
    "args", [[], ["nonsense", "--what"], ["session-end"], ["session-start", "--agent", "../x"]]
)
def test_a_hook_that_goes_wrong_never_blocks_the_host(args):
    done = run("agentmem", "hook", *args, input="not json")
    assert (done.returncode, done.stdout, done.stderr[:9]) == (0, "", "agentmem:")


def test_disconnect_leaves_the_files_as_they_were(home):
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
    theirs |= {"permissions": {"allow": ["Read"]}, "model": "opus"}
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude/settings.json").write_text(json.dumps(theirs))
    run("agentmem", "--home", home, "connect", "claude-code", "--write")
    assert settings()["permissions"]["allow"] == ["Read", "mcp__agentmem"]
    outputs = [run("agentmem", "disconnect", "claude-code").stdout for _ in range(2)]
    assert [output.count("Removed agentmem from") for output in outputs] == [3, 0]
    assert (settings(), json.loads((Path.home() / ".claude.json").read_text())) == (theirs, {})
    assert not list(Path.home().glob(".claude/skills/*"))


@pytest.mark.slow
def test_case_hook_project(home, agent):
    want, event = (
        json.loads((CASES / "hook-project" / name).read_text())
        for name in ("want.json", "stdin.json")
    )
    for project, text in {**want["facts"], None: "Robin prefers short answers"}.items():
        agent.remember(text, project=project)
    run("agentmem", "--home", home, "connect", "claude-code", "--write")
    text = given_to_the_model("SessionStart", **event)
    assert [part in text for part in (want["has"], "short answers", '"bank"')] == [True] * 3
    assert want["lacks"] not in text
    assert said(f"{text}\n\nFix the ledger") == "Fix the ledger"

    agent.remember("Reviews of the ledger go to Ana", project="bank")
    event["prompt"] = "Can I push the ledger change straight to main without reviews?"
    lines = given_to_the_model("UserPromptSubmit", **event).splitlines()[2:]
    assert [line.split('"')[1] for line in lines] == ["Reviews of the ledger go to Ana"]


def test_case_worktree(home, agent):
    want = json.loads((CASES / "worktree/want.json").read_text())
    run("agentmem", "--home", home, "import", CASES / "worktree/in")
    assert agent.recall(want["has"])["rows"][0]["project"] == want["project"]


def test_a_repository_is_one_project_in_every_folder_and_worktree(tmp_path):
    def git(folder, *args):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *who, "-C", folder, *args], check=True, capture_output=True)

    for folder in (Path.home(), shop := Path.home() / "shop"):
        (folder / "src").mkdir(parents=True)
        git(folder, "init")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", tmp_path / "fix-cart")
    inside = [shop, shop / "src", tmp_path / "fix-cart/src", shop / ".claude/worktrees/gone/src"]
    assert {project_of(str(folder)) for folder in inside} == {"shop"}
    others = [str(Path.home() / "src"), str(Path.home()), "C:\\code\\bank", "/a\0/b", 7]
    assert list(map(project_of, others))[:3] == ["src", None, "bank"]


@pytest.mark.parametrize(
    ("folder", "project"),
    [
        ("/home/u/workspace-tools", "workspace-tools"),
        ("/home/u/code/home/dash", "dash"),
        ("/srv/root", "root"),
        ("/home/u/.openclaw/workspace-family", None),
        ("/home/u/.openclaw/workspace", None),
        ("C:\\Users\\u", None),
        ("/Users/u", None),
    ],
)
def test_only_a_home_or_a_hosts_workspace_is_no_project(folder, project):
    assert project_of(folder) == project


@pytest.mark.parametrize("host", ["claude-code", "openclaw", "hermes"])
def test_connecting_again_keeps_the_store_and_the_agent(host):
    run("agentmem", "connect", host, "--write", "--agent", "coder", "--url", "https://mem.example")
    again = run("agentmem", "connect", host, "--write").stdout
    assert "Connected to https://mem.example as the agent coder." in again
    assert "Wrote" not in again


@pytest.mark.slow
def test_each_turn_is_sent_once_and_summarised_at_the_end(home, tmp_path, sql):
    run("agentmem", "--home", home, "connect", "claude-code", "--write")
    path, kinds = tmp_path / "s1.jsonl", "select kind, count(*) from memories group by 1"
    for number in (1, 2):
        append(path, claude("user", f"Question {number}"), reply(f"Answer {number}", f"m{number}"))
        fire("Stop", transcript_path=str(path))
        eventually(all_sent)
    assert sql(kinds) == [("message", 4)]
    fire("SessionEnd", transcript_path=str(path))
    eventually(all_sent)
    assert sql(kinds) == [("episode", 1), ("message", 4)]
    checks = json.loads(run("agentmem", "--home", home, "doctor", "--json").stdout)["rows"]
    (wrote,) = (row["detail"] for row in checks if row["check"] == "last write")
    assert re.fullmatch(r"claude-code [\w ]+ ago; main never", wrote)
