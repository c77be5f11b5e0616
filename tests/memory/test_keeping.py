"""No memory is lost, or changes its meaning, as the side effect of something else."""

import pytest
from support import column


def tell(client, subject, predicate, object, when=None, **more):
    return client.remember(
        subject=subject, predicate=predicate, object=object, occurred_at=when, **more
    )


def test_a_fact_that_the_owner_corrected_is_changed_only_by_asking(agent, owner):
    tell(agent, "Sam", "lives_in", "Oslo", "2020-01-01")
    owner.call("memory.update", id=1, object="Lima")
    assert agent.call("memory.update", id=1, object="Rome")["pending"]
    assert tell(agent, "Sam", "lives_in", "Rome")["pending"]
    assert agent.remember("Sam moved", supersedes=1)["pending"]


def test_repeating_a_permanent_fact_does_not_make_it_expire(agent, clock):
    agent.remember("Sam is allergic to nuts")
    agent.remember("Sam is allergic to nuts", expires_at="2026-06-16")
    clock.advance(days=5)
    assert column(agent.call("memory.recall", query="nuts"), "id") == [1]


def test_the_owners_pin_outlasts_a_hundred_others(agent, owner, clock):
    owner.remember("Never email the landlord", pinned=True, importance=1)
    clock.advance(days=1)
    for number in range(100):
        agent.remember(f"Standing order {number} " + "word " * 30, pinned=True, importance=10)
    assert "landlord" in str(agent.call("memory.brief"))


def test_forgetting_one_stay_keeps_a_later_one_in_the_same_place(agent, owner, sql):
    for place, year in [("Bergen", 2015), ("Madrid", 2018), ("Bergen", 2024)]:
        tell(agent, "Nina", "lives_in", place, f"{year}-01-01", pinned=year == 2024)
    owner.call("memory.forget", id=1)
    assert sql("select id, superseded_by from memories") == [(2, 3), (3, None)]


def test_forgetting_a_wrong_value_brings_back_the_one_before(agent, owner):
    tell(agent, "Nina", "lives_in", "Bergen", "2015-01-01")
    tell(agent, "Nina", "lives_in", "Madrid", "2018-01-01")
    assert owner.call("memory.forget", id=2)["restored"] == [1]
    assert column(agent.call("memory.recall", query="Nina"), "id") == [1]


def test_merging_a_triple_into_a_later_sentence_keeps_neither_its_value_nor_its_date(agent, owner):
    tell(agent, "wifi", "uses_channel", "6", "2024-01-01")
    agent.remember("wifi uses channel 11", occurred_at="2026-01-01")
    kept = owner.call("memory.get", id=owner.call("memory.merge", id=2, other_id=1)["id"])
    assert (kept["text"], kept["occurred_at"][:4]) == ("wifi uses channel 11", "2026")
    assert kept["details"].get("object") != "6"


def test_other_projects_and_other_subjects_are_not_duplicates(agent, owner):
    agent.remember("The build server runs nightly at two", project="a")
    agent.remember("The build server runs nightly at three", project="b")
    for name in ("Anna", "Boris"):
        tell(agent, name, "works_at", "The Northern Fisheries Research Institute")
    assert owner.call("memory.list_similar")["rows"] == []


@pytest.mark.parametrize(
    ("change", "stored"),
    [
        ({"text": "Tom lives in New York"}, ("Tom lives in New York", "Tom", "New York")),
        ({"object": "New York"}, ("Tom lives in New York", "Tom", "New York")),
        ({"text": "Tim lives in York"}, ("Tim lives in York", "Tim", "York")),
        ({"subject": "Tim"}, ("Tim lives in York", "Tim", "York")),
    ],
)
def test_a_correction_changes_the_sentence_and_the_triple(agent, sql, change, stored):
    tell(agent, "Tom", "lives_in", "York")
    agent.call("memory.update", id=1, **change)
    assert sql("select text, subject, object from facts") == [stored]


@pytest.mark.parametrize("pair", [("A+", "A-"), ("$500", "€500"), ("-18", "18"), ("C", "C#")])
def test_signs_keep_nodes_apart(agent, pair):
    for subject, value in zip(("Ann", "Bo"), pair, strict=True):
        tell(agent, subject, "has", value)
    graph = str(agent.call("memory.graph", entity="Ann", depth=3))
    assert (pair[0] in graph, "Bo" in graph) == (True, False)


def test_case_that_carries_meaning_is_no_repeat(agent):
    said = ["The limit is 10 Mb", "The limit is 10 MB", "the limit is 10 MB"]
    assert [agent.remember(text)["id"] for text in said] == [1, 2, 2]
