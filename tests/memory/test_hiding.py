"""What is made private, or deleted, leaves everything that quoted it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import column, refused, run

from datasette_agentmem import AgentMem

HIDE = [
    lambda owner, sql, id: owner.call("memory.update", id=id, private=True),
    lambda owner, sql, id: sql("update memories set private = 1 where id = ?", id),
    lambda owner, sql, id: sql("delete from memories where id = ?", id),
]


def all_it_sees(client):
    listed = client.call("memory.list", include_history=True)
    return str([client.call("memory.get", id=id) for id in column(listed, "id")])


@pytest.mark.parametrize("hide", HIDE)
def test_a_month_stops_quoting_a_hidden_episode(agent, owner, connect, sql, hide):
    for text in ("Saw the oncologist.", "Fixed the gate."):
        agent.call("memory.add_episode", text=text, lessons=[text], occurred_at="2026-01-10")
    agent.call("memory.consolidate")
    other = connect("other")
    assert all_it_sees(other).count("oncologist") > 2
    hide(owner, sql, 1)
    assert "oncologist" not in all_it_sees(other)
    other.remember("Any write brings the summary back")
    assert "Fixed the gate" in other.call("memory.get", id=3)["text"]


@pytest.mark.parametrize("hide", HIDE)
def test_a_conversation_stops_quoting_a_hidden_message(agent, owner, connect, sql, hide):
    turns = [("user", "Book the oncologist for Monday"), ("assistant", "It is booked.")]
    agent.call(
        "memory.add_messages", session="s", messages=[{"speaker": s, "text": t} for s, t in turns]
    )
    agent.call("memory.summarise_session", session="s")
    assert "oncologist" in agent.call("memory.get", id=3)["text"]
    hide(owner, sql, 1)
    assert "oncologist" not in all_it_sees(connect("other"))


def test_merged_away_wording_is_hidden_with_the_memory(agent, owner, connect):
    agent.remember("Robin sees an oncologist")
    agent.remember("Robin visits the oncologist on Mondays")
    kept = owner.call("memory.merge", id=1, other_id=2)["id"]
    owner.call("memory.update", id=kept, private=True)
    assert "oncologist" not in all_it_sees(connect("other"))


def test_a_preview_has_nothing_of_anothers_session_of_the_same_name(agent, connect):
    other = connect("other")
    said = [{"speaker": "user", "text": "Noted. Book the oncologist"}]
    agent.call("memory.add_messages", session="main", messages=said, private=True)
    agent.call("memory.summarise_session", session="main")
    other.call(
        "memory.add_messages", session="main", messages=[{"speaker": "user", "text": "Noted."}]
    )
    waiting = other.call("memory.forget", id=3)
    assert "oncologist" not in str(
        [waiting, other.call("approvals.get", id=waiting["proposal_id"])]
    )


def test_an_agent_cannot_undo_the_owners_mark(home, agent, connect):
    other = connect("other")
    agent.remember("Robin sees an oncologist")
    assert (
        "seen only by you and main"
        in run("agentmem", "--home", home, "memory", "private", 1).stdout
    )
    assert agent.call("memory.update", id=1, private=False)["pending"]
    agent.remember("Robin sees an oncologist")
    refused("not_found", other.call, "memory.get", id=1)
    assert "oncologist" not in all_it_sees(other)
    run("agentmem", "--home", home, "memory", "private", "--off", 1)
    assert "oncologist" in all_it_sees(other)


def test_switching_private_on_and_off_keeps_the_history(agent):
    agent.remember("The code is 1234")
    agent.call("memory.update", id=1, text="The code is 5678")
    for private in (True, False):
        agent.call("memory.update", id=1, private=private)
    assert "1234" in str(agent.call("memory.get", id=1)["history"])


def test_catching_up_with_an_outside_edit_is_not_in_another_calls_preview(agent, owner, sql):
    for text in ("Saw the oncologist.", "Fixed the gate."):
        agent.call("memory.add_episode", text=text, occurred_at="2026-01-10")
    agent.call("memory.consolidate")
    pinned = agent.remember("Bins go out on Tuesday", pinned=True)["id"]
    sql("update memories set private = 1 where id = 1")
    waiting = agent.call("memory.update", id=pinned, pinned=False)
    assert "Summary" not in str(owner.call("approvals.get", id=waiting["proposal_id"]))
    assert owner.call("approvals.approve", id=waiting["proposal_id"])["state"] == "applied"


@pytest.mark.parametrize("edit", ["update memories set private = 1", "delete from memories"])
def test_an_upgrade_rewrites_a_summary_that_quotes_what_was_hidden_before(tmp_path, edit):
    (home := tmp_path / "old").mkdir()
    with closing(sqlite3.connect(home / "agentmem.db")) as db:
        db.executescript(
            (Path(__file__).parents[1] / "released/home-0011/agentmem.sql").read_text()
        )
        db.executescript(f"""
            insert into memories (id, kind, text, agent) values
              (901, 'message', 'Book the oncologist', 'main'),
              (902, 'message', 'It is done', 'main'),
              (903, 'episode', 'A conversation (2 messages): “Book the oncologist”', 'main');
            insert into memory_messages (memory_id, session, speaker)
              values (901, 'clinic', 'user'), (902, 'clinic', 'assistant');
            insert into memory_episodes (memory_id, session) values (903, 'clinic');
            {edit} where id = 901;
        """)
    with AgentMem(home, "other") as other:
        assert other.call("memory.get", id=903)["text"].endswith("(1 message): “It is done”")
