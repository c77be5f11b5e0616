import json
import runpy
import sys
from pathlib import Path
from typing import Annotated, Literal

import click
import pytest
from click.testing import CliRunner
from pydantic import Field
from support import run

from datasette_agentmem import app
from datasette_agentmem.cli import MODULES, cli, fields
from datasette_agentmem.cli.passthrough import STRICT, passthrough
from datasette_agentmem.cli.session import print_json
from datasette_agentmem.core.operations.context import Context
from datasette_agentmem.core.operations.inputs import Days, Input, Many, Name, Time, synonyms
from datasette_agentmem.core.operations.operation import READ, operation

GENERATE = Path(__file__).parents[2] / "docs/generate.py"


class Plant(Input):
    name: Name
    water_days: Days = Field(7, description="How often it needs water.")
    light: Annotated[Literal["sun", "shade"], synonyms({"dark": "shade"})] = "sun"
    pests: Many[Name] = []
    sown_at: Time = None
    hardy: bool = True
    indoor: bool = False
    agent: Name | None = None


@operation("plants.echo", effect=READ)
def echo(ctx: Context, args: Plant) -> dict:
    """Repeat what was sent."""
    return {"sent": args.given()}


@pytest.fixture
def plant(home, monkeypatch):
    """Runs a command that passes through to an operation which the command line has never seen."""
    monkeypatch.setattr(app, "_extensions", lambda: [echo])

    def invoke(line, usage="NAME", show=print_json, **overrides):
        group = click.Group()
        passthrough(group, f"plant {usage}", "plants.echo", show, owner=True, **overrides)
        arguments = ["plant", "--home", str(home), *line.split()]
        return CliRunner().invoke(group, arguments, catch_exceptions=False)

    return invoke


def sent(result):
    return json.loads(result.stdout)["sent"]


def test_every_field_is_an_option(plant):
    assert sent(plant("fern --water-days 3 --pests a --pests b --no-hardy --indoor")) == {
        "name": "fern",
        "water_days": 3,
        "pests": ["a", "b"],
        "hardy": False,
        "indoor": True,
    }


def test_what_was_not_given_is_not_sent(plant):
    assert sent(plant("fern")) == {"name": "fern"}


def test_help_comes_from_the_model(plant):
    shown = " ".join(plant("--help").stdout.split())
    assert "Repeat what was sent." in shown
    assert "--water-days INTEGER How often it needs water. Default: 7." in shown
    assert "--light [sun|shade] Default: sun." in shown
    assert "--sown-at TIME" in shown


def test_help_describes_the_positional_arguments_that_have_a_description(plant):
    shown = " ".join(plant("--help", "NAME [WATER_DAYS]").stdout.split())
    assert "Arguments: [WATER_DAYS] How often it needs water. Options:" in shown
    assert "Arguments:" not in plant("--help").stdout


@pytest.mark.parametrize("path", ["", "memory", "costs budget"])
def test_a_groups_help_lists_every_command_with_its_whole_summary(path):
    group, context = cli, click.Context(cli)
    for name in path.split():
        group = group.get_command(context, name)
    shown = CliRunner().invoke(cli, [*path.split(), "--help"], terminal_width=50).stdout
    for name in group.list_commands(context):
        summary = group.get_command(context, name).get_short_help_str(1000)
        assert "".join([name, *summary.split()]) in "".join(shown.split())


def test_wrong_type_is_a_usage_error(plant):
    assert plant("fern --water-days often").exit_code == 2


def test_operation_judges_a_choice_unless_it_is_strict(plant):
    assert sent(plant("fern --light DARK"))["light"] == "shade"
    assert plant("fern --light moon").exit_code == 1
    assert plant("fern --light dark", light=STRICT).exit_code == 2


def test_usage_says_what_is_positional(plant):
    assert sent(plant("tree fern", "NAME...")) == {"name": "tree fern"}
    assert sent(plant("fern a b", "NAME [PESTS]...")) == {"name": "fern", "pests": ["a", "b"]}
    assert plant("fern", "NAME LIGHT").exit_code == 2
    assert "Missing option '--name'" in plant("", "").stderr


def test_overrides(plant):
    assert sent(plant("fern -w 2", water_days="-w --every DAYS"))["water_days"] == 2
    assert sent(plant("fern", water_days={"default": 1}))["water_days"] == 1
    assert plant("fern --indoor", indoor=None).exit_code == 2
    with pytest.raises(TypeError, match="has no colour"):
        plant("fern", colour="-c")


def test_text_is_filled_in_from_the_reply_and_the_arguments(plant):
    assert plant("{fern}", show="{name}: {ok}").stdout == "{fern}: True\n"


def test_update_changes_only_what_was_given(home, agent):
    def agentmem(line):
        return run("agentmem", "--home", home, *line.split()).stdout

    agentmem("tasks add Water -p 2")
    assert "priority: 2" in agentmem("tasks update 1 --skill garden")
    assert "Default: 5" in agentmem("tasks add --help")
    assert "Default: 5" not in agentmem("tasks update --help")
    agentmem("contacts add Ana --address Quay --strength 9")
    assert "updated" in agentmem("contacts update 1 --company Acme")
    ana = agent.call("crm.get_contact", contact=1)
    assert (ana["address"], ana["relationship_strength"], ana["company"]) == ("Quay", 9, "Acme")


def test_shared_option_wins_over_a_field_of_its_name(home):
    run("agentmem", "--home", home, "add", "tea")
    assert "tea" in run("agentmem", "--home", home, "search", "tea", "--agent", "scout").stdout


def test_snapshot_is_current():
    assert fields.SNAPSHOT.read_text() == runpy.run_path(GENERATE)["render_fields"](), (
        "Run `make docs`."
    )


@pytest.mark.slow
def test_every_command_is_listed_under_its_own_module():
    cli.get_command(click.Context(cli), "no-such-command")
    assert sorted(cli.commands) == cli.list_commands(click.Context(cli))
    for module, names in MODULES.items():
        script = f"import datasette_agentmem.cli.{module} as m; print(*m.cli.commands)"
        assert sorted(run(sys.executable, "-c", script).stdout.split()) == sorted(names)


def modules_loaded(*args, **options):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from datasette_agentmem.__main__ import main; main()"
    )
    done = run(sys.executable, "-c", script, *args, **options)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_search_imports_only_its_own_commands(home):
    loaded = modules_loaded("--home", home, "search", "x")
    assert [name for name in MODULES if f"datasette_agentmem.cli.{name}" in loaded] == ["memory"]


def test_top_level_help_imports_no_model():
    assert "pydantic" not in modules_loaded("--help")


@pytest.mark.slow
def test_remote_command_imports_no_model(server, token, sql):
    env = {"AGENTMEM_TOKEN": token}
    add = ["add", "--pin", "remote", "fact", "--confidence", "0.5"]
    assert "pydantic" not in modules_loaded(*add, "--url", server.url, env=env)
    assert sql("select text, pinned, confidence from memories") == [("remote fact", 1, 0.5)]
    assert "pydantic" not in modules_loaded("--url", server.url, "recent", "-n", 1, env=env)
    env["AGENTMEM_URL"] = server.url
    assert "pydantic" not in modules_loaded("agenda", env=env)
    assert "pydantic" not in modules_loaded("tasks", "list", env=env)
    assert run("agentmem", "recent", "-n", "many", env=env).returncode == 2
    assert "The most rows" in run("agentmem", "recent", "-h", env=env).stdout
