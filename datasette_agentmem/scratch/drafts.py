"""Managing a draft's working copy from the main process.

A draft is a pending scratch proposal that its agent reads or extends. Its working copy is the
agent's database with the draft's statements applied. `working_copy.py` is the worker's half.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ..core.changes.preview import Preview
from ..core.errors import AgentMemError, Conflict, InvalidInput, LimitExceeded, StorageError
from ..core.gate import drafts, working_copies
from ..core.operations.context import OWNER_NAME, Context
from ..core.operations.external_database import Draft, Extension
from . import working_copy
from .files import ScratchFile
from .sandbox import split_sql
from .transaction import DraftStep, Statement
from .waiting import explain_pending_schema, proposed_tables
from .workers import Watch, Worker, borrow
from .working_copy import DRAFT_TIME_FACTOR, WorkingCopy

OPERATION = "scratch.write"
#: The most statements in one call.
MAX_STATEMENTS = 1000
# A preview's time limit, as a multiple of `scratch_write_seconds`. Reading the changed rows takes
# longer than changing them, and it must be possible to drop a large table.
PREVIEW_TIME_FACTOR = 6
# The same for replaying a whole draft, with a margin in case the machine is busier than before.
REPLAY_TIME_FACTOR = 2 * DRAFT_TIME_FACTOR + PREVIEW_TIME_FACTOR

Given = Sequence[Mapping[str, Any]]


def steps_of(
    given: Given, proposal_id: str, proposed_at: str, extensions: Sequence[Extension]
) -> list[DraftStep]:
    """Group a proposal's statements into steps, one for each call that added some."""
    # The draft may have been extended again since `given` was read.
    later = [one for one in extensions if one.start < len(given)]
    starts = [Extension(0, proposed_at, None), *later]
    ends = [*(one.start for one in later), len(given)]
    return [
        _step(given[one.start : end], proposal_id, one)
        for one, end in zip(starts, ends, strict=True)
    ]


def _step(given: Given, proposal_id: str, added: Extension) -> DraftStep:
    statements: list[Statement] = [
        (sql, one.get("params", {})) for one in given for sql in split_sql(one["sql"])
    ]
    if not statements:
        raise InvalidInput("There is no SQL to run.", hint="Give at least one statement.")
    if len(statements) > MAX_STATEMENTS:
        raise (InvalidInput if len(given) > MAX_STATEMENTS else LimitExceeded)(
            f"A write holds at most {MAX_STATEMENTS:,} statements.",
            hint="Insert many rows at once: INSERT ... SELECT ... FROM json_each(:rows).",
        )
    seed = f"{proposal_id}/{added.start}" if added.start else proposal_id
    return DraftStep(statements, seed, added.at, added.last_rowid)


@contextmanager
def reading(
    ctx: Context, proposal_id: str, agent: str | None
) -> Iterator[tuple[Context, ScratchFile]]:
    """Yield a context and a file for reading the database as it would be after a proposal.

    If `agent` is given, it must be the proposal's author.
    """
    watch, hint = Watch(ctx), "Leave out `draft` to read the database as it is."
    author = drafts.find(ctx, proposal_id, OPERATION, hint=hint).agent
    if agent not in (None, author) or author == OWNER_NAME:
        raise InvalidInput(
            f"Proposal {proposal_id} is by {author}, and is not a draft of that database.",
            hint="Leave out `agent`, and give the id of an agent's proposal.",
        )
    with _locked(ctx, author, watch):
        # Load the draft again, in case it was extended while we waited for the lock.
        draft = drafts.find(ctx, proposal_id, OPERATION, hint=hint)
        with _folder(ctx, draft) as file:
            with borrow(watch) as worker:
                _make_current(ctx, draft, file, worker, watch)
            yield _within(ctx, draft), file


@contextmanager
def extending(ctx: Context, given: Given) -> Iterator["_LockedCopy"]:
    """Lock the caller's working copy, in order to add the statements in `given` to a draft."""
    watch = Watch(ctx)
    with _locked(ctx, ctx.caller.name, watch), ExitStack() as held:
        yield _LockedCopy(ctx, given, watch, held)


class _LockedCopy:
    def __init__(self, ctx: Context, given: Given, watch: Watch, held: ExitStack) -> None:
        self._ctx, self._given, self._watch, self._held = ctx, given, watch, held

    def run(self, draft: Draft, start: int, at: str) -> tuple[Preview, Extension]:
        ctx, seconds = _within(self._ctx, draft), self._ctx.store.settings.scratch_write_seconds
        step = _step(self._given, draft.id, Extension(start, at, None))
        file = self._held.enter_context(_folder(ctx, draft))
        self._worker = worker = self._held.enter_context(borrow(self._watch))
        _make_current(ctx, draft, file, worker, self._watch)
        self._held.enter_context(worker.holding(working_copy.resume, file, seconds))
        with (
            self._watch.within(seconds * PREVIEW_TIME_FACTOR),
            explain_pending_schema(ctx, draft.agent),
        ):
            last_rowid, creates = worker.call_held(WorkingCopy.extend, step)
            proposed = proposed_tables(ctx, draft.agent) if creates else []
            return worker.call_held(WorkingCopy.preview, proposed), Extension(start, at, last_rowid)

    def commit(self, version: str) -> None:
        # The step is already stored in the proposal. If this fails, the copy is rebuilt when
        # needed.
        with suppress(AgentMemError):
            self._worker.call_held(WorkingCopy.commit, version)


@contextmanager
def _locked(ctx: Context, agent: str, watch: Watch) -> Iterator[None]:
    with ExitStack() as stack:
        # A decision cannot remove a working copy that is locked, so clean up after unlocking.
        stack.callback(working_copies.sweep, ctx.store, ctx.db)
        with watch.within(ctx.store.settings.scratch_write_seconds * PREVIEW_TIME_FACTOR):
            try:
                stack.enter_context(working_copies.locked(ctx.store, agent, watch.check))
            except LimitExceeded as error:
                error.hint = "It was waiting for another call on a draft. Send one at a time."
                raise
        yield


@contextmanager
def _folder(ctx: Context, draft: Draft) -> Iterator[ScratchFile]:
    folder = working_copies.folder_for(ctx.store, draft.agent, draft.id)
    try:
        yield ScratchFile.of(ctx.store, draft.agent)._replace(copy=folder / "copy.sqlite")
    except StorageError as error:
        # Remove the copy, because it may be the damaged file or the cause of a full disk.
        working_copies.remove(folder)
        if str(folder) in error.message:
            error.hint = "Check the free disk space, and try again. The draft itself is unharmed."
        raise


def _make_current(
    ctx: Context, draft: Draft, file: ScratchFile, worker: Worker, watch: Watch
) -> None:
    """Rebuild the working copy if the draft or the real database has changed since it was made."""
    seconds = ctx.store.settings.scratch_write_seconds
    with watch.within(seconds * REPLAY_TIME_FACTOR):
        if worker.call(working_copy.is_current, file, draft.version):
            return
        given = drafts.arguments(ctx, draft.id)["statements"]
        steps = steps_of(given, draft.id, draft.created_at, drafts.extensions(ctx, draft.id))
        try:
            worker.call(working_copy.build, file, draft.version, steps, seconds)
        except (InvalidInput, Conflict) as error:
            # If the database changed because this draft was approved, report that instead.
            drafts.find(ctx, draft.id, OPERATION, hint="Call again, without this proposal's id.")
            raise Conflict(
                f"The database has changed, and proposal {draft.id} no longer runs. "
                f"{error.message}",
                hint="Withdraw it with approvals.withdraw, and make a new proposal.",
            ) from error


def _within(ctx: Context, draft: Draft) -> Context:
    """Return a context in which the draft's own tables are not reported as awaiting approval."""
    return ctx.proposing(draft.id, ctx.caller, draft.created_at)
