"""Importing a 1 GB mailbox, and ten times the contacts, while another process keeps writing."""

import email
import email.policy
import mailbox
import os
import random
import subprocess
import sys
import tempfile
import time
from base64 import encodebytes
from pathlib import Path

from harness import BIN, report

from datasette_agentmem import AgentMem


def write_mailbox(path: Path, size: int) -> int:
    """Mail with 500 people: a third sent, a third bulk, and one in ten with an attachment."""
    chance, number = random.Random(1), 0
    text, attachment = (
        b"A line of ordinary text, about this long.\n" * 100,
        encodebytes(os.urandom(300_000)),
    )
    with path.open("wb") as file:
        while file.tell() < size:
            number += 1
            parties = [
                f"Person {(n := chance.randrange(500))} <p{n}@example.com>",
                "me@example.com",
            ]
            sender, to = parties if number % 3 else parties[::-1]
            head = f"From {number}@x Mon Jul 13 16:05:00 +0000 2020\nFrom: {sender}\nTo: {to}\n"
            head += "Received: by mail.example.com; Mon, 13 Jul 2020 09:05:00 -0700\n" * 4
            head += (
                f"Date: Mon, 13 Jul 2020 09:05:00 -0700\nMessage-ID: <{number}@x>\nSubject: Hi\n"
            )
            head += "Precedence: bulk\n" if number % 3 == 1 else ""
            file.write(head.encode() + b"\n" + (text if number % 10 else attachment) + b"\n")
    return number


def timed_import(folder: Path, file: Path) -> tuple[float, float, float]:
    """Its seconds and peak megabytes, and the longest that another writer had to wait."""
    home = Path(tempfile.mkdtemp(dir=folder))
    with AgentMem(home) as other:
        other.log_cost("m")
        start, longest = time.perf_counter(), 0.0
        command = [BIN / "agentmem", "--home", home, "import", file, "--me", "me@example.com"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            before = time.perf_counter()
            other.log_cost("m")
            longest = max(longest, time.perf_counter() - before)
            time.sleep(0.05)
        process.returncode = ended[1]
        assert process.returncode == 0
    megabytes = ended[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, megabytes, longest


def main(folder: Path) -> None:
    count = write_mailbox(folder / "mail.mbox", 10**9)
    seconds, megabytes, longest = timed_import(folder, folder / "mail.mbox")
    print(f"{count:,} messages: {megabytes:.0f} MB at most; another writer waited {longest:.2f} s")
    start = time.perf_counter()
    box = mailbox.mbox(
        folder / "mail.mbox",
        lambda f: email.message_from_binary_file(f, policy=email.policy.default),
    )
    assert sum(1 for _ in box) == count
    report(
        "1 GB imported / iterated by `mailbox`", seconds, time.perf_counter() - start, at_least=5
    )

    times = []
    for people in (20_000, 2000):
        rows = (
            f"Given{n} Family{n % 900},p{n}@example.com,+1415{n:07},Firm {n % 300},tag{n % 20}\n"
            for n in range(people)
        )
        (folder / "people.csv").write_text("Name,Email,Phone,Company,Tags\n" + "".join(rows))
        seconds, _, longest = timed_import(folder, folder / "people.csv")
        print(f"{people:,} contacts: another writer waited {longest:.2f} s")
        times.append(seconds)
    report("20,000 contacts / 2,000", *times, at_most=12)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
