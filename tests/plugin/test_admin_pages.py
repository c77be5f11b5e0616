"""The pages for settings and imports."""

import asyncio
import html
import io
import os
import re
import zipfile

import pytest
from support import ROOT_ACTOR, refused, submission

from datasette_agentmem.maintenance.upkeep import tick
from datasette_agentmem.transfer.uploads import background, receiving
from datasette_agentmem.transfer.uploads.folders import UploadFolder

ROOT = "/-/agentmem"
MAIL = (
    "From me@example.com Mon Jan  5 10:00:00 2026\nFrom: me@example.com\nTo: ana@example.com\n"
    "Date: Mon, 5 Jan 2026 10:00:00 +0000\nSubject: Bees\nMessage-ID: <1@example.com>\n\nHello\n"
)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(background, "WAIT_SECONDS", 60)


async def get(ds, path):
    return await ds.client.get(path if path[0] == "/" else f"{ROOT}/{path}", actor=ROOT_ACTOR)


async def press(ds, page, operation, nth=0, **typed):
    """The page that a form leads to."""
    data = submission(page.text, operation, nth, **typed)
    reply = await ds.client.post(f"{ROOT}/do/{operation}", data=data, actor=ROOT_ACTOR)
    return await get(ds, reply.headers["location"]) if reply.status_code == 302 else reply


async def upload(ds, *files, key="k"):
    parts = [("files", file) for file in files]
    reply = await ds.client.post(
        f"{ROOT}/imports/upload", data={"_key": key}, files=parts, actor=ROOT_ACTOR
    )
    return await get(ds, reply.headers["location"]) if reply.status_code == 302 else reply


def words(page):
    content = page.text.partition("<h1>")[2].partition("<footer")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", content)).split())


def stored_files(home):
    return sorted(path.name for path in home.glob("uploads/*/files/*"))


@pytest.mark.slow
async def test_settings_are_saved_unless_stale_and_an_export_is_downloaded(ds, owner, home, gate):
    page = await get(ds, "settings")
    (home / "config.toml").write_text('timezone = "Asia/Tokyo" # by hand\n')
    stale = await press(ds, page, "settings.update", timezone="Europe/Oslo")
    assert (stale.status_code, "is now “Asia/Tokyo”" in words(stale)) == (409, True)
    wrong = await press(ds, page, "settings.update", 1, owner_emails="a@example.com\r\nnobody")
    assert "one on each line: 'nobody' is not an email address" in words(wrong)
    page = await press(ds, page, "settings.update", 1, owner_emails="a@example.com")
    assert owner.call("settings.get")["owner_emails"] == ["a@example.com"]
    await press(ds, page, "settings.update", 1, owner_emails="")
    await press(ds, page, "settings.update", 2, digest_hour="0")
    await press(ds, page, "settings.update", 3, semantic_search="false")
    assert (home / "config.toml").read_text() == (
        'timezone = "Asia/Tokyo" # by hand\nowner_emails = []\ndigest_hour = 0\n'
        "semantic_search = false\n"
    )
    for url, status in [("macosx://hush", 400), ("ntfy://hush", 200)]:
        page = await press(ds, page, "settings.add_alert", secret_url=url)
        assert (page.status_code, "hush" in page.text) == (status, False)
    assert "1. ntfy" in words(page)
    assert "1. ntfy" not in words(await press(ds, page, "settings.remove_alert"))

    owner.remember("Bins go out on Tuesday")
    page = await press(ds, page, "exports.create")
    link = re.search(r'href="([^"]*/exports/\w+)"', page.text)[1]
    assert "Bins go out" in str((await get(ds, link)).json()["records"])
    for path in (link, f"{ROOT}/settings", f"{ROOT}/imports", f"{ROOT}/imports/undo?ids=1"):
        assert (await ds.client.get(path)).status_code == 403
    os.utime(next(home.glob(".agentmem-partial-export-*")), (0, 0))
    tick(gate, [job for job in gate.registry.jobs if job.name == "files"])
    assert (await get(ds, link)).status_code == 404


@pytest.mark.slow
async def test_an_archive_is_checked_chosen_for_imported_once_and_undone(ds, owner, home, sql):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(
            "contacts.csv", "Name,Email,Birthday,Pile\nAna,ana@example.com,01/02/1990,Oslo\n"
        )
        archive.writestr("<b>choir.csv", "Name\nInes Varga\n")
        archive.writestr("Sent.mbox", MAIL)
    file = ("../Übersicht.zip", packed.getvalue())
    page, _ = await asyncio.gather(upload(ds, file), upload(ds, file))
    page = await get(ds, page.url.path)
    assert stored_files(home) == ["Übersicht.zip"]
    assert "me@example.com (1)" in words(page)
    assert "Enter yours under “Your addresses”" in words(page)

    first = await press(ds, page, "uploads.preview", me="me@example.com")
    assert "choose the order of dates" in words(first)
    assert "Choose their order first" in words(first)
    assert "Skipped files 1 file" in words(first)
    assert not re.search(f"--[a-z]|{home}|<b>", first.text.partition("<h1>")[2].split("<footer")[0])
    outside = await press(ds, first, "uploads.preview", **{"also[]": "Übersicht.zip/../../x"})
    assert outside.status_code == 400
    chosen = {"dates": "dmy", "params.Pile": "location", "also[]": "Übersicht.zip/<b>choir.csv"}
    page = await press(ds, first, "uploads.preview", **chosen)
    assert "Skipped files" not in words(page)
    assert (await press(ds, first, "uploads.import")).status_code == 409
    assert sql("select count(*) from contacts") == [(0,)]

    await asyncio.gather(*(press(ds, page, "uploads.import") for _ in range(2)))
    done = await press(ds, page, "uploads.import", _key="another tab")
    assert sql("select count(*) from imports") == [(3,)]
    ana = owner.call("crm.get_contact", contact="Ana")
    assert (ana["birthday"], ana["location"], stored_files(home)) == ("1990-02-01", "Oslo", [])
    assert "Übersicht.zip/Sent.mbox" in words(await get(ds, "imports"))
    assert "1 added" in words(await get(ds, "imports/3"))

    owner.call("crm.log_interaction", contact="Ines Varga", summary="Sang")
    look = await get(ds, re.search(r'href="([^"]*undo\?[^"]*)"', done.text)[1])
    assert "Contacts: 2 added" in words(look)
    assert "Show the list Ines Varga" in words(look)
    assert sql("select count(*) from contacts") == [(2,)]
    await press(ds, look, "imports.undo_several")
    assert sql("select name from contacts") == [("Ines Varga",)]
    assert (await press(ds, look, "imports.undo_several", _key="other")).status_code == 409


@pytest.mark.slow
async def test_progress_interruption_limits_and_removal(ds, owner, home, gate, monkeypatch):
    page = await upload(ds, ("odd.csv", b"Zork,Blip\nAna Silva,x\nBo Lund,y\n"))
    assert "say what they hold, under “Columns”" in words(page)
    page = await press(ds, page, "uploads.preview", heading="Zork", holds="name")
    assert "2 to add" in words(page)

    folder = UploadFolder(next(home.glob("uploads/*")))
    with folder.locked():
        step = {"file": "odd.csv", "number": 1, "total": 1, "percent": 40}
        folder.update(state="importing", approved=True, started=True, progress=step)
        busy = await get(ds, page.url.path)
        assert ("40%" in words(busy), busy.headers["refresh"]) == (True, f"2; url={page.url.path}")
        refused("conflict", owner.call, "uploads.discard", id=folder.path.name)
    page = await get(ds, page.url.path)
    assert ("The server stopped" in words(page), "refresh" in page.headers) == (True, False)
    assert "2 added" in words(await press(ds, page, "uploads.import"))

    await upload(ds, ("a.vcf", b""), ("a.vcf", b""))
    assert stored_files(home) == ["a (2).vcf", "a.vcf"]
    assert {path.stat().st_mode & 0o077 for path in home.glob("uploads/**/*")} == {0}
    (home / "uploads/.agentmem-partial-crashed").mkdir()
    for path in home.glob("uploads/*"):
        os.utime(path, (0, 0))
    tick(gate, [job for job in gate.registry.jobs if job.name == "uploads"])
    assert list(home.glob("uploads/*")) == []

    cut = await ds.client.post(
        f"{ROOT}/imports/upload",
        content=b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\nNa',
        headers={"content-type": "multipart/form-data; boundary=b"},
        actor=ROOT_ACTOR,
    )
    assert (cut.status_code, "cut short" in words(cut)) == (400, True)
    monkeypatch.setattr(receiving, "MAX_UPLOAD_GB", 2**-20)
    assert "An upload can be up to" in words(await upload(ds, ("big.csv", b"x" * 2000)))
    assert list(home.glob("uploads/*")) == []
