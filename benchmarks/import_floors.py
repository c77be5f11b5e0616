"""Importing an export and CSV contacts, each against `executemany` of the rows that it stores.

    python benchmarks/import_floors.py [RECORDS] [NAME ...]

Both sides are CPU time in this process, on a freshly migrated home with its triggers and foreign
keys on, and with the same settings. The import starts from the file.
The floor starts from tuples in memory and commits once. It writes none of the import's
bookkeeping, and nothing that only Python can derive, such as the memories' vectors.
"""

import csv
import random
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from harness import report

from datasette_agentmem.app import open_gate
from datasette_agentmem.core.storage.database import Database
from datasette_agentmem.core.storage.schema import Table, content_tables
from datasette_agentmem.core.text.times import format_utc
from datasette_agentmem.crm.phones import read_phone
from datasette_agentmem.formats.records import Options
from datasette_agentmem.transfer.importing.run import import_files, journals_in_memory
from datasette_agentmem.transfer.portable.exporting import export

ROUNDS = 3
GIVEN = """Ana Ben Chloé David Elif Farid Grace Hiro Inès Jonas Kavya Liam Mei Noah Olga Priya
Quentin Rosa Søren Tariq Uma Victor Wei Ximena Yusuf Zoe Adam Bianca Carlos Dana Emma Felix Hannah
Ivan Julia Kofi Laura Marek Nadia Oscar Paul Rachel Sam Tom""".split()
SYLLABLES = "an ber cas dor el fin gar hol is jen kow lam mor nov ol pet ros san tan vic".split()
PLACES = [
    ("San Francisco", "CA", "United States", "(415) 555-{:04}", "+1 628 2{:02} {:04}"),
    ("New York", "NY", "United States", "212-555-{:04}", "+1 (917) 3{:02}-{:04}"),
    ("London", "", "United Kingdom", "020 7946 {:04}", "+44 77{:02} 90{:04}"),
    ("München", "Bayern", "Germany", "089 123{:04}", "+49 151 23{:02}{:04}"),
    ("Lisboa", "", "Portugal", "21 123 {:04}", "+351 912 {:02}{:04}"),
]
JOBS = ["Engineer", "Head of Sales", "Designer", "Founder", "Accountant", "Teacher", ""]
TAGS = ["Friends", "Family", "Work", "Investors", "Climbing", "School", "Clients", "Neighbours"]
WORDS = """the a to and of about with for on we she he they talked agreed asked sent will next week
budget roadmap hiring launch contract invoice dinner trip school project design review meeting
prefers likes moved wants needs coffee morning Friday March pricing renewal introduction feedback
demo server backup garden doctor flight hotel birthday present report draft deadline""".split()


class Invented:
    """People, sentences and times, the same in every run."""

    def __init__(self) -> None:
        self.chance, self._now = random.Random(1), datetime.now(UTC)

    def name(self, syllables: int = 3) -> str:
        return "".join(self.chance.choices(SYLLABLES, k=syllables)).title()

    def text(self, least: int, most: int) -> str:
        words = self.chance.choices(WORDS, k=self.chance.randint(least, most))
        words.insert(self.chance.randrange(len(words)), self.name(2))
        return " ".join(words).capitalize() + "."

    def times(self, count: int) -> list[str]:
        days = sorted((self.chance.uniform(0, 730) for _ in range(count)), reverse=True)
        return [format_utc(self._now - timedelta(days=ago)) for ago in days]

    def person(self) -> dict[str, Any]:
        chance, share = self.chance, self.chance.random
        given, family, firm = chance.choice(GIVEN), self.name(), self.name(2)
        city, region, country, landline, mobile = chance.choice(PLACES)
        local = f"{given.encode('ascii', 'ignore').decode()}.{family}".lower()
        emails = [f"{local}@{firm.lower()}.example", f"{local}{chance.randrange(99)}@gmail.com"]
        phones = [
            mobile.format(chance.randrange(100), chance.randrange(10_000)),
            landline.format(chance.randrange(10_000)),
        ]
        has_job, has_place = share() < 0.6, share() < 0.5
        born = datetime(1950, 1, 1, tzinfo=UTC) + timedelta(days=chance.randrange(20_000))
        return {
            "given": given,
            "family": family,
            "emails": chance.sample(emails, chance.choice([0, 1, 1, 1, 2])),
            "phones": phones[: chance.choice([0, 1, 1, 1, 2])],
            "company": f"{firm} {chance.choice(['Ltd', 'Labs', 'GmbH'])}" * has_job,
            "title": chance.choice(JOBS) * has_job,
            "street": f"{chance.randint(1, 200)} {self.name(2)} Street" * has_place,
            "city": city * has_place,
            "region": region * has_place,
            "country": country * has_place,
            "born": born if share() < 0.2 else None,
            "notes": self.text(4, 25) if share() < 0.3 else "",
            "tags": chance.sample(TAGS, chance.choice([0, 0, 1, 1, 2])),
        }


def google_row(person: dict[str, Any]) -> dict[str, str]:
    unused = "Middle Name,Phonetic First Name,Phonetic Last Name,Name Prefix,Name Suffix,Nickname"
    row = {"First Name": person["given"], "Last Name": person["family"]}
    row |= dict.fromkeys(f"{unused},File As,Organization Department,Photo".split(","), "")
    row |= {"Organization Name": person["company"], "Organization Title": person["title"]}
    row |= {"Birthday": f"{person['born']:%Y-%m-%d}" if person["born"] else ""}
    row |= {"Notes": person["notes"], "Labels": " ::: ".join([*person["tags"], "* myContacts"])}
    for kind, label, values in [("E-mail", "Home", "emails"), ("Phone", "Mobile", "phones")]:
        for number, value in enumerate([*person[values], "", ""][:2], 1):
            row |= {f"{kind} {number} - Label": value and label, f"{kind} {number} - Value": value}
    parts = {part: person[part.lower()] for part in ("Street", "City", "Region", "Country")}
    parts |= {"Formatted": "\n".join(filter(None, parts.values())), "PO Box": "", "Postal Code": ""}
    return row | {f"Address 1 - {part}": value for part, value in parts.items()}


def outlook_row(person: dict[str, Any]) -> dict[str, str]:
    emails, phones, born = [*person["emails"], "", ""], [*person["phones"], "", ""], person["born"]
    row = {"First Name": person["given"], "Middle Name": "", "Last Name": person["family"]}
    row |= {"E-mail Address": emails[0], "E-mail 2 Address": emails[1], "E-mail 3 Address": ""}
    row |= {"Mobile Phone": phones[0], "Business Phone": phones[1]}
    row |= {"Company": person["company"], "Job Title": person["title"]}
    for place in ("Business", "Home", "Other"):
        parts = {"Street": "street", "City": "city", "State": "region", "Country/Region": "country"}
        row |= {f"{place} {part}": person[key] * (place == "Home") for part, key in parts.items()}
        row |= {f"{place} Postal Code": "", f"{place} Fax": ""}
    unused = (
        "Title,Suffix,Nickname,Given Yomi,Surname Yomi,Home Phone,Home Phone 2,Business Phone 2,"
        "Car Phone,Other Phone,Primary Phone,Pager,Company Main Phone,Callback,Radio Phone,Telex,"
        "TTY/TDD Phone,IMAddress,Department,Office Location,Manager's Name,Assistant's Name,"
        "Assistant's Phone,Company Yomi,Personal Web Page,Spouse,Schools,Hobby,Location,Web Page"
    )
    row |= dict.fromkeys(unused.split(","), "")
    row |= {"Birthday": f"{born.month}/{born.day}/{born.year}" if born else "", "Anniversary": ""}
    return row | {"Notes": person["notes"], "Categories": ";".join(person["tags"])}


def write_csv(as_row: Callable[[Any], dict[str, str]], folder: Path, records: int) -> Path:
    """A contact is several rows, so there are a quarter as many as an export has records."""
    invented, path = Invented(), folder / "contacts.csv"
    rows = [as_row(invented.person()) for _ in range(records // 4)]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_export(shares: dict[str, float], folder: Path, records: int) -> Path:
    """The export of a home that has these shares of each kind of record."""
    counts = {name: round(share * records) for name, share in shares.items()}
    gate = open_gate(folder / "source")
    with closing(gate.store):
        with gate.store.connect() as db, db.writing():
            for table, row in source_rows(counts):
                db.insert(table, **row)
            gate.registry.refresh(db)
        return Path(export(gate, folder / "export.json")["path"])


def source_rows(counts: dict[str, int]) -> Iterator[tuple[str, dict[str, Any]]]:
    invented = Invented()
    chance, text = invented.chance, invented.text

    def each(name: str) -> Iterator[tuple[int, str]]:
        return enumerate(invented.times(counts.get(name, 0)), 1)

    yield from (("tags", {"name": name}) for name in TAGS)
    for number, at in each("contacts"):
        person, mine = invented.person(), {"contact_id": number}
        row = {name: person[name] or None for name in ("company", "title", "notes")}
        row |= {"name": f"{person['given']} {person['family']}", "location": person["city"] or None}
        yield "contacts", row | {"created_at": at}
        yield from (("contact_emails", mine | {"email": one}) for one in person["emails"])
        for phone in person["phones"]:
            digits = "".join(filter(str.isdigit, phone))[-9:]
            yield "contact_phones", mine | {"original": phone, "digits": digits}
        yield from (("contact_tags", mine | {"tag_id": TAGS.index(t) + 1}) for t in person["tags"])
    for _, at in each("interactions"):
        kind = chance.choice(["email_sent", "email_received", "meeting", "call", "message"])
        row = {"contact_id": chance.randint(1, counts["contacts"]), "type": kind, "occurred_at": at}
        summary = text(8, 30) if chance.random() < 0.3 else None
        yield "interactions", row | {"subject": text(2, 6), "summary": summary, "created_at": at}
    for number, at in each("memories"):
        kind, mine = "message" if number % 4 else "fact", {"memory_id": number}
        times = dict.fromkeys(("occurred_at", "confirmed_at", "created_at"), at)
        yield "memories", {"kind": kind, "text": text(5, 40), "agent": "main"} | times
        if kind == "message":
            turn = {"session": f"session {number // 40}", "turn_key": f"{chance.getrandbits(96):x}"}
            yield "memory_messages", mine | turn | {"speaker": chance.choice(["user", "assistant"])}
        elif number % 8:
            ends = {"subject": invented.name(), "predicate": "knows", "object": invented.name()}
            yield "memory_triples", mine | ends
    for _, at in each("tasks"):
        status = chance.choice(["open", "done", "done", "done"])
        yield "tasks", {"title": text(2, 8), "status": status, "created_at": at, "agent": "main"}
    for _, at in each("content_items"):
        yield "content_items", {"title": text(3, 8), "channel": "blog", "planned_at": at}
    for _, at in each("api_calls"):
        row = {"model": chance.choice(["large", "small"]), "occurred_at": at, "agent": "main"}
        row |= {name: chance.randrange(9000) for name in ("input_tokens", "output_tokens")}
        yield "api_calls", row | {"cost_nanos": chance.randrange(10**8), "priced_by": "caller"}
    for number, at in each("audit_log"):
        row = {"occurred_at": at, "actor": "main", "operation": "memory.remember"}
        yield "audit_log", row | {"event": "applied", "details": f'{{"memories": [{number}]}}'}


def user_rows(home: Path, empty: Path) -> dict[str, list[Any]]:
    """The rows that an import has stored, by their insert. Parents come before their children."""
    found = {}
    with (
        closing(Database.open(home / "agentmem.db")) as db,
        closing(Database.open(empty / "agentmem.db")) as new,
    ):
        for name in [*content_tables(db), "audit_log"]:
            table = Table.read(db, name)
            if name != "imports" and not new.value(f"select 1 from {name}"):
                marks = ", ".join("?" * len(table.columns))
                rows = db.connection.execute(f"select {table.select()} from {name}").fetchall()
                found[f"insert into {name} ({table.select()}) values ({marks})"] = rows
    return found


def time_floor(home: Path, rows: dict[str, list[Any]]) -> float:
    with closing(Database.open(home / "agentmem.db")) as db, journals_in_memory(db):
        start = time.process_time()
        with db.writing():
            for sql, values in rows.items():
                db.connection.executemany(sql, values)
        return time.process_time() - start


def time_import(home: Path, file: Path) -> float:
    gate = open_gate(home)
    # An earlier round must not have parsed the same numbers for this one.
    read_phone.cache_clear()
    with closing(gate.store):
        start = time.process_time()
        (done,) = import_files(gate, [file], Options())
        seconds = time.process_time() - start
    assert done["skipped"] <= done["added"] / 100, done["reasons"]
    return seconds


def megabytes(home: Path) -> float:
    with closing(sqlite3.connect(home / "agentmem.db")) as db:
        pages = "select page_count * page_size from pragma_page_count, pragma_page_size"
        return float(db.execute(pages).fetchone()[0] / 1e6)


def measure(name: str, file: Path) -> None:
    folder = file.parent
    gate = open_gate(empty := folder / "empty")
    with closing(gate.store), gate.store.connect():
        pass

    def fresh(name: str) -> Path:
        shutil.rmtree(folder / name, ignore_errors=True)
        return Path(shutil.copytree(empty, folder / name))

    ours, floors = [], []
    for _ in range(ROUNDS):
        ours.append(time_import(fresh("imported"), file))
        floors.append(time_floor(fresh("floor"), user_rows(folder / "imported", empty)))
    report(f"{name} / executemany", statistics.median(ours), statistics.median(floors), at_most=2.5)
    # For a CSV, the home that it stands for is the floor's.
    source = "source" if (folder / "source").exists() else "floor"
    size, other = megabytes(folder / "imported"), megabytes(folder / source)
    print(f"  the store is {size:.1f} MB, {size / other:.2f} times the {source}'s {other:.1f} MB")


FILES: dict[str, Callable[[Path, int], Path]] = {
    "mixed-export": partial(
        write_export,
        {"contacts": 0.04, "interactions": 0.2, "memories": 0.25, "tasks": 0.03}
        | {"content_items": 0.01, "api_calls": 0.3, "audit_log": 0.17},
    ),
    "interactions-export": partial(write_export, {"contacts": 0.02, "interactions": 0.98}),
    "google-csv": partial(write_csv, google_row),
    "outlook-csv": partial(write_csv, outlook_row),
}

if __name__ == "__main__":
    size, *names = sys.argv[1:] or ["40000"]
    for name in names or FILES:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, FILES[name](Path(folder), int(size)))
