"""The report on every unfinished task: whether it is ready, and if not, why."""

from pathlib import Path

from ..core.operations.reports import Report

TASK_QUEUE = Report(Path(__file__).parent / "reports/task_queue.sql")
