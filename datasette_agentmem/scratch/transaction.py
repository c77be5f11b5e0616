"""A write's open transaction on a scratch file. This runs in a worker."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..core.changes.preview import Preview, Previewer, Window
from ..core.errors import AgentMemError
from ..core.storage.database import Database
from .deterministic import frozen
from .files import ScratchFile, open_file
from .quota import Quota
from .receipts import Receipts
from .sprawl import TableShape, read_shapes, resemblance
from .statements import Statements
from .worker import abort

Statement = tuple[str, Mapping[str, Any]]

_IDS_MOVED = (
    "The database has changed, so new rows get other ids than the agent read in its draft. "
    "Its later statements may reach the wrong rows."
)


class DraftStep(NamedTuple):
    """The statements of one call. A proposal that was never extended has one step."""

    statements: Sequence[Statement]
    seed: str
    now: str
    #: The value of last_insert_rowid() just before this step first ran, if known.
    last_rowid: int | None


@contextmanager
def begin(file: ScratchFile, create: bool, seconds: float) -> Iterator["Transaction"]:
    with open_file(file, create=create) as db, db.writing():
        yield Transaction(
            db, Quota(seconds=seconds, file_mb=file.max_mb, abort=abort), is_approved=create
        )
        db.connection.rollback()


class Transaction(Receipts):
    def __init__(
        self,
        db: Database,
        quota: Quota,
        *,
        is_approved: bool = False,
        previewer: Previewer | None = None,
    ) -> None:
        super().__init__(db)
        #: How many statements have run, and the numbers of the last 20 that changed no rows.
        self.count = 0
        self.idle: list[int] = []
        self._quota, self._is_approved = quota, is_approved
        self._use(previewer or Previewer(db))

    def run(self, steps: Sequence[DraftStep], window: Window | None = None) -> bool:
        """Run a whole proposal. Return whether it created a table."""
        if len(steps) > 1:
            self._use(Previewer(self._db, exact=True))
        self._previewer.window = window
        self.run_steps(steps)
        return bool(self.created())

    def run_steps(self, steps: Sequence[DraftStep]) -> None:
        before, is_single = self.count, sum(len(step.statements) for step in steps) == 1
        for step in steps:
            self._quota.renew()
            if step.last_rowid not in (None, self._db.value("select last_insert_rowid()")):
                self._previewer.warn(_IDS_MOVED, destructive=True)
            with frozen(self._db, seed=step.seed, now=step.now):
                for sql, params in step.statements:
                    self.count += 1
                    try:
                        if self._running.run(sql, params) == 0:
                            self.idle = [*self.idle[-19:], self.count]
                    except AgentMemError as error:
                        if not is_single:
                            error.message = f"Statement {self.count - before}: {error.message}"
                        raise
                if step is steps[-1]:
                    self._running.check()

    def preview(self, proposed: Sequence[TableShape]) -> Preview:
        """Return the effect so far. `proposed` are the tables that other proposals would create."""
        for warning in self._sprawl(proposed):
            self._previewer.warn(warning)
        preview = self._previewer.finish()
        if self.idle and preview.effect["steps"]:
            numbers = ", ".join(map(str, self.idle))
            preview.effect["warnings"].append(f"No row is touched by statement {numbers}.")
        return preview

    def inverse(self) -> str:
        return self._running.inverse.as_json()

    def _use(self, previewer: Previewer) -> None:
        self._previewer = previewer
        self._running = Statements(
            self._db, self._quota, copying=self._is_approved, previewer=previewer
        )

    def created(self) -> set[str]:
        return {step["table"] for step in self._previewer.steps if step["action"] == "create"}

    def _sprawl(self, proposed: Sequence[TableShape]) -> Iterator[str]:
        """Yield a warning for each new table that resembles an existing or proposed table."""
        if not (created := self.created()):
            return
        # Compare the final schema, so that rebuilding a table is not mistaken for duplicating it.
        shapes = read_shapes(self._db)
        others = [(shape, "the table") for shape in shapes if shape.name not in created]
        others += [(shape, "the proposed table") for shape in proposed]
        for shape in (shape for shape in shapes if shape.name in created):
            for other, which in others:
                if how := resemblance(shape, other):
                    yield (
                        f"The new table {shape.name} resembles {which} {other.name} ({how}). "
                        f"Adding a column or rows to {other.name} may be better."
                    )
            others.append((shape, "the new table"))
