import json

import pytest
from click.testing import CliRunner
from support import run

from datasette_agentmem.cli import cli
from datasette_agentmem.formats import detect
from datasette_agentmem.transfer.importing import discovery


@pytest.fixture
def export(tmp_path):
    """An export with one good record and one that cannot be stored."""
    records = [
        {"record": "home", "strict": False},
        {"record": "budget", "period": "day", "agent": "*", "limit_nanos": 5},
        {"record": "budget", "period": "fortnight", "agent": "*", "limit_nanos": 5},
    ]
    path = tmp_path / "export.json"
    path.write_text(json.dumps({"format": "agentmem-export", "version": 1, "records": records}))
    return path


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_records_that_could_not_be_stored_fail_after_the_report(home, export, flags):
    done = run("agentmem", "--home", home, "import", export, *flags)
    assert (done.returncode, "2 added" in done.stdout) == (1, True)
    assert "1 skipped, could not be stored" in done.stderr


def test_json_has_the_error_and_the_report_in_one_object(home, export):
    reply = json.loads(run("agentmem", "--home", home, "import", export, "--json").stdout)
    assert (reply["ok"], reply["code"], reply["rows"][0]["added"]) == (False, "invalid_input", 2)


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "Name,Email\nAna,a@x.org"), ("MEMORY.md", "- Hi")]
)
def test_a_file_that_fails_midway_fails_after_the_report(home, tmp_path, monkeypatch, name, text):
    def failing(path, options):
        found, source = open_source(path, options)
        read = source.read

        def cut_short(progress):
            yield from read(progress)
            raise OSError(5, "Input/output error")

        source.read = cut_short
        return found, source

    open_source = discovery.open_source
    monkeypatch.setattr(discovery, "open_source", failing)
    (tmp_path / name).write_text(text)
    done = CliRunner().invoke(cli, ["--home", str(home), "import", str(tmp_path / name)])
    assert (done.exit_code, "imports undo 1" in done.stdout) == (1, True)
    assert "Input/output error" in done.output


def test_a_folders_unreadable_file_fails_but_one_of_another_kind_does_not(
    home, tmp_path, monkeypatch
):
    def opened(path, options):
        if path.name == "locked.csv":
            raise PermissionError(13, "Permission denied")
        return file(path, options)

    file, folder = detect.File, tmp_path / "files"
    monkeypatch.setattr(detect, "File", opened)
    folder.mkdir()
    codes = []
    for name, text in [("a.csv", "Name,Email\nAna,a@x.org"), ("b.csv", ""), ("locked.csv", "")]:
        (folder / name).write_text(text)
        codes.append(
            CliRunner().invoke(cli, ["--home", str(home), "import", str(folder)]).exit_code
        )
    assert codes == [0, 0, 1]
