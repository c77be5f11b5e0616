"""The recipes in docs/python-agents.md, each in its framework's own environment.

They are marked `py`, so that test_docs.py, which runs the `python` blocks here, leaves them alone.
"""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from mock_model import INPUT_TOKENS, OUTPUT_TOKENS, MockModel
from outside import from_pypi

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs/python-agents.md").read_text()
OURS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
QUIET = dict.fromkeys(
    ["OPENAI_AGENTS_DISABLE_TRACING", "PYDANTIC_AI_NO_BANNER", "DO_NOT_TRACK"], "1"
)
#: For each heading: its package, what goes before its recipe, and how a second prompt is sent.
FRAMEWORKS = {
    "pydantic-ai": ("pydantic-ai-slim[openai]", "", "chat({!r})"),
    "OpenAI Agents SDK": (
        "openai-agents",
        "import agents; agents.set_default_openai_api('chat_completions')\n",
        "asyncio.run(chat({!r}))",
    ),
}


def answer(request):
    last = request["messages"][-1]
    if last["role"] == "user" and "boiler" in str(last["content"]):
        return "remember", {"text": "The boiler is serviced on 3 May"}
    return "Done." if last["role"] == "tool" else "Dr Okafor."


@pytest.mark.slow
@pytest.mark.parametrize("heading", FRAMEWORKS)
def test_recipe(heading, home, owner, sql):
    package, before, again = FRAMEWORKS[heading]
    section = PAGE.partition(f"\n## {heading}\n")[2]
    version = re.search(rf"`{re.escape(package)}` ([\d.]*\d)", section)[1]
    recipe = re.search(r"^```py\n(.*?)^```", section, re.DOTALL | re.MULTILINE)[1]
    pins = ("openai==3.76.1", f"--constraint={ROOT / 'constraints.txt'}")
    python = from_pypi(f"{package}=={version}", *pins, *OURS) / "python"
    owner.remember("Never book anything on a Friday", pinned=True)
    owner.add_contact("Dr Okafor", title="Dentist")

    with MockModel(answer) as model:
        env = {"OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": "unused"}
        env |= {"AGENTMEM_HOME": str(home), "PYTHONPATH": str(ROOT), **QUIET}
        script = before + recipe + again.format("Book the boiler for 3 May")
        done = subprocess.run(
            [python, "-c", script],
            env=os.environ | env,
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert (done.returncode, done.stdout) == (0, "Dr Okafor.\n"), done.stderr

    first, _, last = model.requests
    briefing, prompt = (json.dumps(message) for message in first["messages"])
    assert ("Friday" in briefing, "Okafor" in briefing, "Okafor" in prompt) == (True, False, True)
    assert {"recall", "record"} <= {tool["function"]["name"] for tool in first["tools"]}
    assert last["messages"][:2] == first["messages"]
    assert "outcome: created" in last["messages"][-1]["content"]
    assert sql("select agent from facts where text like '%boiler%'") == [("assistant",)]
    assert sql("select speaker, text from messages order by id") == [
        ("user", "Who is my dentist?"),
        ("assistant", "Dr Okafor."),
        ("user", "Book the boiler for 3 May"),
        ("assistant", "Done."),
    ]
    costs = sql("select input_tokens, output_tokens, cost_nanos > 0 from api_calls")
    assert costs == [(INPUT_TOKENS, OUTPUT_TOKENS, 1)] * 3
