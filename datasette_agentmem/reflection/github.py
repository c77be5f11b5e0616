"""Proposing suggestions as GitHub issues, and filing each approved issue exactly once."""

import os
from typing import Any

import httpx

from ..core.errors import InvalidInput, Unavailable
from ..core.gate.gate import Gate
from ..core.text.times import format_utc, shift
from .running import AGENT
from .suggestions import mark

TOKEN_VARIABLE = "GITHUB_TOKEN"
#: A request whose response was lost may still create the issue, so wait this long before retrying.
SETTLE_MINUTES = 5


def propose_issues(gate: Gate) -> int:
    """Ask for approval to file each open suggestion not yet proposed. Return how many."""
    with gate.store.connect() as db:
        waiting = db.rows(
            """
            select key, suggestions.title, body from suggestions join tasks on dedupe_key = key
            where proposed_at is null and status in ('open', 'doing')
              and key not in (select key from github_issues)
            order by suggestions.id
            """
        )
    for row in waiting:
        row["body"] = f"{row['body']}\n\n{mark(row['key'])}".strip()
        row["repository"] = gate.store.settings.github_repository
        gate.call(AGENT, "reflection.file_issue", row, enrol=True)
        with gate.owners_transaction() as ctx:
            sql = "update suggestions set proposed_at = :now where key = :key"
            ctx.db.run(sql, key=row["key"], now=ctx.now)
    return len(waiting)


def file_issues(gate: Gate) -> int:
    """File the approved issues that have no URL yet. Return how many."""
    with gate.store.connect() as db:
        approved = db.rows(
            "select * from github_issues "
            "where url is null and coalesce(attempted_at, '') <= :before",
            before=shift(format_utc(gate.store.now()), minutes=-SETTLE_MINUTES),
        )
    if approved and not os.environ.get(TOKEN_VARIABLE):
        raise InvalidInput(
            "An approved issue is waiting to be filed.",
            hint=f"Set ${TOKEN_VARIABLE} where upkeep runs, to a token that may write issues.",
        )
    problems = []
    for issue in approved:
        try:
            _file(gate, issue)
        except httpx.HTTPStatusError as error:
            problems.append(
                f"GitHub answered {error.response.status_code} for {issue['repository']}."
            )
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError) as error:
            problems.append(f"GitHub gave no usable answer ({type(error).__name__}).")
    if problems:
        raise Unavailable(
            problems[0], hint="Check the token and the repository. It is tried again."
        )
    return len(approved)


def _file(gate: Gate, issue: Any) -> None:
    def note(column: str, value: str) -> None:
        with gate.owners_transaction() as ctx:
            sql = f"update github_issues set {column} = :value where key = :key"
            ctx.db.run(sql, key=issue["key"], value=value)

    headers = {
        "Authorization": f"Bearer {os.environ[TOKEN_VARIABLE].strip()}",
        "Accept": "application/vnd.github+json",
        "X-GitHub-Api-Version": "2022-11-28",
    }
    url = f"{gate.store.settings.github_api_url.rstrip('/')}/repos/{issue['repository']}/issues"
    with httpx.Client(headers=headers, timeout=30, follow_redirects=True) as http:
        # Always search first, because a restored backup does not know which issues were filed.
        if not (found := _find(http, url, issue)):
            note("attempted_at", format_utc(gate.store.now()))
            text = {"title": issue["title"], "body": issue["body"]}
            found = http.post(url, json=text).raise_for_status().json()["html_url"]
    note("url", str(found))


def _find(http: httpx.Client, url: str, issue: Any) -> str | None:
    """Return the URL of the existing issue that has this suggestion's marker, if there is one."""
    since = shift(issue["approved_at"], days=-30)
    page = httpx.URL(url, params={"state": "all", "since": since, "per_page": "100"})
    origin = _origin(page)
    for _ in range(1000):
        response = http.get(page).raise_for_status()
        for other in response.json():
            if mark(issue["key"]) in (other["body"] or "") and "pull_request" not in other:
                return str(other["html_url"])
        if "next" not in response.links:
            return None
        # Follow the Link header, because GitHub refuses page numbers far into a long list.
        page = response.url.join(response.links["next"]["url"])
        if _origin(page) != origin:
            raise Unavailable(
                f"GitHub's next page is at {page.scheme}://{page.netloc.decode()}, "
                "and the token is sent only to github_api_url.",
                hint="If that is the API's own address, set github_api_url to it.",
            )
    raise LookupError("too many issues to search")


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
