"""Approves or undoes a proposal in a process that is killed at one of its commits.

Each line of input describes one run. The run happens in a fork, so that the imports are paid for
only once, and its exit code is printed.
"""

import functools
import json
import os
import signal
import sqlite3
import sys
from importlib import import_module

from datasette_agentmem import AgentMem
from datasette_agentmem.scratch.undo import _LockedForUndo
from datasette_agentmem.scratch.write import _LockedScratch


def run(home, proposal, nth, when, verb):
    """Kill this process just before or just after its nth commit, to whichever file."""
    commits = 0

    def doomed(self, commit, *args):
        nonlocal commits
        commits += getattr(self, "in_transaction", True)
        if (commits, when) == (nth, "before"):
            os.kill(os.getpid(), signal.SIGKILL)
        commit(self, *args)
        if (commits, when) == (nth, "after"):
            os.kill(os.getpid(), signal.SIGKILL)

    class Doomed(sqlite3.Connection):
        commit = functools.partialmethod(doomed, sqlite3.Connection.commit)

    sqlite3.connect = functools.partial(sqlite3.connect, factory=Doomed)
    for file in (_LockedScratch, _LockedForUndo):
        file.commit = functools.partialmethod(doomed, file.commit)
    AgentMem(home, owner=True).call(f"approvals.{verb}", id=proposal)


if __name__ == "__main__":
    for module in ("app", "oversight.approvals", "core.gate.approval", "costs.calls"):
        import_module(f"datasette_agentmem.{module}")
    for line in sys.stdin:
        if not (child := os.fork()):
            environment, *arguments = json.loads(line)
            os.environ.clear()
            os.environ.update(environment)
            run(*arguments)
            break
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
