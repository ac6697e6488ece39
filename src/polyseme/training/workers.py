"""Runs numbered jobs on threads. Kernels release the GIL, so threads are enough."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

_POLL_SECONDS = 0.1


class Jobs:
    """Jobs start in order, and one that starts is finished. So after any stop, `started` of them are done."""

    def __init__(self, job: Callable[[int], None], total: int, workers: int) -> None:
        self.started, self.total = 0, total
        self._job, self._workers = job, workers
        self._lock = threading.Lock()

    def run(self, should_pause: Callable[[], bool | None]) -> None:
        """Works until the jobs run out, or until `should_pause`, asked several times a second, agrees."""
        pause = threading.Event()
        with ThreadPoolExecutor(self._workers) as pool:
            try:
                threads = [pool.submit(self._work, pause) for _ in range(self._workers)]
                while not wait(threads, _POLL_SECONDS, FIRST_EXCEPTION).done and not should_pause():
                    pass
            finally:
                pause.set()
        for thread in threads:
            thread.result()

    def _work(self, pause: threading.Event) -> None:
        while True:
            with self._lock:
                if pause.is_set() or self.started == self.total:
                    return
                number = self.started
                self.started += 1
            self._job(number)
