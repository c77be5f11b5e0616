"""Handing a caller's work to a thread."""

import asyncio
import threading

import pytest

from datasette_agentmem.plugin.callers import AGENTS_SHARE, SHARED_THREADS, Lanes, thread_pools


@pytest.fixture
def lanes():
    threads = thread_pools("test", SHARED_THREADS)
    yield Lanes(threads, AGENTS_SHARE)
    for pool in threads.values():
        pool.shutdown()


async def test_a_failure_reaches_the_caller_and_frees_its_place(lanes):
    with pytest.raises(ZeroDivisionError):
        await lanes.run(lambda: 1 / 0, "write")
    assert await asyncio.wait_for(lanes.run(lambda: "next", "write"), 60) == "next"


async def test_a_client_that_hangs_up_keeps_its_place_until_its_work_ends(lanes):
    started, may_finish, order = threading.Event(), threading.Event(), []

    def first():
        started.set()
        may_finish.wait(60)
        order.append("first")

    abandoned = asyncio.create_task(lanes.run(first, "write"))
    await asyncio.to_thread(started.wait, 60)
    abandoned.cancel()
    await asyncio.wait([abandoned])
    second = asyncio.create_task(lanes.run(lambda: order.append("second"), "write"))
    await lanes.run(lambda: None, "read")
    assert order == []
    may_finish.set()
    await asyncio.wait_for(second, 60)
    assert order == ["first", "second"]
