"""The contact writers, which must miss no field."""

import csv

import pytest
from importing_support import everyone, load, load_text  # noqa: F401

from datasette_agentmem.formats.export import as_csv, as_vcard

# ruff: noqa: F811


@pytest.fixture
def contact(agent):
    agent.add_contact("Ana Silva", emails=["ana@example.com"])
    return everyone(agent)[0]


def test_new_field_is_written_after_the_others(contact):
    contact = {"nick_name": "Annie"} | contact
    (usual,) = csv.reader(as_csv([]))
    header, row = csv.reader(as_csv([contact]))
    assert (header, row[-1]) == ([*usual, "nick_name"], "Annie")
    assert "".join(as_vcard([contact])).endswith("X-AGENTMEM-NICK-NAME:Annie\r\nEND:VCARD\r\n")


def test_long_note_with_backslashes_comes_back(contact, load_text, agent):
    notes = "C:\\Notes\\new; a, b\n" + "Ульяна" * 40
    card = "".join(as_vcard([contact | {"notes": notes}]))
    assert max(map(len, card.encode().split(b"\r\n"))) <= 75
    load_text(card)
    assert everyone(agent)[0]["notes"] == notes
