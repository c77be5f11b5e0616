"""Search by meaning in the default install, and in other languages."""

import hashlib
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import column, run

from datasette_agentmem.core.text import meaning
from datasette_agentmem.memory import meanings

FACTS = {
    "any dietary restrictions?": "Sam is allergic to peanuts",
    "what car does she have": "Ana owns a Subaru",
    "when was the heating last checked?": "The boiler was serviced in October",
    "any musical instruments?": "Bo plays the cello on Thursdays",
    "who looks after her teeth?": "The dentist is on Elm Road",
    "when is rubbish collection?": "Bins go out on Tuesday night",
    "has anyone been to Japan?": "Kim spent two weeks in Kyoto",
}


@pytest.fixture
def known(agent):
    for text in FACTS.values():
        agent.remember(text)
    return agent


def texts(agent, query, **args):
    return column(agent.recall(query, **args), "text")


@pytest.mark.parametrize("setting", ["", 'semantic_model = "off"'])
def test_a_fact_is_found_in_other_words(home, known, setting):
    (home / "config.toml").write_text(setting)
    assert {question: texts(known, question)[0] for question in FACTS} == FACTS


@pytest.mark.parametrize("query", ["xqzzy vrbk", "Priya", "17", "Hauptbahnhof geschlossen"])
def test_words_that_mean_nothing_here_find_nothing(known, query):
    assert texts(known, query) == []


def test_a_message_is_found_in_other_words(agent):
    for session, text in enumerate(["Nice weather", "We adopted a beagle", "The train was late"]):
        agent.add_messages(str(session), [{"speaker": "user", "text": text}])
    assert texts(agent, "do I have any pets?")[0] == "We adopted a beagle"


def test_similarity_and_unmatched_show_a_weak_answer(known):
    exact, near = (
        known.recall("boiler serviced"),
        known.recall("was the heating inspected in Leeds"),
    )
    assert (exact["rows"][0]["similarity"], exact["unmatched"]) == (1, [])
    assert near["rows"][0]["id"] == exact["rows"][0]["id"]
    assert 0 < near["rows"][0]["similarity"] < 0.6
    assert near["unmatched"] == ["heating", "inspected", "leeds"]


def test_unmatched_says_nothing_of_what_the_caller_cannot_see(agent, connect):
    connect("other").add_messages("s", [{"text": f"tumour {n}"} for n in range(500)], private=True)
    assert agent.recall("tumour")["unmatched"] == ["tumour"]
    assert connect("other").recall("tumour")["unmatched"] == []


@pytest.mark.parametrize(
    "question", ["What is Robin's blood type?", "robin blood type", "Robin Okafor's blood type"]
)
def test_a_name_alone_ranks_below_the_topic(agent, question):
    trivia = ["Robin Okafor supports Arsenal", "Robin Okafor plays chess"]
    answers = ["The blood type on the donor card is O negative", "Al gave blood in May"]
    for text in (*answers, *trivia):
        agent.remember(text, importance=10 if text in trivia else 1)
    rows = agent.recall(question)["rows"]
    assert [row["text"] for row in rows[:2]] == answers
    assert {row["text"] for row in rows[2:]} == set(trivia)
    assert max(row["similarity"] for row in rows[2:]) < 0.3 < rows[0]["similarity"]
    assert rows[1]["score"] > rows[2]["score"]


def test_a_second_name_is_a_topic(agent):
    for text in ("Ana likes tea", "Arsenal won the cup", "Robin supports Arsenal", "Robin is tall"):
        agent.remember(text)
    assert texts(agent, "Does Robin like Arsenal?")[0] == "Robin supports Arsenal"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Wann wird die Heizungsanlage gewartet?", "Die Wartung der Heizung ist im Oktober"),
        ("Где лежат паспорта?", "Паспорт лежит в верхнем ящике"),
        ("Arabanın sigortası ne zaman?", "Araba sigortasını martta yeniledik"),
    ],
)
def test_other_languages_match_by_stem_in_a_mixed_store(known, question, answer):
    for text in ("Der Hund ist im Garten", "Кошка спит на диване", "Yarın hava çok güzel", answer):
        known.remember(text)
    found = texts(known, question)
    assert found[0] == answer
    assert not set(found) & set(FACTS.values())
    assert {question: texts(known, question)[0] for question in FACTS} == FACTS


def test_meaning_follows_changes_privacy_and_forgetting(known, owner, connect, sql):
    question = "what car does she have"
    assert texts(known, question)[0] == FACTS[question]
    known.call("memory.update", id=2, text="Ana grows tomatoes")
    assert texts(known, "vegetables")[0] == "Ana grows tomatoes"
    hidden = known.remember("Kim has a red Volvo", private=True)["id"]
    assert column(known.recall(question), "id")[0] == hidden
    assert hidden not in column(connect("other").recall(question), "id")
    owner.forget(hidden)
    assert not {2, hidden} & set(column(known.recall(question), "id"))
    assert sql("select count(*) from _memory_meanings") == [(len(FACTS),)]
    sql("update memories set text = 'Sam is tall' where id = 1")
    assert 1 not in column(known.recall("any dietary restrictions?"), "id")


def test_a_write_that_is_rolled_back_leaves_no_trace_in_the_process(agent):
    agent.remember("Ana owns a Subaru")
    agent.batch(
        [{"operation": "memory.remember", "args": {"text": f"Note {n}x"}} for n in range(200)]
    )
    with suppress(Exception):
        agent.batch(
            [
                {"operation": "memory.update", "args": {"id": 1, "text": "Ana grows tomatoes"}},
                {"operation": "memory.remember", "args": {"text": "The fence is green"}},
                {"operation": "memory.get", "args": {"id": 9999}},
            ]
        )
    agent.remember("Bo plays the cello")
    assert texts(agent, "what car does she have")[0] == "Ana owns a Subaru"
    assert texts(agent, "any musical instruments?")[0] == "Bo plays the cello"


def test_a_filter_reaches_past_nearer_memories(agent):
    agent.remember("Ana owns a Subaru", project="home")
    calls = [{"text": f"An automobile of model m{n}", "project": "work"} for n in range(150)]
    agent.batch([{"operation": "memory.remember", "args": args} for args in calls])
    assert texts(agent, "car", project="home") == ["Ana owns a Subaru"]


def test_what_an_upgrade_left_is_filled_in_by_recall_and_by_upkeep(
    home, known, connect, sql, monkeypatch
):
    missing = "select count(*) from _memory_meanings where vector is null"
    sql("update _memory_meanings set vector = null, words = null, seq = 0")
    monkeypatch.setattr(meanings, "CATCH_UP", 3)
    later = connect("main")
    with closing(sqlite3.connect(home / "agentmem.db", isolation_level=None)) as writer:
        writer.execute("begin immediate")
        assert texts(later, "has anyone been to Japan?")[0] == "Kim spent two weeks in Kyoto"
    later.close()
    assert sql(missing) == [(4,)]
    (home / "config.toml").write_text('semantic_model = "off"')
    assert run("agentmem", "--home", home, "tick").returncode == 0
    assert sql(missing) == [(0,)]
    assert texts(known, "any dietary restrictions?")[0] == "Sam is allergic to peanuts"


@given(st.text())
def test_a_meaning_survives_being_stored(text):
    if (made := meaning.embed(text)) is not None:
        back = meaning.Meaning.unpack(*made.pack())
        assert (back.vector, list(back.words)) == (made.vector, list(made.words))
        assert meaning.Probe.of_words(made.words).cosines([back.vector])[0] > 0.8


def test_the_word_table_is_the_one_that_homes_have_stored():
    """A new table needs a migration that has every memory's meaning worked out again."""
    folder = Path(meaning.__file__).parent / "word_table"
    table = b"".join((folder / name).read_bytes() for name in ("words.txt", "vectors.bin"))
    assert hashlib.sha256(table).hexdigest()[:16] == "fcaea0f06bf6a7e7"
