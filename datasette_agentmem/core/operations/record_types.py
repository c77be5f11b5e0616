"""The export's record types, and the tables that each is kept in today.

The names here are the file's format. When a table changes, its shape changes how it is read and
written, and keeps these names.
"""

from dataclasses import dataclass, field
from typing import Any

#: A record, or a row.
Data = dict[str, Any]

_JSON = {
    *("tags", "scopes", "extra", "decisions", "lessons", "steps", "gotchas", "prerequisites"),
    *("blockers", "aliases", "before", "payload", "result", "media_paths", "details", "args"),
    *("effect", "mentions", "reasons"),
}
_BOOLEAN = {"private", "pinned", "consolidated", "succeeded", "conflict", "dismissed"}


@dataclass(frozen=True)
class Shape:
    type: str
    table: str
    names: str
    #: The fields that hold the id of a record of another type.
    refers: dict[str, str] = field(default_factory=dict)
    #: The fields by which it is known again. Where there is no id, they are the table's key.
    identity: str = ""
    order: str = ""
    where: str = "true"
    #: It speaks of rows by ids that cannot be translated, so it suits only an empty home.
    is_history: bool = False

    @property
    def fields(self) -> list[str]:
        return self.names.split()

    @property
    def has_id(self) -> bool:
        return self.names.startswith("id ") and not self.is_history


def is_json(name: str) -> bool:
    return name in _JSON


def is_boolean(name: str) -> bool:
    return name in _BOOLEAN


def _about_memories(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "memory")


CONTACT = Shape(
    "contact",
    "contacts",
    "id uid name company title location address birthday keep_in_touch_days snoozed_until "
    "relationship_strength notes extra agent created_at updated_at",
    identity="uid",
)
PHONE = Shape("phone", "contact_phones", "original number digits")
MEMORY = Shape(
    "memory",
    "memories",
    "id kind text category tags importance project source agent private pinned confidence "
    "confirmed_at reinforcements occurred_at expires_at superseded_at created_at",
    identity="kind agent created_at",
)
#: A memory's `details`, by its kind.
DETAILS = {
    shape.type: shape
    for shape in (
        Shape("fact", "memory_triples", "subject predicate object"),
        Shape("episode", "memory_episodes", "mood decisions lessons period consolidated session"),
        Shape("procedure", "memory_procedures", "steps gotchas prerequisites"),
        Shape("error", "memory_errors", "error_type count last_seen resolved_at resolution"),
        Shape("project", "memory_projects", "description status priority blockers"),
        Shape("entity", "memory_entities", "entity_type description aliases"),
        Shape("message", "memory_messages", "session speaker turn_key"),
    )
}
MEMORY_LISTS = (
    Shape("history", "memory_history", "event agent source held_at before created_at"),
    Shape("runs", "procedure_runs", "succeeded note agent occurred_at"),
)
SUPERSESSION = Shape(
    "supersession",
    "memories",
    "id superseded_by superseded_at",
    _about_memories("id", "superseded_by"),
    identity="id superseded_by",
    where="superseded_by in (select id from memories)",
)
POLICY = Shape("policy", "policies", "agent operation decision", identity="agent operation")
#: Lists that every home starts with, and that the owner may have taken rows out of.
PRESETS = (
    Shape("half_life", "half_lives", "category days", identity="category"),
    Shape("single_valued_predicate", "single_valued_predicates", "predicate", identity="predicate"),
    Shape("place_alias", "place_aliases", "alias place", identity="alias"),
)

#: In the order of the file, in which nothing comes before what it refers to.
SHAPES = (
    Shape("agent", "agents", "name scopes created_at", identity="name"),
    POLICY,
    *PRESETS,
    Shape("tag", "tags", "name", identity="name"),
    CONTACT,
    Shape(
        "contact_suggestion",
        "_contact_suggestions",
        "contact_id other_id reason dismissed",
        {"contact_id": "contact", "other_id": "contact"},
        identity="contact_id other_id",
        where="contact_id in (select id from contacts) and other_id in (select id from contacts)",
    ),
    Shape(
        "interaction",
        "interactions",
        "id contact_id type occurred_at subject summary agent created_at",
        {"contact_id": "contact"},
        identity="contact_id occurred_at type subject summary",
    ),
    MEMORY,
    SUPERSESSION,
    Shape(
        "memory_link",
        "_memory_links",
        "memory_id linked_id",
        _about_memories("memory_id", "linked_id"),
        identity="memory_id linked_id",
    ),
    Shape(
        "similar_memories",
        "_similar_memories",
        "memory_id other_id similarity conflict dismissed",
        _about_memories("memory_id", "other_id"),
        identity="memory_id other_id",
    ),
    Shape(
        "task",
        "tasks",
        "id title status priority type skill project due_at not_before_at payload result error "
        "attempts max_attempts dedupe_key agent created_at claimed_by started_at finished_at "
        "lease_expires_ms",
        identity="title agent created_at",
    ),
    Shape(
        "task_dependency",
        "task_dependencies",
        "task_id depends_on_id",
        {"task_id": "task", "depends_on_id": "task"},
        identity="task_id depends_on_id",
    ),
    Shape(
        "health_check",
        "health_checks",
        "agent name status detail every_seconds checked_at changed_at",
        identity="agent name",
    ),
    Shape(
        "content_item",
        "content_items",
        "id title channel status topic external_id script_path media_paths notes planned_at "
        "scripted_at rendered_at uploaded_at agent",
        identity="title channel planned_at",
    ),
    Shape("content_topic", "content_topics", "topic channel", identity="topic channel"),
    Shape(
        "model_call",
        "api_calls",
        "id occurred_at model session_type cost_nanos input_tokens output_tokens cached_tokens "
        "cache_write_tokens cache_write_1h_tokens saved_nanos priced_by agent task_id call_id",
        {"task_id": "task"},
        identity="occurred_at model session_type agent input_tokens output_tokens call_id",
    ),
    Shape(
        "model_price",
        "model_prices",
        "model input_nanos output_nanos cached_nanos cache_write_nanos",
        identity="model",
    ),
    Shape("budget", "budgets", "period agent limit_nanos", identity="period agent"),
    Shape(
        "finding",
        "findings",
        "agent kind topic message created_at dismissed_at",
        identity="agent kind topic",
    ),
    Shape(
        "suggestion",
        "suggestions",
        "key title body created_at proposed_at",
        identity="key",
    ),
    Shape(
        "github_issue",
        "github_issues",
        "key repository title body url approved_at attempted_at",
        identity="key",
        is_history=True,
    ),
    Shape(
        "reflection",
        "reflections",
        "id created_at agent messages commits kept dropped reasons suggested set_aside undone_at",
        identity="id",
        is_history=True,
    ),
    *(
        Shape(name, table, names, identity=names.split()[0], is_history=True)
        for name, table, names in [
            ("reflection_cursor", "_reflection_cursors", "lane message_id settled_proposal"),
            ("reflection_debt", "_reflection_debts", "message_id failures"),
            ("reflected_commit", "_reflected_commits", "sha"),
        ]
    ),
    Shape(
        "proposal",
        "proposals",
        "id state agent operation args reason effect revision created_at expires_at decided_by "
        "decided_at note result request_hash mentions",
        identity="id",
        order="number",
        is_history=True,
    ),
    Shape(
        "audit",
        "audit_log",
        "occurred_at actor operation event proposal_id details",
        order="id",
        where="operation != 'import.export'",
        is_history=True,
    ),
)
