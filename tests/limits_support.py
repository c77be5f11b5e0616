"""Going past a limit: a cap on memory, and an agent's calls to a Datasette in this process."""

import tracemalloc
from contextlib import contextmanager

from support import bearer

MIB = 2**20


@contextmanager
def within(mib):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < mib * MIB
    finally:
        tracemalloc.stop()


def api_call(ds, token, operation, /, **args):
    return ds.client.post(f"/-/agentmem/api/{operation}", json=args, headers=bearer(token))


def mcp_call(ds, token, tool, /, **args):
    params = {"name": tool, "arguments": args}
    return ds.client.post(
        "/-/agentmem/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
        headers=bearer(token) | {"Accept": "application/json, text/event-stream"},
    )
