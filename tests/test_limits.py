"""docs/limits.md agrees with the code, and going past a limit is refused in bounded memory."""

import json
import re
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

import pytest
import zstandard
from importing_support import load  # noqa: F401
from limits_support import MIB, mcp_call, within
from pydantic import TypeAdapter
from support import ROOT_ACTOR, bearer, refused
from transcripts import append, claude

from datasette_agentmem.app import build_registry
from datasette_agentmem.core.gate import proposals
from datasette_agentmem.core.storage.settings import Settings
from datasette_agentmem.core.text.times import YEARS

PAGE = Path(__file__).parent.parent / "docs/limits.md"


def constant(path):
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"datasette_agentmem.{module}"), name)


def bound(operation, argument, keyword):
    """The first value that an argument's JSON schema gives for a keyword."""
    schema = TypeAdapter(build_registry().get(operation).input).json_schema()
    return int(re.search(rf"'{keyword}': (\d+)", str(schema["properties"][argument]))[1])


def figures():
    """For each row of the page, the numbers in its Limit column."""
    c, defaults = constant, Settings()
    return {
        "Requests, for each token": [defaults.requests_per_minute],
        "Requests open at once, for each token": [c("plugin.callers.MAX_OPEN_REQUESTS")],
        "Calls running at once, for each token": list(c("plugin.callers.AGENTS_SHARE").values()),
        "Time the client waits out a rate limit, for one call": [c("transports.RETRY_SECONDS")],
        "Time for an agent's write, or for its preview": [defaults.agent_write_seconds],
        "Proposals waiting, for each agent": [defaults.max_pending_proposals],
        "Time a proposal waits for a decision": [defaults.proposal_expiry_days],
        "Total size of an agent's waiting proposals": [c("core.gate.proposals.MAX_WAITING_CHARS")],
        "Withdrawn proposals kept, for each agent": [
            c(f"core.gate.proposals.KEPT_WITHDRAWN{suffix}") for suffix in ("", "_CHARS")
        ],
        "Time a finished proposal is kept": [c("core.gate.proposals.KEEP_DAYS")],
        "Time to undo an applied proposal": [defaults.undo_days],
        "Size of a proposal that can be undone": [
            c(f"core.changes.preview.MAX_UNDO_{unit}") for unit in ("ROWS", "BYTES")
        ],
        "Attempts to send an alert": [c("maintenance.alerts.KEEP_TRYING_TIMES")],
        "Tags on a memory or a contact": [c("core.text.tags.MAX_TAGS")],
        "Tags added or removed in one call, over all contacts": [c("crm.tags.MAX_TAGGINGS")],
        "Time for a write and its preview together": [c("scratch.drafts.PREVIEW_TIME_FACTOR")],
        "Memory for one statement": [
            c(f"scratch.worker.MAX_{part}_MB") for part in ("SQLITE", "PROCESS")
        ],
        "Queries, or previews, running at once for each agent": [c("scratch.workers.MAX_AT_ONCE")],
        "Writes that the sprawl monitor reads, for each agent": [
            c("scratch.findings.HISTORY_WRITES")
        ],
        "The timeout of `approvals.wait`": [c("oversight.approvals.MAX_WAIT_SECONDS")],
        "Time waiting for the write lock": [c("core.storage.database.LOCK_WAIT_SECONDS")],
        "Lifetime of a sign-in link": [c("core.storage.credentials.LINK_MINUTES")],
        "Lifetime of a browser session": [c("core.storage.credentials.SESSION_DAYS")],
        "Lifetime of a shared link": [bound("shares.add", "days", "maximum")],
        "Time for a canned query's page or CSV": [c("core.operations.reports.MAX_SECONDS")],
        "Query time for one shared link or viewer": [c("plugin.guests.SECONDS_A_MINUTE")],
        "Open requests for one shared link or viewer": [c("plugin.guests.MAX_OPEN")],
        "A stalled download of a canned query": [c("plugin.downloads.STALL_SECONDS")],
        "An HTTP or MCP request's body": [c("plugin.callers.MAX_BODY_BYTES") / MIB],
        "Values in a request's JSON": [c("core.text.bounded_json.MAX_VALUES")],
        "Nesting of arguments": [c("core.text.jsonable.MAX_DEPTH")],
        "A text, such as a memory, a message or notes": [
            c("core.operations.inputs.MAX_TEXT_CHARS")
        ],
        "A title, or another one-line value": [c("core.operations.inputs.MAX_LINE_CHARS")],
        "A name or a tag": [bound("health.record", "name", "maxLength")],
        "A `reason`": [bound("memory.forget", "reason", "maxLength")],
        "Tags, addresses or phone numbers in one argument": [
            bound("crm.add_contact", "tags", "maxItems")
        ],
        "A list's `limit`": [c("core.operations.inputs.MAX_ROWS")],
        "A page of a list": [c("core.operations.inputs.MAX_PAGE_CHARS")],
        "A date or time": [YEARS[0], YEARS[-1]],
        "A number of days": [bound("costs.daily", "days", "maximum")],
        "An idempotency key": [c("core.text.idempotency_keys.MAX_KEY_CHARS")],
        "Time an idempotency key is kept": [c("core.gate.idempotency.KEEP_DAYS")],
        "Calls in a batch": [c("core.gate.batch.MAX_CALLS")],
        "Rows in a batch's results": [c("core.gate.batch.MAX_RESULT_ROWS")],
        "A batch's results, as JSON": [c("core.gate.batch.MAX_RESULT_CHARS")],
        "A reply stored for an idempotency key": [c("core.gate.gate.MAX_KEPT_REPLY_CHARS")],
        "Proposal details on one page of the inbox": [c("plugin.pages.excerpts.PAGE_CHARS")],
        "An MCP tool's reply": [c("mcp.calling.MAX_REPLY_CHARS")],
        "Sample rows in a preview": [
            c(f"core.changes.steps.{name}")
            for name in ("SAMPLE_ROWS", "SAMPLE_CHARS", "VALUE_CHARS")
        ],
        "Messages in one call": [c("memory.messages.MAX_MESSAGES")],
        "Items in a list such as `steps` or `lessons`": [
            bound("memory.add_procedure", "steps", keyword) for keyword in ("maxItems", "maxLength")
        ],
        "A search query": [c("memory.search.question.MAX_QUERY_CHARS")],
        "Words in a search query": [c("memory.search.question.MAX_TERMS")],
        "Substring search": [c("memory.search.recall._SCANNED_MESSAGES")],
        "A memory's text in a list": [c("memory.rows.SNIPPET_CHARS")],
        "A list of memories": [c("memory.rows.MAX_REPLY_CHARS")],
        "`max_chars` for a briefing or a prompt's context": [
            *{bound(f"memory.{verb}", "max_chars", "maximum") for verb in ("brief", "context")}
        ],
        "Search by meaning": [c("memory.meanings.SCANNED_MESSAGES")],
        "Text used for a memory's meaning vector": [
            c("core.text.meaning.MAX_CHARS"),
            c("core.text.meaning.MAX_WORDS"),
        ],
        "`related` in a reply from recall": [c("memory.search.related.MOST")],
        "A graph's `depth`": [bound("memory.graph", "depth", "maximum")],
        "Contacts tagged, or topics added, in one call": [c("core.operations.inputs.MAX_ROWS")],
        "A task's payload or result": [c("tasks.rows.MAX_JSON_CHARS")],
        "A task's `max_attempts`": [bound("tasks.add", "max_attempts", "maximum")],
        "A lease on a task": [bound("tasks.claim", "lease_seconds", "maximum") / 86_400],
        "Health checks, for each agent": [c("health.checks.MAX_CHECKS")],
        "A content item's media": [
            bound("content.add", "media_paths", keyword) for keyword in ("maxItems", "maxLength")
        ],
        "Days in a chart of costs": [bound("costs.series", "days", "maximum")],
        "An amount of money": [c("costs.money.MAX_DOLLARS")],
        "A count of tokens": [bound("costs.log", "input_tokens", "maximum")],
        "Time for a query": [defaults.scratch_query_seconds],
        "Time for a write": [
            defaults.scratch_write_seconds,
            c("scratch.write._APPROVAL_TIME_FACTOR"),
        ],
        "Size of the file": [defaults.scratch_max_mb],
        "Temporary disk space": [c("scratch.quota._SPARE_MB")],
        "A statement": [c("scratch.files.MAX_SQL_BYTES")],
        "Statements in a write": [c("scratch.drafts.MAX_STATEMENTS")],
        "A repeating task's interval, or its `COUNT`": [c("tasks.repeats.MAX_COUNT")],
        "The agenda's `days`": [c("summaries.agenda.MAX_DAYS")],
        "Overdue reminders, or overdue tasks, in the agenda": [c("summaries.agenda.MAX_EARLIER")],
        "A draft": [c("core.gate.drafts.MAX_STATEMENTS"), c("core.gate.drafts.MAX_CHARS")],
        "Total time for a draft's statements": [c("scratch.working_copy.DRAFT_TIME_FACTOR")],
        "Drafts with a working copy, for each agent": [c("core.gate.working_copies.MAX_COPIES")],
        "A value or a row": [c("scratch.files.MAX_VALUE_BYTES")],
        "A query's result": [
            c("core.operations.inputs.MAX_ROWS"),
            c("scratch.read.MAX_REPLY_BYTES"),
        ],
        "Tables, indexes and views": [c("scratch.statements.MAX_OBJECTS")],
        "Columns in a table": [c("scratch.statements.MAX_COLUMNS")],
        "A table's or a column's name": [c("scratch.statements.MAX_NAME_CHARS")],
        "A file that is not streamed": [c("formats.reader.MAX_FILE_MB")],
        "An upload from the browser": [
            c("transfer.uploads.receiving.MAX_UPLOAD_GB"),
            c("transfer.uploads.receiving.MAX_FILES"),
        ],
        "An idle upload": [c("transfer.uploads.folders.IDLE_MINUTES")],
        "Files in a zip archive": [c("formats.archive.MAX_MEMBERS")],
        "A file in an archive": [c("formats.archive.MAX_MEMBER_GB")],
        "Unpacked size of one file, or of all the files read from an archive": [
            c("formats.archive.MAX_RATIO"),
            c("formats.archive.RATIO_FROM_MB"),
        ],
        "A database or another archive inside an archive": [c("formats.archive.MAX_COPY_GB")],
        "Nested archives": [c("transfer.importing.discovery.MAX_NESTING")],
        "A workbook": [c("formats.reader.MAX_FILE_MB"), c("formats.workbook.MAX_CELLS")],
        "Skipped files listed in a report, for each reason": [
            c("transfer.importing.passed_over.MAX_NAMED")
        ],
        "One field of a contact": [c("formats.values.MAX_VALUE_CHARS")],
        "An email's headers": [c("formats.mail.MAX_HEADER_BYTES") / 1024],
        "An email's recipients": [c("crm.conversations.MAX_RECIPIENTS")],
        "People in a meeting": [c("crm.conversations.MAX_ATTENDEES")],
        "Occurrences of a repeating meeting": [c("formats.ics.MAX_OCCURRENCES")],
        "Days ahead that a repeating meeting is expanded": [c("formats.ics.MAX_DAYS_AHEAD")],
        "Time waiting for an account's server to respond": [
            c("transfer.accounts.connections.TIMEOUT_SECONDS")
        ],
        "One reply from a feed or a DAV server": [
            c(f"transfer.accounts.web.MAX_{name}")
            for name in ("REPLY_MB", "REPLY_SECONDS", "REDIRECTS")
        ],
        "Time for a password or token command": [c("transfer.accounts.logins.COMMAND_SECONDS")],
        "How often a meeting repeats": [],
        "A line in a transcript": [c("formats.transcripts.lines.MAX_LINE_BYTES") / MIB],
        "A turn in a transcript": [c("core.operations.inputs.MAX_TEXT_CHARS")],
        "A conversation from ChatGPT or Claude.ai": [
            c("formats.transcripts.json_stream.MAX_OBJECT_CHARS")
        ],
        "A record in an export": [c("formats.portable.MAX_RECORD_CHARS")],
        "Warnings and skipped lines in a report": [c("transfer.importing.run.MAX_NOTES")],
        "Messages in one bundle for reflection": [c("reflection.gathering.MAX_MESSAGES")],
        "Commits read from a repository": [c("reflection.commits.MAX_COMMITS")],
        "Candidate memories in one submission": [c("reflection.submitting.MAX_CANDIDATES")],
        "Requests to the model in a cycle": [c("reflection.running.MAX_REQUESTS")],
        "The model's reply": [
            c("reflection.endpoint.MAX_REPLY_BYTES") / MIB,
            defaults.reflection_timeout_seconds,
        ],
    }


def rows():
    """Each row of the page: its numbers, and what it says happens past them."""
    return {
        what: ([int(n.replace(",", "")) for n in re.findall(r"\d[\d,]*", limit)], past)
        for what, limit, past in re.findall(r"(?m)^\| (.*) \| (.*) \| (.*) \|$", PAGE.read_text())
        if what != "What"
    }


def nested(levels):
    return [nested(levels - 1)] if levels else 1


def counting(to, select="n"):
    return (
        f"with recursive c(n) as (select 1 union all select n + 1 from c where n < {to}) "
        f"select {select} from c"
    )


def test_the_page_agrees_with_the_code():
    assert {what: numbers for what, (numbers, _) in rows().items()} == figures()


#: A row of the page, an operation, and its arguments at a given size.
SIZED = {
    "Nesting of arguments": ("tasks.add", lambda n: {"title": "a", "payload": nested(n - 1)}),
    "A text, such as a memory, a message or notes": (
        "memory.remember",
        lambda n: {"text": "a" * n},
    ),
    "A title, or another one-line value": ("tasks.add", lambda n: {"title": "a" * n}),
    "A name or a tag": ("crm.add_contact", lambda n: {"name": "Ada", "tags": ["a" * n]}),
    "Tags, addresses or phone numbers in one argument": (
        "crm.add_contact",
        lambda n: {"name": "Ada", "emails": [f"a{i}@example.com" for i in range(n)]},
    ),
    "A list's `limit`": ("memory.list", lambda n: {"limit": n}),
    "Calls in a batch": ("batch", lambda n: {"calls": [{"operation": "whoami"}] * n}),
    "Messages in one call": (
        "memory.add_messages",
        lambda n: {"session": "s", "messages": [{"speaker": "Ada", "text": ""}] * n},
    ),
    "A task's payload or result": (
        "tasks.add",
        lambda n: {"title": "a", "payload": ["a" * (n - 4)]},
    ),
    "A statement": ("scratch.query", lambda n: {"sql": "select 1".ljust(n)}),
    "A value or a row": ("scratch.query", lambda n: {"sql": f"select length(zeroblob({n}))"}),
    "A query's result": ("scratch.query", lambda n: {"sql": counting(n)}),
    "Columns in a table": (
        "scratch.write",
        lambda n: {"statements": f"create table t ({', '.join(f'c{i}' for i in range(n))})"},
    ),
    "A table's or a column's name": (
        "scratch.write",
        lambda n: {"statements": f"create table {'t' * n} (a)"},
    ),
}


@pytest.mark.parametrize("what", SIZED)
def test_a_limit_is_reached_and_not_passed(agent, what):
    (most, *_), past = rows()[what]
    operation, arguments = SIZED[what]
    said = refused(past.split("`")[1], agent.call, operation, **arguments(most + 1))
    assert str(most) in said.replace(",", "")
    assert len(said) < 1000
    assert agent.call(operation, **arguments(most))["ok"]


async def test_a_huge_body_is_not_read_to_its_end(ds, token):
    sent = 0

    async def gibibyte():
        nonlocal sent
        for sent in range(1024):  # noqa: B007 - read below
            yield b" " * MIB

    with within(mib=50):
        response = await ds.client.post(
            "/-/agentmem/api/memory.remember", content=gibibyte(), headers=bearer(token)
        )
    assert (response.status_code, response.json()["code"]) == (413, "limit_exceeded")
    assert sent < 20


async def test_a_huge_mcp_request_is_refused(ds, token):
    headers = bearer(token) | {"Content-Type": "application/json", "Accept": "application/json"}
    response = await ds.client.post(
        "/-/agentmem/mcp", content=b" " * (16 * MIB + 1), headers=headers
    )
    assert response.status_code == 413


@pytest.mark.slow
async def test_a_deeply_nested_body_is_refused(ds, token):
    body = b'{"payload": ' + b"[" * MIB + b"]" * MIB + b"}"
    with within(mib=30):
        response = await ds.client.post(
            "/-/agentmem/api/tasks.add", content=body, headers=bearer(token)
        )
    assert (response.status_code, response.json()["code"]) == (413, "limit_exceeded")


def many(item, times):
    return "[" + ",".join([item] * times) + "]"


#: A few megabytes each, which would take twenty times as much once parsed.
SWARMS = {
    "empty calls": ("batch", lambda: f'{{"calls": {many("{}", 1_500_000)}}}'),
    "a list as text": ("batch", lambda: json.dumps({"calls": many("{}", 1_500_000)})),
    "words": ("memory.remember", lambda: json.dumps({"text": "a", "tags": "ab," * 1_500_000})),
    "many texts": (
        "batch",
        lambda: json.dumps(
            {
                "calls": [{"operation": "tasks.add", "args": f'{{"payload": {many("[]", 1500)}}}'}]
                * 999
            }
        ),
    ),
    "another encoding": (
        "batch",
        lambda: f'{{"reason": "\\"", "calls": {many("{}", 800_000)}}}'.encode("utf-16"),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("what", SWARMS)
async def test_a_swarm_of_values_is_not_parsed(ds, token, what):
    operation, body = SWARMS[what][0], SWARMS[what][1]()
    with within(mib=50):
        response = await ds.client.post(
            f"/-/agentmem/api/{operation}", content=body, headers=bearer(token)
        )
    assert (response.status_code, "250,000 values" in response.text) == (413, True)


@pytest.mark.parametrize("tags", [[{}] * 1_000_000, many("{}", 1_000_000)], ids=["list", "text"])
async def test_a_swarm_of_values_is_not_parsed_for_mcp(ds, token, tags):
    await mcp_call(ds, token, "heartbeat")
    with within(mib=50):
        response = await mcp_call(ds, token, "remember", text="a", tags=tags)
    assert "250,000 values" in response.text


@pytest.mark.slow
async def test_punctuation_in_text_is_not_counted_as_values(ds, token):
    messages = [{"text": '[{"a\\", ' * 20_000}] * 6
    response = await ds.client.post(
        "/-/agentmem/api/memory.add_messages",
        json={"session": "s", "messages": messages},
        headers=bearer(token),
    )
    assert response.json()["added"] == 6


def test_a_long_list_of_bad_items_stops_at_the_first(agent):
    refused("invalid_input", agent.call, "reflection.submit")
    with within(mib=10):
        refused("invalid_input", agent.call, "reflection.submit", failed=[""] * 100_000)


def test_a_batch_of_long_reads_is_not_gathered_or_kept(agent, sql):
    read = {"operation": "memory.get", "args": {"id": agent.remember("walnut " * 28_000)["id"]}}
    write = {"operation": "tasks.add", "args": {"title": "t"}}
    with within(mib=20):
        assert "8,000,000" in refused("limit_exceeded", agent.batch, [read] * 1000)
        said = refused("limit_exceeded", agent.batch, [write, *[read] * 6], idempotency_key="a")
    assert "1,000,000" in said
    assert len(agent.batch([read] * 40, idempotency_key="b")["results"]) == 40
    assert sql("select 1 from _idempotency_keys union all select 1 from tasks") == []


@pytest.mark.slow
async def test_large_proposals_make_small_pages(ds, agent, owner, clock):
    clock.now = datetime.now(UTC)
    owner.call("policy.set_strict", strict=True)
    for number in range(10):
        calls = [
            {"operation": "tasks.add", "args": {"title": f"{number} {n}", "payload": "<" * 20_000}}
            for n in range(12)
        ]
        page = f"/-/agentmem/approvals/{agent.batch(calls)['proposal_id']}"
    await ds.client.get(page, actor=ROOT_ACTOR)
    with within(mib=10):
        inbox, alone = [
            (await ds.client.get(path, actor=ROOT_ACTOR)).text
            for path in ("/-/agentmem/approvals", page)
        ]
    assert (inbox.count('value="approve"'), max(len(inbox), len(alone)) < 250_000) == (10, True)
    assert f'href="{page}/request"' in inbox
    whole = await ds.client.get(f"{page}/request", actor=ROOT_ACTOR)
    assert whole.headers["content-type"].startswith("text/plain")
    assert json.loads(whole.text.removeprefix("batch ")) == {"calls": calls}
    assert (await ds.client.get(f"{page}/request")).status_code == 403


@pytest.mark.slow
def test_a_page_of_long_rows_continues_on_the_next(agent):
    for number in range(45):
        agent.add_contact(f"Person {number}", notes="a" * 199_000)
    with within(mib=50):
        first = agent.call("crm.list_contacts", limit=1000)
    rest = agent.call("crm.list_contacts", limit=1000, next=first["next"])
    assert (len(first["rows"]), len(rest["rows"]), rest["next"]) == (40, 5, None)


def test_tags_are_capped_on_a_row_and_in_a_call(agent):
    tags = [f"t{number}" for number in range(100)]
    contacts = [agent.add_contact(f"Person {number}")["id"] for number in range(101)]
    with within(mib=10):
        said = refused(
            "limit_exceeded", agent.call, "crm.tag_contacts", contacts=contacts, tags=tags
        )
        assert "10,000" in said
        agent.call("crm.tag_contacts", contacts=[1], tags=tags)
        refused("limit_exceeded", agent.call, "crm.tag_contacts", contacts=[1], tags=["more"])
        agent.remember("Tagged", tags=tags)
        refused("limit_exceeded", agent.remember, "Tagged", tags=["more"])


@pytest.mark.slow
def test_large_proposals_do_not_pile_up(agent, owner, sql, monkeypatch):
    monkeypatch.setattr(proposals, "MAX_WAITING_CHARS", 1_000_000)
    owner.call("policy.set_strict", strict=True)

    def propose(number):
        return agent.add_task(f"Task {number}", payload="a" * 190_000)["proposal_id"]

    propose(0)
    with within(mib=20):
        for number in range(1, 12):
            agent.call("approvals.withdraw", id=propose(number))
        assert sql("select count(*) from proposals where state = 'withdrawn'") == [(5,)]
        for number in range(20, 25):
            propose(number)
        assert "1,000,000" in refused("limit_exceeded", propose, 30)


def test_a_huge_scratch_result_is_not_gathered(agent):
    sql = counting(10**9, "hex(zeroblob(40000))")
    with within(mib=20):
        assert "4,000,000 bytes" in refused("limit_exceeded", agent.call, "scratch.query", sql=sql)


def test_a_huge_file_is_not_read(load, tmp_path):  # noqa: F811
    with (tmp_path / "people.csv").open("wb") as file:
        file.write(b"name,email\n" + b"Ada,ada@example.com\n" * 100)
        file.truncate(200 * MIB + 1)
    with within(mib=20):
        assert "200 MiB" in refused("limit_exceeded", load, tmp_path / "people.csv")


@pytest.mark.slow
def test_a_huge_line_in_a_packed_transcript_is_skipped(load, sql, tmp_path):  # noqa: F811
    turns = append(tmp_path / "turns", *(claude("user", f"Turn {n}") for n in range(60)))
    *first, last = turns.read_bytes().splitlines(keepends=True)
    with zstandard.open(tmp_path / "s.jsonl.zst", "wb") as file:
        for part in [*first, *[b"a" * MIB] * 300, b"\n", last]:
            file.write(part)
    with within(mib=150):
        (report,) = load(tmp_path / "s.jsonl.zst")
    assert report["skipped"] == 1
    assert sql("select count(*) from memories where kind = 'message'") == [(60,)]
