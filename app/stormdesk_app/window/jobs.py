"""Work done off the window's thread."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from stormdesk.model.basics import Progress
from stormdesk.model.errors import InputError


class Cancelled(BaseException):
    """Unwinds a job from its progress report. No reader catches it as damage."""


@dataclass(eq=False)
class Job:
    kind: str
    title: str  # a job with a title is shown in the status bar, and can be cancelled there
    on_done: Callable[[Any], None]
    fraction: float = 0.0


class Jobs(QObject):
    """Each kind of job has a thread. A new job supersedes the last of its kind."""

    changed = Signal()
    failed = Signal(str)
    idle = Signal()  # a job has ended, and its answer has been taken
    _progressed = Signal()
    _ended = Signal(object, object, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current: dict[str, Job] = {}
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._progressed.connect(self.changed, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        kind: str,
        work: Callable[[Progress], Any],
        on_done: Callable[[Any], None],
        title: str = "",
    ) -> None:
        self.current[kind] = job = Job(kind, title, on_done)
        if kind not in self._threads:
            self._threads[kind] = ThreadPoolExecutor(1, f"stormdesk {kind}")
        self._threads[kind].submit(self._run, job, work)
        self.changed.emit()

    def shown(self) -> list[Job]:
        return [job for job in self.current.values() if job.title]

    def cancel(self, *kinds: str) -> None:
        for kind in kinds:
            self.current.pop(kind, None)
        self.changed.emit()

    def close(self) -> None:
        self.current.clear()
        for thread in self._threads.values():
            thread.shutdown(cancel_futures=True)
        self._threads.clear()

    def _run(self, job: Job, work: Callable[[Progress], Any]) -> None:
        def progress(done: int, total: int) -> None:
            if self.current.get(job.kind) is not job:
                raise Cancelled
            job.fraction = done / max(total, 1)
            self._progressed.emit()

        try:
            progress(0, 1)
            self._ended.emit(job, work(progress), "")
        except Cancelled:
            pass
        except InputError as error:
            self._ended.emit(job, None, str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", job.kind)
            self._ended.emit(job, None, f"Stormdesk has a fault ({job.kind}): {error!r}")

    def _deliver(self, job: Job, result: Any, error: str) -> None:
        if self.current.get(job.kind) is not job:
            return
        del self.current[job.kind]
        if error:
            self.failed.emit(error)
        else:
            job.on_done(result)
        self.idle.emit()
        self.changed.emit()
