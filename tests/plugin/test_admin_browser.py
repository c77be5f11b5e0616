"""Settings and imports in a real browser, on a phone's screen and under a base URL."""

import json
import zipfile

import pytest
from support import Receiver, Server, assert_accessible, browsing

pytestmark = pytest.mark.slow

PEOPLE = 400


def sees(locator):
    from playwright.sync_api import expect

    expect(locator).to_be_visible(timeout=60_000)


def check(page):
    page.wait_for_load_state()
    page.evaluate("document.querySelector('navigation-search')?.remove()")
    page.evaluate("document.querySelectorAll('.content details').forEach(one => one.open = true)")
    # Buttons are dimmed for a moment after a tap, while they ignore a second one.
    page.evaluate("Promise.all(document.getAnimations().map(one => one.finished))")
    assert_accessible(page, "section.content")
    for size in ("200%", ""):
        page.evaluate("size => document.documentElement.style.fontSize = size", size)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def press(page, name, role="button"):
    """With the keyboard alone."""
    page.get_by_role(role, name=name, exact=True).press("Enter")


def test_an_owner_sets_up_and_imports_from_a_phone(home, tmp_path, sql):
    with zipfile.ZipFile(path := tmp_path / "takeout.zip", "w") as archive:
        rows = (f"Person {n},p{n}@example.com,01/02/1990\n" for n in range(PEOPLE))
        archive.writestr("Contacts/contacts.csv", "Name,Email,Birthday\n" + "".join(rows))
        archive.writestr("choir.csv", "Name\nInes Varga\n")
        archive.writestr("photo.jpg", "")
    # As after a restore, which leaves out the login.
    sql(
        "insert into _accounts (key, name, kind, added_at) "
        "values ('k', 'Work mail', 'imap', '2026-01-01T00:00:00Z')"
    )
    serve = ("--home", home, "serve", "--port", "0", "--base-url", "/mem/")
    with (
        Receiver() as receiver,
        Server("agentmem", *serve) as server,
        browsing(server, width=375) as page,
    ):
        page.goto(f"{server.url}/-/agentmem/settings")
        page.get_by_label("Time zone", exact=False).first.select_option("Europe/Lisbon")
        press(page, "Save the time zone")
        sees(page.get_by_text("Saved."))
        page.get_by_label("New address").fill(f"json://{receiver.address}/hush")
        press(page, "Add")
        press(page, "Send a test")
        sees(page.get_by_text("A test was sent to address 1."))
        assert (len(receiver.requests), "hush" in page.content()) == (1, False)
        press(page, "Back up now")
        sees(page.get_by_text("The last backup was on"))
        press(page, "Export now")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert json.loads(download.value.path().read_text())["format"] == "agentmem-export"
        check(page)
        press(page, "See what it would say now", "link")
        sees(page.get_by_role("heading", name="The digest"))

        page.goto(f"{server.url}/-/agentmem/imports")
        press(page, "Sync now")
        sees(page.get_by_text("password are not on this machine"))
        page.get_by_label("Files, up to").set_input_files(path)
        press(page, "Upload and check")
        sees(page.get_by_role("heading", name="Import preview"))
        check(page)
        page.get_by_role("button", name="Import", exact=True).dblclick(delay=50)
        sees(page.get_by_role("heading", name="Imported", exact=True))
        assert sql("select added from imports where format != 'unknown'") == [(PEOPLE,)]
        check(page)
        press(page, "Undo…", "link")
        sees(page.get_by_text(f"Contacts: {PEOPLE:,} added"))
        check(page)
        press(page, "Undo it")
        sees(page.get_by_text("Undone:"))
        check(page)
    assert sql("select count(*) from contacts") == [(0,)]
