"""The examples in the docs run, and the generated page is current.

A page's `bash` blocks run as one script, and a line that starts "# " is expected in its output.
"""

import os
import re
import runpy
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from support import BIN, Server

from datasette_agentmem.core.storage.settings import TEMPLATE, Settings

ROOT = Path(__file__).parent.parent
PAGES = sorted((ROOT / "docs").glob("*.md"))
TUTORIAL = ROOT / "docs/tutorial.md"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run_shell(script):
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert '"ok": false' not in done.stdout
    for expected in re.findall(r"^# (.*)", script, re.MULTILINE):
        assert expected in done.stdout


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", pytest.param(TUTORIAL, marks=pytest.mark.slow)],
    ids=lambda p: p.name,
)
def test_examples_that_need_a_server(page):
    with Server("agentmem", "serve", "--port", 0) as server:
        script = "".join(blocks(page, "bash"))
        run_shell(script.replace("http://127.0.0.1:8001", server.url))


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "bash") and p != TUTORIAL], ids=lambda p: p.name
)
def test_shell_examples(page):
    run_shell("".join(blocks(page, "bash")))


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples(page):
    subprocess.run([sys.executable, "-c", "".join(blocks(page, "python"))], check=True)


def test_reference_is_current():
    generate = runpy.run_path(str(ROOT / "docs/generate.py"))
    assert generate["PAGE"].read_text() == generate["render"](), "Run `make docs`."


def test_every_setting_is_documented():
    for field in fields(Settings):
        assert f"`{field.name}`" in (ROOT / "docs/running.md").read_text()
        assert f"# {field.name} = " in TEMPLATE


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES]:
        for file, anchor in re.findall(r"\]\(([\w/.-]+\.md)(?:#([\w-]+))?\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / file).read_text(), re.MULTILINE)
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ]
    for page in PAGES:
        assert f"(docs/{page.name})" in (ROOT / "README.md").read_text()
