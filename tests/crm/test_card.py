import pytest
from support import ROOT_ACTOR

from datasette_agentmem.memory.mentions import Mentions
from datasette_agentmem.tasks.subject import Tasks


def remembered(client, contact, **args):
    return [row["text"] for row in client.call("crm.context", contact=contact, **args)["memories"]]


@pytest.mark.parametrize(
    ("names", "mentioning", "others"),
    [
        (
            "ana silva|silva",
            "ANA SILVA rang|Silva's dog|Called Silva twice|Ask Dr. Silva|see silva on Friday",
            "Tom Silva rang|Met Mark Silva|rui silva rang|Silva Logistics won|Ana rang|Silvana",
        ),
        (
            "will brown|will|brown",
            "Will Brown rang|Will prefers tea|Lunch with Will|Mr Brown rang|Brown's bike",
            "It will brown|Will call later|I will go|Brown rice|Went to Brown University",
        ),
        (
            "may park|may|park",
            "May Park rang|May likes tea|Dinner with May|Ms Park rang",
            "You may park here|Due in May|May 5 is free|Central Park|Meet at the Park|Park the car",
        ),
        ("lukasz muller|muller", "Łukasz Müller rang|Mu\u0308ller rang", "Łukasz Nowak rang"),
        ("田中 中太 太郎", "昨日田中太郎に会った", "田中花子に会った"),
    ],
)
def test_a_mention_is_the_person_and_not_the_word(names, mentioning, others):
    mentions = Mentions(names.split("|"), {"rui silva"})
    every = f"{mentioning}|{others}".split("|")
    assert list(filter(mentions.are_in, every)) == mentioning.split("|")


def test_the_card_has_the_memories_about_that_person(agent, owner):
    agent.add_contact("Ana Silva", nickname="Nita")
    for name in ("Ana Roy", "Tom Roy", "Ana Duarte", "Łukasz Brown"):
        agent.add_contact(name)
    owner.call("crm.merge_contacts", contact=1, other="Ana Duarte")
    hers = ["Ana Silva is vegan", "Silva hates mornings", "Nita has a dog", "Ana Duarte sails"]
    for text in (*hers, "Ana likes jazz", "Roy moved house", "Ana Roy paints", "Łukasz skis"):
        agent.remember(text)
    agent.remember("Ana Silva is in Rome", expires_at="2026-01-01", occurred_at="2025-01-01")
    agent.call("memory.add_entity", name="Ana Silva", aliases=["The Captain", "Ana"])
    for text, subject, value in [
        ("She lives in Porto", "the captain", "Porto"),
        ("Somebody is tall", "Ana", "tall"),
        ("The sofa's colour", "sofa", "Brown"),
    ]:
        agent.call("memory.remember", text=text, subject=subject, predicate="is", object=value)
    assert set(remembered(agent, 1)) == {*hers, "Ana Silva", "She lives in Porto"}
    assert remembered(agent, "Ana Roy") == ["Ana Roy paints"]
    assert remembered(agent, "Brown") == ["Łukasz skis"]


def test_messages_do_not_crowd_out_facts(agent):
    agent.add_contact("Ana Silva")
    agent.remember("Ana Silva is vegan", occurred_at="2020-01-01")
    said = [{"role": "user", "content": f"Ana Silva said thing {n}"} for n in range(20)]
    agent.call("memory.add_messages", session="s", messages=said)
    card = agent.call("crm.context", contact="Ana", limit=3)
    assert [row["kind"] for row in card["memories"]] == ["fact", "message", "message"]
    assert card["memories_matched"] == 21
    assert '"Ana Silva is vegan"' in card["text"]
    assert "18 more" in card["text"]


def test_the_card_shows_only_what_the_caller_may_read(agent, owner, connect):
    agent.add_contact("Ana Silva")
    agent.remember("Ana Silva is ill", private=True)
    owner.call("agents.add", name="other", scopes=["*:read"])
    owner.call("agents.add", name="narrow", scopes=["crm:read"])
    assert remembered(agent, 1) == remembered(owner, 1) == ["Ana Silva is ill"]
    assert connect("other").call("crm.context", contact=1)["memories_matched"] == 0
    assert connect("narrow").call("crm.context", contact=1).keys() == {"ok", "id", "text"}


async def test_another_subjects_tasks_are_on_the_card_and_the_page(agent, ds, monkeypatch):
    task = {"id": 7, "title": "Return <b>the</b> book", "status": "open", "repeat": None}
    task |= {"due_at": "2026-06-01T09:00:00Z", "remind_at": None}
    monkeypatch.setattr(Tasks, "about", lambda self, ctx, person: {"tasks": [task]})
    agent.call("crm.add_contact", name="Ana Silva", nickname="Nita", died_on="2026-06")
    agent.remember("Nita kept bees")
    card = agent.call("crm.context", contact=1)
    assert card["tasks"] == [task]
    assert "## Open between you\n- task 7" in card["text"]
    assert "overdue" in card["text"]
    page = (await ds.client.get("/-/agentmem/contacts/1", actor=ROOT_ACTOR)).text
    for part in (
        "Open tasks and promises",
        "Return &lt;b&gt;the",
        "kept bees",
        "deceased",
        "June 2026",
    ):
        assert part in page
