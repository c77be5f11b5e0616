"""Imports, against the samples and their model-labelled answers in expected.json."""

import csv
import io
import json
import os
import shutil
from contextlib import closing
from itertools import repeat
from pathlib import Path
from random import Random

import importing_support
import pytest
from importing_support import CONTACT_FILES, EXPECTED, SETTINGS, by_name, everyone
from support import column, refused, run

from datasette_agentmem.core.changes.undo import UndoLog
from datasette_agentmem.core.storage.database import Database
from datasette_agentmem.core.storage.store import Store
from datasette_agentmem.core.text.tags import tag_key
from datasette_agentmem.formats import mail
from datasette_agentmem.transfer.importing import throttle

# Fixtures
load, load_text = importing_support.load, importing_support.load_text


@pytest.fixture(scope="module")
def migrated_file(migrated_file, tmp_path_factory):
    """An empty store that is already in the samples' time zone, which is slow to change to."""
    folder = tmp_path_factory.mktemp("zoned")
    shutil.copy(migrated_file, folder)
    (folder / "config.toml").write_text(SETTINGS)
    with closing(Store(folder)) as store, store.connect():
        return folder / migrated_file.name


@pytest.mark.parametrize("name", CONTACT_FILES)
def test_each_contact_file_is_read_rightly(load, agent, name):
    expected = EXPECTED["files"][name]
    (report,) = load(name)
    assert (report["added"], report["skipped"]) == (
        len(expected["contacts"]),
        len(expected["skipped"]),
    )
    for found, wanted in zip(everyone(agent), expected["contacts"], strict=True):
        for field in {"name", "emails", "company", "title", "birthday", "notes"} & wanted.keys():
            assert found[field] == wanted[field]
        assert [phone["number"] for phone in found["phones"]] == wanted["phones"]
        assert set(map(tag_key, found["tags"])) == set(map(tag_key, wanted["tags"]))
        assert found["relationship_strength"] == (wanted.get("relationship_strength") or 5)
        assert (found["location"] or "").startswith(wanted["city"] or "")
        assert wanted.get("address") in (None, found["address"], found["location"])
        assert wanted.get("extra", {}).items() <= found["extra"].items()
        assert (found["last_contacted_at"] or "").startswith(wanted.get("last_contact", ""))


def test_the_whole_scenario(load, agent, sql):
    combined = EXPECTED["combined"]
    load(*CONTACT_FILES)
    assert len(everyone(agent)) == combined["people_after_contact_files"]
    load("calendar.ics", "takeout.mbox")
    assert len(everyone(agent)) == combined["people_after_everything"]

    talks = [
        t
        for name in ("takeout.mbox", "calendar.ics")
        for t in EXPECTED["files"][name]["interactions"]
    ]
    stored = sql(
        "select type, contact_id, occurred_at, subject from interactions "
        "where type not in ('call', 'message') and occurred_at <= ?",
        EXPECTED["as_of"],
    )
    assert sorted(stored) == sorted(
        (
            talk["type"],
            agent.call("crm.get_contact", contact=talk["email"])["id"],
            talk["occurred_at"] + ("" if "T" in talk["occurred_at"] else "T07:00:00Z"),
            talk["subject"],
        )
        for talk in talks
    )
    asked = {"tags": ["investors"], "location": "San Francisco", "days_threshold": 90}
    answer = agent.crm_query("cold_contacts", **asked)
    assert {(row["name"], row["last_contacted_at"]) for row in answer["rows"]} == {
        (person["name"], person["last"]) for person in combined["answer"]
    }
    assert column(answer, "name")[:2] == ["Amara Oyelaran", "Noor Halabi-Reyes"]
    assert (answer["matched"], answer["mail_until"]) == (5, "2026-11-27T18:00:00Z")
    assert column(agent.crm_query("recent_contacts", **asked), "name") == [
        "Inés Carvajal",
        "Tobias Wrenfield",
        "Callum Brightwater",
    ]
    assert set(column(agent.call("crm.list_suggestions"), "name")) == {"Sam Okoro"}
    shared = refused("conflict", agent.call, "crm.context", contact="pellerins@example.org")
    assert ("Ruth" in shared, "Gil" in shared) == (True, True)

    before = everyone(agent), sql("select * from interactions")
    assert {(r["added"], r["updated"]) for r in load(*EXPECTED["files"])} == {(0, 0)}
    assert (everyone(agent), sql("select * from interactions")) == before


def test_contact_files_need_no_settings_and_mail_asks_for_them(load, home, agent):
    (home / "config.toml").write_text("")
    load(*CONTACT_FILES)
    # The thirty, and the owner's own card.
    assert len(everyone(agent)) == 31
    assert "are: owner@example.com" in refused("invalid_input", load, "takeout.mbox")
    mine = ["Owner@example.com", "robin@quist.example.org"]
    mailbox = EXPECTED["files"]["takeout.mbox"]
    conversations = {(talk["occurred_at"], talk["subject"]) for talk in mailbox["interactions"]}
    assert load("takeout.mbox", owner_emails=mine)[0]["added"] == len(conversations)


def test_dry_run_reports_the_same_and_changes_nothing(load, home, sql):
    (dry,) = load("excel-de.csv", dry_run=True)
    assert sql("select count(*) from contacts union all select count(*) from imports") == [
        (0,),
        (0,),
    ]
    assert not list(home.glob("dry-run*"))
    assert dry == load("excel-de.csv")[0]
    assert (dry["columns"]["Firma"], dry["details"]["header_line"]) == ("company", 3)
    assert [(note["line"], note["level"]) for note in dry["notes"]] == [
        (6, "warning"),
        (8, "skipped"),
    ]


def test_users_edits_outlast_a_newer_export(load_text, owner):
    header = "name,email,company,tags,notes\n"
    load_text(header + "Ana,ana@example.com,Acme,friend,\nBo,bo@example.com,,,")
    owner.call("crm.update_contact", contact=1, name="Ana S", company="", remove_tags=["friend"])
    owner.call("crm.delete_contact", contact=2)
    load_text(header + "Ana,ana@example.com,Acme,friend,New note\nBo,bo@example.com,,,")
    assert [(c["name"], c["company"], c["tags"], c["notes"]) for c in everyone(owner)] == [
        ("Ana S", None, [], "New note")
    ]


def test_interrupted_import_resumes(load, owner, monkeypatch):
    monkeypatch.setattr(throttle, "MAX_RECORDS", 3)

    def stop(share):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load("google.csv", progress=stop)
    assert (len(everyone(owner)), column(owner.call("imports.list"), "state")) == (3, ["running"])
    (report,) = load("google.csv")
    assert (report["id"], report["resumed"], report["added"], report["skipped"]) == (1, True, 7, 1)


def test_undo_restores_what_was_there(load, owner, sql):
    owner.add_contact("Amara", emails=["amara@fogline.example.com"])
    before = everyone(owner)
    for report in reversed(load(*EXPECTED["files"])):
        assert owner.call("imports.undo", id=report["id"])["kept"] == []
    assert (everyone(owner), sql("select * from interactions"), sql("select * from tags")) == (
        before,
        [],
        [],
    )
    refused("conflict", owner.call, "imports.undo", id=1)
    assert load("google.csv")[0]["added"] == 6


def test_undo_keeps_and_reports_what_has_changed(load, owner):
    load("google.csv")
    owner.call("crm.update_contact", contact=1, notes="Mine")
    owner.log_interaction(2)
    kept = owner.call("imports.undo", id=1)["kept"]
    assert kept == [{"table": "contacts", "id": 1}, {"table": "contacts", "id": 2}]
    assert [(len(c["emails"]), c["tags"]) for c in everyone(owner)] == [
        (3, ["Investors"]),
        (2, ["Investors"]),
    ]


CLEAN = [
    ["Name", "Email", "Birthday", "Notes"],
    ["Zoë, PhD", "z@example.com", "1980-03-24", 'a\n"b"'],
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    ("delimiter", "ending", "before", "birthday"),
    [
        (",", "\n", "", "24/03/1980"),
        (";", "\r\n", "sep=;\r\n", "24.03.80"),
        ("\t", "\r", "My contacts\r\r", "March 24, 1980"),
        ("|", "\n", "\n\nExported 1 May, by me\n", "3/24/80"),
    ],
)
def test_however_a_table_is_saved(load_text, agent, encoding, delimiter, ending, before, birthday):
    text = io.StringIO()
    rows = [
        [f" {cell.upper()}" for cell in CLEAN[0]],
        [""] * 4,
        [*CLEAN[1][:2], birthday, CLEAN[1][3]],
    ]
    csv.writer(text, delimiter=delimiter, lineterminator="\r\n").writerows(rows)
    assert load_text(before + text.getvalue().replace("\r\n", ending), encoding)["warnings"] == 0
    (found,) = everyone(agent)
    assert [found["name"], *found["emails"], found["birthday"], found["notes"]] == CLEAN[1]


def test_ambiguous_date_is_named_until_it_is_settled(load_text, agent):
    text = "name,email,last contacted\nAna,a@example.com,01/02/2026"
    assert "--dates" in load_text(text)["notes"][0]["message"]
    assert by_name(agent, "Ana")["last_contacted_at"] is None
    load_text(text, date_order="dmy")
    assert by_name(agent, "Ana")["last_contacted_at"].startswith("2026-02-01")


def test_other_headers_can_be_mapped(load_text, agent):
    text = "Wer,Wo\nAna,a@example.com"
    assert "--map" in refused("invalid_input", load_text, text)
    assert "Did you mean 'emails'" in refused(
        "invalid_input", load_text, text, mapping={"Wo": "email"}
    )
    load_text(text, mapping={"wer": "name", "Wo": "emails"})
    assert by_name(agent, "Ana")["emails"] == ["a@example.com"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Just some notes.\n",
        "Name,Price\nKettle,20",
        "[]",
        '{"a": 1}',
        '[{"name": "Ana",',
        "PK\x03\x04",
    ],
)
def test_unrecognised_file_is_an_error(load_text, text):
    refused("invalid_input", load_text, text)


@pytest.mark.parametrize(
    "text",
    [
        'name,email\nAna,a@example.com\n"Broken,x@example.com\nBo,b@example.com',
        '{"name": "Ana", "email": "a@example.com"}\n{oops\n{"name": "Bo", "phone": 5550100}',
        "BEGIN:VCARD\nFN:Ana\nBDAY:soon\n"
        "BEGIN:VCARD\nno colon\nVERSION:4.0\nFN:Bo\nTEL;VALUE=uri:tel:+1-415-555-0100",
    ],
)
def test_one_bad_record_loses_no_other(load_text, agent, text):
    assert load_text(text)["notes"]
    assert {"Ana", "Bo"} <= {contact["name"] for contact in everyone(agent)}


def message(number, sender, to, body=""):
    return (
        f"From x Mon Jul 13 16:05:00 2026\nFrom: {sender}\nTo: {to}\nMessage-ID: <{number}>\n\n"
        f"{body}\nFrom here on: no new message\nNote: still the body\n\n"
    )


def test_reply_counts_whichever_comes_first_and_bodies_are_not_kept(
    load_text, sql, home, monkeypatch
):
    monkeypatch.setattr(mail, "_CHUNK_BYTES", 1000)
    monkeypatch.setattr(mail, "MAX_HEADER_BYTES", 300)
    text = "".join(
        message(n, "new@example.org", "owner@example.com", "marmalade\n" * n) for n in range(150)
    )
    report = load_text(
        text + message("a", "a@", "b@") + message("b", "owner@example.com", "new@example.org")
    )
    assert (report["added"], report["new_contacts"]) == (151, 1)
    assert column({"rows": report["notes"]}, "line") == [text.count("\n") + 1]
    assert b"marmalade" not in b"".join(path.read_bytes() for path in home.glob("agentmem.db*"))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "vcf"])
def test_export_imports_again_unchanged(load, owner, home, tmp_path, suffix):
    load(*CONTACT_FILES)
    owner.add_contact(
        "=cmd|' /C calc'!A0", notes="'=quoted; \\n, back\\slash", keep_in_touch_days=7
    )
    owner.add_contact(
        "x@example.com",
        company="Unknown",
        title="Dr",
        tags=["a;b|c", "starred"],
        phones=["5550100 / 5550101"],
    )
    for _ in range(2):
        owner.add_contact("Twin", company="Same")
    owner.call("crm.snooze_contact", contact=1, until="2030-01-01")
    file, fresh = tmp_path / f"out.{suffix}", tmp_path / "fresh"
    assert run("agentmem", "--home", home, "contacts", "export", file).returncode == 0
    if suffix == "csv":
        cells = [
            cell for row in csv.reader(io.StringIO(file.read_text("utf-8-sig"))) for cell in row
        ]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    fresh.mkdir()
    (fresh / "config.toml").write_text(SETTINGS)
    assert run("agentmem", "--home", fresh, "import", file).returncode == 0
    listed = run("agentmem", "--home", fresh, "call", "crm.list_contacts", '{"limit": 1000}')

    def essence(rows):
        varying = ("created_at", "updated_at", "last_contacted_at")
        return [{k: v for k, v in row.items() if k not in varying} for row in rows]

    assert essence(json.loads(listed.stdout)["rows"]) == essence(everyone(owner))
    assert (load(file)[0]["added"], len(everyone(owner))) == (0, 34)


PUBLIC = Path(os.environ.get("AGENTMEM_TEST_PUBLIC_DATA", "absent"))
public = pytest.mark.skipif(
    not PUBLIC.is_dir(), reason="Set AGENTMEM_TEST_PUBLIC_DATA to a folder."
)


@public
@pytest.mark.parametrize(
    "path", sorted([*PUBLIC.glob("vcard/*"), *PUBLIC.glob("csv/*")]), ids=lambda p: p.name
)
def test_other_projects_contact_files(load, agent, path):
    expected = json.loads((PUBLIC / "expected.json").read_text(encoding="utf-8"))["files"]
    load(path.resolve())
    for found, wanted in zip(
        everyone(agent), expected[f"{path.parent.name}/{path.name}"], strict=True
    ):
        assert found["name"] == (wanted["name"] or wanted["emails"][0])
        assert (found["emails"], found["company"]) == (wanted["emails"], wanted["company"])


@public
@pytest.mark.parametrize(
    "path",
    sorted(p for d in ("eml", "mbox", "ics") for p in PUBLIC.glob(f"{d}/*")),
    ids=lambda p: p.name,
)
def test_other_projects_mail_and_calendars(load, path):
    (report,) = load(path.resolve())
    assert report["format"] == path.suffix[1:]
    assert report["added"] + report["skipped"] > 0
    assert not any("unreadable" in reason for reason in report["reasons"])


@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_the_files_does_not_change_the_answer(load, agent, owner, seed):
    names = sorted(CONTACT_FILES) if seed == 0 else Random(seed).sample(CONTACT_FILES, 8)
    reports = load(*names, "takeout.mbox", "calendar.ics")
    combined = EXPECTED["combined"]
    assert len(everyone(agent)) == combined["people_after_everything"]
    asked = {"tags": ["investors"], "location": "San Francisco", "days_threshold": 90}
    found = column(agent.crm_query("cold_contacts", **asked), "name")
    assert sorted(found) == sorted(person["name"] for person in combined["answer"])
    for report in reversed(reports):
        assert owner.call("imports.undo", id=report["id"])["kept"] == []
    assert everyone(agent) == []


class FakeTime:
    """Stands in for the `time` module, so that a turn takes exactly as long as a test says."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def take_turn(gate, monkeypatch):
    """Takes a turn whose chunks each last some seconds.

    Returns how many chunks it had, and how many records the next chunk will have.
    """
    monkeypatch.setattr(throttle, "time", fake_time := FakeTime())
    with closing(Database.open(gate.store.path)) as db:
        sharing, waiting = throttle.Throttle(gate, db, UndoLog(db, {})), []

        def take_turn(seconds):
            sharing.read_ahead(waiting, repeat(None))
            with sharing.turn():
                chunks = [fake_time.sleep(seconds) for _ in sharing.chunks(waiting)]
            return len(chunks), sharing.records

        yield take_turn


def test_an_import_takes_shorter_turns_while_others_write(take_turn, agent):
    assert [take_turn(0.2), take_turn(0.2)] == [(1, throttle.MAX_RECORDS)] * 2
    agent.remember("Someone else is here")
    _, shortened = take_turn(0.2)
    assert shortened <= throttle.MAX_RECORDS / 2
    assert take_turn(0.2) == (1, shortened * 2)


def test_quick_chunks_share_a_turn_unless_others_write(take_turn, agent):
    assert [take_turn(0.001)[0] for _ in range(5)] == [1, 2, 4, 8, 8]
    assert [take_turn(seconds)[0] for seconds in (0.05, 0.09)] == [3, 1]
    agent.remember("Someone else is here")
    assert take_turn(0.001)[0] == 1
