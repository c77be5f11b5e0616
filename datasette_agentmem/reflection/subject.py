"""Declares reflection's tables, operations, export and upkeep jobs."""

from collections.abc import Iterator
from datetime import timedelta

from ..core.gate.gate import Gate
from ..core.operations.record_types import RecordType
from ..core.operations.subject import Job, Subject
from ..core.storage.schema import Role


class Reflection(Subject):
    tables = {
        "reflections": Role.PERMANENT,
        "suggestions": Role.CONTENT,
        "github_issues": Role.PERMANENT,
        "_reflection_cursors": Role.INTERNAL,
        "_reflection_debts": Role.INTERNAL,
        "_reflected_commits": Role.INTERNAL,
    }
    operations = {"reflection": ["gathering", "submitting", "cycles", "suggestions"]}
    read_by = "reflection.gather"

    def record_types(self) -> Iterator[RecordType]:
        def history(name: str, table: str, names: str, nested: str = "") -> RecordType:
            key = names.split()[0]
            return RecordType(name, table, names, identity=key, nested=nested, is_history=True)

        yield RecordType(
            "suggestion", "suggestions", "key title body created_at proposed_at", identity="key"
        )
        yield history(
            "github_issue",
            "github_issues",
            "key repository title body url approved_at attempted_at",
        )
        yield history(
            "reflection",
            "reflections",
            "id created_at agent messages commits kept dropped reasons suggested set_aside "
            "undone_at",
            nested="reasons",
        )
        yield history(
            "reflection_cursor", "_reflection_cursors", "lane message_id settled_proposal"
        )
        yield history("reflection_debt", "_reflection_debts", "message_id failures")
        yield history("reflected_commit", "_reflected_commits", "sha")

    def jobs(self) -> Iterator[Job]:
        every, rests = timedelta(hours=8), timedelta(hours=2)
        yield Job(
            "reflection", _reflect, every, rests, is_slow=True, needs="reflection_url", position=80
        )
        yield Job("issues", _file_issues, is_slow=True, needs="github_repository", position=80)


def _reflect(gate: Gate) -> str:
    from .running import reflect

    done = reflect(gate)
    return " ".join([done["message"], *done["warnings"]])


def _file_issues(gate: Gate) -> str:
    from .github import file_issues, propose_issues

    return f"{propose_issues(gate)} proposed, and {file_issues(gate)} filed"
