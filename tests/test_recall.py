import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import column

FACTS = [
    "Dana's fix for OPS-417 shipped in v2.3.1",
    "note: renew domain",
    "billing-api uses C#",
    "engine uses C++",
    "The firmware is written in C",
    "Backups run at 02:00 on the NAS",
    "When the dog is out, do close the gate",
]


@pytest.fixture
def known(agent):
    for text in FACTS:
        agent.remember(text)
    return agent


def texts(agent, query, **args):
    return column(agent.recall(query, **args), "text")


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("Dana's", 0),
        ("OPS-417", 0),
        ("v2.3.1", 0),
        ("note: renew", 1),
        ("billing-api", 2),
        ("c#", 2),
        ("C++", 3),
        ("when do the backups run?", 5),
    ],
)
def test_the_right_row_comes_first(known, query, best):
    """Cases 1 to 4."""
    assert texts(known, query)[0] == FACTS[best]


def test_column_syntax_is_only_text(known):
    """Case 2."""
    assert texts(known, "note: renew") == ["note: renew domain"]


@pytest.mark.parametrize(
    "query",
    ['"x', "AND", "*", "", "NEAR(", "a\0b", "\ud800", pytest.param("x " * 100_000, id="long")],
)
def test_no_query_raises(known, query):
    """Case 1."""
    assert len(texts(known, query)) <= len(FACTS)


@given(st.text() | st.text(' "*()^:-+{}ANDORNEAR.#会'))
def test_any_query_gives_stored_rows(known, query):
    assert set(texts(known, query)) <= set(FACTS)


def test_shell_edits_keep_search_right(known, sql):
    sql("update memories set text = 'Backups run on the server' where text like 'Backups%'")
    sql("insert into memories (text) values ('Added from the shell')")
    sql("delete from memories where text like 'note%'")
    assert texts(known, "NAS") == texts(known, "renew") == []
    assert texts(known, "server") == ["Backups run on the server"]
    assert texts(known, "shell") == ["Added from the shell"]
