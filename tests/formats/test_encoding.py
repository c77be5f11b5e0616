"""Text is read as it was written, or refused with the way to read it."""

import pytest
from importing_support import everyone, load, load_text  # noqa: F401
from support import refused

from datasette_agentmem.formats.encoding import decode

# ruff: noqa: F811

PLAIN = "Ann Lee,ann@example.com\n" * 2000
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["- Zoë\n", "Name|a|b\nÉlodie Ève||\n", "- „Gruß“, ÄÖÜ äöü\n", f"{PLAIN}José\n{PLAIN * 3}"],
    ids=["tiny", "mostly signs", "partly valid as UTF-8", "late accent"],
)
def test_western_text_needs_no_option(text, encoding):
    assert decode(text.encode(encoding)) == (text, encoding)


@pytest.mark.parametrize("text", ["Zoë Müller", "André\n"])
def test_short_cp1252_that_also_decodes_as_utf16_is_read(text):
    assert decode(text.encode("cp1252")) == (text, "cp1252")


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", ["- Ульяна Петрова\n", "Name\n山田太郎\n", "- ┌──┬──┐ │x│\n"])
def test_any_script_in_unicode_needs_no_option(text, encoding):
    assert decode(text.encode(encoding)) == (text, encoding)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Ульяна Петрова", "cp1251"), ("山田　太郎", "shift_jis")]
)
def test_another_encoding_is_refused_until_it_is_named(load_text, agent, name, encoding):
    text = f"name,email\n{name},u@example.com\n"
    assert "--encoding" in refused("invalid_input", load_text, text, encoding)
    assert decode(text.encode(encoding), encoding) == (text, encoding)


def test_stray_byte_does_not_turn_utf8_into_cp1252():
    data = f"{PLAIN}José Müller\n{PLAIN}".encode() + b"\x92"
    assert "--encoding utf-8" in refused("invalid_input", decode, data)
    assert decode(data, "utf-8")[0] == f"{PLAIN}José Müller\n{PLAIN}\ufffd"


def test_utf16_that_was_cut_short_is_refused():
    assert "damaged" in refused("invalid_input", decode, "- Ульяна\n".encode("utf-16")[:-1])


def test_calendar_may_fold_inside_a_character(load, sql, agent, tmp_path):
    agent.add_contact("Ana", emails=["ana@example.com"])
    (tmp_path / "a.ics").write_bytes(
        b"BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nDTSTART:20260105T100000Z\r\n"
        b"ATTENDEE:mailto:ana@example.com\r\nSUMMARY:Caf\xc3\r\n \xa9\r\nEND:VEVENT\r\n"
    )
    load(tmp_path / "a.ics")
    assert sql("select subject from interactions") == [("Café",)]


def test_mail_with_unreadable_headers_still_counts(load_text):
    text = "From: owner@example.com\nTo: a@example.com\nDate: 13 Jul 2026 16:05 +0000\n"
    report = load_text(f"{text}Subject: Здравствуйте\n", "cp1251")
    assert report["added"] == 1
    assert "--encoding" in report["notes"][0]["message"]
