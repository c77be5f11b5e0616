"""Running an upload's dry run or import in a thread, and saving its progress."""

import logging
import shutil
import threading
import time
import traceback
from contextlib import ExitStack
from typing import Any

from ...core.errors import AgentMemError
from ...core.gate.gate import Gate
from ...formats.records import Options
from ..importing.run import import_files
from .folders import UploadFolder

logger = logging.getLogger(__name__)

#: How long a request waits for the thread. A small file then needs no progress page.
WAIT_SECONDS = 2.0
_PROGRESS_SECONDS = 0.5


class _Stopped(BaseException):
    """The server is shutting down. No reader's error handling may swallow this."""


def start(gate: Gate, upload: UploadFolder, lock: ExitStack) -> None:
    """Start the dry run or import that the upload's state names. The thread releases `lock`."""

    def work() -> None:
        with lock:
            try:
                _Run(gate, upload).run()
            except _Stopped:
                pass
            except (AgentMemError, OSError) as error:
                upload.update(state="failed", error=str(error))
            except Exception as error:  # noqa: BLE001 - the page must not wait for ever
                # Its message may quote the file, so only its type and place are logged.
                where = "".join(traceback.format_tb(error.__traceback__))
                logger.error("Reading an upload failed: %s\n%s", type(error), where)
                upload.update(
                    state="failed",
                    error="Reading it failed unexpectedly. See the server's log.",
                )

    thread = threading.Thread(target=work, name="agentmem-upload", daemon=True)
    thread.start()
    thread.join(WAIT_SECONDS)


class _Run:
    def __init__(self, gate: Gate, upload: UploadFolder) -> None:
        self._gate, self._upload = gate, upload
        self._step: dict[str, Any] = {}
        self._saved_at = 0.0

    def run(self) -> None:
        upload, state = self._upload, self._upload.read()
        choices, is_dry = state["choices"], state["state"] == "checking"
        reports = import_files(
            self._gate,
            [upload.files / name for name in (*state["names"], *choices.get("also", ()))],
            Options(
                mapping=choices.get("columns", {}),
                date_order=choices.get("dates"),
                encoding=choices.get("encoding") or None,
                table=choices.get("table") or None,
            ),
            owner_emails=choices.get("me", ()),
            agent=choices.get("agent") or None,
            dry_run=is_dry,
            progress=self._save_progress,
            on_start=self._begin,
        )
        if is_dry:
            upload.update(state="checked", progress=None, reports=reports)
        else:
            upload.update(state="done", progress=None, imports=[one["id"] for one in reports])
            shutil.rmtree(upload.files)

    def _begin(self, label: str, number: int, total: int) -> None:
        self._step, self._saved_at = {"file": label, "number": number, "total": total}, 0.0
        self._save_progress(0)

    def _save_progress(self, share: float) -> None:
        if self._gate.store.closed.is_set():
            raise _Stopped
        if time.monotonic() - self._saved_at >= _PROGRESS_SECONDS:
            self._saved_at = time.monotonic()
            whole = (self._step["number"] - 1 + min(share, 1)) / self._step["total"]
            self._upload.update(progress=self._step | {"percent": int(100 * whole)})
