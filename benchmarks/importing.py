"""Importing a 1 GB mailbox, and ten times the contacts, while another process keeps writing."""

import email
import email.policy
import mailbox
import os
import random
import tempfile
import time
from base64 import encodebytes
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

from harness import measured, report

from datasette_agentmem import AgentMem


def write_mailbox(path: Path, size: int, *, mime: bool) -> int:
    """Mail with 500 people: a third sent, a third bulk, and one in ten with an attachment.

    With `mime` it is shaped like a Gmail export: signed, and in both plain text and HTML.
    Without, it has few headers and no parts, which is the standard library's best case.
    """
    chance, number = random.Random(1), 0
    text = b"A line of ordinary text, about this long.\n" * 100
    attachment = encodebytes(os.urandom(300_000))
    bodies, headers = [b"\n" + text, b"\n" + attachment], ""
    if mime:
        signature = "\n\t".join(encodebytes(os.urandom(256)).decode().split())
        for name in ("ARC-Seal", "ARC-Message-Signature", "DKIM-Signature"):
            headers += f"{name}: v=1; a=rsa-sha256; d=example.com;\n\tb={signature}\n"
        headers += "X-Gmail-Labels: Archived,Opened\nMIME-Version: 1.0\n"
        both = multipart("alternative", part("text/plain", text), part("text/html", text * 2))
        bodies = [both, multipart("mixed", both, part("application/pdf", attachment))]
    with path.open("wb") as file:
        while file.tell() < size:
            number += 1
            parties = [
                f"Person {(n := chance.randrange(500))} <p{n}@example.com>",
                "me@example.com",
            ]
            sender, to = parties if number % 3 else parties[::-1]
            date = format_datetime(datetime.fromtimestamp(1_500_000_000 + number * 3000, UTC))
            head = f"From {number}@x Mon Jul 13 16:05:00 +0000 2020\nFrom: {sender}\nTo: {to}\n"
            head += f"Received: by mail.example.com; {date}\n" * 4 + headers
            head += f"Date: {date}\nMessage-ID: <{number}@x>\nSubject: Note {number}\n"
            head += "Precedence: bulk\n" if number % 3 == 1 else ""
            file.write(head.encode() + bodies[number % 10 == 0] + b"\n")
    return number


def part(kind: str, body: bytes) -> bytes:
    return f'Content-Type: {kind}; charset="UTF-8"\n\n'.encode() + body


def multipart(kind: str, *parts: bytes) -> bytes:
    inside = b"".join(f"--{kind}\n".encode() + one for one in parts) + f"--{kind}--\n".encode()
    return f'Content-Type: multipart/{kind}; boundary="{kind}"\n\n'.encode() + inside


def timed_import(folder: Path, file: Path) -> tuple[float, float, float]:
    """Its seconds and peak megabytes, and the longest that another writer had to wait."""
    home = Path(tempfile.mkdtemp(dir=folder))
    waits = []

    def write() -> None:
        before = time.perf_counter()
        other.log_cost("m")
        waits.append(time.perf_counter() - before)
        time.sleep(0.04)

    with AgentMem(home) as other:
        other.log_cost("m")
        command = ("--home", home, "import", file, "--me", "me@example.com")
        return *measured(*command, meanwhile=write), max(waits)


def mail(folder: Path, *, mime: bool) -> None:
    count = write_mailbox(folder / "mail.mbox", 10**9, mime=mime)
    seconds, megabytes, longest = timed_import(folder, folder / "mail.mbox")
    print(f"{count:,} messages: {megabytes:.0f} MB at most; another writer waited {longest:.2f} s")
    start = time.perf_counter()
    box = mailbox.mbox(
        folder / "mail.mbox",
        lambda f: email.message_from_binary_file(f, policy=email.policy.default),
    )
    assert sum(1 for _ in box) == count
    report(
        f"1 GB, {mime=}, imported / iterated by `mailbox`",
        seconds,
        time.perf_counter() - start,
        at_least=5,
    )


def contacts(folder: Path) -> None:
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
        mail(Path(name), mime=True)
        mail(Path(name), mime=False)
        contacts(Path(name))
