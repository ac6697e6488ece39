"""Thread helpers: an ordered parallel map for kernels that release the GIL, and a reader for slow pipes."""

import itertools
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

PAUSE = sentinel("PAUSE")
_STRETCH_END = sentinel("_STRETCH_END")
# A pipe is slow if it takes more than this many seconds for a stretch of this many characters.
_PATIENCE, _STRETCH = 0.25, 1 << 15
_STRETCHES_AHEAD = 32


def map_in_order[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], workers: int, spare: int = 0
) -> Iterator[Result]:
    """Like map, but ahead by an item a worker and `spare` more.

    `items` is read on the caller's thread, as cursors need.
    """
    if workers == 1 or not threading.main_thread().is_alive():  # A pool takes no work after that has ended.
        return map(function, items)
    return _map_on_threads(function, iter(items), workers, spare)


def _map_on_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterator[Item], workers: int, spare: int
) -> Iterator[Result]:
    # Short inputs start no thread, and lazy imports happen on this one, which may hold the import lock.
    yield from map(function, itertools.islice(items, 1))
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        while True:
            try:
                pending.append(pool.submit(function, next(items)))
            except Exception as stop:
                # The items before a bad one are still good.
                yield from (future.result() for future in pending)
                if isinstance(stop, StopIteration):
                    return
                raise
            if len(pending) > workers + spare:
                yield pending.popleft().result()


def with_pauses[Item](items: Iterator[Item], size: Callable[[Item], int]) -> Iterator[Item | PAUSE]:
    """Reads `items` on a thread, and yields PAUSE when the source stalls, so that the caller can flush."""
    arrived: queue.SimpleQueue[Any] = queue.SimpleQueue()
    room = threading.Semaphore(_STRETCHES_AHEAD)

    def read() -> None:
        try:
            length = 0
            for item in items:
                arrived.put(item)
                if (length := length + size(item)) >= _STRETCH:
                    arrived.put(_STRETCH_END)
                    length = 0
                    room.acquire()
            arrived.put(StopIteration())
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    deadline: float | None = time.monotonic() + _PATIENCE
    while True:
        try:
            item = arrived.get(timeout=deadline and max(deadline - time.monotonic(), 0))
        except queue.Empty:
            deadline = None
            yield PAUSE
            continue
        if isinstance(item, StopIteration):
            return
        if isinstance(item, Exception):
            raise item
        if item is _STRETCH_END:
            room.release()
        else:
            yield item
        if item is _STRETCH_END or deadline is None:
            deadline = time.monotonic() + _PATIENCE
