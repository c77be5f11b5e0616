"""The contacts linked to a task. Only a caller who may read contacts can see or set them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from ..core.gate.dispatch import call
from ..core.gate.policy import may_read
from ..core.operations.context import Context
from ..core.operations.inputs import Name, Words

_READ = "crm.get_contact"

Person = Annotated[Name, Field(json_schema_extra={"type": ["string", "integer"]})]
People = Annotated[
    Words[Person], BeforeValidator(lambda value: [value] if isinstance(value, int) else value)
]


class TaskContact(TypedDict):
    id: int
    name: str


def contact_id(ctx: Context, reference: str) -> int:
    return int(call(ctx, _READ, contact=reference)["id"])


def set_contacts(ctx: Context, task_id: int, references: Sequence[str]) -> None:
    """Replace a task's contacts."""
    # A caller who may not read contacts sees an empty list, and may just be sending that back.
    if not references and not may_read(ctx, _READ):
        return
    wanted = {"task": task_id, "ids": json.dumps([contact_id(ctx, one) for one in references])}
    ctx.db.run(
        "delete from task_contacts "
        "where task_id = :task and contact_id not in (select value from json_each(:ids))",
        **wanted,
    )
    ctx.db.run(
        """
        insert into task_contacts (task_id, contact_id)
        select :task, value from json_each(:ids)
        where value not in (select contact_id from task_contacts where task_id = :task)
        group by value order by min(key)
        """,
        **wanted,
    )


def contacts_of(ctx: Context, task_ids: Iterable[int]) -> dict[int, list[TaskContact]]:
    """Return each task's contacts by task id, or none if the caller may not read contacts."""
    found: dict[int, list[TaskContact]] = defaultdict(list)
    if (wanted := list(task_ids)) and may_read(ctx, _READ):
        for row in ctx.db.rows(
            """
            select task_id, contacts.id, name
            from task_contacts cross join contacts on contacts.id = contact_id
            where task_id in (select value from json_each(:ids)) order by task_contacts.id
            """,
            ids=json.dumps(wanted),
        ):
            found[row.pop("task_id")].append(row)
    return found
