"""A watchdog for the tests that feed a reader input on which a runaway pattern would never end."""

import signal
from contextlib import contextmanager

import pytest

#: Far longer than linear work takes on any machine. It only turns a hang into a failure.
GIVE_UP_SECONDS = 120


@contextmanager
def failing_on_a_hang():
    """The `re` module checks for signals, so this also interrupts a match that is backtracking."""
    previous = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("It never finished."))
    signal.alarm(GIVE_UP_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, previous)
