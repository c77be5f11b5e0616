"""The server's CPU time for a trivial read and for `remember`, against a bare uvicorn app's.

Both servers run on loopback, and get the same requests in turns, each over one keep-alive
connection. The time is that of the whole server process, with its threads and its system calls.
Reading another process's clock needs Linux.
"""

import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
from harness import report, serving

from datasette_agentmem import AgentMem

ROUNDS, CALLS = 15, 30
STORED_FACTS = (50, 5000)

PARTS = {
    "name": """Ana, Ben, Chloe, Dmitri, Elif, Farid, Grace, Hiro, Ines, Jonas, Kavya, Liam, Mei,
        Noor, Oscar, Priya, Quentin, Rosa, Sam, Tomas, Uma, Viktor, Wanjiru, Yusuf, Zoë""",
    "surname": "Silva, Okafor, Lindqvist, Tanaka, Novak, Haddad, Murphy, Rossi, Kowalski, Nguyen",
    "relation": "sister, brother, mother, father, daughter, son, partner, neighbour, manager",
    "place": """Lisbon, Oslo, Nairobi, Osaka, Denver, Leeds, Porto, Montreal, Auckland, Kraków,
        Austin, Marseille, Glasgow, Seoul, Valencia, Chennai""",
    "job": """nurse, architect, data engineer, teacher, translator, vet, electrician, lawyer,
        pastry chef, accountant, pilot, journalist""",
    "food": """peanuts, shellfish, oat milk, dark chocolate, spicy noodles, green tea, sourdough,
        blue cheese, mushrooms, espresso, grilled fish, lentil soup""",
    "hobby": """chess, bouldering, pottery, birdwatching, jazz piano, sailing, gardening, cycling,
        knitting, astronomy, tennis, woodworking, salsa, photography""",
    "thing": """boiler, laptop, bicycle, passport, dishwasher, router, car insurance, mortgage,
        camera, gym membership, printer, piano, greenhouse, roof""",
    "system": """billing service, staging database, photo archive, mail server, search index,
        mobile app, payroll export, build pipeline, customer portal, thermostat""",
    "event": """backed up, restarted, audited, upgraded, migrated, load tested, cleaned up,
        patched""",
    "reason": """the disk filled up, a certificate expired, the supplier raised its prices,
        the old one kept failing, a customer complained, the lease is ending, it was too slow""",
    "day": "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday",
    "month": "January, March, April, June, July, September, October, December",
}
FORMS = (
    "{name} {surname} lives in {place} and works as a {job}.",
    "{name} {surname} moved to {place} in {month} to be near a {relation}.",
    "{name}'s {relation} is allergic to {food}, and carries medication for it.",
    "{name} {surname} prefers {food} after {hobby}.",
    "{name} no longer goes to {hobby} on {day} evenings because {reason}.",
    "{name} {surname} teaches {hobby} to {number} students in {place}.",
    "The user wants to replace the {thing} before {month}, for under {number}0 euros.",
    "The user's {relation} recommended a {job} in {place} called {name} {surname}.",
    "The {system} is {event} every {day} by {name}, and it takes {number} minutes.",
    "We decided that the {system} must be {event} in {month}, since {reason}.",
    "{name} lent the {thing} to {surname}'s {relation} until {day}.",
    "Invoice {number} for the {thing} was paid late in {month} because {reason}.",
)


class Endpoint(NamedTuple):
    client: httpx.Client
    pid: int

    def call(self, operation: str, arguments: dict) -> dict:
        return self.client.post(operation, json=arguments).raise_for_status().json()

    def cpu_seconds(self) -> float:
        # The id that clock_getcpuclockid(3) gives, which Python does not offer.
        return time.clock_gettime(~self.pid << 3 | 2)


def facts() -> Iterator[str]:
    """Sentences such as an agent stores. No two are the same, and many have a near match."""
    chance, said = random.Random(1), set()
    choices = {name: [one.strip() for one in text.split(",")] for name, text in PARTS.items()}
    while True:
        parts = {name: chance.choice(options) for name, options in choices.items()}
        fact = chance.choice(FORMS).format(number=chance.randint(2, 99), **parts)
        if fact not in said:
            said.add(fact)
            yield fact


@contextmanager
def endpoint(url: str, pid: int, token: str) -> Iterator[Endpoint]:
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"{url}/-/agentmem/api/", headers=headers, timeout=60) as client:
        yield Endpoint(client, pid)


@contextmanager
def bare_server(database: Path, token: str) -> Iterator[Endpoint]:
    command = [sys.executable, Path(__file__).with_name("bare_server.py"), database]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with endpoint(server.stdout.readline().strip(), server.pid, token) as bare:
                yield bare
        finally:
            server.terminate()


def compare_cpu(servers: list[Endpoint], operation: str, arguments: Iterator[dict]) -> list[float]:
    """Each one's median CPU seconds a call. The last is the floor, which gets the first's reply."""
    *ours, floor = servers
    for one in itertools.islice(arguments, CALLS):
        replies = [server.call(operation, one) for server in ours]
        floor.client.put(operation, json=replies[0])
    samples: list[list[float]] = [[] for _ in servers]
    for _ in range(ROUNDS):
        calls = list(itertools.islice(arguments, CALLS))
        for server, times in zip(servers, samples, strict=True):
            start = server.cpu_seconds()
            for one in calls:
                server.call(operation, one)
            times.append((server.cpu_seconds() - start) / CALLS)
    return [statistics.median(times) for times in samples]


def fill_facts(home: Path, sentences: Iterator[str], count: int) -> str:
    """Store some facts and a task, and give an agent's token."""
    with AgentMem(home, owner=True) as owner:
        token = owner.call("agents.add", name="main")["token"]
    # No upkeep beside the measurement.
    (home / "config.toml").write_text('semantic_model = "off"\ndaily_backup = false\n')
    with AgentMem(home) as agent:
        agent.call("tasks.add", title="Renew the passport")
        for text in itertools.islice(sentences, count):
            agent.remember(text)
    return token


def measure(folder: Path, stored: int) -> None:
    sentences = facts()
    token = fill_facts(folder / "home", sentences, stored)
    with (
        serving(folder / "home") as server,
        endpoint(server.url, server.pid, token) as ours,
        bare_server(folder / "bare.db", token) as floor,
    ):
        for operation, arguments, target in (
            ("whoami", itertools.repeat({}), 2),
            ("tasks.get", itertools.repeat({"id": 1}), 2),
            ("memory.get", ({"id": n} for n in itertools.cycle(range(1, stored + 1))), 2),
            ("memory.remember", ({"text": text} for text in sentences), 3),
        ):
            times = compare_cpu([ours, floor], operation, arguments)
            report(f"{operation}, from {stored:,} facts / bare uvicorn", *times, at_most=target)


if __name__ == "__main__":
    for size in STORED_FACTS:
        with tempfile.TemporaryDirectory() as name:
            measure(Path(name), size)
