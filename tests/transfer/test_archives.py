"""Zip archives are read in place, as the folders that they would unpack to."""

# ruff: noqa: F811

import json
import os
import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest
from click.testing import CliRunner
from exports_support import bring, card, names, passed_over, write, zipped  # noqa: F401
from limits_support import MIB, within
from transcripts import claude

from datasette_agentmem.cli import cli
from datasette_agentmem.core.errors import InvalidInput, LimitExceeded
from datasette_agentmem.formats import archive
from datasette_agentmem.maintenance.backup.archive import back_up
from datasette_agentmem.transfer.importing import passed_over as why

MAIL = (
    "From x Mon Dec 14 10:00:01 2026\nFrom: me@example.com\nTo: ana@example.org\n"
    "Date: Mon, 14 Dec 2026 10:00:01 +0000\nMessage-ID: <{}@example.com>\n\n{}\n\n"
)
EXPORT = {
    "Takeout/Contacts/All.vcf": card("Ana Silva") + "BEGIN:VCARD\nFN:Uncle Vic\nEND:VCARD\n",
    "Takeout/Mail/All mail.mbox": MAIL.format(1, "Hi") + "From x\nFrom: nobody\n\n",
    "Takeout/Drive/MEMORY.md": "- Walks daily\n",
    "Takeout/Drive/2026-03-02.md": "- Went to the coast\n",
    "Takeout/Drive/s1.jsonl": json.dumps(claude("user", "Order some tea")) + "\n",
}


def test_an_archive_adds_once_however_often_and_in_whatever_form(bring, sql, tmp_path):
    write(tmp_path, {"a.zip": zipped(EXPORT), "renamed": zipped(EXPORT)})
    first = bring(tmp_path / "a.zip")
    assert first[0]["path"] == f"{tmp_path}/a.zip/Takeout/Contacts/All.vcf"
    assert first[1]["notes"][0]["file"] == f"{tmp_path}/a.zip/Takeout/Mail/All mail.mbox"
    assert [report["added"] for report in first] == [2, 1, 2, 2]
    for again in (tmp_path / "a.zip", tmp_path / "renamed", write(tmp_path / "out", EXPORT)):
        assert sum(report["added"] + report["updated"] for report in bring(again)) == 0
    assert names(sql) == ["Ana Silva", "Uncle Vic"]


@pytest.mark.slow
def test_mail_is_streamed_and_pictures_are_never_opened(bring, tmp_path, monkeypatch):
    files = {f"Takeout/Photos/{n % 7}/{n}.jpg": b"" for n in range(700)}
    files["Takeout/Mail/All.mbox"] = "".join(MAIL.format(n, "x" * MIB) for n in range(40))
    files["Takeout/notes.txt"] = "Hello"
    write(tmp_path, {"t.zip": zipped(files, zipfile.ZIP_STORED), "warm.vcf": card("Ana Silva")})
    bring(tmp_path / "warm.vcf")
    opened, real = set(), zipfile.ZipFile.open
    monkeypatch.setattr(
        zipfile.ZipFile, "open", lambda self, info: opened.add(info.filename) or real(self, info)
    )
    monkeypatch.delattr(archive, "workspace")
    with within(15):
        mail, rest = bring(tmp_path / "t.zip")
    assert (mail["added"], rest["skipped"]) == (40, 701)
    assert opened == {"Takeout/Mail/All.mbox", "Takeout/notes.txt"}
    listed = passed_over([rest], tmp_path / "t.zip/Takeout")
    assert listed.keys() == {"notes.txt", *(f"Photos/{n}/ (100 files: .jpg)" for n in range(7))}


def test_odd_members(bring, sql, tmp_path):
    link = zipfile.ZipInfo("link.vcf")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    data = zipped(
        {
            "../out.vcf": card("Out Side"),
            "/rooted.vcf": card("Root Ed"),
            "Windows\\Path.vcf": card("Win Dows"),
            "__MACOSX/._rooted.vcf": b"\0\5\26\7",
            "ZoXX.txt": "",
            "ZoY.vcf": card("Zoe Dos"),
            "\x1b[2Jclear.txt": "",
            link: "../warm.vcf",
        }
    )
    data = data.replace(b"ZoXX", "Zoë".encode()).replace(b"ZoY", "Zoë".encode("cp437"))
    folder = write(tmp_path / "in", {"a.zip": data})
    reports = bring(folder / "a.zip")
    assert names(sql) == ["Root Ed", "Win Dows", "Zoe Dos"]
    assert f"{folder}/a.zip/Zoë.vcf" in [report["path"] for report in reports]
    assert passed_over(reports, folder / "a.zip") == {
        "../out.vcf": why.UNSAFE,
        "link.vcf": why.UNSAFE,
        "Zoë.txt": why.OTHER,
        "\ufffd[2Jclear.txt": why.OTHER,
    }
    assert [path.name for path in folder.iterdir()] == ["a.zip"]
    with pytest.raises(InvalidInput, match="no such file"):
        bring(folder / "a.zip/../a.zip")


def test_archives_in_folders_and_in_archives(bring, sql, tmp_path, home):
    deepest = zipped({"c.vcf": card("Cy Deep")})
    inner = zipped({"b.vcf": card("Bo Inner"), "deepest.zip": deepest})
    folder = write(tmp_path / "in", {"a.zip": zipped({"inner.zip": inner}), "fake.zip": "Hello"})
    backup = back_up(bring.gate.store, folder / "backup.zip")["path"]
    assert passed_over(bring(folder), folder) == {
        "a.zip/inner.zip/deepest.zip": why.NESTED,
        "backup.zip": why.OTHER,
        "fake.zip": why.OTHER,
    }
    bring(folder / "a.zip/inner.zip/deepest.zip")
    assert names(sql) == ["Bo Inner", "Cy Deep"]
    assert not list(home.glob(".agentmem-partial-*"))
    with pytest.raises(InvalidInput, match=f"{backup} is an agentmem backup.*agentmem restore"):
        bring(folder / "backup.zip")


def test_an_agents_backups_are_left_alone(bring, sql, tmp_path):
    files = {"MEMORY.md": "- Lives in Cork", "backups/old.zip": zipped({"MEMORY.md": "- In Hull"})}
    folder = write(tmp_path / "agent", files)
    assert passed_over(bring(folder), folder) == {"backups/old.zip": why.HOUSEKEEPING}
    assert sql("select text from facts") == [("Lives in Cork",)]


@pytest.mark.slow
def test_a_database_and_our_export_are_read_from_an_archive(bring, sql, tmp_path, home):
    with closing(sqlite3.connect(tmp_path / "db")) as db:
        db.executescript(
            "pragma journal_mode = wal; create table facts (content);"
            "insert into facts values ('Only in the log')"
        )
        files = {f"memory_store.db{e}": (tmp_path / f"db{e}").read_bytes() for e in ("", "-wal")}
    other = ["--home", str(tmp_path / "other")]
    write(tmp_path, {"a.vcf": card("Ana Silva")})
    for command in (["import", f"{tmp_path}/a.vcf"], ["export", f"{tmp_path}/all.json"]):
        assert CliRunner().invoke(cli, other + command).exit_code == 0
    files["all.json"] = (tmp_path / "all.json").read_bytes()
    bring(write(tmp_path, {"a.zip": zipped(files)}) / "a.zip")
    assert (names(sql), sql("select text from facts")) == (["Ana Silva"], [("Only in the log",)])


def encrypted(data):
    flags = data.index(b"PK\x01\x02") + 8
    return data[:flags] + b"\x01" + data[flags + 1 :]


def test_what_cannot_be_read_says_why(bring, sql, tmp_path, home):
    one = {"a.vcf": card("Ana Silva")}
    bad = {
        "cut short": zipped(one)[:-30],
        "is encrypted": encrypted(zipped(one)),
        "other than Deflate": zipped(one, zipfile.ZIP_BZIP2),
        "archive is damaged": zipped(one, zipfile.ZIP_STORED).replace(b"Silva", b"Sylva"),
        "more than 200 times": zipped({"a.csv": b"0" * 17 * MIB}),
        "has no file to import": zipped({}),
        "Save it as .xlsx": zipped({"[Content_Types].xml": "", "word/document.xml": ""}),
    }
    for problem, data in bad.items():
        with pytest.raises(InvalidInput, match=problem):
            bring(write(tmp_path, {"bad.zip": data}) / "bad.zip")
    folder = write(tmp_path / "in", {"1.zip": zipped(one), "2.zip": bad["cut short"]})
    done = CliRunner().invoke(cli, ["--home", str(home), "import", str(folder)])
    assert (done.exit_code, names(sql)) == (1, ["Ana Silva"])
    assert "2.zip is damaged or cut short" in done.stdout


def test_limits_on_the_whole_archive(bring, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "RATIO_FROM_MB", 1)
    path = write(tmp_path, {"a.zip": zipped({f"{n}.csv": b"0" * MIB for n in range(3)})}) / "a.zip"
    with pytest.raises(InvalidInput, match=r"a\.zip unpacks to more than 200 times"):
        bring(path)
    monkeypatch.setattr(archive, "MAX_MEMBERS", 2)
    with pytest.raises(LimitExceeded, match="more than 2 files"):
        bring(path)


def test_a_watched_archive_is_opened_only_when_it_changes(bring, sql, tmp_path, monkeypatch):
    def version(name):
        member = zipfile.ZipInfo("a.vcf")
        return write(tmp_path / "in", {"a.zip": zipped({member: card(name), "x.txt": ""})})

    folder = version("Ana Silva")
    assert passed_over(bring(folder, only_changed=True), folder) == {"a.zip/x.txt": why.OTHER}
    with monkeypatch.context() as patch:
        patch.delattr(zipfile, "ZipFile")
        assert bring(folder, only_changed=True) == []
    os.utime(version("Eva Silva") / "a.zip", (1, 1))
    added = bring(folder, only_changed=True)[0]
    bring.gate.call("owner", "imports.undo", {"id": added["id"]})
    assert names(sql) == ["Ana Silva"]
    bring(folder, only_changed=True)
    assert names(sql) == ["Ana Silva", "Eva Silva"]


def test_a_member_is_a_path_to_a_reader(tmp_path):
    write(tmp_path, {"a.zip": zipped({"s/a.txt": "one\ntwo", "s/sub/x/b.txt": ""}), "beside": ""})
    with archive.Archive(tmp_path / "a.zip", tmp_path) as opened:
        path = opened.root / "s/a.txt"
        assert (path.read_text(), path.resolve().stat().st_size) == ("one\ntwo", 7)
        with path.absolute().open("rb") as file:
            assert (file.readline(), file.seek(5), file.read()) == (b"one\n", 5, b"wo")
        assert [one.name for one in path.parent.glob("sub/**/*.txt")] == ["b.txt"]
        assert [one.name for one in opened.root.rglob("*.txt")] == ["a.txt", "b.txt"]
        assert not opened.root.with_name("beside").exists()
