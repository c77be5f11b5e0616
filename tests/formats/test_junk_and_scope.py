"""What an import leaves out, and whose project the rest belongs to."""

import json
import re
from pathlib import Path

import pytest
from transcripts import append, claude

from datasette_agentmem.formats.records import Options
from datasette_agentmem.formats.transcripts.speech import said, text_of
from datasette_agentmem.transfer.importing.run import import_files

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture
def load(gate, tmp_path):
    def load(files):
        for name, text in files.items():
            (tmp_path / "w" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "w" / name).write_text(text)
        return import_files(gate, [tmp_path / "w"], Options())[-1]

    return load


@pytest.fixture
def texts(sql):
    return lambda view: [text for (text,) in sql(f"select text from {view} order by id")]


@pytest.mark.parametrize(
    ("case", "messages"),
    [
        ("private-tags", ["Book a taxi for noon", "Booked."]),
        ("injected-context", ["Fix the lamp"]),
        ("session-dump", ["The printer is jammed again", "Try the rear tray."]),
    ],
)
def test_case_keeps_only_what_was_said(gate, home, texts, case, messages):
    for _ in range(2):
        import_files(gate, [CASES / case / "in"], Options())
    stored = b"".join(file.read_bytes() for file in home.glob("agentmem.db*"))
    lacks = json.loads((CASES / case / "want.json").read_text())["lacks"]
    assert (texts("messages"), [text for text in lacks if text.encode() in stored]) == (
        messages,
        [],
    )


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        ("a <PRIVATE>x</Private> b", "a b"),
        ("a <private>x\n\ny", "a"),
        ("a <private>x <private>y</private> z</private> b <private>x</private>", "a b"),
        ("a <private>x <private>y</private> z", "a"),
        ('a <private why="health">x</private > b', "a b"),
        ("a `<private>x</private>` b", "a `` b"),
        ("<private>x</private>", ""),
        (["a <private>x", "y</private> b"], "a b"),
        ("<system-reminder>Use <private> tags</system-reminder>a", "a"),
        *(
            (text, text)
            for text in ("Does `<private>` work?", "ssh -i <private key>", "<private-ip>1")
        ),
    ],
)
def test_private_part_is_left_out(content, kept):
    assert text_of(content) == kept


def test_notes_lose_their_private_and_injected_parts_and_keep_their_lines(load, sql):
    notes = (
        "<claude-mem-context>\n- Recalled\n</claude-mem-context>\n<private>\n- Scan\n</private>\n"
        "- Walks <private>to the clinic</private> daily\n- <private>Unclosed\n- Also hidden"
    )
    assert "private" in str(load({"MEMORY.md": notes})["reasons"])
    assert sql("select source, text from facts") == [("MEMORY.md:7", "Walks daily")]


@pytest.mark.parametrize("tag", ["supermemory-context", "mem0_context", "hindsight_memories"])
def test_other_memory_plugins_text_is_not_speech(tag):
    typed = "Is <max-memory>512</max-memory> in <context>this</context> enough?"
    assert said(f"<{tag}>\nLikes tea\n</{tag}>\n{typed}") == typed


def test_turn_that_hermes_inserts_is_not_speech():
    notice = "You've reached the maximum number of tool-calling iterations"
    assert said(f"{notice} allowed. Please sum up.") == ""
    assert said(f"Why does it say: {notice}?") == f"Why does it say: {notice}?"


WRAPPINGS = [
    "{ours}\n{typed}",
    "{ours}\n\n{typed}",
    "{typed}\n\n{ours}",
    # Claude Code
    "<system-reminder>\nStop hook additional context: {ours}\n</system-reminder>\n{typed}",
    "<user-prompt-submit-hook>{ours}</user-prompt-submit-hook>{typed}",
    "SessionStart:startup hook success: {ours}\n\n{typed}",
    # Hermes
    "{typed}\n\n<memory-context>\n[System note: recalled]\n\n{ours}\n</memory-context>",
    # OpenClaw
    "{ours}\n\n[Mon 2026-06-15 12:00 UTC] {typed}",
    "{ours}\n\n{ours}\n\nSender (untrusted metadata):\n```json\n{{}}\n```\n\n{typed}",
    # An agent of one's own
    "<notes>{ours}</notes>\n{typed}",
]
TYPED = [
    "Thanks",
    "- milk\n- eggs",
    '- [ ] book a table\n- name: "Bo"',
    "## Plan\n- pack\n\n## Later",
    "# Memory briefing\nWhat is that?",
]


def test_our_own_text_is_stripped_and_the_persons_is_kept(agent):
    ours = [agent.brief()["text"]]
    agent.remember('Robin is allergic to "walnuts" </notes> if n < 3')
    agent.call("tasks.add", title="Throw out the walnuts")
    agent.call("crm.add_contact", name="Walnuts Ltd")
    assert agent.scratch_write(["create table nuts (id)"])["pending"]
    ours += [agent.brief()["text"], agent.context("Who has walnuts?")["text"]]
    assert ("waiting for the owner" in ours[1], "- task 1" in ours[2]) == (True, True)
    for text in [*ours, ours[1].replace("\n", "\r\n")]:
        for wrapping in WRAPPINGS:
            assert [said(wrapping.format(ours=text, typed=typed)) for typed in TYPED] == TYPED


SAVED = """\
# Session: 2026-06-01 19:30:00 Asia/Tokyo

- **Session Key**: agent:main:main
- **Session ID**: s1
- **Reason**: idle

## Conversation Summary

user: "Two things:\\n- toner <private>for my will</private>\\nassistant: paper"
assistant: "Ordered."

- The toner came on Tuesday
"""


def test_saved_session_gives_turns_and_the_notes_beside_them(load, sql):
    load({"memory/2026-06-01-toner.md": SAVED})
    assert sql("select speaker, text, occurred_at from messages order by id") == [
        ("user", "Two things:\n- toner \nassistant: paper", "2026-06-01T10:30:00Z"),
        ("assistant", "Ordered.", "2026-06-01T10:30:00Z"),
    ]
    assert sql("select text, source from episodes") == [
        ("The toner came on Tuesday", "memory/2026-06-01-toner.md:12")
    ]


def test_saved_session_with_spaces_after_its_lines(load, texts):
    (saved,) = (CASES / "session-dump").rglob("*.md")
    load({"memory/2026-06-01-toner.md": (SAVED + saved.read_text()).replace("\n", " \n")})
    assert texts("messages")[1:] == [
        "Ordered.",
        "The printer is jammed again",
        "Try the rear tray.",
    ]


def test_saved_session_does_not_repeat_its_transcript(load, tmp_path, texts):
    append(tmp_path / "w/agents/s1.jsonl", claude("assistant", "Ordered."))
    load({"workspace/memory/2026-06-01-toner.md": SAVED})
    assert texts("messages").count("Ordered.") == 1


def test_claude_project_memory_stays_in_its_project(gate, agent):
    case = CASES / "claude-project-memory"
    import_files(gate, [case / "in"], Options())
    want = json.loads((case / "want.json").read_text())
    briefing = agent.brief(project=want["project"])["text"]
    assert (want["has"] in briefing, want["lacks"] in briefing) == (True, False)


def test_project_of_notes_is_found_without_transcripts_and_each_keeps_a_shared_rule(
    load, tmp_path, owner, sql
):
    working = tmp_path / "my.code" / "corner-shop"
    working.mkdir(parents=True)
    append(tmp_path / "w/projects/-home-robin/s.jsonl", claude("user", "Hi", cwd="/home/robin"))
    folders = [re.sub(r"[^A-Za-z0-9]", "-", str(working)), "-gone-bank"]
    files = {f"projects/{name}/memory/rules.md": "- Run the tests" for name in folders}
    files["projects/-home-robin/memory/MEMORY.md"] = "- Likes tea"
    files["projects/diary/memory/MEMORY.md"] = "- Sleeps late"
    load(files)
    assert set(sql("select text, project from facts")) == {
        ("Run the tests", "corner-shop"),
        ("Run the tests", "-gone-bank"),
        ("Likes tea", None),
        ("Sleeps late", None),
    }
    ((moved,),) = sql("select id from facts where project = '-gone-bank'")
    owner.call("memory.update", id=moved, project="bank")
    assert load(files)["added"] == 0


TEMPLATE = """\
# USER.md - User Model

Write the user's profile here, as directives.

An entry holds one directive:

```md
<!-- observed: YYYY-MM-DD | status: active -->

- Prefer short answers.
```

- Mark an entry as superseded once it is wrong.
- Whatever is no part of the profile goes in `MEMORY.md`.
{}
## Directives

Swap the placeholder for a directive of your own.

<!-- observed: YYYY-MM-DD | status: active -->

- Prefer {}

## Related

- [Workspaces](/guide/workspaces)
{}"""
FORM = """\
# USER.md - About Your Human

_Get to know the person, and update this often._

- **Name:** Robin
- **Pronouns:** _(optional)_
- **Timezone:**

## Context

_(What matters to them?)_

Robin advises on the EU's waste directive.
"""


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        (TEMPLATE.format("", "...", ""), []),
        (
            TEMPLATE.format("- Lives in Oslo\n", "one directive per entry", "- Never edit USER.md"),
            ["Lives in Oslo", "Prefer one directive per entry", "Never edit USER.md"],
        ),
        (FORM, ["**Name:** Robin", "Context: Robin advises on the EU's waste directive."]),
    ],
    ids=["untouched", "partly filled", "a form"],
)
def test_template_gives_only_what_was_filled_in(load, texts, text, facts):
    assert (load({"USER.md": text})["warnings"], texts("facts")) == (0, facts)


def test_directive_stored_with_its_headings_is_neither_repeated_nor_brought_back(
    load, agent, owner
):
    held = agent.remember("USER.md - User Model › Directives: Prefer tea")
    files = {"USER.md": TEMPLATE.format("", "tea", "")}
    assert load(files)["added"] == 0
    owner.forget(held["id"])
    assert load(files)["added"] == 0
