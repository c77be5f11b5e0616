from support import refused, run

from datasette_agentmem.core.operations.inputs import MAX_TEXT_CHARS


def notes(client):
    return client.call("crm.get_contact", contact=1)["notes"]


def test_a_note_is_added_to_the_owners_without_asking(agent, owner):
    owner.add_contact("Ana", emails=["ana@example.com"], notes="Met in Porto")
    note = {"contact": "ana@example.com", "text": "Keeps bees. Key ghp_" + "a1B2c3" * 6}
    for _ in range(2):
        reply = agent.call_tool("record", {"operation": "crm.add_note", "args": note})
        assert reply == {"ok": True, "id": 1}
    assert notes(owner) == "Met in Porto\n2026-06-15: Keeps bees. Key [redacted]"
    assert agent.crm_query("search", search_term="bees")["rows"][0]["name"] == "Ana"
    refused("invalid_input", agent.call, "crm.add_note", contact=1, text=" ")


def test_the_newest_of_long_notes_is_shown_and_they_have_a_limit(agent):
    agent.add_contact("Ana", notes="First. " + "x" * (MAX_TEXT_CHARS - 40))
    agent.call("crm.add_note", contact=1, text="Keeps bees")
    about = agent.call("crm.context", contact=1)["text"]
    assert ('"First.' in about, 'Keeps bees"' in about) == (True, True)
    refused("limit_exceeded", agent.call, "crm.add_note", contact=1, text="And many hens too")


def test_a_note_from_the_command_line(agent, home):
    agent.add_contact("Ana")
    assert run("agentmem", "--home", home, "contacts", "note", 1, "Keeps", "bees").returncode == 0
    assert notes(agent).endswith(": Keeps bees")
